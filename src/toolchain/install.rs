//! The parts of one HIP installation: headers, device libraries and runtime.

use std::path::{Path, PathBuf};

use super::errors::toolchain_error;
use crate::config::Host;
use crate::error::{Error, Problem, Result};
use crate::path_text::PathText;
use crate::sys::{Digest, fs};
use crate::target::HipVersion;

/// The header by which an installation is recognised, relative to its root.
pub(super) const RUNTIME_HEADER: &str = "include/hip/hip_runtime.h";

/// The header that has its version.
const VERSION_HEADER: &str = "include/hip/hip_version.h";

/// The device library by which a directory of them is recognised.
pub(super) const MATH_LIBRARY: &str = "ocml.bc";

/// An installed HIP.
#[derive(Clone, Debug)]
pub(crate) struct HipInstallation {
    pub(crate) root: PathBuf,
    pub(crate) version: HipVersion,
    /// The version with its patch number, as clang takes it.
    pub(crate) full_version: String,
    pub(crate) device_libraries: DeviceLibraries,
}

/// A directory of the bitcode that clang links into every kernel.
#[derive(Clone, Debug)]
pub(crate) struct DeviceLibraries {
    pub(crate) directory: PathBuf,
    /// The file names of the libraries, without `.bc`.
    names: Vec<String>,
}

/// Whether `root` is the root of an installation that has HIP's headers.
pub(super) fn has_headers(root: &Path) -> bool {
    root.join(RUNTIME_HEADER).is_file()
}

pub(super) fn has_device_libraries(directory: &Path) -> bool {
    directory.join(MATH_LIBRARY).is_file()
}

impl HipInstallation {
    /// Reads the installation at `root`. Its device libraries are those in the first of
    /// `library_directories` that has any.
    pub(super) fn read(root: &Path, library_directories: &[PathBuf]) -> Result<Self> {
        let header = root.join(VERSION_HEADER);
        let full_version = version_in(&header)?;
        let Ok(version) = full_version.parse() else {
            return Err(no_version(&header, &format!("it says {full_version}")));
        };
        let library_directory = library_directories
            .iter()
            .find(|directory| has_device_libraries(directory));
        let Some(library_directory) = library_directory else {
            return Err(no_device_libraries(root, version, library_directories));
        };
        Ok(Self {
            root: root.to_owned(),
            version,
            full_version,
            device_libraries: DeviceLibraries::read(library_directory)?,
        })
    }

    /// The version of the installation at `root`, if there is one.
    pub(crate) fn version_at(root: &Path) -> Option<HipVersion> {
        version_in(&root.join(VERSION_HEADER)).ok()?.parse().ok()
    }

    pub(crate) fn include_directory(&self) -> PathBuf {
        self.root.join("include")
    }

    /// The directories in which the installation at `root` may have its runtime, for a host of this
    /// architecture.
    pub(crate) fn runtime_directories(root: &Path, architecture: &str) -> Vec<PathBuf> {
        vec![
            root.join("lib"),
            root.join("lib64"),
            root.join(format!("lib/{architecture}-linux-gnu")),
        ]
    }

    /// The runtime library for `host` in a directory, if it is there.
    pub(crate) fn runtime_in(directory: &Path, host: &Host) -> Option<PathBuf> {
        let mut files = Vec::new();
        if host.is_windows() {
            files.push(directory.join("amdhip64.lib"));
        } else {
            files.push(directory.join("libamdhip64.so"));
            // AMD's pip wheels have only the file with a version in its name.
            files.extend(fs::newest_first(directory, "libamdhip64.so."));
        }
        files.into_iter().find(|file| file.is_file())
    }
}

impl DeviceLibraries {
    /// Lists the libraries in a directory that is known to have some.
    fn read(directory: &Path) -> Result<Self> {
        let mut names = Vec::new();
        for file in fs::newest_first(directory, "") {
            if let Some(file_name) = file.file_name().and_then(|name| name.to_str())
                && let Some(name) = file_name.strip_suffix(".bc")
            {
                names.push(name.to_owned());
            }
        }
        if names.is_empty() {
            let problem = Problem::new(format!(
                "cannot list the device libraries in {}",
                directory.native()
            ))
            .with_help("check the permissions of that directory");
            return Err(toolchain_error(problem));
        }
        Ok(Self {
            directory: directory.to_owned(),
            names,
        })
    }

    /// Whether clang finds here what it needs for this processor.
    pub(super) fn support_processor(&self, processor: &str) -> bool {
        self.support_variant("oclc_isa_version_", processor.trim_start_matches("gfx"))
    }

    /// Whether clang finds here what it needs for this code object version.
    pub(super) fn support_code_object_version(&self, version: u32) -> bool {
        self.support_variant("oclc_abi_version_", &format!("{version}00"))
    }

    /// Whether there is a library `<prefix><variant>.bc`, or none is needed. None is needed if no
    /// library at all has this prefix.
    fn support_variant(&self, prefix: &str, variant: &str) -> bool {
        let variants: Vec<_> = self
            .names
            .iter()
            .filter_map(|name| name.strip_prefix(prefix))
            .collect();
        variants.is_empty() || variants.contains(&variant)
    }

    /// The hash of the names and the contents of all libraries.
    pub(super) fn hash(&self) -> Result<Digest> {
        let mut hashes = Vec::new();
        for name in &self.names {
            let content = fs::read(&self.directory.join(format!("{name}.bc")))?;
            hashes.push(Digest::of(&content).with(name));
        }
        Ok(Digest::of_all(hashes))
    }
}

/// The version in `hip_version.h`, as `MAJOR.MINOR.PATCH`.
fn version_in(header: &Path) -> Result<String> {
    let text =
        std::fs::read_to_string(header).map_err(|cause| no_version(header, &cause.to_string()))?;
    let mut numbers = Vec::new();
    for name in [
        "HIP_VERSION_MAJOR",
        "HIP_VERSION_MINOR",
        "HIP_VERSION_PATCH",
    ] {
        let Some(number) = number_defined_as(name, &text) else {
            let cause = format!("it does not define {name} as a number");
            return Err(no_version(header, &cause));
        };
        numbers.push(number.to_string());
    }
    Ok(numbers.join("."))
}

/// The number on the first line of a header that ends with the macro `name` and a number.
fn number_defined_as(name: &str, header_text: &str) -> Option<u32> {
    for line in header_text.lines() {
        if let Some((_, value)) = line.split_once(name)
            && let Ok(number) = value.trim().parse()
        {
            return Some(number);
        }
    }
    None
}

fn no_version(header: &Path, cause: &str) -> Error {
    let problem = Problem::new(format!("{} gives no HIP version: {cause}", header.native()));
    toolchain_error(problem.with_help("install HIP's headers again"))
}

fn no_device_libraries(root: &Path, version: HipVersion, tried: &[PathBuf]) -> Error {
    let mut message = format!(
        "HIP {version} in {} has no device libraries ({MATH_LIBRARY}). Tried:",
        root.native()
    );
    for directory in tried {
        message += "\n  ";
        message += &fs::text(directory);
    }
    toolchain_error(Problem::new(message).with_help(
        "install the package rocm-device-libs, or set HIP_DEVICE_LIB_PATH to their directory",
    ))
}

//! The parts of one HIP installation: headers, device libraries and runtime.

use std::path::{Path, PathBuf};

use crate::error::{Error, ErrorKind, Problem, Result};
use crate::lists::distinct;
use crate::sys::{Digest, fs};
use crate::target::HipVersion;

/// An installed HIP.
#[derive(Clone, Debug)]
pub(crate) struct HipInstallation {
    pub(crate) root: PathBuf,
    pub(crate) version: HipVersion,
    /// With the patch number, as clang takes it.
    pub(crate) full_version: String,
    pub(crate) device_libraries: DeviceLibraries,
}

/// A directory of the bitcode that clang links into every kernel.
#[derive(Clone, Debug)]
pub(crate) struct DeviceLibraries {
    pub(crate) directory: PathBuf,
    names: Vec<String>,
}

pub(super) fn has_headers(root: &Path) -> bool {
    root.join("include/hip/hip_runtime.h").is_file()
}

impl HipInstallation {
    /// Reads the installation at `root`, whose device libraries are in the first of `places` that
    /// has any.
    pub(super) fn read(root: &Path, places: &[PathBuf]) -> Result<Self> {
        let header = root.join("include/hip/hip_version.h");
        let full_version = version_in(&header)?;
        let version = full_version
            .parse()
            .map_err(|_| no_version(&header, &format!("it says {full_version}")))?;
        let Some(directory) = places.iter().find(|place| place.join("ocml.bc").is_file()) else {
            let tried = places.iter().fold(String::new(), |list, place| {
                list + "\n  " + &fs::text(place)
            });
            return Err(missing(
                Problem::new(format!(
                    "HIP {version} in {} has no device libraries (ocml.bc). Tried:{tried}",
                    root.display()
                ))
                .with_help(
                    "install the package rocm-device-libs, or set HIP_DEVICE_LIB_PATH to their \
                     directory",
                ),
            ));
        };
        let files = fs::newest_first(directory, "").into_iter();
        let names: Vec<_> = files
            .filter_map(|file| Some(file.file_name()?.to_str()?.strip_suffix(".bc")?.to_owned()))
            .collect();
        if names.is_empty() {
            let cause = format!(
                "cannot list the device libraries in {}",
                directory.display()
            );
            return Err(missing(
                Problem::new(cause).with_help("check the permissions of that directory"),
            ));
        }
        let device_libraries = DeviceLibraries {
            directory: directory.clone(),
            names,
        };
        Ok(Self {
            root: root.to_owned(),
            version,
            full_version,
            device_libraries,
        })
    }

    pub(crate) fn include_directory(&self) -> PathBuf {
        self.root.join("include")
    }

    /// The directories in which this installation may have its runtime, for a host of this
    /// architecture.
    pub(crate) fn runtime_directories(&self, architecture: &str) -> Vec<PathBuf> {
        ["lib", "lib64", &format!("lib/{architecture}-linux-gnu")]
            .map(|directory| self.root.join(directory))
            .into()
    }

    /// The runtime library in a directory. Wheels have no unversioned link to it.
    pub(crate) fn runtime_in(directory: &Path, for_windows: bool) -> Option<PathBuf> {
        let plain = directory.join(if for_windows {
            "amdhip64.lib"
        } else {
            "libamdhip64.so"
        });
        let versioned = if for_windows {
            Vec::new()
        } else {
            fs::newest_first(directory, "libamdhip64.so.")
        };
        [plain]
            .into_iter()
            .chain(versioned)
            .find(|file| file.is_file())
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
        let Some(number) = text
            .lines()
            .find_map(|line| line.split_once(name)?.1.trim().parse::<u32>().ok())
        else {
            return Err(no_version(
                header,
                &format!("it does not define {name} as a number"),
            ));
        };
        numbers.push(number.to_string());
    }
    Ok(numbers.join("."))
}

fn no_version(header: &Path, cause: &str) -> Error {
    missing(
        Problem::new(format!(
            "{} gives no HIP version: {cause}",
            header.display()
        ))
        .with_help("install HIP's headers again"),
    )
}

fn missing(problem: Problem) -> Error {
    Error::new(ErrorKind::Toolchain, problem)
}

impl DeviceLibraries {
    /// Whether there is a library `<family><name>.bc`. Libraries with none of that family need
    /// none.
    pub(super) fn has(&self, family: &str, name: &str) -> bool {
        let mut members = self
            .names
            .iter()
            .filter_map(|it| it.strip_prefix(family))
            .peekable();
        members.peek().is_none() || members.any(|member| member == name)
    }

    pub(super) fn hash(&self) -> Result<Digest> {
        let hash = |name: &String| {
            Ok(Digest::of(&fs::read(&self.directory.join(format!("{name}.bc")))?).with(name))
        };
        Ok(Digest::of_all(
            self.names.iter().map(hash).collect::<Result<Vec<_>>>()?,
        ))
    }
}

/// Where the layouts that we know keep device libraries, for these roots and a compiler's resource
/// directory.
pub(super) fn device_library_places(roots: &[PathBuf], resource_directory: &Path) -> Vec<PathBuf> {
    let below_resource = |directory: &Path| [directory.to_owned(), directory.join("lib")];
    let mut places = Vec::new();
    for root in roots {
        // A compiler of the installation has the libraries that were built for it.
        if fs::resolved(resource_directory).starts_with(fs::resolved(root)) {
            places.extend(below_resource(resource_directory));
        }
        places.extend([root.clone(), root.join("lib"), root.join("lib64")]);
        let directories = fs::newest_first(&root.join("lib"), "");
        places.extend(
            directories
                .iter()
                .filter(|directory| fs::text(directory).ends_with("-linux-gnu"))
                .cloned(),
        );
        let llvms =
            ["lib/llvm", "llvm", "lib64/rocm/llvm", "."].map(|directory| root.join(directory));
        for llvm in llvms
            .into_iter()
            .chain(fs::newest_first(&root.join("lib"), "llvm-"))
        {
            let resources = fs::newest_first(&llvm.join("lib/clang"), "");
            places.extend(
                resources
                    .iter()
                    .flat_map(|directory| below_resource(directory)),
            );
            places.extend(llvm.is_dir().then_some(llvm));
        }
    }
    places.extend(below_resource(resource_directory));
    distinct(
        places
            .iter()
            .map(|place| place.join("amdgcn/bitcode").components().collect()),
    )
}

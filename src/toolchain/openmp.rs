//! The OpenMP runtime that clang would link.
//!
//! `-fopenmp` is a flag for linking too, but rustc links the program and never sees it. So clang is
//! asked for its own link command, which has the name of the runtime and the directories to search.

use std::path::{Path, PathBuf};

use super::commands::commands_in;
use super::definition::Toolchain;
use super::errors::{excerpt, toolchain_error, versioned_package};
use super::probe::Prober;
use crate::config::Host;
use crate::config::flags::{Flag, FlagKind};
use crate::error::{Error, Problem, Result};
use crate::lists::{comma_separated, distinct};
use crate::path_text::PathText;
use crate::sys::fs;

/// The runtimes that `-fopenmp=` can choose, as a linker's `-l` takes them.
const RUNTIMES: [&str; 5] = ["omp", "gomp", "iomp5", "libomp", "libiomp5md"];

/// The prefixes of the flags that choose the directories in which the runtime is looked for.
const DIRECTORY_FLAG_PREFIXES: [&str; 3] = ["-L", "--sysroot", "--gcc-"];

/// An installed OpenMP runtime.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct OpenMpRuntime {
    /// Its name, as a linker's `-l` takes it.
    pub(crate) name: String,
    pub(crate) directory: PathBuf,
    pub(crate) is_static: bool,
}

/// The kinds of library file that the flags allow for the runtime.
#[derive(Clone, Copy, PartialEq, Eq)]
enum AllowedLinkage {
    SharedOrStatic,
    /// The flags have `-static-openmp`.
    StaticOnly,
}

impl OpenMpRuntime {
    /// Whether `-l` with this name links an OpenMP runtime.
    pub(crate) fn is_name(name: &str) -> bool {
        RUNTIMES.contains(&name)
    }

    /// Those of a source's flags that decide which runtime is linked. There are none if the source
    /// does not ask for OpenMP.
    pub(crate) fn flags_among<'a>(flags: impl Iterator<Item = &'a Flag>) -> Vec<&'a Flag> {
        let mut kept = Vec::new();
        let mut is_asked_for = false;
        for flag in flags {
            let applies_to_host = flag.only_for.as_deref().is_none_or(|pass| pass == "host");
            if !applies_to_host {
                continue;
            }
            let name = &flag.bare_arguments()[0];
            if name == "-fopenmp" || name.starts_with("-fopenmp=") {
                is_asked_for = true;
            }
            let chooses_directory = DIRECTORY_FLAG_PREFIXES
                .iter()
                .any(|prefix| name.starts_with(prefix));
            if flag.kind == FlagKind::OpenMp || chooses_directory {
                kept.push(flag);
            }
        }
        if is_asked_for { kept } else { Vec::new() }
    }

    /// The runtime that clang would link with `flags` for `host`, if it would link one.
    pub(crate) fn find(
        flags: &[String],
        toolchain: &Toolchain,
        host: &Host,
        prober: Prober<'_>,
    ) -> Result<Option<Self>> {
        let command = link_command(flags, toolchain, host, prober)?;
        let Some(name) = command.iter().find_map(|word| runtime_named_by(word)) else {
            return Ok(None);
        };
        let mut directories = search_directories(&command);
        // Microsoft's linker reads this variable itself.
        if host.is_msvc()
            && let Some(search_path) = prober.env.get("LIB")
        {
            directories.extend(std::env::split_paths(&search_path));
        }
        let linkage = if flags.iter().any(|flag| flag == "-static-openmp") {
            AllowedLinkage::StaticOnly
        } else {
            AllowedLinkage::SharedOrStatic
        };
        for directory in &directories {
            let is_shared =
                linkage == AllowedLinkage::SharedOrStatic && has_shared_library(directory, name);
            if is_shared || directory.join(format!("lib{name}.a")).is_file() {
                return Ok(Some(Self {
                    name: name.to_owned(),
                    directory: directory.clone(),
                    is_static: !is_shared,
                }));
            }
        }
        Err(not_installed(name, linkage, &directories, toolchain))
    }
}

/// The command with which clang would link an object with `flags` for `host`.
fn link_command(
    flags: &[String],
    toolchain: &Toolchain,
    host: &Host,
    prober: Prober<'_>,
) -> Result<Vec<String>> {
    // Clang adds the directories in this variable to the command, so the build depends on it.
    // Reading it records that.
    prober.env.get("LIBRARY_PATH");
    let object = prober.runner.temporary("o");
    fs::write(object.path(), b"")?;
    let mut args = vec!["-###".to_owned(), fs::text(object.path())];
    args.extend(toolchain.compiler.target_flag(host));
    args.extend_from_slice(flags);
    let run = prober.runner.run(&toolchain.command(args))?;
    if run.status.success()
        && let Some(command) = commands_in(&run.stderr).pop()
    {
        return Ok(command);
    }
    let problem = Problem::new(format!(
        "{} does not say how it links with `{}`:\n{}",
        toolchain.compiler,
        flags.join(" "),
        excerpt(&run.stderr)
    ))
    .with_help("correct those flags, or name the OpenMP runtime in the library's `link`");
    Err(toolchain_error(problem))
}

/// The runtime in an argument such as `-lomp`, or `-defaultlib:libomp.lib` for MSVC.
fn runtime_named_by(word: &str) -> Option<&str> {
    let name = match word.strip_prefix("-defaultlib:") {
        Some(file) => file.strip_suffix(".lib")?,
        None => word.strip_prefix("-l")?,
    };
    OpenMpRuntime::is_name(name).then_some(name)
}

/// The directories in which a link command looks for libraries.
fn search_directories(command: &[String]) -> Vec<PathBuf> {
    let mut directories = Vec::new();
    for word in command {
        if let Some(directory) = word.strip_prefix("-L").or(word.strip_prefix("-libpath:")) {
            directories.push(fs::resolved(Path::new(directory)));
        }
    }
    distinct(directories)
}

/// Whether `directory` has the shared library `name`, or its import library for Windows.
fn has_shared_library(directory: &Path, name: &str) -> bool {
    let files = [
        format!("lib{name}.so"),
        format!("lib{name}.dll.a"),
        format!("{name}.lib"),
    ];
    files.iter().any(|file| directory.join(file).is_file())
}

fn not_installed(
    name: &str,
    linkage: AllowedLinkage,
    directories: &[PathBuf],
    toolchain: &Toolchain,
) -> Error {
    let package = match name {
        "gomp" => "gcc".to_owned(),
        _ => format!(
            "{}-dev",
            versioned_package("libomp", &toolchain.compiler.version)
        ),
    };
    let runtime = match linkage {
        AllowedLinkage::SharedOrStatic => "OpenMP runtime",
        AllowedLinkage::StaticOnly => "static OpenMP runtime",
    };
    let tried = comma_separated(directories.iter().map(|directory| directory.native()));
    let problem = Problem::new(format!(
        "`-fopenmp` needs the {runtime} `{name}`, which {} does not find in {tried}",
        toolchain.compiler
    ))
    .with_help(format!(
        "install it (Debian: the package {package}; AMD's ROCm: openmp-extras-dev), add its \
         directory to LIBRARY_PATH, or name a runtime in the library's `link`"
    ));
    toolchain_error(problem)
}

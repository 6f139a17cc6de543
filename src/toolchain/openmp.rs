//! The OpenMP runtime that clang would link.
//!
//! `-fopenmp` is a flag for linking too, but rustc links the program and never sees it. So clang is
//! asked for its own link command, which has the name of the runtime and the directories to search.

use std::path::{Path, PathBuf};

use super::advice::{excerpt, versioned};
use super::probe::Prober;
use super::{Toolchain, commands_in};
use crate::config::Host;
use crate::config::flags::{Flag, FlagKind};
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::lists::{comma_separated, distinct};
use crate::sys::fs;

/// The runtimes that `-fopenmp=` can choose, as a linker's `-l` takes them.
const RUNTIMES: [&str; 5] = ["omp", "gomp", "iomp5", "libomp", "libiomp5md"];

/// How the flags start that choose the directories in which the runtime is sought.
const DIRECTORY_FLAGS: [&str; 3] = ["-L", "--sysroot", "--gcc-"];

/// An installed OpenMP runtime.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct OpenMpRuntime {
    /// As a linker's `-l` takes it.
    pub(crate) name: String,
    pub(crate) directory: PathBuf,
    pub(crate) is_static: bool,
}

impl OpenMpRuntime {
    /// Whether `-l` with this name links an OpenMP runtime.
    pub(crate) fn is_name(name: &str) -> bool {
        RUNTIMES.contains(&name)
    }

    /// The flags among a source's that bear on the runtime. There are none if it does not ask for
    /// OpenMP.
    pub(crate) fn flags_among<'a>(flags: impl Iterator<Item = &'a Flag>) -> Vec<&'a Flag> {
        let mut kept = Vec::new();
        let mut is_asked_for = false;
        for flag in flags.filter(|flag| flag.only_for.as_deref().is_none_or(|pass| pass == "host"))
        {
            let name = &flag.bare_arguments()[0];
            is_asked_for |= name == "-fopenmp" || name.starts_with("-fopenmp=");
            if flag.kind == FlagKind::OpenMp
                || DIRECTORY_FLAGS.iter().any(|start| name.starts_with(start))
            {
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
        if host.is_msvc() {
            // Microsoft's linker reads this variable itself.
            directories.extend(prober.env.get("LIB").iter().flat_map(std::env::split_paths));
        }
        let wants_static = flags.iter().any(|flag| flag == "-static-openmp");
        for directory in &directories {
            let is_shared = !wants_static && has_shared_library(directory, name);
            if is_shared || directory.join(format!("lib{name}.a")).is_file() {
                return Ok(Some(Self {
                    name: name.to_owned(),
                    directory: directory.clone(),
                    is_static: !is_shared,
                }));
            }
        }
        Err(not_installed(name, wants_static, &directories, toolchain))
    }
}

fn link_command(
    flags: &[String],
    toolchain: &Toolchain,
    host: &Host,
    prober: Prober<'_>,
) -> Result<Vec<String>> {
    // Clang adds the directories in this variable to the command, so the build depends on it.
    prober.env.get("LIBRARY_PATH");
    let object = prober.runner.temporary("o");
    fs::write(object.path(), b"")?;
    let mut args = vec!["-###".to_owned(), fs::text(object.path())];
    args.extend(toolchain.compiler.target_flag(host));
    args.extend_from_slice(flags);
    let run = prober.runner.run(&toolchain.command(args))?;
    let command = commands_in(&run.stderr)
        .pop()
        .filter(|_| run.status.success());
    command.ok_or_else(|| {
        let problem = Problem::new(format!(
            "{} does not say how it links with `{}`:\n{}",
            toolchain.compiler,
            flags.join(" "),
            excerpt(&run.stderr)
        ))
        .with_help("correct those flags, or name the OpenMP runtime in the library's `link`");
        Error::new(ErrorKind::Toolchain, problem)
    })
}

/// The runtime in an argument such as `-lomp`, or `-defaultlib:libomp.lib` for MSVC.
fn runtime_named_by(word: &str) -> Option<&str> {
    let name = match word.strip_prefix("-defaultlib:") {
        Some(file) => file.strip_suffix(".lib")?,
        None => word.strip_prefix("-l")?,
    };
    OpenMpRuntime::is_name(name).then_some(name)
}

fn search_directories(command: &[String]) -> Vec<PathBuf> {
    let directories = command
        .iter()
        .filter_map(|word| word.strip_prefix("-L").or(word.strip_prefix("-libpath:")));
    distinct(directories.map(|directory| fs::resolved(Path::new(directory))))
}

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
    is_static: bool,
    directories: &[PathBuf],
    toolchain: &Toolchain,
) -> Error {
    let package = match name {
        "gomp" => "gcc".to_owned(),
        _ => format!("{}-dev", versioned("libomp", &toolchain.compiler.version)),
    };
    let problem = Problem::new(format!(
        "`-fopenmp` needs the {}OpenMP runtime `{name}`, which {} does not find in {}",
        if is_static { "static " } else { "" },
        toolchain.compiler,
        comma_separated(directories.iter().map(|directory| directory.display()))
    ))
    .with_help(format!(
        "install it (Debian: the package {package}; AMD's ROCm: openmp-extras-dev), add its \
         directory to LIBRARY_PATH, or name a runtime in the library's `link`"
    ));
    Error::new(ErrorKind::Toolchain, problem)
}

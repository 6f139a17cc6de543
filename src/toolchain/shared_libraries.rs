//! The shared libraries of LLVM behind a program.
//!
//! A distribution's clang and lld are small programs whose code is in libLLVM, libclang-cpp and
//! liblld. An update can replace those and leave the programs as they are.

use std::path::{Path, PathBuf};

use super::errors::unreadable_answer;
use super::probe::Prober;
use crate::error::Result;
use crate::sys::{Command, Env, fs};

/// The loader's index of the system's libraries.
const LOADER_CACHE: &str = "/etc/ld.so.cache";

/// The libraries of LLVM, clang and lld that `program` loads.
pub(super) fn loaded_by(program: &Path, prober: Prober<'_>) -> Result<Vec<PathBuf>> {
    if cfg!(windows) {
        return Ok(dlls_beside(program));
    }
    // With this variable the loader lists the libraries and does not start the program. A static
    // program has no loader and does start, so it gets an argument that does no harm.
    let mut command = Command::new(program, ["--version"]);
    command.env = vec![("LD_TRACE_LOADED_OBJECTS", Some("1".into()))];
    let run = prober.runner.run(&command)?;
    // A list that was cut short would be cached, and would hide every later update of a library
    // that it lacks.
    if run.status.code().is_none() {
        let cause = format!(
            "it was killed while its libraries were listed ({})",
            run.status
        );
        return Err(unreadable_answer(program, &cause));
    }
    let libraries = run.stdout.lines().filter_map(path_in_trace);
    Ok(libraries.filter(|path| is_llvm_library(path)).collect())
}

/// The files whose appearance or change could make the loader take others in place of `libraries`.
pub(super) fn possible_replacements(libraries: &[PathBuf], env: &Env) -> Vec<PathBuf> {
    let mut paths = vec![PathBuf::from(LOADER_CACHE)];
    let Some(directories) = env.unwatched("LD_LIBRARY_PATH") else {
        return paths;
    };
    for directory in std::env::split_paths(&directories) {
        for name in libraries.iter().filter_map(|library| library.file_name()) {
            paths.push(directory.join(name));
        }
    }
    paths
}

/// The path in a line `NAME => PATH (ADDRESS)` or `PATH (ADDRESS)` of the loader's list.
fn path_in_trace(line: &str) -> Option<PathBuf> {
    let (entry, _address) = line.strip_prefix('\t')?.rsplit_once(" (0x")?;
    let path = entry.split_once(" => ").map_or(entry, |(_name, path)| path);
    Some(path.into())
}

/// The DLLs of LLVM in a program's directory, where Windows looks before anywhere else.
fn dlls_beside(program: &Path) -> Vec<PathBuf> {
    let Some(directory) = program.parent() else {
        return Vec::new();
    };
    let mut files = fs::newest_first(directory, "");
    files.retain(|file| is_dll(file) && is_llvm_library(file));
    files
}

fn is_dll(file: &Path) -> bool {
    file.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("dll"))
}

/// Whether a library is part of LLVM, clang or lld, going by its name.
fn is_llvm_library(library: &Path) -> bool {
    let Some(name) = library.file_name() else {
        return false;
    };
    let name = name.to_string_lossy().to_ascii_lowercase();
    ["llvm", "clang", "lld"]
        .iter()
        .any(|part| name.contains(part))
}

#[cfg(test)]
mod tests {
    use super::dlls_beside;

    #[test]
    fn only_the_dlls_of_llvm_count() {
        let directory = tempfile::tempdir().unwrap();
        for name in [
            "clang.exe",
            "LLVM-C.DLL",
            "libclang-cpp.dll",
            "liblld.dll",
            "amdhip64.dll",
            "libclang.lib",
        ] {
            std::fs::write(directory.path().join(name), "").unwrap();
        }
        let expected = ["LLVM-C.DLL", "libclang-cpp.dll", "liblld.dll"]
            .map(|name| directory.path().join(name));
        assert_eq!(dlls_beside(&directory.path().join("clang.exe")), expected);
    }
}

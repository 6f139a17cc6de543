//! What the tests share.

/// The value of a lookup in [`toolchains`]; ends the test when this machine lacks it.
macro_rules! need {
    ($lookup:expr) => {
        match $lookup {
            Some(found) => found,
            None => return,
        }
    };
}

pub(crate) mod cargo;
pub(crate) mod comgr;
#[cfg(all(feature = "cli", target_os = "linux"))]
pub(crate) mod images;
#[cfg(all(feature = "cli", target_os = "linux"))]
pub(crate) mod manual;
pub(crate) mod project;
#[cfg(all(feature = "cli", target_os = "linux"))]
pub(crate) mod random;
#[cfg(all(feature = "cli", unix))]
pub(crate) mod report;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
pub(crate) mod runtimes;
#[cfg(all(feature = "cli", target_os = "linux"))]
pub(crate) mod rustc;
#[cfg(all(feature = "cli", target_os = "linux"))]
pub(crate) mod samples;
#[cfg(all(feature = "cli", target_os = "linux"))]
pub(crate) mod shell;
pub(crate) mod toolchains;

use std::path::Path;
use std::process::Command;

/// The root of this repository.
pub(crate) fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// All files below a directory, sorted by name.
#[cfg(all(feature = "cli", target_os = "linux"))]
pub(crate) fn files_below(directory: &Path) -> Vec<std::path::PathBuf> {
    let entries = walkdir::WalkDir::new(directory)
        .sort_by_file_name()
        .into_iter()
        .flatten();
    entries
        .filter(|entry| entry.file_type().is_file())
        .map(walkdir::DirEntry::into_path)
        .collect()
}

/// Runs a command that must succeed, and returns its standard output.
#[track_caller]
pub(crate) fn run(command: &mut Command) -> String {
    let output = command
        .output()
        .unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(
        output.status.success(),
        "{command:?} failed:\n{stdout}\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
    stdout
}

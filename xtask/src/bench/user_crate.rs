//! A crate that Cargo builds as a user's, with no cache of any kind.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Command;

use super::machine::isolated_command;
use crate::{Result, process, repository};

/// The line of a manifest that names this checkout.
pub(super) fn dependency_on_us() -> String {
    format!("hip-build.path = '{}'", repository().display())
}

/// Gives the manifest in `directory` these build dependencies, a build script and an empty library.
/// The dependencies are fetched in the versions of our lock file.
pub(super) fn complete(directory: &Path, dependencies: &str, build_script: &str) -> Result {
    let mut manifest = fs::OpenOptions::new()
        .append(true)
        .open(directory.join("Cargo.toml"))?;
    writeln!(manifest, "\n[build-dependencies]\n{dependencies}")?;
    fs::write(directory.join("build.rs"), build_script)?;
    fs::create_dir_all(directory.join("src"))?;
    fs::write(directory.join("src/lib.rs"), "")?;
    let lock_file = repository().join("Cargo.lock");
    fs::copy(lock_file, directory.join("Cargo.lock"))?;
    process::read(cargo(directory).arg("fetch"))?;
    Ok(())
}

/// Cargo in such a crate. Incremental compilation is off, as it is for any crate that comes from a
/// registry.
pub(super) fn cargo(directory: &Path) -> Command {
    let mut command = isolated_command(process::cargo().get_program());
    command
        .current_dir(directory)
        .env("CARGO_TARGET_DIR", directory.join("target"))
        .env("CARGO_INCREMENTAL", "0")
        .env("RUSTC_WRAPPER", "");
    command
}

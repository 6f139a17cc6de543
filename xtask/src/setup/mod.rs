//! `cargo xtask setup`: installs the compilers, headers and libraries that the tests use.

mod conda;
mod hip;
mod system;

use std::path::{Path, PathBuf};

use crate::Result;

/// Where the tests look for toolchains.
pub(crate) fn default_directory() -> PathBuf {
    crate::repository().join("target/toolchains")
}

/// Installs what is missing. A part that cannot be had is skipped by name, or is an error when
/// `CI=true`.
pub(crate) fn run(directory: &Path) -> Result {
    let directory = std::fs::create_dir_all(directory)
        .and_then(|()| directory.canonicalize())
        .map_err(|error| format!("cannot create {}: {error}", directory.display()))?;
    let mut missing = Vec::new();
    let mut report = |name: &'static str, result: Result| {
        if let Err(error) = result {
            eprintln!("skipped {name}: {error}");
            missing.push(name);
        }
    };
    report("system packages", system::install());
    for release in &hip::RELEASES {
        report(release.name, release.install(&directory));
    }
    for environment in &conda::ENVIRONMENTS {
        report(environment.name, environment.install(&directory));
    }

    if missing.is_empty() {
        eprintln!("The test toolchains are ready in {}", directory.display());
    } else if std::env::var_os("CI").is_some_and(|ci| ci == "true") {
        return Err(format!(
            "CI=true needs every toolchain, and these are missing: {}",
            missing.join(", ")
        )
        .into());
    } else {
        eprintln!(
            "Tests that need these will be skipped: {}",
            missing.join(", ")
        );
    }
    Ok(())
}

//! `cargo xtask setup`: installs the compilers, headers and libraries that the tests use.

mod clang;
mod conda;
mod debian;
mod hip;
mod system;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
pub(crate) mod windows;

use std::path::{Path, PathBuf};
use std::process::Command;

pub(crate) use self::conda::{LINUX_TARGET, WINDOWS_TARGET};
pub(crate) use self::debian::LIBRARIES;
use self::debian::Suites;
use crate::{Result, process};

/// Where the tests look for toolchains.
pub(crate) fn default_directory() -> PathBuf {
    crate::repository().join("target/toolchains")
}

/// The directory with the programs of the oldest Rust that we support. That also compiles for Windows.
pub(crate) fn minimum_rust_programs() -> PathBuf {
    default_directory().join("minimum-rust/bin")
}

/// A command for the Cargo of that Rust, in the repository's root.
pub(crate) fn minimum_cargo() -> Command {
    let programs = minimum_rust_programs();
    let mut command = Command::new(programs.join("cargo"));
    command.current_dir(crate::repository());
    command.env("RUSTC", programs.join("rustc"));
    command
}

/// Installs what is missing. A part that cannot be installed is named and skipped, but with
/// `CI=true` it is an error.
pub(crate) fn run(directory: &Path) -> Result {
    let skipped = install_system_packages();
    install_below(directory, skipped)
}

/// The first half of [`run`], and the only one that changes the system. Returns the parts that it
/// skipped.
pub(crate) fn install_system_packages() -> Vec<&'static str> {
    let mut skipped = Vec::new();
    skip_on_error("system packages", system::install(), &mut skipped);
    skipped
}

/// The second half of [`run`], which takes the parts that the first has skipped.
pub(crate) fn install_below(directory: &Path, mut skipped: Vec<&'static str>) -> Result {
    let directory = create_directory(directory)
        .map_err(|error| format!("cannot create {}: {error}", directory.display()))?;

    for environment in conda::environments() {
        let result = environment.install(&directory);
        skip_on_error(environment.name, result, &mut skipped);
    }
    let mut suites = Suites::new(&directory);
    for release in &hip::RELEASES {
        let result = release.install(&directory, &mut suites);
        skip_on_error(release.name, result, &mut skipped);
        let result = release.install_runtime(&directory, &mut suites);
        skip_on_error(release.runtime_name, result, &mut skipped);
    }
    let result = copy_headers_for_clang_19(&directory);
    skip_on_error("the headers for clang 19", result, &mut skipped);
    for name in clang::NAMES {
        let result = clang::install(name, &directory, &mut suites);
        skip_on_error(name, result, &mut skipped);
    }

    if skipped.is_empty() {
        eprintln!("The test toolchains are ready in {}", directory.display());
        return Ok(());
    }
    let names = skipped.join(", ");
    if is_strict() {
        return Err(
            format!("CI=true needs every toolchain, and these are missing: {names}").into(),
        );
    }
    eprintln!("Tests that need these will be skipped: {names}");
    Ok(())
}

/// Whether a part that cannot be had is an error, and not a reason to skip what needs it.
pub(crate) fn is_strict() -> bool {
    std::env::var_os("CI").is_some_and(|value| value == "true")
}

/// Makes a whole installation of the device libraries for clang 19, by adding HIP 6.4's headers.
fn copy_headers_for_clang_19(directory: &Path) -> Result {
    let root = directory.join("hip-6.4-for-clang-19");
    if root.join("include/hip").exists() {
        return Ok(());
    }
    let mut copy = Command::new("cp");
    copy.arg("-rL")
        .arg(directory.join("hip-6.4/include"))
        .arg(root);
    process::run(&mut copy)
}

/// Points a program from a newer Debian at its own `libraries`, since it needs a newer C library than
/// the system's. The first directory has that.
fn relocate(program: &Path, libraries: &[PathBuf], toolchains: &Path) -> Result {
    let mut command = patchelf(toolchains);
    command.arg("--set-interpreter");
    command.arg(libraries[0].join("ld-linux-x86-64.so.2"));
    command.args(["--force-rpath", "--set-rpath"]);
    command.arg(std::env::join_paths(libraries)?);
    process::read(command.arg(program.canonicalize()?)).map(drop)
}

fn patchelf(toolchains: &Path) -> Command {
    Command::new(toolchains.join("patchelf/bin/patchelf"))
}

/// Creates a directory if it does not exist, and returns its canonical path.
fn create_directory(directory: &Path) -> std::io::Result<PathBuf> {
    std::fs::create_dir_all(directory)?;
    directory.canonicalize()
}

/// If installing a part failed, prints why and adds its name to `skipped`.
fn skip_on_error(name: &'static str, result: Result, skipped: &mut Vec<&'static str>) {
    if let Err(error) = result {
        eprintln!("skipped {name}: {error}");
        skipped.push(name);
    }
}

//! The row for what a user's first build spends on compiling hip-build and its default
//! dependencies.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::context::Bench;
use super::report::Goal;
use super::timing;
use crate::{Result, process, repository};

/// The core dependencies. The time for all default dependencies is compared with the time for
/// these.
const CORE: [&str; 5] = ["cc", "toml", "semver", "which", "walkdir"];

/// The manifest of an empty crate, up to the list of its build dependencies.
const MANIFEST_START: &str = "\
[package]
name = 'empty'
edition = '2024'

[workspace]

[build-dependencies]
";

/// Measures the CPU time to compile the core dependencies, all of them, and hip-build itself.
pub(super) fn compile(bench: &mut Bench) -> Result {
    let directory = bench.machine.scratch_path("dependencies");

    let core_crate = directory.join("core");
    create_empty_crate(&core_crate, &core_dependency_lines()?)?;
    let core_time = time_build(&core_crate)?;

    let user_crate = directory.join("ours");
    let dependency = format!("hip-build.path = '{}'", repository().display());
    create_empty_crate(&user_crate, &dependency)?;
    let total_time = time_build(&user_crate)?;
    // The second build compiles only hip-build, so the difference is the time for its dependencies.
    process::read(cargo(&user_crate).args(["clean", "--package", "hip-build"]))?;
    let own_time = time_build(&user_crate)?;
    let dependencies_time = total_time - own_time;

    let core = CORE.join(", ");
    bench.report.figure(
        &format!("{dependencies_time:.1} CPU s for all, {core_time:.1} for {core} alone"),
        dependencies_time / core_time,
        "times",
        Goal::AtMost(3.0),
    );
    let text = format!("{own_time:.1} CPU s for hip-build itself");
    bench.report.note(&text);
    Ok(())
}

/// The lines of our `Cargo.toml` that declare the [`CORE`] dependencies.
fn core_dependency_lines() -> Result<String> {
    let manifest = fs::read_to_string(repository().join("Cargo.toml"))?;
    let mut lines = Vec::new();
    let table = manifest
        .lines()
        .skip_while(|line| *line != "[dependencies]")
        .take_while(|line| !line.is_empty());
    for line in table {
        if let Some((name, _)) = line.split_once(" = ")
            && CORE.contains(&name)
        {
            lines.push(line);
        }
    }
    if lines.len() != CORE.len() {
        let core = CORE.join(", ");
        return Err(format!("Cargo.toml must have one line for each of {core}").into());
    }
    Ok(lines.join("\n"))
}

/// Writes an empty crate with these build dependencies, and fetches them in the versions of our
/// lock file.
fn create_empty_crate(directory: &Path, dependencies: &str) -> Result {
    fs::create_dir_all(directory.join("src"))?;
    let manifest = format!("{MANIFEST_START}{dependencies}\n");
    fs::write(directory.join("Cargo.toml"), manifest)?;
    fs::write(directory.join("build.rs"), "fn main() {}\n")?;
    fs::write(directory.join("src/lib.rs"), "")?;
    let lock_file = repository().join("Cargo.lock");
    fs::copy(lock_file, directory.join("Cargo.lock"))?;
    process::read(cargo(directory).arg("fetch"))?;
    Ok(())
}

/// Builds the crate in `directory`, and returns the CPU seconds that it took.
fn time_build(directory: &Path) -> Result<f64> {
    timing::cpu_seconds(cargo(directory).args(["build", "--offline", "--jobs", "1"]))
}

/// A Cargo command with no cache of any kind. Incremental compilation is off, as it is for any
/// crate that comes from a registry.
fn cargo(directory: &Path) -> Command {
    let mut command = process::cargo();
    command
        .current_dir(directory)
        .env("CARGO_TARGET_DIR", directory.join("target"))
        .env("CARGO_INCREMENTAL", "0")
        .env("RUSTC_WRAPPER", "");
    command
}

//! The row for what a user's first build spends on compiling hip-build and its default
//! dependencies.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::Bench;
use super::report::{Goal, Report};
use crate::{Result, process, repository};

/// The crates against which all default dependencies are measured.
const CORE: [&str; 5] = ["cc", "toml", "semver", "which", "walkdir"];

pub(super) fn compile(bench: &mut Bench) -> Result {
    measure(&bench.machine.directory("dependencies"), &mut bench.report)
}

fn measure(directory: &Path, report: &mut Report) -> Result {
    let manifest = fs::read_to_string(repository().join("Cargo.toml"))?;
    let is_core = |line: &&str| {
        line.split_once(" = ")
            .is_some_and(|(name, _)| CORE.contains(&name))
    };
    let lines: Vec<_> = manifest.lines().filter(is_core).collect();
    if lines.len() != CORE.len() {
        return Err(format!(
            "Cargo.toml must have one line for each of {}",
            CORE.join(", ")
        )
        .into());
    }
    let core = cpu_seconds(&mut prepare(&directory.join("core"), &lines.join("\n"))?)?;

    let ours = directory.join("ours");
    let mut build = prepare(
        &ours,
        &format!("hip-build.path = '{}'", repository().display()),
    )?;
    let all = cpu_seconds(&mut build)?;
    process::read(cargo(&ours).args(["clean", "--package", "hip-build"]))?;
    let own = cpu_seconds(&mut build)?;

    let context = format_args!(
        "{:.1} CPU s for all, {core:.1} for {} alone",
        all - own,
        CORE.join(", ")
    );
    report.figure(context, (all - own) / core, "times", Goal::AtMost(3.0));
    report.note(format_args!("{own:.1} CPU s for hip-build itself"));
    Ok(())
}

/// Writes an empty crate with these build dependencies, fetches them, and returns the command that
/// builds it.
fn prepare(directory: &Path, dependencies: &str) -> Result<Command> {
    fs::create_dir_all(directory.join("src"))?;
    let package =
        "[package]\nname = 'empty'\nedition = '2024'\n\n[workspace]\n\n[build-dependencies]";
    fs::write(
        directory.join("Cargo.toml"),
        format!("{package}\n{dependencies}\n"),
    )?;
    fs::write(directory.join("build.rs"), "fn main() {}\n")?;
    fs::write(directory.join("src/lib.rs"), "")?;
    fs::copy(
        repository().join("Cargo.lock"),
        directory.join("Cargo.lock"),
    )?;
    process::read(cargo(directory).arg("fetch"))?;
    let mut build = cargo(directory);
    build.args(["build", "--offline", "--jobs", "1"]);
    Ok(build)
}

/// Cargo with no cache of any kind. It compiles no crate from a registry incrementally.
fn cargo(directory: &Path) -> Command {
    let mut command = process::cargo();
    command
        .current_dir(directory)
        .env("CARGO_TARGET_DIR", directory.join("target"));
    command
        .env("CARGO_INCREMENTAL", "0")
        .env("RUSTC_WRAPPER", "");
    command
}

/// The user and system time of a command and all its children.
fn cpu_seconds(command: &mut Command) -> Result<f64> {
    let of_children = || -> Option<f64> {
        let status = fs::read_to_string("/proc/self/stat").ok()?;
        // These are `cutime` and `cstime`, in hundredths of a second.
        let ticks = status
            .rsplit_once(')')?
            .1
            .split_whitespace()
            .skip(13)
            .take(2);
        ticks
            .map(|field| Some(field.parse::<f64>().ok()? / 100.0))
            .sum()
    };
    let before = of_children();
    process::read(command)?;
    Ok(before
        .zip(of_children())
        .map(|(before, after)| after - before)
        .ok_or("measuring CPU time needs Linux's /proc")?)
}

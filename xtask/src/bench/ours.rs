//! Builds a project with `cargo-hip-build` and its default settings.

use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use super::machine::{Machine, isolated_command};
use super::project::{GROUP, Project, bundles_in};
use super::timing;
use crate::Result;

/// One finished run of `cargo-hip-build build`.
#[derive(Clone)]
pub(super) struct Build {
    pub(super) seconds: f64,
    /// The compiles that ran.
    pub(super) compiles: Vec<Compile>,
    /// Its advice on how to be faster.
    pub(super) notes: Vec<String>,
}

impl Build {
    /// How many of its compiles made an image, and how many of those stopped after the front end.
    pub(super) fn images_and_early_stops(&self) -> (usize, usize) {
        let images = self
            .compiles
            .iter()
            .filter(|compile| compile.target != "host");
        let stopped = images.clone().filter(|compile| compile.has_stopped_early);
        (images.count(), stopped.count())
    }
}

/// The compile of one source for one target.
#[derive(Clone)]
pub(super) struct Compile {
    pub(super) source: PathBuf,
    pub(super) target: String,
    has_stopped_early: bool,
}

/// Builds a project and times it.
pub(super) fn build(machine: &Machine, project: &Project) -> Result<Build> {
    run(&mut command(machine, project))
}

/// The command that builds a project, for a row that needs to change it or watch it.
pub(super) fn command(machine: &Machine, project: &Project) -> Command {
    let mut command = isolated_command(&machine.cargo_hip_build);
    choose_toolchain(machine, &mut command);
    command
        .current_dir(&project.root)
        .args(["build", "--json"])
        .args(["--targets", &project.targets])
        .args(["--jobs", &machine.jobs.to_string()])
        .arg("--manifest-path")
        .arg(project.root.join("Cargo.toml"))
        .arg("--out-dir")
        .arg(output_directory(project));
    command
}

/// Sets the variables that name the benchmark's toolchain.
pub(super) fn choose_toolchain(machine: &Machine, command: &mut Command) {
    let runtime_libraries = machine.hip.with_file_name("runtime").join("lib");
    command
        .env("HIPBUILD_COMPILER", &machine.clang)
        .env("ROCM_PATH", &machine.hip)
        .env("HIPBUILD_LIB_DIR", runtime_libraries);
}

/// Runs a [`command`] and times it.
pub(super) fn run(command: &mut Command) -> Result<Build> {
    let output = timing::run(command)?;
    let report: Value = serde_json::from_str(&output.stdout)?;
    let Some(compiles) = compiles_in(&report) else {
        return Err(format!("`build --json` gave no list of compiles: {}", output.stdout).into());
    };
    Ok(Build {
        seconds: output.seconds,
        compiles,
        notes: serde_json::from_value(report["notes"].clone())?,
    })
}

/// Reads the list of compiles from the output of `build --json`.
fn compiles_in(report: &Value) -> Option<Vec<Compile>> {
    let mut compiles = Vec::new();
    for entry in report["compiled"].as_array()? {
        compiles.push(Compile {
            source: entry["source"].as_str()?.into(),
            target: entry["target"].as_str()?.into(),
            has_stopped_early: entry["stopped_early"].as_bool()?,
        });
    }
    Some(compiles)
}

pub(super) fn output_directory(project: &Project) -> PathBuf {
    project.root.join("ours")
}

/// The fat binaries that our build of the project wrote.
pub(super) fn bundles(project: &Project) -> Result<Vec<PathBuf>> {
    bundles_in(&output_directory(project).join(GROUP))
}

/// The content of those files.
pub(super) fn read_bundles(project: &Project) -> Result<Vec<Vec<u8>>> {
    let mut contents = Vec::new();
    for path in bundles(project)? {
        contents.push(std::fs::read(path)?);
    }
    Ok(contents)
}

/// Fails unless the project's bundles are the `expected` ones. `condition` says how it was built.
pub(super) fn check_same_bundles(
    project: &Project,
    expected: &[Vec<u8>],
    condition: &str,
) -> Result {
    for (path, expected) in bundles(project)?.iter().zip(expected) {
        if std::fs::read(path)? != *expected {
            return Err(format!("{} differs {condition}", path.display()).into());
        }
    }
    Ok(())
}

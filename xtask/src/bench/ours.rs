//! Builds a project with `cargo-hip-build` and its default settings.

use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use super::machine::{Machine, isolated};
use super::project::{GROUP, Project, bundles_in};
use super::timing;
use crate::Result;

#[derive(Clone)]
pub(super) struct Build {
    pub(super) seconds: f64,
    /// The compiles that ran.
    pub(super) compiled: Vec<Compile>,
}

#[derive(Clone)]
pub(super) struct Compile {
    pub(super) source: PathBuf,
    pub(super) target: String,
}

pub(super) fn command(machine: &Machine, project: &Project) -> Command {
    let mut command = isolated(&machine.product);
    command
        .current_dir(&project.root)
        .env("HIPBUILD_COMPILER", &machine.clang)
        .env("ROCM_PATH", &machine.hip);
    command.env(
        "HIPBUILD_LIB_DIR",
        machine.hip.with_file_name("runtime").join("lib"),
    );
    command.args([
        "build",
        "--json",
        "--targets",
        &project.targets,
        "--jobs",
        &machine.jobs.to_string(),
    ]);
    command
        .arg("--manifest-path")
        .arg(project.root.join("Cargo.toml"))
        .arg("--out-dir")
        .arg(out_dir(project));
    command
}

/// Times a [`command`].
pub(super) fn build(command: &mut Command) -> Result<Build> {
    let run = timing::run(command)?;
    let report: Value = serde_json::from_str(&run.stdout)?;
    let compile = |entry: &Value| {
        Some(Compile {
            source: entry["source"].as_str()?.into(),
            target: entry["target"].as_str()?.into(),
        })
    };
    let compiled = report["compiled"]
        .as_array()
        .and_then(|entries| entries.iter().map(compile).collect());
    let compiled = compiled
        .ok_or_else(|| format!("`build --json` gave no list of compiles: {}", run.stdout))?;
    Ok(Build {
        seconds: run.seconds,
        compiled,
    })
}

pub(super) fn out_dir(project: &Project) -> PathBuf {
    project.root.join("ours")
}

pub(super) fn bundles(project: &Project) -> Result<Vec<PathBuf>> {
    bundles_in(&out_dir(project).join(GROUP))
}

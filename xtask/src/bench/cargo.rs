//! The row for what a Cargo user waits for: the first build, then clippy, then a release build.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use walkdir::WalkDir;

use super::context::Bench;
use super::machine::Machine;
use super::project::{GroupKind, Project};
use super::report::Goal;
use super::{ours, peers, timing, user_crate};
use crate::Result;

/// Two chips for data centres, and four of three generations for desktops.
const TARGETS: &str = "gfx90a gfx942 gfx1030 gfx1100 gfx1200 gfx1201";

const STEPS: [&[&str]; 3] = [&["build"], &["clippy"], &["build", "--release"]];

/// Runs each step in a crate that uses hip-build, and in one whose build script calls clang.
pub(super) fn steps(bench: &mut Bench) -> Result {
    let machine = &bench.machine;
    let ours = project(machine, "cargo-ours")?;
    ours.add_top_level_setting(&format!("targets = '{TARGETS}'"))?;
    let script = "fn main() { hip_build::build(); }";
    user_crate::complete(&ours.root, &user_crate::dependency_on_us(), script)?;
    let peer = project(machine, "cargo-peer")?;
    user_crate::complete(&peer.root, "", &peers::build_script(machine, &peer)?)?;

    let (mut our_times, mut peer_times) = (Vec::new(), Vec::new());
    let mut stored = Vec::new();
    for step in STEPS {
        let our_time = timing::run(&mut cargo(machine, &ours, step))?.seconds;
        stored.push(stored_results(&ours.root)?);
        let peer_time = timing::run(&mut cargo(machine, &peer, step))?.seconds;
        let step = step.join(" ");
        let text = format!("cargo {step}: ours {our_time:.1} s, the script {peer_time:.1} s");
        bench.report.note(&text);
        our_times.push(our_time);
        peer_times.push(peer_time);
    }

    let report = &mut bench.report;
    let first = peer_times[0] / our_times[0];
    report.figure("the first build", first, "times faster", Goal::AtLeast(1.5));
    let later = stored[2].iter().filter(|file| !stored[0].contains(file));
    let later = later.count();
    let text = format!(
        "the first build wrote {} cache records, and the later steps {later} (goal: none, since \
         no kernel compiles)",
        stored[0].len()
    );
    report.check(!stored[0].is_empty() && later == 0, &text);
    let all = peer_times.iter().sum::<f64>() / our_times.iter().sum::<f64>();
    report.figure("all three", all, "times faster", Goal::AtLeast(2.5));
    Ok(())
}

/// A project with every fourth of the small kernels.
fn project(machine: &Machine, name: &str) -> Result<Project> {
    let sources: Vec<_> = machine.kernels("small")?.into_iter().step_by(4).collect();
    let mut project = Project::create(machine.scratch_path(name), GroupKind::Modules, &sources)?;
    project.targets = TARGETS.into();
    Ok(project)
}

fn cargo(machine: &Machine, project: &Project, step: &[&str]) -> Command {
    let mut command = user_crate::cargo(&project.root);
    command.args(step).arg("--offline");
    command.args(["--jobs", &machine.jobs.to_string()]);
    ours::choose_toolchain(machine, &mut command);
    command
}

/// The files of every cache in a crate's target directory, with the time at which each was made.
/// Each compile writes some anew.
fn stored_results(root: &Path) -> Result<Vec<(PathBuf, SystemTime)>> {
    let mut results = Vec::new();
    for entry in WalkDir::new(root.join("target")) {
        let entry = entry?;
        let store = entry.path().ancestors().nth(3);
        if !entry.file_type().is_dir() && store.is_some_and(|path| path.ends_with("cache")) {
            results.push((entry.path().to_owned(), entry.metadata()?.created()?));
        }
    }
    Ok(results)
}

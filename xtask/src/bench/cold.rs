//! The rows that start from nothing, the probing of the toolchain included.

use std::fs;

use super::machine::workload;
use super::project::{Kind, Project};
use super::report::{Goal, megabytes};
use super::{Bench, ours, peers, timing};
use crate::Result;

pub(super) fn small(bench: &mut Bench) -> Result {
    let (project, build) = bench.baseline()?;
    against_ninja(bench, &project, &build, 6.0)?;
    let (our_size, peer_size) = (
        megabytes(&ours::bundles(&project)?)?,
        megabytes(&peers::bundles(&project)?)?,
    );
    let context = format_args!("plain bundles, ours {our_size:.2} MB, Ninja {peer_size:.2} MB");
    bench.report.figure(
        context,
        our_size / peer_size,
        "of the bytes",
        Goal::AtMost(0.65),
    );
    Ok(())
}

pub(super) fn heavy(bench: &mut Bench) -> Result {
    let project = Project::create(
        bench.machine.directory("heavy"),
        Kind::Modules,
        &bench.machine.kernels("heavy")?,
    )?;
    let build = ours::build(&mut ours::command(&bench.machine, &project))?;
    against_ninja(bench, &project, &build, 1.6)
}

pub(super) fn library(bench: &mut Bench) -> Result {
    let project = bench.small_kernels("library", Kind::Library)?;
    let build = ours::build(&mut ours::command(&bench.machine, &project))?;
    against_ninja(bench, &project, &build, 5.0)
}

fn against_ninja(bench: &mut Bench, project: &Project, build: &ours::Build, goal: f64) -> Result {
    let (kernels, compiles, our_time) = (
        project.sources()?.len(),
        build.compiled.len(),
        build.seconds,
    );
    bench.report.note(format_args!(
        "{kernels} kernels in {compiles} compiles: {our_time:.1} s"
    ));
    let peer_time = peers::ninja(&bench.machine, project)?;
    let context = format_args!("ours {our_time:.1} s, Ninja {peer_time:.1} s");
    bench.report.figure(
        context,
        peer_time / our_time,
        "times faster",
        Goal::AtLeast(goal),
    );
    Ok(())
}

pub(super) fn serial(bench: &mut Bench) -> Result {
    let ours::Build {
        seconds: our_time, ..
    } = bench.baseline()?.1;
    let peer_time = peers::serial(
        &bench.machine,
        &bench.small_kernels("serial", Kind::Modules)?,
    )?;
    let ratio = peer_time / our_time;
    bench.report.note(format_args!(
        "ours {our_time:.1} s, a serial script {peer_time:.1} s: {ratio:.2} times faster"
    ));
    Ok(())
}

/// Tells how much of the gain is owed to precompiled headers, and how much to having fewer images.
pub(super) fn plain(bench: &mut Bench) -> Result {
    let (baseline, ours::Build { seconds: with, .. }) = bench.baseline()?;
    let project = bench.small_kernels("plain", Kind::Modules)?;
    let without =
        ours::build(ours::command(&bench.machine, &project).env("HIPBUILD_PCH", "0"))?.seconds;
    for (plain, precompiled) in ours::bundles(&project)?
        .iter()
        .zip(ours::bundles(&baseline)?)
    {
        if fs::read(plain)? != fs::read(&precompiled)? {
            return Err(format!(
                "{} differs without precompiled headers",
                precompiled.display()
            )
            .into());
        }
    }
    let ratio = without / with;
    bench.report.note(format_args!(
        "{with:.1} s with precompiled headers, {without:.1} s without, same bytes: {ratio:.2} \
         times faster"
    ));
    Ok(())
}

/// The case with nothing to share, for a chip that stays exact and for one that collapses.
pub(super) fn single(bench: &mut Bench) -> Result {
    for chip in ["gfx1100", "gfx1030"] {
        let project = Project::create(
            bench.machine.directory(chip),
            Kind::Modules,
            &[workload().join("small/rms_norm.hip")],
        )?;
        let project = Project {
            targets: chip.into(),
            ..project
        };
        // Taking turns spreads any drift in the machine's speed over both.
        let (our_time, peer_time) = timing::median(9, || {
            let build = ours::build(&mut ours::command(&bench.machine, &project))?;
            fs::remove_dir_all(ours::out_dir(&project))?;
            Ok((build.seconds, peers::serial(&bench.machine, &project)?))
        })?;
        let context = format_args!("{chip}, ours {our_time:.2} s, clang {peer_time:.2} s");
        bench.report.figure(
            context,
            our_time / peer_time,
            "times clang's time",
            Goal::AtMost(1.15),
        );
    }
    Ok(())
}

//! The rows that build again after a cold build.

use std::path::Path;

use super::Bench;
use super::ours::{self, Build};
use super::project::{self, Kind, Project};
use super::report::Goal;
use crate::Result;

/// Not among the targets, and without a generic that `safe` would use.
const ADDED_CHIP: &str = "gfx1150";

pub(super) fn unchanged(bench: &mut Bench) -> Result {
    let (project, cold) = bench.baseline()?;
    let again = ours::build(&mut ours::command(&bench.machine, &project))?;
    report_idle(bench, &cold, &again);
    Ok(())
}

pub(super) fn checkout(bench: &mut Bench) -> Result {
    let build_in = |directory| {
        let project = bench.small_kernels(directory, Kind::Modules)?;
        ours::build(
            ours::command(&bench.machine, &project)
                .env("HIPBUILD_CACHE_DIR", bench.machine.directory("shared")),
        )
    };
    let (first, second) = (build_in("first")?, build_in("elsewhere/second")?);
    report_idle(bench, &first, &second);
    Ok(())
}

fn report_idle(bench: &mut Bench, cold: &Build, again: &Build) {
    bench.report.check(
        again.compiled.is_empty(),
        format_args!("{} compiles (goal: none)", again.compiled.len()),
    );
    let context = format_args!("{:.3} s after a cold {:.1} s", again.seconds, cold.seconds);
    bench.report.figure(
        context,
        100.0 * again.seconds / cold.seconds,
        "% of the time",
        Goal::AtMost(2.0),
    );
}

pub(super) fn edit(bench: &mut Bench) -> Result {
    let (project, cold) = bench.baseline()?;
    let source = &project.sources()?[0];
    project::mark(source, 1)?;
    let again = ours::build(&mut ours::command(&bench.machine, &project))?;
    let edited = |compile: &&ours::Compile| same_name(&compile.source, source);
    let images = cold.compiled.iter().filter(edited).count();
    report_only(
        bench,
        &again,
        again.compiled.iter().filter(edited).count(),
        images,
        &project::stem(source),
    );
    Ok(())
}

pub(super) fn chip(bench: &mut Bench) -> Result {
    let (project, _) = bench.baseline()?;
    let project = Project {
        targets: format!("{} {ADDED_CHIP}", project.targets),
        ..project
    };
    let again = ours::build(&mut ours::command(&bench.machine, &project))?;
    let for_chip = again
        .compiled
        .iter()
        .filter(|compile| compile.target == ADDED_CHIP)
        .count();
    report_only(
        bench,
        &again,
        for_chip,
        project.sources()?.len(),
        ADDED_CHIP,
    );
    Ok(())
}

/// The goal is met when the `needed` compiles ran, and no others.
fn report_only(bench: &mut Bench, build: &Build, relevant: usize, needed: usize, subject: &str) {
    let (all, seconds) = (build.compiled.len(), build.seconds);
    let text = format_args!(
        "{all} compiles in {seconds:.1} s, {relevant} of them for {subject} (goal: only its \
         {needed})"
    );
    bench
        .report
        .check(needed > 0 && relevant == needed && all == needed, text);
}

fn same_name(a: &Path, b: &Path) -> bool {
    a.file_name() == b.file_name()
}

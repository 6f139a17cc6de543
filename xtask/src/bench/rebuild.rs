//! The rows that build again after a cold build.

use std::path::Path;

use super::context::Bench;
use super::ours::{self, Build};
use super::project::{self, GroupKind, Project};
use super::report::{Goal, Report};
use crate::Result;

/// The chip that the row `chip` adds. It is not among the targets, and has no generic target that
/// `collapse = "safe"` would use.
const ADDED_CHIP: &str = "gfx1150";

/// Builds again with nothing changed.
pub(super) fn unchanged(bench: &mut Bench) -> Result {
    let baseline = bench.baseline()?;
    let rebuild = ours::build(&bench.machine, &baseline.project)?;
    check_nothing_compiled(&mut bench.report, &baseline.build, &rebuild);
    Ok(())
}

/// Builds the same sources in two directories that share a cache.
pub(super) fn checkout(bench: &mut Bench) -> Result {
    let first = build_with_shared_cache(bench, "first")?;
    let second = build_with_shared_cache(bench, "elsewhere/second")?;
    check_nothing_compiled(&mut bench.report, &first, &second);
    Ok(())
}

fn build_with_shared_cache(bench: &Bench, directory: &str) -> Result<Build> {
    let project = bench.create_small_project(directory, GroupKind::Modules)?;
    let mut command = ours::command(&bench.machine, &project);
    command.env("HIPBUILD_CACHE_DIR", bench.machine.scratch_path("shared"));
    ours::run(&mut command)
}

/// Checks that a rebuild ran no compile, and took a small part of the cold build's time.
fn check_nothing_compiled(report: &mut Report, cold: &Build, rebuild: &Build) {
    let compiles = rebuild.compiles.len();
    report.check(compiles == 0, &format!("{compiles} compiles (goal: none)"));
    report.figure(
        &format!(
            "{:.3} s after a cold {:.1} s",
            rebuild.seconds, cold.seconds
        ),
        100.0 * rebuild.seconds / cold.seconds,
        "% of the time",
        Goal::AtMost(2.0),
    );
}

/// Edits one source, which should compile that source's images again and nothing else.
pub(super) fn edit(bench: &mut Bench) -> Result {
    let baseline = bench.baseline()?;
    let source = &baseline.project.sources()?[0];
    project::add_device_variable(source, 1)?;
    let rebuild = ours::build(&bench.machine, &baseline.project)?;
    let change = Change {
        subject: &project::stem(source),
        compiles_needed: count_compiles_of(source, &baseline.build),
        compiles_run: count_compiles_of(source, &rebuild),
    };
    check_only_change_compiled(&mut bench.report, &rebuild, &change);
    Ok(())
}

fn count_compiles_of(source: &Path, build: &Build) -> usize {
    build
        .compiles
        .iter()
        .filter(|compile| compile.source.file_name() == source.file_name())
        .count()
}

/// Builds a project in which a header of every source has been edited, with no change to any code.
///
/// Ninja then compiles everything again, so its time is that of its cold build.
pub(super) fn after_harmless_edit(bench: &mut Bench, project: &Project, peer_time: f64) -> Result {
    let before = ours::read_bundles(project)?;
    let rebuild = ours::build(&bench.machine, project)?;
    ours::check_same_bundles(project, &before, "after an edit that changes no code")?;
    let (images, stopped) = rebuild.images_and_early_stops();
    let text =
        format!("after a harmless edit, {stopped} of {images} images stop early (goal: all)");
    bench.report.check(stopped > 0 && stopped == images, &text);
    bench.report.figure(
        &format!("ours {:.1} s, Ninja {peer_time:.1} s", rebuild.seconds),
        peer_time / rebuild.seconds,
        "times faster",
        Goal::AtLeast(5.0),
    );
    Ok(())
}

/// Adds one chip, which should compile each source for that chip and nothing else.
pub(super) fn chip(bench: &mut Bench) -> Result {
    let mut project = bench.baseline()?.project;
    project.targets = format!("{} {ADDED_CHIP}", project.targets);
    let rebuild = ours::build(&bench.machine, &project)?;
    let compiles_for_chip = rebuild
        .compiles
        .iter()
        .filter(|compile| compile.target == ADDED_CHIP);
    let change = Change {
        subject: ADDED_CHIP,
        compiles_needed: project.sources()?.len(),
        compiles_run: compiles_for_chip.count(),
    };
    check_only_change_compiled(&mut bench.report, &rebuild, &change);
    Ok(())
}

/// What changed before a rebuild.
struct Change<'a> {
    /// The name of the edited source or of the added chip.
    subject: &'a str,
    /// How many compiles the subject needs.
    compiles_needed: usize,
    /// How many of the rebuild's compiles were for the subject.
    compiles_run: usize,
}

/// Checks that a rebuild ran the compiles that the change needs, and no others.
fn check_only_change_compiled(report: &mut Report, rebuild: &Build, change: &Change<'_>) {
    let Change {
        subject,
        compiles_needed,
        compiles_run,
    } = *change;
    let total = rebuild.compiles.len();
    let seconds = rebuild.seconds;
    let is_met = compiles_needed > 0 && compiles_run == compiles_needed && total == compiles_needed;
    let text = format!(
        "{total} compiles in {seconds:.1} s, {compiles_run} of them for {subject} (goal: only its \
         {compiles_needed})"
    );
    report.check(is_met, &text);
}

//! The rows that build from nothing. Their times include the probing of the toolchain.

use std::collections::BTreeMap;
use std::fs;

use super::context::Bench;
use super::machine::workload_directory;
use super::ours::{self, Build, check_same_bundles};
use super::project::{GroupKind, Project};
use super::report::{Goal, megabytes};
use super::{peers, rebuild, timing};
use crate::Result;

/// How often the row `single` builds its kernel in each way, to take the median.
const SINGLE_KERNEL_RUNS: usize = 9;

/// How often the row `bindings` builds in each way, to take the median.
const BINDINGS_RUNS: usize = 5;

/// Compares the time and the size of the bundles with Ninja's, for the small kernels.
pub(super) fn small(bench: &mut Bench) -> Result {
    let baseline = bench.baseline()?;
    let goal = Goal::AtLeast(6.0);
    compare_with_ninja(bench, &baseline.project, &baseline.build, goal)?;

    let our_size = megabytes(&ours::bundles(&baseline.project)?)?;
    let peer_size = megabytes(&peers::bundles(&baseline.project)?)?;
    bench.report.figure(
        &format!("plain bundles, ours {our_size:.2} MB, Ninja {peer_size:.2} MB"),
        our_size / peer_size,
        "of the bytes",
        Goal::AtMost(0.65),
    );
    Ok(())
}

/// Compares the time with that of a Ninja which is given our targets, generic ones included. What
/// is left of the gain is owed to other things than having fewer images.
pub(super) fn generics(bench: &mut Bench) -> Result {
    let build = bench.baseline()?.build;
    let mut project = bench.create_small_project("generics", GroupKind::Modules)?;
    let sources = project.sources()?.len();
    let mut counts = BTreeMap::<&str, usize>::new();
    for compile in &build.compiles {
        *counts.entry(&compile.target).or_default() += 1;
    }
    // A few sources ask for a chip, and have images for it that the others lack.
    counts.retain(|_, count| *count * 2 > sources);
    project.targets = counts.keys().copied().collect::<Vec<_>>().join(" ");

    let (our_time, peer_time) = (build.seconds, peers::time_ninja(&bench.machine, &project)?);
    bench.report.note(&format!(
        "ours {our_time:.1} s, Ninja with our {} targets {peer_time:.1} s: {:.2} times faster",
        counts.len(),
        peer_time / our_time
    ));
    Ok(())
}

/// Compares the time with Ninja's, for the template-heavy kernels: cold, and after an edit of their
/// header that changes no code.
pub(super) fn heavy(bench: &mut Bench) -> Result {
    let root = bench.machine.scratch_path("heavy");
    let sources = bench.machine.kernels("heavy")?;
    let project = Project::create(root, GroupKind::Modules, &sources)?;
    let build = ours::build(&bench.machine, &project)?;
    let peer_time = compare_with_ninja(bench, &project, &build, Goal::AtLeast(2.4))?;
    let constant = "constexpr int kBlock";
    let declared = format!("int count_devices();\n\n{constant}");
    project.edit("include/common.h", constant, &declared)?;
    rebuild::after_harmless_edit(bench, &project, peer_time)
}

/// Compares the time with Ninja's, for the small kernels as a library.
pub(super) fn library(bench: &mut Bench) -> Result {
    let project = bench.create_small_project("library", GroupKind::Library)?;
    let build = ours::build(&bench.machine, &project)?;
    compare_with_ninja(bench, &project, &build, Goal::AtLeast(5.0))?;
    Ok(())
}

/// Builds the project with Ninja, and reports how many times faster our `build` of it was.
/// Returns Ninja's seconds.
pub(super) fn compare_with_ninja(
    bench: &mut Bench,
    project: &Project,
    build: &Build,
    goal: Goal,
) -> Result<f64> {
    let sources = project.sources()?.len();
    let compiles = build.compiles.len();
    let our_time = build.seconds;
    let text = format!("{sources} sources in {compiles} compiles: {our_time:.1} s");
    bench.report.note(&text);

    let peer_time = peers::time_ninja(&bench.machine, project)?;
    bench.report.figure(
        &format!("ours {our_time:.1} s, Ninja {peer_time:.1} s"),
        peer_time / our_time,
        "times faster",
        goal,
    );
    Ok(peer_time)
}

/// Compares the time with that of a script that compiles one source after another.
pub(super) fn serial(bench: &mut Bench) -> Result {
    let our_time = bench.baseline()?.build.seconds;
    let project = bench.create_small_project("serial", GroupKind::Modules)?;
    let peer_time = peers::time_serial_script(&bench.machine, &project)?;
    let ratio = peer_time / our_time;
    bench.report.note(&format!(
        "ours {our_time:.1} s, a serial script {peer_time:.1} s: {ratio:.2} times faster"
    ));
    Ok(())
}

/// Builds without precompiled headers. That tells how much of the gain is owed to them, and how
/// much to having fewer images.
pub(super) fn plain(bench: &mut Bench) -> Result {
    let baseline = bench.baseline()?;
    let project = bench.create_small_project("plain", GroupKind::Modules)?;
    let mut command = ours::command(&bench.machine, &project);
    command.env("HIPBUILD_PCH", "0");
    let time_without = ours::run(&mut command)?.seconds;

    check_same_bundles(&project, &baseline.bundles, "without precompiled headers")?;

    let time_with = baseline.build.seconds;
    let ratio = time_without / time_with;
    bench.report.note(&format!(
        "{time_with:.1} s with precompiled headers, {time_without:.1} s without, same bytes: \
         {ratio:.2} times faster"
    ));
    Ok(())
}

/// Compares the time of a build with bindings with that of one without.
pub(super) fn bindings(bench: &mut Bench) -> Result {
    let baseline = bench.baseline()?;
    let plain = bench.create_small_project("untyped", GroupKind::Modules)?;
    let typed = bench.create_small_project("typed", GroupKind::Modules)?;
    typed.add_setting("bindings = true")?;

    // Taking turns spreads any drift in the machine's speed over both.
    let mut ratios = Vec::new();
    for _ in 0..BINDINGS_RUNS {
        let without = ours::build(&bench.machine, &plain)?;
        let with = ours::build(&bench.machine, &typed)?;
        check_same_bundles(&typed, &baseline.bundles, "with bindings")?;
        bench.report.note(&format!(
            "{:.1} s without bindings, {:.1} s with them in {} more jobs, same bytes",
            without.seconds,
            with.seconds,
            with.compiles.len() - without.compiles.len()
        ));
        ratios.push(with.seconds / without.seconds);
        for project in [&plain, &typed] {
            fs::remove_dir_all(ours::output_directory(project))?;
        }
    }
    bench.report.figure(
        "the median of those",
        timing::median(ratios),
        "times as long",
        Goal::AtMost(1.15),
    );
    Ok(())
}

/// Compares the time with clang's for one kernel and one chip, where compiles can share nothing.
pub(super) fn single(bench: &mut Bench) -> Result {
    // The first chip is compiled for as it is, and the second collapses into its generic target.
    single_for_chip(bench, "gfx1100")?;
    single_for_chip(bench, "gfx1030")
}

fn single_for_chip(bench: &mut Bench, chip: &str) -> Result {
    let root = bench.machine.scratch_path(chip);
    let source = workload_directory().join("small/rms_norm.hip");
    let mut project = Project::create(root, GroupKind::Modules, &[source])?;
    project.targets = chip.into();

    // Taking turns spreads any drift in the machine's speed over both.
    let mut our_times = Vec::new();
    let mut peer_times = Vec::new();
    for _ in 0..SINGLE_KERNEL_RUNS {
        our_times.push(ours::build(&bench.machine, &project)?.seconds);
        fs::remove_dir_all(ours::output_directory(&project))?;
        peer_times.push(peers::time_serial_script(&bench.machine, &project)?);
    }

    let our_time = timing::median(our_times);
    let peer_time = timing::median(peer_times);
    bench.report.figure(
        &format!("{chip}, ours {our_time:.2} s, clang {peer_time:.2} s"),
        our_time / peer_time,
        "times clang's time",
        Goal::AtMost(1.15),
    );
    Ok(())
}

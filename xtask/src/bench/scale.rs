//! The rows that make the input ten times as large.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use super::context::Bench;
use super::machine::{Machine, TARGETS, isolated_command};
use super::ours;
use super::project::{self, GroupKind, Project};
use super::report::{Goal, megabytes};
use super::timing::{self, Usage};
use crate::{Result, process};

/// The size of the object that the synthetic libraries repeat.
const OBJECT_BYTES: u64 = 10_000_000;

/// The alignment of the bundles in a `.hip_fatbin` section.
const BUNDLE_ALIGNMENT: u64 = 4096;

/// How often `verify` runs on each library, to take the median.
const VERIFY_RUNS: usize = 5;

/// Builds ten times as many kernels as the baseline has.
pub(super) fn kernels(bench: &mut Bench) -> Result {
    let few_time = bench.baseline()?.build.seconds;
    let project = bench.create_small_project("scale", GroupKind::Modules)?;
    let originals = project.sources()?;
    for source in &originals {
        add_nine_variants(source)?;
    }
    let usage = timing::measure_usage(&mut ours::command(&bench.machine, &project))?;

    let few = originals.len();
    let many = ours::bundles(&project)?.len();
    let many_time = usage.seconds;
    bench.report.figure(
        &format!("{many} kernels in {many_time:.1} s, {few} in {few_time:.1} s"),
        many_time / few_time,
        "times the time",
        Goal::AtMost(10.0),
    );
    bench.report.figure(
        "our own process",
        usage.peak_megabytes,
        "MB at its peak",
        Goal::AtMost(102.0),
    );
    Ok(())
}

/// Writes nine copies of a source beside it, each with different code.
fn add_nine_variants(source: &Path) -> Result {
    for number in 1..=9 {
        let copy = source.with_file_name(format!("{}_{number}.hip", project::stem(source)));
        fs::copy(source, &copy)?;
        project::add_device_variable(&copy, number)?;
    }
    Ok(())
}

/// Runs `cargo hip-build verify` on a library of 100 MB, and on one of 1 GB.
pub(super) fn verify(bench: &mut Bench) -> Result {
    let object = create_object_of_bundles(&bench.machine)?;
    let small = verify_library(bench, &object, 10)?;
    let large = verify_library(bench, &object, 100)?;
    bench.report.figure(
        "ten times the size",
        large.seconds / small.seconds,
        "times the time",
        Goal::AtMost(10.0),
    );
    bench.report.figure(
        "ten times the size",
        large.peak_megabytes / small.peak_megabytes,
        "times the memory",
        Goal::AtMost(10.0),
    );
    Ok(())
}

/// Creates an object whose `.hip_fatbin` section repeats a few real bundles, laid out as a linker
/// would.
fn create_object_of_bundles(machine: &Machine) -> Result<PathBuf> {
    let mut sources = machine.kernels("small")?;
    sources.truncate(3);
    let project = Project::create(machine.scratch_path("verify"), GroupKind::Modules, &sources)?;
    ours::build(machine, &project)?;

    let mut assembly = String::from(".section .hip_fatbin,\"a\"\n");
    let mut section_size = 0;
    for bundle in ours::bundles(&project)?.iter().cycle() {
        let relative_path = bundle.strip_prefix(&project.root)?;
        writeln!(assembly, ".balign {BUNDLE_ALIGNMENT}")?;
        writeln!(assembly, ".incbin \"{}\"", relative_path.display())?;
        // An empty file counts as one byte, so that this loop always ends.
        let bundle_size = fs::metadata(bundle)?.len().max(1);
        section_size += bundle_size.next_multiple_of(BUNDLE_ALIGNMENT);
        if section_size >= OBJECT_BYTES {
            break;
        }
    }
    fs::write(project.root.join("piece.s"), assembly)?;

    let mut clang = isolated_command(&machine.clang);
    clang.current_dir(&project.root);
    process::read(clang.args(["-c", "piece.s", "-o", "piece.o"]))?;
    Ok(project.root.join("piece.o"))
}

/// Links a library from copies of the object. Reports and returns the median time and memory that
/// `verify` needs for it.
fn verify_library(bench: &Bench, object: &Path, copies: usize) -> Result<Usage> {
    let library = link_library(&bench.machine, object, copies)?;
    let mut command = isolated_command(&bench.machine.cargo_hip_build);
    command.arg("verify").arg(&library);
    command.args(["--targets", TARGETS, "--min-hip", "6.4"]);

    let mut times = Vec::new();
    let mut peaks = Vec::new();
    for _ in 0..VERIFY_RUNS {
        let usage = timing::measure_usage(&mut command)?;
        times.push(usage.seconds);
        peaks.push(usage.peak_megabytes);
    }
    let seconds = timing::median(times);
    let peak_megabytes = timing::median(peaks);

    let size = megabytes(std::slice::from_ref(&library))?;
    bench.report.note(&format!(
        "a library of {size:.0} MB: {seconds:.3} s, {peak_megabytes:.0} MB at the peak"
    ));
    fs::remove_file(library)?;
    Ok(Usage {
        seconds,
        peak_megabytes,
    })
}

/// Links a shared library from copies of the object, and returns its path.
fn link_library(machine: &Machine, object: &Path, copies: usize) -> Result<PathBuf> {
    let library = object.with_file_name("libsynthetic.so");
    let mut link = isolated_command(&machine.clang);
    link.args(["-shared", "-nostdlib", "-fuse-ld=lld"]);
    link.arg("-o").arg(&library).args(vec![object; copies]);
    process::read(&mut link)?;
    // Writing the library to disk must not compete with the runs that are timed.
    fs::File::open(&library)?.sync_all()?;
    Ok(library)
}

//! The rows that make the input ten times as large.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use super::machine::{Machine, TARGETS, isolated};
use super::project::{self, Kind, Project};
use super::report::{Goal, megabytes};
use super::{Bench, ours, timing};
use crate::{Result, process};

/// The size of the object that the synthetic libraries repeat.
const PIECE_BYTES: u64 = 10_000_000;

pub(super) fn kernels(bench: &mut Bench) -> Result {
    let few_time = bench.baseline()?.1.seconds;
    let project = bench.small_kernels("scale", Kind::Modules)?;
    let originals = project.sources()?;
    for source in &originals {
        for number in 1..10 {
            let copy = source.with_file_name(format!("{}_{number}.hip", project::stem(source)));
            fs::copy(source, &copy)?;
            project::mark(&copy, number)?;
        }
    }
    let (many_time, peak) = timing::watch(&mut ours::command(&bench.machine, &project))?;
    let (many, few) = (ours::bundles(&project)?.len(), originals.len());
    let context = format_args!("{many} kernels in {many_time:.1} s, {few} in {few_time:.1} s");
    bench.report.figure(
        context,
        many_time / few_time,
        "times the time",
        Goal::AtMost(10.0),
    );
    bench.report.figure(
        "our own process",
        peak,
        "MB at its peak",
        Goal::AtMost(150.0),
    );
    Ok(())
}

pub(super) fn verify(bench: &mut Bench) -> Result {
    let piece = object_of_bundles(&bench.machine)?;
    let (small_time, small_peak) = verify_library(bench, &piece, 10)?;
    let (large_time, large_peak) = verify_library(bench, &piece, 100)?;
    bench.report.figure(
        "ten times the size",
        large_time / small_time,
        "times the time",
        Goal::AtMost(10.0),
    );
    bench.report.figure(
        "ten times the size",
        large_peak / small_peak,
        "times the memory",
        Goal::AtMost(10.0),
    );
    Ok(())
}

/// An object whose `.hip_fatbin` section repeats a few real bundles, laid out as a linker would.
fn object_of_bundles(machine: &Machine) -> Result<PathBuf> {
    let sources: Vec<_> = machine.kernels("small")?.into_iter().take(3).collect();
    let project = Project::create(machine.directory("verify"), Kind::Modules, &sources)?;
    ours::build(&mut ours::command(machine, &project))?;

    let mut assembly = String::from(".section .hip_fatbin,\"a\"\n");
    let mut bytes = 0;
    for bundle in ours::bundles(&project)?.iter().cycle() {
        writeln!(
            assembly,
            ".balign 4096\n.incbin \"{}\"",
            bundle.strip_prefix(&project.root)?.display()
        )?;
        bytes += fs::metadata(bundle)?.len().max(1).next_multiple_of(4096);
        if bytes >= PIECE_BYTES {
            break;
        }
    }
    fs::write(project.root.join("piece.s"), assembly)?;
    process::read(
        isolated(&machine.clang)
            .current_dir(&project.root)
            .args(["-c", "piece.s", "-o", "piece.o"]),
    )?;
    Ok(project.root.join("piece.o"))
}

/// Links a shared library from copies of the object. Gives the seconds and megabytes that `verify`
/// needs for it.
fn verify_library(bench: &Bench, piece: &Path, copies: usize) -> Result<(f64, f64)> {
    let library = piece.with_file_name("libsynthetic.so");
    let mut link = isolated(&bench.machine.clang);
    process::read(
        link.args(["-shared", "-nostdlib", "-fuse-ld=lld", "-o"])
            .arg(&library)
            .args(vec![piece; copies]),
    )?;
    // Writing it out must not compete with the runs below.
    fs::File::open(&library)?.sync_all()?;
    let mut verify = isolated(&bench.machine.product);
    verify
        .arg("verify")
        .arg(&library)
        .args(["--targets", TARGETS, "--min-hip", "6.4"]);
    let (seconds, peak) = timing::median(5, || timing::watch(&mut verify))?;
    let size = megabytes(std::slice::from_ref(&library))?;
    bench.report.note(format_args!(
        "a library of {size:.0} MB: {seconds:.3} s, {peak:.0} MB at the peak"
    ));
    fs::remove_file(library)?;
    Ok((seconds, peak))
}

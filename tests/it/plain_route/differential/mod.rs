//! Random packages of awkward sources give the plain route's bytes and warnings, and each chip its
//! own branch. They still do after an edit that changes no code.
//!
//! A case is one source, and a seed gives one package of several. `DIFFERENTIAL_CASES` is the least
//! number of cases to run, and `DIFFERENTIAL_SEED` the first seed:
//!
//! ```text
//! DIFFERENTIAL_CASES=1000 cargo test --all-features --test it plain_route::differential
//! ```

mod package;
mod pieces;
mod tally;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use self::package::Package;
use self::tally::Tally;
use super::compare::{assert_same_files, build_both_ways, rebuild_both_ways};
use super::report::Report;
use crate::support::random::number_in;

/// As many as the first three packages have: modules with each kind of headers, and a library.
const DEFAULT_CASES: usize = 34;

/// From this many cases on, chance alone does not keep a shortcut below its share, whatever the
/// first seed.
const LONG_RUN: usize = 200;

#[test]
fn random_packages_agree_with_the_plain_route() {
    let wanted = number_in("DIFFERENTIAL_CASES").unwrap_or(DEFAULT_CASES);
    let first_seed = number_in("DIFFERENTIAL_SEED").unwrap_or(0);
    let mut tally = Tally::default();
    let mut seed = first_seed;
    while tally.cases < wanted {
        check(need!(package::assemble(seed)), seed, &mut tally);
        seed += 1;
    }
    // Written to the stream itself, since the test harness hides what a passing test prints.
    writeln!(std::io::stderr(), "seeds {first_seed}..{seed}: {tally}").unwrap();
    if wanted >= LONG_RUN || (first_seed == 0 && wanted == DEFAULT_CASES) {
        tally.assert_fair_shares();
    }
}

fn check(mut package: Package, seed: u64, tally: &mut Tally) {
    // A local is dropped before a parameter, so the package's directory is still there when this
    // one is.
    let _evidence = KeepOnFailure {
        seed,
        directory: package.project.beside(""),
        toolchain: package.toolchain.name,
    };
    let report = build_both_ways(&mut package.project);
    let after_edit = after_harmless_edit(&mut package, &report);
    for case in &package.cases {
        // The plain route collapses too, so only the marks can show a generic that took the wrong
        // branch.
        for (chip, branch) in &case.branches {
            let marks = report.marks(&package.project, &case.name, chip);
            assert_eq!(
                marks,
                [*branch],
                "k/{}.hip takes the wrong branch on {chip}",
                case.name
            );
        }
        tally.add(&report, &after_edit, case);
    }
}

/// Adds a comment to the end of each source, and demands what the build before has given.
fn after_harmless_edit(package: &mut Package, before: &Report) -> Report {
    let project = &mut package.project;
    let files = project.outputs();
    for case in &package.cases {
        let path = format!("k/{}.hip", case.name);
        let text = std::fs::read_to_string(project.path(&path)).unwrap();
        project.write(&path, text + "// Edited.\n");
    }
    // Debug information has a checksum of each file.
    if package.has_debug_information {
        return rebuild_both_ways(project);
    }
    let report = Report::of_build(project);
    assert_same_files(&project.outputs(), &files);
    assert_eq!(report.warnings(), before.warnings());
    report
}

/// Copies a package and both of its output directories to a lasting place if the test fails, and
/// says how to repeat it.
struct KeepOnFailure {
    seed: u64,
    directory: PathBuf,
    toolchain: &'static str,
}

impl Drop for KeepOnFailure {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            return;
        }
        let Self {
            seed,
            directory,
            toolchain,
        } = self;
        eprintln!(
            "seed {seed} failed ({toolchain}); repeat it with DIFFERENTIAL_SEED={seed} \
             DIFFERENTIAL_CASES=1"
        );
        let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("differential-{seed}"));
        let _ = std::fs::remove_dir_all(&kept);
        match Command::new("cp")
            .arg("-R")
            .arg(directory)
            .arg(&kept)
            .status()
        {
            Ok(status) if status.success() => {
                eprintln!("the package is kept in {}", kept.display());
            }
            outcome => eprintln!("the package could not be kept: {outcome:?}"),
        }
    }
}

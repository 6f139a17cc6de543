//! The target table against real compilers. A difference means that the table is stale: run
//! `cargo xtask codegen`.

#[path = "../../xtask/src/codegen/measure.rs"]
mod measure;

use std::path::Path;
use std::process::Command;

use hip_build::target::{Generation, Processor, Target};

use self::measure::Facts;
use crate::support::{run, toolchains};

#[test]
fn agrees_with_clang_22() {
    hold_against(&need!(toolchains::program("clang-22")));
}

#[test]
fn agrees_with_clang_19() {
    hold_against(&need!(toolchains::program("clang-19")));
}

#[test]
fn agrees_with_clang_23() {
    hold_against(&need!(toolchains::clang(23)));
}

#[test]
fn agrees_with_clang_24() {
    hold_against(&need!(toolchains::clang(24)));
}

fn hold_against(clang: &Path) {
    let targets = measure::processors(clang).unwrap();
    let differences: Vec<_> = targets
        .iter()
        .filter_map(|target| difference(clang, target))
        .collect();
    assert!(
        differences.is_empty(),
        "run `cargo xtask codegen`:\n{}",
        differences.join("\n")
    );

    // The settings above are read from ELF flags. The driver has a list of its own, which must
    // allow them too.
    let ids = targets
        .iter()
        .filter_map(Target::info)
        .filter(|row| row.generation() != Generation::Gfx12_5)
        .map(|row| {
            let sramecc = if row.supports_sramecc() {
                ":sramecc+"
            } else {
                ""
            };
            let xnack = if row.supports_xnack() { ":xnack-" } else { "" };
            format!("--offload-arch={}{sramecc}{xnack}", row.name())
        });
    run(Command::new(clang)
        .args([
            "-###",
            "-x",
            "hip",
            "--cuda-device-only",
            "-nogpuinc",
            "-nogpulib",
            "-c",
            "-",
        ])
        .args(ids));
}

fn difference(clang: &Path, target: &Target) -> Option<String> {
    let measured = Facts::measure(clang, target).unwrap();
    let row = Processor::find(target.processor());
    let listed = row.map(Facts::of);
    let is_unsettled =
        row.is_some_and(|row| matches!(row.generation(), Generation::Gfx12_5 | Generation::Gfx13));
    let agrees = match &listed {
        Some(listed) if is_unsettled => promises_no_more(listed, &measured),
        other => other.as_ref() == Some(&measured),
    };
    (!agrees).then(|| format!("{target}\n  table:    {listed:?}\n  compiler: {measured:?}"))
}

/// The compilers disagree on the settings, the second wave size and some features of the newest
/// chips. There the table must only be right in what becomes a macro by default.
fn promises_no_more(listed: &Facts, measured: &Facts) -> bool {
    listed.mach == measured.mach
        && listed.wave_sizes[0] == measured.wave_sizes[0]
        && listed
            .features
            .iter()
            .all(|feature| measured.features.contains(feature))
}

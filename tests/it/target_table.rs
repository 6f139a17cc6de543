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
    let listed = Processor::find(target.processor()).map(Facts::of);
    (listed.as_ref() != Some(&measured))
        .then(|| format!("{target}\n  table:    {listed:?}\n  compiler: {measured:?}"))
}

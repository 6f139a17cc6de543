//! `cargo xtask ci`: every check that a change must pass, the quick ones first.

use std::process::Command;
use std::time::Instant;

use crate::process::{self, cargo, cargo_in_examples};
use crate::{Result, setup};

const DENY_WARNINGS: [&str; 3] = ["--", "--deny", "warnings"];

/// Sets up the toolchains, lints and tests. Stops at the first failure.
pub(crate) fn run() -> Result {
    setup::run(&setup::default_directory())?;

    for manifest in ["Cargo.toml", "examples/Cargo.toml", "fuzz/Cargo.toml"] {
        step(cargo().args(["fmt", "--all", "--check", "--manifest-path", manifest]))?;
    }
    let everything = ["clippy", "--workspace", "--all-features", "--all-targets"];
    step(cargo().args(everything).args(DENY_WARNINGS))?;
    step(
        cargo()
            .args(["clippy", "--package", "hip-build", "--all-targets"])
            .args(DENY_WARNINGS),
    )?;
    // Linting links nothing, so libFuzzer need not be compiled.
    let fuzz = [
        "clippy",
        "--manifest-path",
        "fuzz/Cargo.toml",
        "--target-dir",
        "target",
    ];
    step(
        cargo()
            .env("CUSTOM_LIBFUZZER_PATH", "unused/libfuzzer.a")
            .args(fuzz)
            .args(DENY_WARNINGS),
    )?;
    step(
        cargo_in_examples()
            .env("HIPBUILD_STUB", "1")
            .args(everything)
            .args(DENY_WARNINGS),
    )?;
    step(cargo().env("RUSTDOCFLAGS", "--deny warnings").args([
        "doc",
        "--lib",
        "--no-deps",
        "--all-features",
    ]))?;
    step(cargo().args(["test", "--package", "hip-build", "--test", "it", "without_"]))?;
    step(cargo().args(["test", "--workspace", "--all-features"]))
}

fn step(command: &mut Command) -> Result {
    eprintln!("\n$ {}", process::show(command));
    let start = Instant::now();
    process::run(command)?;
    eprintln!("passed in {:.0} s", start.elapsed().as_secs_f32());
    Ok(())
}

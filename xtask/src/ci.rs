//! `cargo xtask ci`: every check that a change must pass, the quick ones first.

use std::process::Command;
use std::thread;
use std::time::Instant;

use crate::process::{self, cargo, cargo_in_examples};
use crate::{Result, setup, simulate, windows};

const DENY_WARNINGS: [&str; 3] = ["--", "--deny", "warnings"];

const CLIPPY_ON_EVERYTHING: [&str; 4] =
    ["clippy", "--workspace", "--all-features", "--all-targets"];

/// Sets up the toolchains, lints and tests. Stops at the first failure.
pub(crate) fn run() -> Result {
    check_formatting()?;
    let skipped = setup::install_system_packages();
    // Downloading and unpacking leave a core idle, and the lints need none of those toolchains.
    let has_wine = thread::scope(|scope| {
        let downloads = scope.spawn(|| {
            setup::install_below(&setup::default_directory(), skipped)?;
            install_wine()
        });
        lint()?;
        process::join(downloads, "the setup")
    })?;
    // So do these steps, while one crate compiles. All checks for Windows would take CI past its time.
    thread::scope(|scope| {
        let under_wine = has_wine.then(|| scope.spawn(|| windows::run(&[windows::QUICKEST])));
        check_with_minimum_rust()?;
        run_tests()?;
        under_wine.map_or(Ok(()), |it| process::join(it, "the check for Windows"))
    })?;
    try_simulate_command()
}

/// Installs what the checks for Windows need, and says whether that could be done.
fn install_wine() -> Result<bool> {
    match setup::windows::install(&setup::default_directory()) {
        Err(error) if !setup::is_strict() => {
            eprintln!("skipped `cargo xtask windows`: {error}");
            Ok(false)
        }
        result => result.map(|()| true),
    }
}

fn lint() -> Result {
    lint_workspace()?;
    lint_fuzz_targets()?;
    lint_examples()?;
    check_documentation()
}

fn check_formatting() -> Result {
    for manifest in ["Cargo.toml", "examples/Cargo.toml", "fuzz/Cargo.toml"] {
        step(cargo().args(["fmt", "--all", "--check", "--manifest-path", manifest]))?;
    }
    Ok(())
}

/// Lints with all features, and then with only the default ones, as a build script has them.
fn lint_workspace() -> Result {
    step(cargo().args(CLIPPY_ON_EVERYTHING).args(DENY_WARNINGS))?;
    let with_default_features = ["clippy", "--package", "hip-build", "--all-targets"];
    step(cargo().args(with_default_features).args(DENY_WARNINGS))
}

fn lint_fuzz_targets() -> Result {
    let mut command = cargo();
    // Linting links nothing, so libFuzzer need not be compiled.
    command.env("CUSTOM_LIBFUZZER_PATH", "unused/libfuzzer.a");
    command.args(["clippy", "--manifest-path", "fuzz/Cargo.toml"]);
    command.args(["--target-dir", "target"]);
    step(command.args(DENY_WARNINGS))
}

/// Lints the examples with stubs in place of their kernels, where that can be done.
fn lint_examples() -> Result {
    let mut command = cargo_in_examples();
    command.env("HIPBUILD_STUB", "1").args(CLIPPY_ON_EVERYTHING);
    command.args(["--exclude", "launch", "--exclude", "dispatch"]);
    step(command.args(DENY_WARNINGS))?;

    // A stub has no bindings, so these need a compiler.
    if process::read(Command::new("clang-22").arg("--version")).is_err() {
        // With `CI=true` the setup has failed already.
        eprintln!("skipped the lints of the examples with bindings");
        return Ok(());
    }
    let mut command = cargo_in_examples();
    command.env("HIPBUILD_COMPILER", "clang-22");
    command.args(["clippy", "--all-targets"]);
    command.args(["--package", "launch", "--package", "dispatch"]);
    step(command.args(DENY_WARNINGS))
}

fn check_documentation() -> Result {
    let mut command = cargo();
    command.env("RUSTDOCFLAGS", "--deny warnings");
    command.args(["doc", "--package", "hip-build", "--package", "hip-launch"]);
    step(command.args(["--lib", "--no-deps", "--all-features"]))
}

/// Checks every feature with the oldest Rust that we support, for Linux and for Windows.
fn check_with_minimum_rust() -> Result {
    if !setup::minimum_rust_programs().exists() {
        // With `CI=true` the setup has failed already.
        eprintln!("skipped the checks for Windows and for the minimum Rust");
        return Ok(());
    }
    let mut command = setup::minimum_cargo();
    // Cargo caps the lints of dependencies, so this concerns only our own code.
    command.env("RUSTFLAGS", "--deny warnings");
    command.args(["check", "--locked"]);
    command.args(["--package", "hip-build", "--package", "hip-launch"]);
    command.args(["--target-dir", "target/minimum-rust"]);
    // No C compiler for Windows is at hand, and a check links nothing. So `blake3/pure` and the
    // setting for zstd leave out the C code that build scripts would compile.
    command.args(["--all-features", "--features", "blake3/pure"]);
    for target in [setup::LINUX_TARGET, setup::WINDOWS_TARGET] {
        let without_zstd = format!("target.{target}.zstd.rustc-link-lib=[]");
        command.args(["--target", target, "--config", &without_zstd]);
    }
    step(&mut command)
}

/// Runs the `without_` tests with only the default features, and then all tests with all features.
fn run_tests() -> Result {
    step(cargo().args(["test", "--package", "hip-build", "--test", "it", "without_"]))?;
    // Many tests wait, as for Cargo's lock or a pretend GPU, so one for each core leaves cores idle.
    let threads = thread::available_parallelism()?.get() + 2;
    let mut command = cargo();
    command.env("RUST_TEST_THREADS", threads.to_string());
    step(command.args(["test", "--workspace", "--all-features"]))
}

/// Runs `cargo xtask simulate` once, since the tests build the examples in a way of their own.
fn try_simulate_command() -> Result {
    if !simulate::runtime_directory().exists() {
        // With `CI=true` the setup has failed already.
        eprintln!("skipped `cargo xtask simulate`");
        return Ok(());
    }
    simulate::run("gfx1100", "launch")
}

/// Prints a command, runs it, and prints how long it took.
fn step(command: &mut Command) -> Result {
    eprintln!("\n$ {}", process::show(command));
    let start = Instant::now();
    process::run(command)?;
    eprintln!("passed in {:.0} s", start.elapsed().as_secs_f32());
    Ok(())
}

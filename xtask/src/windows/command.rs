//! The checks of the command.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use super::machine::{LINKED, Machine, on_windows, without_clang};
use super::outcome::Outcome;
use super::package::Package;
use crate::setup::{self, WINDOWS_TARGET};
use crate::{Result, process, repository};

/// The command for Windows. It is compiled here, and not under Wine, for the C code of zstd.
pub(super) fn program(machine: &Machine) -> Result<&'static Path> {
    static PROGRAM: OnceLock<PathBuf> = OnceLock::new();
    if let Some(path) = PROGRAM.get() {
        return Ok(path);
    }
    let toolchains = setup::default_directory();
    let mut cargo = Command::new(toolchains.join("minimum-rust/bin/cargo"));
    cargo
        .current_dir(repository())
        .env("RUSTC", toolchains.join("minimum-rust/bin/rustc"));
    cargo.args([
        "build",
        "--locked",
        "--features=cli,blake3/pure",
        "--target",
        WINDOWS_TARGET,
    ]);
    cargo.arg("--config=profile.dev.package.blake3.opt-level=2");
    cargo.arg("--target-dir").arg(machine.cross_target());
    cargo
        .env("CARGO_PROFILE_DEV_DEBUG", "false")
        .env("CARGO_INCREMENTAL", "0");
    cargo.env("CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_LINKER", "lld-link-22");
    cargo.env("LIB", machine.on_drive(LINKED));
    // The only C headers for Windows at hand are MinGW's, so that code is compiled for MinGW.
    let headers = toolchains.join("windows-zig/lib/libc/include/any-windows-any");
    cargo
        .env("TARGET_CC", "clang-22")
        .env("TARGET_AR", "llvm-lib-22");
    cargo.env(
        "TARGET_CFLAGS",
        format!(
            "--target=x86_64-w64-windows-gnu -mno-stack-arg-probe -isystem{}",
            headers.display()
        ),
    );
    process::read(&mut cargo)?;
    let directory = machine.cross_target().join(WINDOWS_TARGET);
    Ok(PROGRAM.get_or_init(|| directory.join("debug/cargo-hip-build.exe")))
}

/// The way of a new user, from `init` to `verify`.
pub(super) fn each_subcommand(machine: &Machine) -> Result {
    let package = Package::empty(machine, "command", "saxpy")?;
    Outcome::of(&mut package.cargo(&["init", "--vcs=none"]))?;
    let init = format!(
        "init --bindings --targets gfx1030,gfx1201 --path {}",
        on_windows(repository())
    );
    let output = r"..\out\kernels\saxpy.hipfb";
    for (line, printed) in [
        (init.as_str(), r"kernels\saxpy.hip"),
        ("doctor", r"C:\llvm\bin\clang"),
        ("plan", "on Windows the display driver"),
        (r"build --audit --out-dir ..\out", "saxpy"),
        (&format!("inspect --kernels {output}"), "gfx1201"),
        (&format!("verify {output}"), "Verified 1 file for 2 targets"),
        (
            &format!(r"extract {output} --out-dir ..\images"),
            "gfx1201.hsaco",
        ),
        ("compile-commands", "compile_commands.json"),
    ] {
        Outcome::of(&mut package.hip_build(line)?)?
            .says(&[printed])?
            .has_only_backslashes()?;
    }
    let mut lacking = package.hip_build(&format!("verify {output} --targets gfx942"))?;
    Outcome::with_status(1, &mut lacking)?.says(&["no image for gfx942"])?;
    Outcome::of(&mut package.cargo(&["build"]))?;
    Ok(())
}

/// The advice for a missing toolchain is for Windows, and paths have one separator.
pub(super) fn messages(machine: &Machine) -> Result {
    let package = Package::with_module(machine, "messages", "package")?;
    for line in ["build", "doctor"] {
        let outcome = Outcome::with_status(1, &mut without_clang(package.hip_build(line)?))?;
        outcome
            .says(&["HIP SDK", "wheel"])?
            .never_says("Debian")?
            .has_only_backslashes()?;
    }
    package.write("kernels/nested/wrong.hip", "int wrong = ;")?;
    let outcome = Outcome::with_status(1, &mut package.hip_build("build")?)?;
    outcome
        .says(&[r"kernels\nested\wrong.hip", "expected expression"])?
        .has_only_backslashes()?;

    package.write_manifest(
        "targets = 'gfx1100'\nmodules.kernels.sources = 'kernels/nested/absent.hip'",
    )?;
    Outcome::with_status(2, &mut package.hip_build("plan")?)?
        .says(&[r"`kernels\nested\absent.hip`"])?;
    package.write_manifest("targets = 'gfx1100'\nmodules.kernels.sources = 'kernels'")?;
    let mut without_hip = package.hip_build("build")?;
    Outcome::with_status(1, &mut without_hip)?
        .says(&["HIP SDK"])?
        .has_only_backslashes()?;
    Outcome::with_status(1, without_hip.env("HIP_PATH", r"C:\work"))?.has_only_backslashes()?;
    Ok(())
}

/// The command has Cargo run a script that generates a source.
pub(super) fn through_script(machine: &Machine) -> Result {
    let package = Package::with_module(machine, "script", "package")?;
    let script = r#"fn main() {
        let source = std::path::Path::new(&std::env::var("OUT_DIR").unwrap()).join("made.hip");
        std::fs::write(&source, "extern \"C\" __global__ void made(const char** out) { *out = __FILE__; }").unwrap();
        let mut build = hip_build::Build::from_metadata();
        build.module("generated").source(source);
        build.compile();
    }"#;
    package.write("build.rs", script)?;
    let mut build = package.hip_build(r"build --profile dev --out-dir ..\out")?;
    Outcome::of(&mut build)?
        .says(&["made.hip"])?
        .has_only_backslashes()?;
    let code = std::fs::read(package.root.join("../out/generated/made.hipfb"))?;
    let text = String::from_utf8_lossy(&code);
    if !text.contains("<out>") || text.contains("C:") {
        return Err("`__FILE__` in the generated source has the path of this machine".into());
    }
    package.run_for_value(1)?;
    Ok(())
}

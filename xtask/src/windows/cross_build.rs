//! Compiling the command for Windows.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::machine::{LINKED, Machine};
use crate::setup::{self, WINDOWS_TARGET};
use crate::{Result, process};

/// The command for Windows. It is compiled here, and not under Wine, for the C code of zstd.
pub(super) fn command(machine: &Machine) -> Result<&'static Path> {
    static PROGRAM: OnceLock<PathBuf> = OnceLock::new();
    if let Some(path) = PROGRAM.get() {
        return Ok(path);
    }
    let mut cargo = setup::minimum_cargo();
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
    let headers = setup::default_directory().join("windows-zig/lib/libc/include/any-windows-any");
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

//! Turning the compiler text of a broken installation into its cause and the package that fixes it.

use std::path::Path;

use super::{Compiler, HipInstallation};
use crate::error::Problem;
use crate::sys::fs;

pub(super) const HOW_TO_INSTALL: &str = "install ROCm's HIP (Debian and Fedora: the package hipcc), or set ROCM_PATH or \
     HIPBUILD_COMPILER. With `headers = \"builtin\"`, modules need only the packages clang and lld";

/// The cause and the fix, where `stderr` shows a fault of the toolchain and not of a source.
pub(crate) fn advice(
    stderr: &str,
    compiler: &Compiler,
    hip: Option<&HipInstallation>,
) -> Option<Problem> {
    if let Some(advice) = no_lld(stderr, &compiler.path, &compiler.version) {
        return Some(advice);
    }
    let hip = hip?;
    if let Some(producer) = bitcode_producer(stderr) {
        return Some(
            Problem::new(format!(
                "the device libraries in {} are bitcode of {producer}, which is newer than \
                 {compiler}",
                hip.device_libraries.directory.display()
            ))
            .with_help(format!(
                "set HIPBUILD_COMPILER to a clang at least as new, or install the package {} and \
                 set HIP_DEVICE_LIB_PATH",
                versioned("rocm-device-libs", &compiler.version)
            )),
        );
    }
    if has_line_with(stderr, &["amdgcn", "linking module flags 'wchar_size'"]) {
        return Some(
            Problem::new(format!(
                "the device libraries in {} were built for a host with another size of wchar_t",
                hip.device_libraries.directory.display()
            ))
            .with_help(
                "for a Windows target, set HIP_DEVICE_LIB_PATH to those of AMD's Windows SDK; \
                 otherwise take -fshort-wchar out of the flags",
            ),
        );
    }
    let lacks_cmath =
        stderr.contains("'cmath' file not found") || stderr.contains("standard C++ header 'cmath'");
    lacks_cmath.then(|| no_cpp_library(compiler))
}

/// The cause and the fix, if `stderr` shows that the clang of this `version` line found no linker.
pub(super) fn no_lld(stderr: &str, clang: &Path, version: &str) -> Option<Problem> {
    let could_not_start = has_line_with(stderr, &["unable to execute command", "No such file"])
        && stderr.contains("amdgcn-link");
    if !could_not_start && !has_line_with(stderr, &["Executable", "lld", "doesn't exist"]) {
        return None;
    }
    Some(
        Problem::new(format!(
            "{} ({version}) finds no lld, which links device code",
            clang.display()
        ))
        .with_help(format!(
            "install the package {} (or lld)",
            versioned("lld", version)
        )),
    )
}

fn has_line_with(text: &str, words: &[&str]) -> bool {
    text.lines()
        .any(|line| words.iter().all(|word| line.contains(word)))
}

/// The LLVM that wrote some bitcode which the compiler could not read.
fn bitcode_producer(stderr: &str) -> Option<&str> {
    let line = stderr
        .lines()
        .find(|line| line.contains("Producer: '") && line.contains("Reader: '"))?;
    line.split_once("Producer: '")?.1.split('\'').next()
}

/// The name of a package for the clang of this `version` line, such as `lld-22`.
pub(super) fn versioned(package: &str, version: &str) -> String {
    match version
        .split_once("version ")
        .and_then(|(_, number)| number.split('.').next())
    {
        Some(major) => format!("{package}-{major}"),
        None => package.to_owned(),
    }
}

pub(super) fn no_cpp_library(compiler: &Compiler) -> Problem {
    let cause = "HIP's headers need the C++ library's <cmath>";
    match compiler
        .gcc
        .as_deref()
        .filter(|_| !compiler.has_cpp_library())
    {
        Some(gcc) => Problem::new(format!(
            "{cause}, and {compiler} finds none: it uses the newest GCC, in {}, which has no C++ \
             headers",
            gcc.display()
        ))
        .with_help(format!(
            "install the package {} (Fedora: gcc-c++; conda-forge: clangxx)",
            fs::numbers_in_name(gcc)
                .first()
                .map_or("g++".into(), |major| format!("libstdc++-{major}-dev"))
        )),
        None => Problem::new(format!(
            "{cause}, and {compiler} finds none for this target"
        ))
        .with_help(
            "install the package g++ (for a cross build, the one for TARGET; for MSVC, its C++ \
             build tools), or put `--sysroot` in `flags`",
        ),
    }
}

/// The lines that say what went wrong, without the rest of a verbose run.
pub(super) fn excerpt(printed: &str) -> String {
    let errors: Vec<_> = printed
        .lines()
        .filter(|line| line.contains("error") && !line.starts_with(" \""))
        .collect();
    let lines = if errors.is_empty() {
        printed.lines().collect()
    } else {
        errors
    };
    lines
        .iter()
        .take(5)
        .map(|line| format!("  {line:.300}"))
        .collect::<Vec<_>>()
        .join("\n")
}

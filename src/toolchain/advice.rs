//! Recognising a broken installation in the compiler's output, and naming the package that fixes
//! it.

use super::compiler::Compiler;
use super::errors::{has_line_with_all, missing_lld, versioned_package};
use super::install::HipInstallation;
use crate::error::Problem;
use crate::path_text::PathText;

/// The cause and the fix, if `stderr` shows that the toolchain is at fault and not a source.
pub(crate) fn advice(
    stderr: &str,
    compiler: &Compiler,
    hip: Option<&HipInstallation>,
) -> Option<Problem> {
    if let Some(problem) = missing_lld(stderr, &compiler.path, &compiler.version) {
        return Some(problem);
    }
    // The other causes arise only with an installation's headers and device libraries.
    let hip = hip?;
    if let Some(producer) = bitcode_producer(stderr) {
        return Some(device_libraries_too_new(producer, compiler, hip));
    }
    if has_line_with_all(stderr, &["amdgcn", "linking module flags 'wchar_size'"]) {
        return Some(wrong_wchar_size(hip));
    }
    if stderr.contains("'cmath' file not found") || stderr.contains("standard C++ header 'cmath'") {
        return Some(missing_cpp_library(compiler));
    }
    if has_line_with_all(
        stderr,
        &["amd_hip_fp16.h", "undeclared identifier '__ocml_"],
    ) {
        return Some(half_header_fails(compiler));
    }
    if has_line_with_all(
        stderr,
        &[
            "__clang_",
            "function 'is",
            "cannot overload __host__ __device__",
        ],
    ) && stderr.contains("cmath:")
    {
        return Some(cpp_library_too_new(compiler));
    }
    None
}

/// The cause and the fix for a clang that no longer declares what HIP's header of `half` uses.
pub(crate) fn half_header_fails(compiler: &Compiler) -> Problem {
    Problem::new(format!(
        "{compiler} is newer than the installed HIP, and cannot compile its <hip/hip_fp16.h>"
    ))
    .with_help("set HIPBUILD_COMPILER to the clang that came with that HIP, or install a newer HIP")
}

/// From MSVC 14.51 on, `isless` and its like are `constexpr` in `<cmath>`, and so are device functions
/// before clang's headers declare them as such.
fn cpp_library_too_new(compiler: &Compiler) -> Problem {
    Problem::new(format!(
        "the C++ library's <cmath> is too new for the HIP headers of {compiler}, as that of MSVC 14.51 is"
    ))
    .with_help(
        "install an older toolset, such as MSVC 14.44, and build in a prompt from \
         `vcvars64.bat -vcvars_ver=14.44`; or use a newer clang",
    )
}

/// The version of LLVM that wrote some bitcode, if `stderr` says that the compiler cannot read it.
fn bitcode_producer(stderr: &str) -> Option<&str> {
    let line = stderr
        .lines()
        .find(|line| line.contains("Producer: '") && line.contains("Reader: '"))?;
    let (_, after_quote) = line.split_once("Producer: '")?;
    after_quote.split('\'').next()
}

fn device_libraries_too_new(producer: &str, compiler: &Compiler, hip: &HipInstallation) -> Problem {
    let directory = hip.device_libraries.directory.native();
    let package = versioned_package("rocm-device-libs", &compiler.version);
    Problem::new(format!(
        "the device libraries in {directory} are bitcode of {producer}, which is newer than \
         {compiler}"
    ))
    .with_help(format!(
        "set HIPBUILD_COMPILER to a clang at least as new, or install the package {package} and \
         set HIP_DEVICE_LIB_PATH"
    ))
}

fn wrong_wchar_size(hip: &HipInstallation) -> Problem {
    Problem::new(format!(
        "the device libraries in {} were built for a host with another size of wchar_t",
        hip.device_libraries.directory.native()
    ))
    .with_help(
        "for a Windows target, set HIP_DEVICE_LIB_PATH to those of AMD's Windows SDK; otherwise \
         take -fshort-wchar out of the flags",
    )
}

/// The cause and the fix for a compiler that finds no C++ standard library.
pub(super) fn missing_cpp_library(compiler: &Compiler) -> Problem {
    let need = "HIP's headers need the C++ library's <cmath>";
    if let Some(gcc) = &compiler.gcc
        && !compiler.has_cpp_library()
    {
        let package = match compiler.gcc_version() {
            Some(major) => format!("libstdc++-{major}-dev"),
            None => "g++".to_owned(),
        };
        return Problem::new(format!(
            "{need}, and {compiler} finds none: it uses the newest GCC, in {}, which has no C++ \
             headers",
            gcc.native()
        ))
        .with_help(format!(
            "install the package {package} (Fedora: gcc-c++; conda-forge: clangxx)"
        ));
    }
    let help = if cfg!(windows) {
        "install Visual Studio's build tools for C++, or set INCLUDE to their headers"
    } else {
        "install the package g++ (for a cross build, the one for TARGET; for MSVC, its C++ build \
         tools), or put `--sysroot` in `flags`"
    };
    Problem::new(format!("{need}, and {compiler} finds none for this target")).with_help(help)
}

//! Turning the compiler text of a broken installation into its cause and the package that mends it.

use super::{Compiler, Hip};
use crate::sys::fs;

pub(super) const HOW_TO_INSTALL: &str = "help: install ROCm's HIP (Debian and Fedora: the package hipcc), or set \
     ROCM_PATH or HIPBUILD_COMPILER. With `headers = \"builtin\"`, modules need only the packages clang and lld";

/// The cause and the fix, where `stderr` shows a fault of the toolchain and not of a source.
pub(crate) fn advice(stderr: &str, compiler: &Compiler, hip: Option<&Hip>) -> Option<String> {
    let line_with = |words: &[&str]| stderr.lines().find(|line| words.iter().all(|word| line.contains(word)));
    let major = compiler.version.split_once("version ").and_then(|(_, rest)| rest.split('.').next());
    let versioned = |package: &str| major.map_or(package.to_owned(), |major| format!("{package}-{major}"));

    let could_not_link = line_with(&["unable to execute command", "No such file"]).and(line_with(&["amdgcn-link"]));
    if line_with(&["Executable", "lld", "doesn't exist"]).or(could_not_link).is_some() {
        return Some(format!(
            "{compiler} finds no lld, which links device code\nhelp: install the package {} (or lld)",
            versioned("lld")
        ));
    }
    if let Some((hip, line)) = hip.zip(line_with(&["Producer: '", "Reader: '"])) {
        let producer = line.split("Producer: '").nth(1).and_then(|rest| rest.split('\'').next()).unwrap_or_default();
        return Some(format!(
            "the device libraries in {} are bitcode of {producer}, which is newer than {compiler}\n\
             help: set HIPBUILD_COMPILER to a clang at least as new, or install the package {} and set HIP_DEVICE_LIB_PATH",
            hip.device_libraries.folder.display(),
            versioned("rocm-device-libs")
        ));
    }
    if let Some((hip, _)) = hip.zip(line_with(&["amdgcn", "linking module flags 'wchar_size'"])) {
        return Some(format!(
            "the device libraries in {} were built for a host with another size of wchar_t\n\
             help: for a Windows target, set HIP_DEVICE_LIB_PATH to those of AMD's Windows SDK; \
             otherwise take -fshort-wchar out of the flags",
            hip.device_libraries.folder.display()
        ));
    }
    let lacks_cmath = line_with(&["'cmath' file not found"]).or(line_with(&["standard C++ header 'cmath'"]));
    hip.and(lacks_cmath).map(|_| no_cpp_library(compiler))
}

pub(super) fn no_cpp_library(compiler: &Compiler) -> String {
    let cause = "HIP's headers need the C++ library's <cmath>";
    match compiler.gcc.as_deref().filter(|_| !compiler.has_cpp_library()) {
        Some(gcc) => format!(
            "{cause}, and {compiler} finds none: it uses the newest GCC, in {}, which has no C++ headers\n\
             help: install the package libstdc++-{}-dev (Fedora: gcc-c++; conda-forge: clangxx)",
            gcc.display(),
            fs::numbers_in_name(gcc).first().copied().unwrap_or_default()
        ),
        None => format!(
            "{cause}, and {compiler} finds none for this target\n\
             help: install the package g++ (for a cross build, the one for TARGET; for MSVC, its C++ build tools), \
             or put `--sysroot` in `flags`"
        ),
    }
}

/// The lines that say what went wrong, without the rest of a verbose run.
pub(super) fn excerpt(printed: &str) -> String {
    let errors: Vec<_> = printed.lines().filter(|line| line.contains("error") && !line.starts_with(" \"")).collect();
    let lines = if errors.is_empty() { printed.lines().collect() } else { errors };
    lines.iter().take(5).map(|line| format!("  {line:.300}")).collect::<Vec<_>>().join("\n")
}

//! The compilers and tools that come as system packages.

use crate::{Result, apt};

const REQUIRED: [&str; 12] = [
    "clang-19",
    "lld-19",
    "clang-tools-19",
    "clang-22",
    "lld-22",
    "clang-tools-22",
    "llvm-22",
    "libomp-22-dev",
    "libclang-rt-22-dev",
    "hipcc",
    "cmake",
    "ninja-build",
];

/// This package is installed only where the distribution has it.
const OPTIONAL: &str = "clangd-22";

/// Installs each package that is missing and available. The error names the required packages that
/// are not available.
pub(super) fn install() -> Result {
    if !apt::is_present() {
        let packages = REQUIRED.join(" ");
        let message = format!("there is no apt; install your system's packages for {packages}");
        return Err(message.into());
    }
    let mut missing = REQUIRED.to_vec();
    missing.push(OPTIONAL);
    missing.retain(|package| !apt::is_installed(package));
    if missing.is_empty() {
        return Ok(());
    }
    // The optional package alone is no reason to refresh the lists on every run.
    if missing == [OPTIONAL] && !apt::is_available(OPTIONAL) {
        return Ok(());
    }
    apt::update().map_err(|error| format!("{error}; install {}", missing.join(" ")))?;

    let mut available = Vec::new();
    let mut unavailable = Vec::new();
    for package in missing {
        if apt::is_available(package) {
            available.push(package);
        } else if package != OPTIONAL {
            unavailable.push(package);
        }
    }
    if !available.is_empty() {
        apt::install(&available)?;
    }
    if !unavailable.is_empty() {
        return Err(format!("apt has no {}", unavailable.join(", ")).into());
    }
    Ok(())
}

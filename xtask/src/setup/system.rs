//! The compilers and tools that come as system packages.

use crate::{Result, apt};

const REQUIRED: [&str; 11] = [
    "clang-19",
    "lld-19",
    "clang-tools-19",
    "clang-22",
    "lld-22",
    "clang-tools-22",
    "llvm-22",
    "libomp-22-dev",
    "hipcc",
    "cmake",
    "ninja-build",
];

/// Installed where the distribution has it.
const OPTIONAL: &str = "clangd-22";

/// Installs each package that is missing and available. The error names the required ones that are
/// not.
pub(super) fn install() -> Result {
    if !apt::is_present() {
        return Err(format!(
            "there is no apt; install your system's packages for {}",
            REQUIRED.join(" ")
        )
        .into());
    }
    let available = |package: &&str| apt::candidate(package, &[]).is_some();
    let missing: Vec<&str> = REQUIRED
        .into_iter()
        .chain([OPTIONAL])
        .filter(|name| !apt::is_installed(name))
        .collect();
    if missing.is_empty() || missing == [OPTIONAL] && !available(&OPTIONAL) {
        return Ok(());
    }
    apt::update().map_err(|error| format!("{error}; install {}", missing.join(" ")))?;
    let (wanted, mut absent): (Vec<&str>, Vec<&str>) = missing.into_iter().partition(available);
    if !wanted.is_empty() {
        apt::install(&wanted)?;
    }
    absent.retain(|package| *package != OPTIONAL);
    if absent.is_empty() {
        Ok(())
    } else {
        Err(format!("apt has no {}", absent.join(", ")).into())
    }
}

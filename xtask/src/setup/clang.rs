//! Clangs that are newer than the system's distribution, unpacked with the libraries that they need.

use std::fs;
use std::path::Path;

use super::debian::{LIBRARIES, Suite, Suites};
use super::{patchelf, relocate};
use crate::{Result, process};

/// The name of each one's package, and of its directory.
pub(super) const NAMES: [&str; 2] = ["clang-23", "clang-24"];

const SUITES: [&str; 3] = ["sid", "experimental", "forky"];

/// Unpacks a clang and its lld below `directory`, unless they are there.
pub(super) fn install(name: &str, directory: &Path, suites: &mut Suites<'_>) -> Result {
    if directory.join(name).exists() {
        return Ok(());
    }
    suites.try_each(&SUITES, name, |suite| unpack(name, suite, directory))
}

fn unpack(name: &str, suite: &Suite, directory: &Path) -> Result {
    let version = name.trim_start_matches("clang-");
    // The package of clang itself depends on a whole GCC, and the system's will do.
    let mut packages = suite.with_dependencies(&[format!("libclang-cpp{version}")])?;
    packages.push(name.to_owned());
    packages.push(format!("lld-{version}"));
    packages.push(format!("libclang-common-{version}-dev"));
    let tree = suite.unpack(&packages)?;
    let unpacked = tree.path().join("usr");

    let root = directory.join(name);
    let llvm = format!("lib/llvm-{version}");
    let libraries = [root.join(LIBRARIES), root.join(&llvm).join("lib")];
    for program in ["bin/clang", "bin/lld"] {
        relocate(&unpacked.join(&llvm).join(program), &libraries, directory)?;
    }
    // A library with a search path of its own would not use that of the program.
    for file in walkdir::WalkDir::new(unpacked.join("lib")) {
        let file = file?;
        let file_name = file.file_name().to_string_lossy();
        let is_of_llvm = file_name.starts_with("libLLVM") || file_name.starts_with("libclang-cpp");
        if is_of_llvm && file.file_type().is_file() {
            process::read(patchelf(directory).arg("--remove-rpath").arg(file.path()))?;
        }
    }
    // The directory gets its name last, so an interrupted run leaves nothing that looks finished.
    Ok(fs::rename(unpacked, root)?)
}

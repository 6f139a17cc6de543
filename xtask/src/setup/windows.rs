//! The programs that `cargo xtask windows` runs: Wine, and Rust and clang for Windows.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::debian::{LIBRARIES, Suite, Suites};
use super::{conda, create_directory, hip, relocate, system};
use crate::{Result, process};

/// Wine needs the other packages, of which the last four are its Linux libraries.
const WINE_PACKAGES: [&str; 8] = [
    "wine64",
    "libwine",
    "wine-common",
    "libz-mingw-w64",
    "libc6",
    "libgcc-s1",
    "liblzma5",
    "libunwind8",
];

/// The programs of this machine that make the stand-ins.
const LLVM_TOOLS: [&str; 5] = [
    "clang-22",
    "lld-link-22",
    "llvm-dlltool-22",
    "llvm-lib-22",
    "llvm-readobj-22",
];

/// No registry has a clang for Windows by itself. This release of Zig has clang 22 and lld in it.
const ZIG_WHEEL: &str = "ziglang==0.17.1";

/// Wine takes a DLL from its own directory only if it has this mark after its DOS header.
const MARK_OF_WINE: &[u8] = b"Wine builtin DLL\0";
const DOS_HEADER_SIZE: usize = 64;

/// Installs those that `directory` lacks. The error names the first that cannot be had.
pub(crate) fn install(directory: &Path) -> Result {
    let directory = &create_directory(directory)?;
    let cannot_get = |part: &'static str| move |error| format!("cannot get {part}: {error}");
    if LLVM_TOOLS.iter().any(|tool| which::which(tool).is_err()) {
        system::install().map_err(cannot_get("LLVM 22"))?;
    }
    for environment in conda::environments_for_windows() {
        environment
            .install(directory)
            .map_err(cannot_get(environment.name))?;
    }
    let mut suites = Suites::new(directory);
    let [.., newest] = &hip::RELEASES;
    newest
        .install(directory, &mut suites)
        .map_err(cannot_get("HIP's headers"))?;
    if !directory.join("wine").exists() {
        let unpack = |suite: &Suite| unpack_wine(suite, directory);
        let unpacked = suites.try_each(&["sid", "forky"], "wine", unpack);
        unpacked.map_err(cannot_get("Wine"))?;
    }
    if !directory.join("windows-zig").exists() {
        install_zig(directory)
            .map_err(cannot_get("clang for Windows, which needs Python's pip"))?;
    }
    Ok(())
}

fn unpack_wine(suite: &Suite, directory: &Path) -> Result {
    let tree = suite.unpack(&WINE_PACKAGES)?;
    let (unpacked, root) = (tree.path().join("usr"), directory.join("wine"));
    let own = unpacked.join(LIBRARIES).join("wine");
    for program in ["wine", "wineserver"] {
        relocate(&own.join(program), &[root.join(LIBRARIES)], directory)?;
    }

    // Debian's Wine looks for these two where the packages would have put them.
    let mut zlib = fs::read(unpacked.join("x86_64-w64-mingw32/lib/zlib1.dll"))?;
    zlib[DOS_HEADER_SIZE..][..MARK_OF_WINE.len()].copy_from_slice(MARK_OF_WINE);
    fs::write(own.join("x86_64-windows/zlib1.dll"), zlib)?;
    std::os::unix::fs::symlink(".", unpacked.join("share/wine/wine"))?;
    // Wine would try to set up for programs of 32 bits too.
    let _ = fs::remove_dir_all(own.join("i386-windows"));

    // The directory gets its name last, so an interrupted run leaves nothing that looks finished.
    Ok(fs::rename(unpacked, root)?)
}

fn install_zig(directory: &Path) -> Result {
    eprintln!("Installing from PyPI: {ZIG_WHEEL}");
    let temporary = tempfile::tempdir_in(directory)?;
    let mut pip = Command::new("python3");
    pip.args([
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-compile",
        ZIG_WHEEL,
    ]);
    pip.args(["--only-binary=:all:", "--platform=win_amd64", "--target"]);
    process::read(pip.arg(temporary.path()))?;
    Ok(fs::rename(
        temporary.path().join("ziglang"),
        directory.join("windows-zig"),
    )?)
}

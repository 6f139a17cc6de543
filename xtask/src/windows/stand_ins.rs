//! What stands in for the parts of a developer's Windows that no registry has.
//!
//! Their sources are in `xtask/stand-ins`. They are compiled on this machine, by LLVM 22.

use std::fmt::Write;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::machine::{LINKED, LLVM, Machine, wine_directory};
use crate::setup::{self, WINDOWS_TARGET};
use crate::{Result, process, repository};

/// The DLLs of Windows that Rust's standard library and our dependencies link by an import library.
const SYSTEM_LIBRARIES: [&str; 9] = [
    "advapi32", "dbghelp", "kernel32", "ntdll", "ole32", "oleaut32", "ucrtbase", "userenv",
    "ws2_32",
];

/// Makes the import libraries, the C runtime and the compiler's programs, unless they are there and
/// their sources are unchanged.
pub(super) fn install(machine: &Machine) -> Result {
    let mut sources = SYSTEM_LIBRARIES.join(" ").into_bytes();
    for name in ["runtime", "start", "launcher"] {
        sources.extend(fs::read(source(name))?);
    }
    let (linked, llvm) = (machine.on_drive(LINKED), machine.on_drive(LLVM));
    let made_from = linked.join("sources.txt");
    if fs::read(&made_from).is_ok_and(|earlier| earlier == sources) {
        return Ok(());
    }
    for directory in [&linked, &llvm] {
        let _ = fs::remove_dir_all(directory);
    }
    fs::create_dir_all(&linked)?;
    for name in SYSTEM_LIBRARIES {
        make_import_library(name, &linked)?;
    }
    make_c_runtime(&linked)?;
    lay_out_llvm(&llvm, &linked)?;
    Ok(fs::write(made_from, sources)?)
}

/// Writes `NAME.lib` for all that Wine's DLL of this name exports.
fn make_import_library(name: &str, linked: &Path) -> Result {
    let dll = wine_directory().join(format!("x86_64-windows/{name}.dll"));
    let listing = process::read(
        Command::new("llvm-readobj-22")
            .arg("--coff-exports")
            .arg(dll),
    )?;
    let mut definition = format!("LIBRARY {name}.dll\nEXPORTS\n");
    for line in listing.lines() {
        if let Some(symbol) = line.trim().strip_prefix("Name: ") {
            writeln!(definition, "\"{symbol}\"")?;
        }
    }
    fs::write(linked.join("exports.def"), definition)?;
    let mut dlltool = Command::new("llvm-dlltool-22");
    dlltool.args([
        "-m",
        "i386:x86-64",
        "-d",
        "exports.def",
        "-l",
        &format!("{name}.lib"),
    ]);
    process::read(dlltool.current_dir(linked)).map(drop)
}

/// Writes the libraries that objects for MSVC's dynamic C runtime ask for.
fn make_c_runtime(linked: &Path) -> Result {
    let objects = [compile("runtime", linked)?, compile("start", linked)?];
    let mut archiver = Command::new("llvm-lib-22");
    archiver
        .args(["/out:msvcrt.lib", "ucrtbase.lib"])
        .args(objects);
    process::read(archiver.current_dir(linked))?;
    for name in ["oldnames.lib", "legacy_stdio_definitions.lib"] {
        fs::write(linked.join(name), "!<arch>\n")?;
    }
    Ok(())
}

/// Arranges Zig's clang and lld as LLVM's installer would.
fn lay_out_llvm(llvm: &Path, linked: &Path) -> Result {
    let zig = setup::default_directory().join("windows-zig");
    let (programs, resources) = (llvm.join("bin"), llvm.join("lib/clang/22"));
    fs::create_dir_all(&programs)?;
    fs::create_dir_all(&resources)?;
    // Zig leaves out clang's headers for HIP, which are the same on every system.
    let of_linux = process::read(Command::new("clang-22").arg("-print-resource-dir"))?;
    symlink(
        Path::new(of_linux.trim()).join("include"),
        resources.join("include"),
    )?;
    // Clang looks for its headers from where its file really is.
    fs::copy(zig.join("zig.exe"), programs.join("zig.exe"))?;

    let launcher = programs.join("clang.exe");
    link(
        &compile("launcher", linked)?,
        &launcher,
        &["/entry:launch", "/subsystem:console"],
        linked,
    )?;
    for name in ["clang++", "lld", "ld.lld", "llvm-lib"] {
        fs::copy(&launcher, programs.join(format!("{name}.exe")))?;
    }
    Ok(())
}

/// Writes a HIP runtime to the path `dll`, and its import library as `amdhip64.lib` into `libraries`.
/// Like AMD's newer ones, it needs a second DLL from its own directory.
pub(super) fn make_hip_runtime(machine: &Machine, dll: &Path, libraries: &Path) -> Result {
    let linked = machine.on_drive(LINKED);
    let beside = dll.with_file_name("rocm_kpack.dll");
    let flags = ["/dll", "/noentry", "/implib:rocm_kpack.lib"];
    link(&compile("rocm_kpack", &linked)?, &beside, &flags, &linked)?;

    let import_library = format!("/implib:{}", libraries.join("amdhip64.lib").display());
    let flags = ["/dll", "/noentry", "rocm_kpack.lib", &import_library];
    link(&compile("amdhip64", &linked)?, dll, &flags, &linked)
}

fn source(name: &str) -> PathBuf {
    repository().join(format!("xtask/stand-ins/{name}.c"))
}

/// Compiles one of the sources into `directory`, and returns the path of the object.
fn compile(name: &str, directory: &Path) -> Result<PathBuf> {
    let object = directory.join(format!("{name}.obj"));
    let mut clang = Command::new("clang-22");
    clang.args([
        &format!("--target={WINDOWS_TARGET}"),
        "-O1",
        "-Wall",
        "-Werror",
        "-c",
    ]);
    process::read(clang.arg(source(name)).arg("-o").arg(&object))?;
    Ok(object)
}

fn link(object: &Path, output: &Path, flags: &[&str], linked: &Path) -> Result {
    let mut lld = Command::new("lld-link-22");
    lld.arg(object)
        .args(["kernel32.lib", "ucrtbase.lib"])
        .args(flags);
    lld.arg(format!("/out:{}", output.display()));
    process::read(lld.current_dir(linked)).map(drop)
}

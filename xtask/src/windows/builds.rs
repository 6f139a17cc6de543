//! The checks of builds with modules.

use std::thread;

use super::machine::{Machine, on_windows, without_clang};
use super::outcome::Outcome;
use super::package::{KERNEL, MODULES, Package};
use crate::{Result, process, repository};

/// A first build, one with nothing changed, and one after an edit of a header.
pub(super) fn rebuilds(machine: &Machine) -> Result {
    let package = Package::with_module(machine, "rebuilds", "package")?;
    package.run_for_value(1)?.never_says("warning")?;
    package.run_for_value(1)?.never_says("Compiling")?;
    package.set_value(2)?;
    package.run_for_value(2)?;
    Ok(())
}

/// The examples that need only clang and lld.
pub(super) fn examples(machine: &Machine) -> Result {
    let manifest = on_windows(&repository().join("examples/Cargo.toml"));
    let empty = Package::empty(machine, "examples", "package")?;
    let mut build = empty.cargo(&["build", "--locked", "--manifest-path", &manifest]);
    Outcome::of(build.args(["--package=demo", "--package=launch", "--package=dispatch"]))?;
    for (name, printed) in [
        // Windows gets no generic by default.
        ("demo", "gfx1201 loads gfx1201"),
        ("launch", "cannot open a HIP runtime"),
        ("dispatch", "cannot open a HIP runtime"),
    ] {
        let program = machine.on_drive(&format!("target/debug/{name}.exe"));
        Outcome::of(&mut machine.command(&program, &empty.root))?.says(&[printed])?;
    }
    Ok(())
}

/// Two builds into one directory and one into another, all with one cache.
pub(super) fn two_at_once(machine: &Machine) -> Result {
    let package = Package::with_module(machine, "two-at-once", "package")?;
    for number in 0..4 {
        package.write(&format!("kernels/more{number}.hip"), KERNEL)?;
    }
    let mut builds = Vec::new();
    for directory in ["one", "one", "other"] {
        builds.push(package.hip_build(&format!("build --out-dir ../{directory}"))?);
    }
    thread::scope(|scope| -> Result {
        let running: Vec<_> = builds
            .iter_mut()
            .map(|build| scope.spawn(|| Outcome::of(build)))
            .collect();
        for build in running {
            process::join(build, "a thread")?.never_says("warning")?;
        }
        Ok(())
    })?;
    for name in ["fill", "more0", "more1", "more2", "more3"] {
        let read = |directory| {
            std::fs::read(
                package
                    .root
                    .join(format!("../{directory}/kernels/{name}.hipfb")),
            )
        };
        if read("one")? != read("other")? {
            return Err(format!("the two directories have different code for `{name}`").into());
        }
    }
    Outcome::of(&mut package.hip_build("verify ../one/kernels/*.hipfb")?)?
        .says(&["Verified 5 files"])?;
    Ok(())
}

/// A package in a folder with spaces and letters beyond ASCII, and files beyond 260 characters.
pub(super) fn odd_paths(machine: &Machine) -> Result {
    // No program can start in a directory beyond that length, so the package's own is a little shorter.
    let folder = format!(
        "Jürgen Größe/ядра (1)/{}",
        ["a long folder name"; 9].join("/")
    );
    let package = Package::with_module(machine, "odd-paths", &folder)?;
    let deep = ["deep 深い folder"; 6].join("/");
    package.write(&format!("{deep}/kernels/fill.hip"), KERNEL)?;
    package.write_manifest(&MODULES.replace("= 'kernels'", &format!("= '{deep}/kernels'")))?;
    let header = format!("{deep}/include/value.h");
    assert!(on_windows(&package.root.join(&header)).chars().count() > 260);
    for value in [3, 4] {
        package.write(&header, &format!("constexpr int VALUE = {value};"))?;
        package.run_for_value(value)?.never_says("warning")?;
    }
    package.run_for_value(4)?.never_says("Compiling")?;

    let mut build = package.hip_build("build --audit --out-dir")?;
    build.arg(format!("{deep}/out")).env(
        "HIPBUILD_CACHE_DIR",
        on_windows(&package.root.join(&deep).join("cache")),
    );
    Outcome::of(&mut build)?.never_says("warning")?;
    Outcome::of(
        package
            .hip_build("verify")?
            .arg(format!("{deep}/out/kernels/fill.hipfb")),
    )?;
    Ok(())
}

/// Output that Linux has stored for any host, and output that Windows has stored for itself.
pub(super) fn prebuilt(machine: &Machine) -> Result {
    let package = Package::with_module(machine, "prebuilt", "package")?;
    let settings = format!("prebuilt = 'prebuilt'\n{MODULES}");
    let run_without_clang =
        |status| Outcome::with_status(status, &mut without_clang(package.cargo(&["run"])));

    // The author's Cargo could not follow the path that Windows has for hip-build.
    let for_any_host = settings.replace("bindings = true", "bindings = true, any-host = true");
    let of_author = format!(
        "[package]\nname = 'prebuilt'\nedition = '2024'\n[workspace]\n[package.metadata.hip-build]\n{for_any_host}"
    );
    package.write("Cargo.toml", &of_author)?;
    let mut on_linux = std::process::Command::new(std::env::current_exe()?);
    on_linux
        .arg("prebuild")
        .env("HIPBUILD_COMPILER", "clang-22");
    process::read(on_linux.current_dir(&package.root))?;
    package.write_manifest(&for_any_host)?;
    run_without_clang(0)?.says(&["value 1 in 2 images"])?;
    package.set_value(2)?;
    run_without_clang(101)?.says(&["value.h changed"])?;

    package.write_manifest(&settings)?;
    Outcome::of(&mut package.hip_build("prebuild")?)?;
    Outcome::of(&mut package.hip_build("prebuild --check")?)?;
    run_without_clang(0)?.says(&["value 2 in 2 images"])?;
    // The record must serve an author who goes on with Linux.
    let record = std::fs::read_to_string(package.root.join("prebuilt/record.txt"))?;
    if record.contains('\\') || !record.contains("include/value.h") {
        return Err(format!("the record has paths of Windows:\n{record}").into());
    }
    Ok(())
}

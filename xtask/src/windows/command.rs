//! The checks of the command.

use super::machine::{Machine, on_windows, without_clang};
use super::outcome::Outcome;
use super::package::Package;
use crate::{Result, repository};

/// The way of a new user, from `init` to `verify`.
pub(super) fn each_subcommand(machine: &Machine) -> Result {
    let package = Package::empty(machine, "command", "saxpy")?;
    Outcome::of(&mut package.cargo(&["init", "--vcs=none"]))?;
    let init = format!(
        "init --bindings --targets gfx1030,gfx1201 --path {}",
        on_windows(repository())
    );
    let output = r"..\out\kernels\saxpy.hipfb";
    for (line, printed) in [
        (init.as_str(), r"kernels\saxpy.hip"),
        ("doctor", r"C:\llvm\bin\clang"),
        ("plan", "on Windows the display driver"),
        (r"build --audit --out-dir ..\out", "saxpy"),
        (&format!("inspect --kernels {output}"), "gfx1201"),
        (&format!("verify {output}"), "Verified 1 file for 2 targets"),
        (
            &format!(r"extract {output} --out-dir ..\images"),
            "gfx1201.hsaco",
        ),
        ("compile-commands", "compile_commands.json"),
    ] {
        Outcome::of(&mut package.hip_build(line)?)?
            .says(&[printed])?
            .has_only_backslashes()?;
    }
    let mut lacking = package.hip_build(&format!("verify {output} --targets gfx942"))?;
    Outcome::with_status(1, &mut lacking)?.says(&["no image for gfx942"])?;
    Outcome::of(&mut package.cargo(&["build"]))?;
    Ok(())
}

/// The advice for a missing toolchain is for Windows, and paths have one separator.
pub(super) fn messages(machine: &Machine) -> Result {
    let package = Package::with_module(machine, "messages", "package")?;
    for line in ["build", "doctor"] {
        let outcome = Outcome::with_status(1, &mut without_clang(package.hip_build(line)?))?;
        outcome
            .says(&["HIP SDK", "wheel"])?
            .never_says("Debian")?
            .has_only_backslashes()?;
    }
    package.write("kernels/nested/wrong.hip", "int wrong = ;")?;
    let outcome = Outcome::with_status(1, &mut package.hip_build("build")?)?;
    outcome
        .says(&[r"kernels\nested\wrong.hip", "expected expression"])?
        .has_only_backslashes()?;

    package.write_manifest(
        "targets = 'gfx1100'\nmodules.kernels.sources = 'kernels/nested/absent.hip'",
    )?;
    Outcome::with_status(2, &mut package.hip_build("plan")?)?
        .says(&[r"`kernels\nested\absent.hip`"])?;
    package.write_manifest("targets = 'gfx1100'\nmodules.kernels.sources = 'kernels'")?;
    let mut without_hip = package.hip_build("build")?;
    Outcome::with_status(1, &mut without_hip)?
        .says(&["HIP SDK"])?
        .has_only_backslashes()?;
    Outcome::with_status(1, without_hip.env("HIP_PATH", r"C:\work"))?.has_only_backslashes()?;
    Ok(())
}

/// The command has Cargo run a script that generates a source.
pub(super) fn through_script(machine: &Machine) -> Result {
    let package = Package::with_module(machine, "script", "package")?;
    let script = r#"fn main() {
        let source = std::path::Path::new(&std::env::var("OUT_DIR").unwrap()).join("made.hip");
        std::fs::write(&source, "extern \"C\" __global__ void made(const char** out) { *out = __FILE__; }").unwrap();
        let mut build = hip_build::Build::from_metadata();
        build.module("generated").source(source);
        build.compile();
    }"#;
    package.write("build.rs", script)?;
    let mut build = package.hip_build(r"build --profile dev --out-dir ..\out")?;
    Outcome::of(&mut build)?
        .says(&["made.hip"])?
        .has_only_backslashes()?;
    let code = std::fs::read(package.root.join("../out/generated/made.hipfb"))?;
    let text = String::from_utf8_lossy(&code);
    if !text.contains("<out>") || text.contains("C:") {
        return Err("`__FILE__` in the generated source has the path of this machine".into());
    }
    package.run_for_value(1)?;
    Ok(())
}

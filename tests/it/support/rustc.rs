//! rustc and clippy on a program that includes a project's generated Rust, without Cargo.

use std::path::PathBuf;
use std::process::Command;
use std::sync::OnceLock;

use super::cargo::{Outcome, artifacts, cargo};
use super::project::Project;
use super::repository;

/// `tool`, which is `rustc` or takes its arguments, on a crate with this text and the generated Rust.
pub(crate) fn command(project: &Project, tool: &str, text: &str) -> Command {
    let source = project.beside("program.rs");
    let include = r#"include!(concat!(env!("OUT_DIR"), "/hip_build.rs"));"#;
    std::fs::write(&source, format!("{text}\n{include}\n")).unwrap();
    let mut command = Command::new(tool);
    command
        .current_dir(repository())
        .env("OUT_DIR", project.beside("out"))
        .env("CLIPPY_CONF_DIR", project.beside("out"));
    command.arg(source).arg("-o").arg(project.beside("program"));
    command
}

/// Compiles a program, with further arguments for rustc.
#[track_caller]
pub(crate) fn compile(project: &Project, text: &str, arguments: &[&str]) -> PathBuf {
    let mut rustc = command(project, "rustc", text);
    Outcome::ok(rustc.arg("--edition=2024").args(arguments));
    project.beside("program")
}

/// Compiles and runs a program, which must succeed.
#[track_caller]
pub(crate) fn run(project: &Project, text: &str) {
    Outcome::ok(&mut Command::new(compile(project, text, &[])));
}

/// Type-checks a library with this text.
pub(crate) fn check(project: &Project, text: &str) -> Outcome {
    let mut rustc = command(project, "rustc", text);
    Outcome::of(rustc.args(["--edition=2024", "--crate-type=lib", "--emit=metadata"]))
}

/// Demands that a library with this text compiles.
#[track_caller]
pub(crate) fn assert_compiles(project: &Project, text: &str) {
    let outcome = check(project, text);
    assert!(outcome.success, "{}", outcome.stderr);
}

/// Demands that the generated Rust passes strict lints in each edition from 2018, without `std`.
#[track_caller]
pub(crate) fn assert_passes_lints(project: &Project) {
    for edition in ["--edition=2018", "--edition=2021", "--edition=2024"] {
        let text = "//! Kernels.\n#![no_std]\n#![deny(unsafe_code)]";
        let mut clippy = command(project, "clippy-driver", text);
        clippy.args([edition, "--crate-type=lib", "--emit=metadata"]);
        Outcome::ok(clippy.args(["-Dwarnings", "-Dclippy::pedantic", "-Dmissing_docs"]));
    }
}

/// The arguments with which a program can use `hip_launch` and `libloading`.
pub(crate) fn with_launch_crate() -> Vec<&'static str> {
    static ARGUMENTS: OnceLock<Vec<String>> = OnceLock::new();
    let arguments = ARGUMENTS.get_or_init(|| {
        let mut build = cargo(&repository().join("examples"), None);
        let outcome =
            Outcome::ok(build.args(["build", "--package=hip-launch", "--message-format=json"]));
        let mut arguments = vec![format!(
            "-Ldependency={}",
            artifacts().join("deps").display()
        )];
        for line in outcome.stdout.lines() {
            let message: serde_json::Value = serde_json::from_str(line).unwrap();
            if let Some(name @ ("hip_launch" | "libloading")) = message["target"]["name"].as_str() {
                let file = message["filenames"][0].as_str().unwrap();
                arguments.push(format!("--extern={name}={file}"));
            }
        }
        arguments
    });
    arguments.iter().map(String::as_str).collect()
}

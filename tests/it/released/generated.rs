//! The generated Rust. The files in `programs` are compiled against a real `hip_build.rs`, and run.

use std::process::Command;

use super::fixture;
use crate::support::project::Project;
use crate::support::{repository, run, toolchains};

/// rustc on a file of `programs`, with the project's output folder as `OUT_DIR`.
fn rustc(project: &Project, name: &str) -> Command {
    let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()));
    rustc.current_dir(repository()).env("OUT_DIR", project.beside("out"));
    rustc.arg(fixture::path("programs").join(name)).arg("-o").arg(project.beside("program"));
    rustc
}

/// Compiles and runs a program, and returns what it prints.
#[track_caller]
pub(super) fn run_program(project: &Project, name: &str) -> String {
    run(rustc(project, name).arg("--edition=2024"));
    run(&mut Command::new(project.beside("program")))
}

#[test]
fn a_program_uses_every_item() {
    let project = fixture::package(Project::new(&need!(toolchains::clang22_builtin())));
    project.build(&[]).json();
    assert_eq!(run_program(&project, "every_item.rs"), "checked\n");
}

#[test]
fn groups_and_sources_keep_their_rust_names_without_std() {
    let mut project = Project::bare();
    project.set("HIPBUILD_STUB", "1");
    project.manifest(
        "modules.Mixed-Case.sources = 'k'\nmodules.type.sources = 'k'\nmodules.core.sources = 'k'\nmodules.3d.sources = 'k'",
    );
    for name in ["k/a/sum.hip", "k/top-k.v2.hip", "k/2d.hip", "k/café.hip"] {
        project.write(name, "");
    }
    project.build(&[]).json();

    for edition in ["2021", "2024"] {
        let mut rustc = rustc(&project, "names.rs");
        let output = rustc.args(["--crate-type=lib", "--emit=metadata", "--edition", edition]).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
}

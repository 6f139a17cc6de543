//! The names of groups and sources, in files and in Rust.

use std::process::Command;

use super::{each, plan, with_files};
use crate::support::project::{Project, kernel};
use crate::support::{run, toolchains};

#[test]
fn awkward_names_give_rust_that_compiles_and_finds_its_kernels() {
    let project = Project::new(&need!(toolchains::clang22_builtin()));
    let sources = [
        "a/sum", "b/sum", "type", "2d", "_", "data", "self", "x.y-z", "é",
    ];
    let constants = [
        "A_SUM", "B_SUM", "TYPE", "_2D", "__", "DATA", "SELF", "X_Y_Z", "UE9",
    ];
    let groups = [
        "type", "3d", "self", "core", "My-Ops", "gen", "types", "u32",
    ];
    let modules = [
        "r#type", "_3d", "self_", "core_", "my_ops", "r#gen", "types", "u32",
    ];
    let mut checks = Vec::new();
    for (number, (source, constant)) in sources.iter().zip(constants).enumerate() {
        project.write(&format!("k/{source}.hip"), kernel(&format!("k{number}")));
        checks.push(format!(
            "assert_eq!(k::{constant}.kernels(), [\"k{number}\"]);"
        ));
    }
    checks.extend(modules.map(|module| format!("assert_eq!({module}::_2D.images().len(), 1);")));
    let tables = groups.map(|group| format!("modules.{group}.sources = 'k/2d.hip'"));
    project
        .modules("gfx90a", &tables.join("\n"))
        .build(&[])
        .says(0, &[]);

    project.write(
        "main.rs",
        format!(
            "include!(\"../out/hip_build.rs\");\nfn main() {{ {} }}",
            checks.concat()
        ),
    );
    let mut rustc = Command::new("rustc");
    run(rustc
        .args(["--edition=2024", "-Dwarnings", "-o"])
        .arg(project.beside("main"))
        .arg(project.path("main.rs")));
    run(&mut Command::new(project.beside("main")));
}

#[test]
fn modules_of_one_name_are_an_error_that_names_both() {
    let project = with_files(&["a/sum.hip", "b/sum.hip", "k/x-y.hip", "k/X_y.cu"]);
    let run = plan(
        project.modules("gfx90a", "modules.two.sources = ['a', 'b']"),
        &[],
    );
    run.says(
        2,
        &[
            "`a/sum.hip` and `b/sum.hip` would both be named `SUM`",
            "`k/X_y.cu` and `k/x-y.hip`",
        ],
    );
}

#[test]
fn a_library_keeps_sources_of_one_name_apart() {
    let project = with_files(&["a/sum.hip", "b/sum.hip"]);
    project
        .manifest("targets = 'gfx90a'\nlibraries.ops = { headers = 'hip', sources = ['a', 'b'] }");
    assert!(each(&plan(&project, &[]), "sources", "name").starts_with("sum sum_"));
}

#[test]
fn a_group_name_that_cannot_work_is_refused() {
    let project = with_files(&["k/a.hip"]);
    for (name, said) in [
        ("'../up'", "cannot be the name of a group"),
        ("''", "cannot be the name of a group"),
        ("hip-build-types", "the module of the generated types"),
        ("K", "the groups `K` and `k` would both be `k` in Rust"),
    ] {
        plan(
            project.modules("gfx90a", &format!("modules.{name}.sources = 'k'")),
            &[],
        )
        .says(2, &[said]);
    }
}

//! A library in a build script: its keys and variables, its archive, its link lines and its Rust.

use std::process::Command;

use super::{fixture, generated};
use crate::support::project::Project;
use crate::support::{run, toolchains};

/// Set where this test binary stands in for a build script.
const AS_BUILD_SCRIPT: &str = "AS_BUILD_SCRIPT";

/// Runs the current test again with what Cargo gives to a build script, and returns the directives that it prints.
fn run_as_build_script(project: &Project) -> Vec<String> {
    let mut script = Command::new(std::env::current_exe().unwrap());
    script.args(["--exact", std::thread::current().name().unwrap(), "--quiet"]).env_clear();
    for (name, value) in project.command(&[]).get_envs() {
        script.env(name, value.unwrap());
    }
    let triple = format!("{}-unknown-linux-gnu", std::env::consts::ARCH);
    script.env("TARGET", &triple).env("HOST", &triple).env(AS_BUILD_SCRIPT, "1");
    script.env("CARGO_MANIFEST_DIR", project.path("")).env("OUT_DIR", project.beside("out"));
    run(&mut script).lines().filter_map(|line| line.strip_prefix("cargo::")).map(str::to_owned).collect()
}

#[test]
fn a_build_script_makes_and_links_the_archive() {
    if std::env::var_os(AS_BUILD_SCRIPT).is_some() {
        hip_build::build();
        return;
    }
    let runtime = need!(toolchains::runtime());
    let mut project = fixture::package(Project::new(&need!(toolchains::clang22_hip7())));
    project.set("CARGO_FEATURE_HOST", "1").set("HIPBUILD_LIB_DIR", &runtime);
    project.set("CXXFLAGS", "-DFROM_CXXFLAGS").set("CXXSTDLIB", "c++");

    let directives = run_as_build_script(&project);
    let expected = [
        format!("rustc-link-search=native={}", project.beside("out").display()),
        format!("rustc-link-search=native={}", runtime.display()),
        "rustc-link-lib=static:+whole-archive=ops".to_owned(),
        "rustc-link-lib=dylib=hipblas".to_owned(),
        "rustc-link-lib=dylib=amdhip64".to_owned(),
        "rustc-link-lib=c++".to_owned(),
        "rerun-if-env-changed=HIPBUILD_TARGETS".to_owned(),
    ];
    for directive in expected {
        assert!(directives.contains(&directive), "no {directive} in {directives:#?}");
    }

    assert!(project.output("libops.a").starts_with(b"!<arch>\n"));
    project.run(&["verify", "../out/libops.a", "--targets", "gfx90a", "--min-hip", "7.0"]).says(0, &[]);
    assert_eq!(generated::run_program(&project, "library.rs"), "64\n");
}

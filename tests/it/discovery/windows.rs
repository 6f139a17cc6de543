//! Builds for MSVC targets, as far as a Linux machine without Microsoft's headers can make them.

use std::process::Command;

use super::{quick, small};
use crate::support::project::{Project, Run};
use crate::support::{run, toolchains};

const MSVC: &str = "x86_64-pc-windows-msvc";

/// A kernel, and what its host stub needs of HIP's headers.
const SOURCE: &str = r#"
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void*, dim3, dim3, void**, unsigned long long, void*);
extern "C" __attribute__((global)) void a(long* p) { *p = 1; }
static_assert(sizeof(long) == 4);
"#;

#[test]
fn modules_get_the_hosts_types_and_no_generic() {
    let project = small(&need!(toolchains::clang22_builtin()));
    project.write("k/a.hip", "static_assert(sizeof(long) == 4 && _WIN64);");
    let run = project.build(&["--host", MSVC, "--targets", "gfx1200 gfx1201"]);
    assert_eq!(run.compiled(), ["k/a.hip gfx1200", "k/a.hip gfx1201"]);
}

/// This test binary as the project's build script.
fn build_script(project: &Project, test: &str) -> Command {
    let mut script = Command::new(std::env::current_exe().unwrap());
    let command = project.command(&[]);
    script.args(["--exact", test, "--quiet"]).env_clear();
    script.envs(
        command
            .get_envs()
            .filter_map(|(name, value)| Some((name, value?))),
    );
    script
        .env("CARGO_MANIFEST_DIR", project.path(""))
        .env("OUT_DIR", project.beside("out"));
    script
        .env("TARGET", MSVC)
        .env("HOST", "x86_64-unknown-linux-gnu")
        .env("AS_BUILD_SCRIPT", "1");
    script
}

/// The directives of that script.
fn directives(project: &Project, test: &str, target_features: &str) -> Vec<String> {
    let mut script = build_script(project, test);
    let printed = run(script.env("CARGO_CFG_TARGET_FEATURE", target_features));
    let lines = printed
        .lines()
        .filter_map(|line| line.strip_prefix("cargo::"));
    let top = project.beside("").display().to_string();
    lines
        .filter(|line| !line.starts_with("rerun") && !line.contains("cfg="))
        .map(|line| line.replace(&top, ""))
        .collect()
}

#[test]
fn libraries_get_msvcs_names_runtime_and_link_lines() {
    if std::env::var_os("AS_BUILD_SCRIPT").is_some() {
        return hip_build::build();
    }
    let thread = std::thread::current();
    let (mut project, test) = (
        quick(&need!(toolchains::clang22_hip7())),
        thread.name().unwrap(),
    );
    project
        .set("AR", need!(toolchains::program("llvm-lib-22")))
        .write("k/a.hip", SOURCE);
    project.manifest(
        "targets = 'gfx1100'\nlibraries.ops.sources = 'k'\nlibraries.whole = { sources = 'k', rdc \
         = true }",
    );
    // Linux's runtime is of no use, and nor are its device libraries.
    Run::of(&mut build_script(&project, test)).says(1, &["HIPBUILD_LIB_DIR"]);

    let sdk = project.write("../sdk/amdhip64.lib", "").beside("sdk");
    project.set("HIPBUILD_LIB_DIR", sdk);
    Run::of(&mut build_script(&project, test)).says(1, &["Windows SDK"]);

    project.set("HIPBUILD_FLAGS", "-nogpuinc -nogpulib");
    for (features, runtime) in [("sse2", "msvcrt"), ("crt-static,sse2", "libcmt")] {
        let printed = directives(&project, test, features);
        // The linker gets each archive under a name with a hash of the package.
        let hash = printed[4].rsplit('-').next().unwrap();
        let expected = [
            "rustc-link-search=native=out/.hip-build/link",
            "rustc-link-search=native=out",
            "rustc-link-search=native=sdk",
            "rustc-link-lib=static:+whole-archive=ops",
            &format!("rustc-link-lib=static:+whole-archive=ops-{hash}"),
            "rustc-link-lib=static:+whole-archive=whole",
            &format!("rustc-link-lib=static:+whole-archive=whole-{hash}"),
            "rustc-link-lib=dylib=amdhip64",
        ];
        assert_eq!(printed, expected);
        assert!(
            project
                .beside(&format!("out/.hip-build/link/ops-{hash}.lib"))
                .is_file()
        );
        for library in ["ops.lib", "whole.lib"] {
            let content = String::from_utf8_lossy(&project.output(library)).into_owned();
            assert!(
                content.contains("a.obj") && content.contains(&format!("/DEFAULTLIB:{runtime}")),
                "{library} {runtime}"
            );
            project
                .run(&[
                    "verify",
                    &format!("../out/{library}"),
                    "--targets",
                    "gfx1100",
                ])
                .says(0, &[]);
        }
    }
}

#[test]
fn a_name_that_windows_takes_for_a_device_is_refused_on_every_host() {
    let plan = |group: &str, source: &str| {
        let project = Project::bare();
        project.write(&format!("k/{source}"), "");
        project.manifest(&format!(
            "targets = 'gfx1100'\nmodules.{group}.sources = 'k'"
        ));
        project.run(&["plan", "--unchecked"])
    };
    plan("aux", "a.hip").says(
        2,
        &[
            "`aux` cannot be the name of a group",
            "Windows",
            "Cargo.toml:",
        ],
    );
    plan("COM1", "a.hip").says(2, &["`COM1`"]);
    plan("k", "Nul.hip").says(2, &["`k/Nul.hip` would be named `Nul`", "rename it"]);
    plan("com10", "auxiliary.hip").says(0, &[]);
}

//! Stored libraries: the runtimes that they need, and the files that their linkers read.

use super::{build_without_compiler, entries, replace_in, write_own_bitcode};
use crate::support::project::{Project, kernel};
use crate::support::toolchains;

/// A package with the library `ops`, whose table has these further keys.
fn library(keys: &str) -> Option<Project> {
    let mut project = Project::new(&toolchains::clang22_hip64()?);
    project.set("HIPBUILD_LIB_DIR", toolchains::runtime()?);
    project.write("ops.cu", "extern \"C\" int one() { return 1; }");
    project.manifest(&format!(
        "targets = 'gfx90a'\nprebuilt = 'stored'\nlibraries.ops = {{ sources = 'ops.cu'{keys} }}"
    ));
    Some(project)
}

#[test]
fn a_library_serves_only_the_major_version_of_hip_that_it_was_built_for() {
    let mut project = need!(library(""));
    let runtime_6 = need!(toolchains::runtime());
    let runtime_7 = need!(toolchains::unpacked("runtime-7/lib/x86_64-linux-gnu"));
    project
        .write("ops.cu", kernel("fill"))
        .run(&["prebuild"])
        .says(0, &[]);
    build_without_compiler(&project, &[]).says(0, &[]);
    let for_6 = project.output("libops.a");

    project.set("HIPBUILD_LIB_DIR", &runtime_7);
    let reason = "its host code is for HIP 6, and";
    build_without_compiler(&project, &[]).says(1, &[reason, "is of HIP 7"]);
    project.set("ROCM_PATH", need!(toolchains::unpacked("hip-7")));
    assert!(!project.build(&[]).says(0, &[reason]).compiled().is_empty());

    project.run(&["prebuild"]).says(0, &[]);
    assert_eq!(entries(&project).len(), 2);
    build_without_compiler(&project, &[]).says(0, &[]);
    assert_ne!(project.output("libops.a"), for_6);
    build_without_compiler(project.set("HIPBUILD_LIB_DIR", runtime_6), &[]).says(0, &[]);
    assert_eq!(project.output("libops.a"), for_6);

    replace_in(
        &project,
        "Cargo.toml",
        "sources",
        "budget.sgprs = 1, sources",
    );
    build_without_compiler(&project, &[]).says(1, &["fill", "of the library `ops` is over budget"]);
}

#[test]
fn a_library_for_msvc_serves_only_its_own_c_runtime() {
    let mut project = need!(library(", flags = '-nogpulib -nogpuinc'"));
    project.set("AR", need!(toolchains::program("llvm-lib-22")));
    let host = "--host=x86_64-pc-windows-msvc";
    project.run(&["prebuild", host]).says(0, &[]);
    project.set("CARGO_CFG_TARGET_FEATURE", "crt-static,sse2");
    build_without_compiler(&project, &[host]).says(1, &["`crt-static` is `true`"]);

    project.run(&["prebuild", host]).says(0, &[]);
    for (features, c_library) in [("crt-static", "libcmt"), ("sse2", "msvcrt")] {
        project.set("CARGO_CFG_TARGET_FEATURE", features);
        build_without_compiler(&project, &[host]).says(0, &[]);
        assert!(String::from_utf8_lossy(&project.output("ops.lib")).contains(c_library));
    }
}

#[test]
fn all_that_the_link_of_a_shared_library_takes_counts() {
    let mut project = need!(library(
        ", kind = 'shared', link-flags = ['-Lown libs', '-lmine']"
    ));
    project.write("own libs/libmine.a", "/* A linker script. */");
    let old_runtime = "which is of HIP 6.3, but the code of `ops` is for HIP 6.4";
    project.build(&[]).says(0, &[old_runtime]);
    project.run(&["prebuild"]).says(0, &[]);
    project.run(&["prebuild", "--check"]).says(0, &[]);
    project.write("own libs/libmine.so", "/* The linker prefers this. */");
    project
        .run(&["prebuild", "--check"])
        .says(1, &["own libs/libmine.so is new"]);
    project.write("own libs/libmine.a", "/* Another. */");
    project
        .run(&["prebuild", "--check"])
        .says(1, &["own libs/libmine.a changed"]);

    project.set("CXXSTDLIB", "c++");
    build_without_compiler(&project, &[]).says(1, &["`CXXSTDLIB` is `c++`"]);
    replace_in(
        project.unset("CXXSTDLIB"),
        "Cargo.toml",
        "kind",
        "link = 'm', kind",
    );
    build_without_compiler(&project, &[]).says(1, &["`link` is `m`"]);

    let outside = project
        .write("../outside/libmine.a", "/* Not shipped. */")
        .beside("outside");
    replace_in(
        &project,
        "Cargo.toml",
        "own libs",
        outside.to_str().unwrap(),
    );
    project
        .run(&["prebuild"])
        .says(1, &["libmine.a, which is outside the package"]);
}

#[test]
fn a_file_of_the_users_in_the_device_link_is_refused() {
    let project = need!(library(
        ", rdc = true, link-flags = ['-Xoffload-linker', 'FLAG']"
    ));
    need!(write_own_bitcode(&project, "../outside"));
    let bitcode = project.beside("outside/own.bc");
    replace_in(&project, "Cargo.toml", "FLAG", bitcode.to_str().unwrap());
    project
        .run(&["prebuild"])
        .says(1, &["own.bc, which is outside the package"]);

    replace_in(
        &project,
        "Cargo.toml",
        bitcode.to_str().unwrap(),
        "--gc-sections",
    );
    project.run(&["prebuild"]).says(0, &[]);
}

#[test]
fn a_library_must_be_stored_for_the_major_version_of_its_min_hip() {
    let mut project = need!(library(", min-hip = '6.2'"));
    let lack = "`min-hip` is 6.2, and the stored library `ops` needs HIP 7";
    project.set("ROCM_PATH", need!(toolchains::unpacked("hip-7")));
    project.run(&["prebuild"]).says(0, &[lack]);
    project
        .run(&["prebuild", "--check"])
        .says(1, &[lack, "beside HIP 6 too"]);
    project.set("ROCM_PATH", need!(toolchains::unpacked("hip-6.4")));
    project.run(&["prebuild"]).says(0, &[]);
    project.run(&["prebuild", "--check"]).says(0, &[]);
}

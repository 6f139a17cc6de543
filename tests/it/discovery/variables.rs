//! The variables that name a toolchain, and those that would alter it.

use std::path::Path;

use super::{quick, small};
use crate::support::project::kernel;
use crate::support::report::{assert_warns_once, warnings};
use crate::support::shell::{script, wrap_compiler};
use crate::support::toolchains;

#[test]
fn the_named_installations_headers_beat_the_systems() {
    need!(toolchains::hipcc52());
    for (toolchain, major, variable) in [
        (toolchains::clang22_hip7(), 7, "ROCM_PATH"),
        (toolchains::clang22_hip64(), 6, "HIP_PATH"),
    ] {
        let toolchain = need!(toolchain);
        let mut project = small(&toolchain);
        project
            .unset("ROCM_PATH")
            .set(variable, toolchain.root.unwrap());
        project.write(
            "k/a.hip",
            format!(
                "{}static_assert(HIP_VERSION_MAJOR == {major});",
                kernel("a")
            ),
        );
        project.build(&[]).says(0, &[]);
    }
}

#[test]
fn a_variable_that_leads_nowhere_is_named_and_never_passed_over() {
    let toolchain = need!(toolchains::clang22_hip7());
    for (name, value) in [
        ("HIP_PATH", "/no/such/hip"),
        ("ROCM_PATH", "/no/such/rocm"),
        ("ROCM_PATH", "/dev"),
        ("HIP_PLATFORM", "nvidia"),
        ("HIPBUILD_COMPILER", "no-such-clang"),
        ("HIPCC", "/no/such/hipcc"),
        ("HIP_CLANG_PATH", "/dev"),
        ("HIP_DEVICE_LIB_PATH", "/dev"),
    ] {
        let run = small(&toolchain)
            .unset("HIPBUILD_COMPILER")
            .set(name, value)
            .build(&[]);
        run.says(1, &[&format!("{name} is set to `{value}`"), "or unset it"]);
    }
    let other = need!(toolchains::clang22_hip64()).root.unwrap();
    quick(&toolchain)
        .set("HIP_PATH", other)
        .build(&[])
        .says(0, &["HIP_PATH is set", "headers come from ROCM_PATH"]);
}

#[test]
fn hipcc_is_asked_once_however_it_is_named() {
    let toolchain = need!(toolchains::hipcc52());
    for variable in ["HIPCC", "HIPBUILD_COMPILER", "PATH"] {
        let mut project = quick(&toolchain);
        let (log, real) = (project.beside("log"), toolchain.compiler.display());
        let body = format!(
            "echo asked >> '{}'\nPATH=/usr/bin:/bin exec {real} \"$@\"",
            log.display()
        );
        let hipcc = script(&project.beside("bin/hipcc"), &body);
        project.unset("HIPBUILD_COMPILER").unset("ROCM_PATH");
        project.set(
            variable,
            if variable == "PATH" {
                hipcc.parent().unwrap()
            } else {
                &hipcc
            },
        );
        project.write("k/b.hip", "static_assert(__clang_major__ == 15);");
        assert_eq!(project.build(&[]).compiled().len(), 2);
        assert_eq!(project.write("k/c.hip", "").build(&[]).compiled().len(), 1);
        assert_eq!(
            std::fs::read_to_string(log).unwrap(),
            "asked\n",
            "{variable}"
        );
    }
}

#[test]
fn hipccs_own_flags_reach_the_compile() {
    let mut project = quick(&need!(toolchains::hipcc52()));
    project.write("k/a.hip", "static_assert(EXTRA == 1);");
    project
        .set("HIPCC_COMPILE_FLAGS_APPEND", "-DEXTRA=1")
        .build(&[])
        .says(0, &[]);
    project
        .set("HIPCC_COMPILE_FLAGS_APPEND", "-DEXTRA=2")
        .build(&[])
        .says(1, &["static"]);
}

#[test]
fn the_launcher_that_hipcc_would_use_is_not_taken_for_the_compiler() {
    let toolchain = need!(toolchains::clang22_hip7());
    let mut project = quick(&toolchain);
    // The installed hipcc is older than this variable, so this one prints what newer ones do.
    let body = format!(
        "echo \"hipcc-cmd: $HIP_CLANG_LAUNCHER {} $*\"",
        toolchain.compiler.display()
    );
    let hipcc = crate::support::shell::script(&project.beside("hipcc"), &body);
    project
        .set("HIPBUILD_COMPILER", hipcc)
        .set("HIP_CLANG_LAUNCHER", "/usr/bin/env");
    assert_eq!(project.build(&[]).compiled(), ["k/a.hip gfx90a"]);
}

#[test]
fn an_appended_flag_that_a_setting_replaces_is_named() {
    let mut project = quick(&need!(toolchains::hipcc52()));
    assert_eq!(
        warnings(
            &project
                .set("HIPCC_COMPILE_FLAGS_APPEND", "-DEXTRA=1")
                .build(&[])
        ),
        [""; 0]
    );
    let build = project
        .set(
            "HIPCC_COMPILE_FLAGS_APPEND",
            "-std=c++20 --offload-arch=gfx908 -O1",
        )
        .build(&[]);
    assert_warns_once(
        &build,
        &["`-std=c++20` in HIPCC_COMPILE_FLAGS_APPEND", "`std`"],
    );
    assert_warns_once(
        &build,
        &[
            "`--offload-arch=gfx908` in HIPCC_COMPILE_FLAGS_APPEND",
            "`targets`",
        ],
    );
    assert_warns_once(
        &build,
        &["`-O1` in HIPCC_COMPILE_FLAGS_APPEND", "`opt-level`"],
    );
}

#[test]
fn variables_that_alter_clang_are_cleared_or_rebuild() {
    let mut project = small(&need!(toolchains::clang22_builtin()));
    project
        .set("CCC_OVERRIDE_OPTIONS", "+--no-such-flag")
        .set("FORCE_CLANG_DIAGNOSTICS_CRASH", "1");
    project.write(
        "k/a.hip",
        "#include <n.h>\n__global__ void a(int* p) { *p = N; }",
    );
    project
        .write("one/n.h", "#define N 1")
        .write("two/n.h", "#define N 2");
    let mut built_with = |directory| {
        let path = project.path(directory);
        assert_eq!(project.set("CPATH", path).build(&[]).compiled().len(), 1);
        project.output("k/a.hipfb")
    };
    assert!(built_with("one") != built_with("two"));
}

#[test]
fn a_compiler_that_is_replaced_in_place_is_asked_again() {
    let (old, new) = (
        need!(toolchains::clang19_builtin()),
        need!(toolchains::clang22_builtin()),
    );
    let mut project = small(&old);
    wrap_compiler(&mut project, &old, "");
    project
        .build(&["--targets", "gfx1153"])
        .says(1, &["does not know gfx1153"]);
    wrap_compiler(&mut project, &new, "# upgraded");
    project.build(&["--targets", "gfx1153"]).says(0, &[]);
}

#[test]
fn without_a_named_compiler_one_that_reads_the_device_libraries_is_chosen() {
    let (toolchain, old) = (
        need!(toolchains::clang22_hip7()),
        need!(toolchains::program("clang-19")),
    );
    let mut project = quick(&toolchain);
    let link = |name: &str, real: &Path| {
        script(
            &project.beside(name),
            &format!("exec {} \"$@\"", real.display()),
        )
    };
    link("bin/clang", &old);
    let directory = link("bin/clang-22", &toolchain.compiler).with_file_name("");
    project.unset("HIPBUILD_COMPILER").set("PATH", directory);
    project
        .write("k/b.hip", "static_assert(__clang_major__ == 22);")
        .build(&[])
        .says(0, &[]);
}

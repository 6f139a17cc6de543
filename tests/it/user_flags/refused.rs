//! Flags that would spoil a build are refused by name, before anything is compiled.

use crate::support::project::Run;
use crate::support::samples::{library, module, storing};

/// A source that would show in the error if it were compiled.
const NEVER_COMPILED: &str = "#error compiled after all\n";

#[track_caller]
fn assert_refused(build: &Run, parts: &[&str]) {
    build.says(2, parts);
    assert!(
        !build.stderr.contains("compiled after all"),
        "{}",
        build.stderr
    );
}

#[test]
fn the_wave_size_macro_is_refused_in_every_spelling() {
    for flags in [
        "--define-macro=HIPBUILD_WAVE_SIZE=32",
        "--define-macro HIPBUILD_WAVE_SIZE=32",
        "--undefine-macro=HIPBUILD_WAVE_SIZE",
        "-D HIPBUILD_WAVE_SIZE=32",
        "-Wp,-DHIPBUILD_WAVE_SIZE=32",
        "-Xclang -DHIPBUILD_WAVE_SIZE=32",
        "-Xpreprocessor -DHIPBUILD_WAVE_SIZE=32",
        "-Xarch_device -DHIPBUILD_WAVE_SIZE=32",
        "@wave.rsp",
    ] {
        let project = need!(module(
            "gfx90a",
            &format!("flags = '{flags}'"),
            NEVER_COMPILED
        ));
        project.write("wave.rsp", "--define-macro=HIPBUILD_WAVE_SIZE=32");
        assert_refused(&project.build(&[]), &["HIPBUILD_WAVE_SIZE", "`wave-size`"]);
    }
}

#[test]
fn it_is_refused_in_every_variable_too() {
    for variable in ["HIPBUILD_FLAGS", "CXXFLAGS"] {
        let mut project = need!(library("gfx90a", "", NEVER_COMPILED));
        project.set(variable, "--define-macro=HIPBUILD_WAVE_SIZE=32");
        assert_refused(
            &project.build(&[]),
            &[variable, "HIPBUILD_WAVE_SIZE", "`wave-size`"],
        );
    }
}

#[test]
fn a_macro_of_the_users_own_is_taken_in_the_long_spelling() {
    let flags =
        "flags = '--define-macro=MY_HIPBUILD_WAVE_SIZE=32 --define-macro HIPBUILD_WAVE_SIZES=2'";
    let project = need!(module(
        "gfx90a",
        flags,
        &storing("MY_HIPBUILD_WAVE_SIZE * HIPBUILD_WAVE_SIZES")
    ));
    assert_eq!(project.build(&[]).compiled(), ["k/a.hip gfx90a"]);
}

#[test]
fn a_library_refuses_flags_that_leave_work_to_a_link_by_clang() {
    for flag in [
        "-flto",
        "-flto=thin",
        "--offload-new-driver",
        "-fcuda-rdc",
        "-fgpu-rdc",
    ] {
        for rdc in [false, true] {
            let settings = format!("flags = '{flag}'\nlibraries.ops.rdc = {rdc}");
            assert_refused(
                &need!(library("gfx90a", &settings, NEVER_COMPILED)).build(&[]),
                &[&format!("`{flag}`")],
            );
        }
        let project = need!(library("gfx90a", "flags = '@link.rsp'", NEVER_COMPILED));
        assert_refused(
            &project.write("link.rsp", flag).build(&[]),
            &[&format!("`{flag}`")],
        );
    }
}

#[test]
fn a_flag_of_gcc_alone_is_refused_with_the_name_of_its_variable() {
    let of_target = format!("CXXFLAGS_{}_unknown_linux_gnu", std::env::consts::ARCH);
    for (variable, flag) in [
        ("CXXFLAGS", "-fno-gnu-unique"),
        ("HOST_CXXFLAGS", "-fipa-pta"),
        (&of_target, "-fconcepts-diagnostics-depth=2"),
    ] {
        let mut project = need!(library("gfx90a", "", NEVER_COMPILED));
        project.set(variable, format!("-O2 {flag} -DNDEBUG"));
        assert_refused(&project.build(&[]), &[variable, flag]);
    }
}

//! `CXXFLAGS`: read as `cc` reads it, and never a cause for host and device code to disagree.

use hip_build::bundle::CodeObject;

use crate::support::images::entries;
use crate::support::project::Project;
use crate::support::report::{assert_warns_once, warnings};
use crate::support::samples::{has_bytes, has_number, library, module, storing};
use crate::support::toolchains;

/// What the sizes below are added to, so that they can be found.
const BASE: u32 = 0x5eed_0000;

/// Kernel and host function each store the size of `Argument`, with a mark of their own.
const SIZES: &str = "
    __global__ void on_device(Argument argument, int* p) { *p = 0x5eed0000 + sizeof argument; }
    int on_host() { return 0x5eed1000 + sizeof(Argument); }";

const SPAN: &str = "struct Argument {\n#ifndef NDEBUG\n  long bound;\n#endif\n  float* data;\n};";

#[track_caller]
fn assert_both_passes_see(project: &Project, size: u32, case: &str) {
    project.build(&[]).says(0, &[]);
    let archive = project.output("libops.a");
    assert!(has_number(&archive, BASE + size), "the kernel, with {case}");
    assert!(
        has_number(&archive, BASE + 0x1000 + size),
        "the host, with {case}"
    );
}

#[test]
fn what_changes_a_layout_reaches_both_passes() {
    for (cxxflags, declaration, size) in [
        ("", SPAN, 16),
        ("-O2 -DNDEBUG", SPAN, 8),
        ("-D NDEBUG", SPAN, 8),
        ("-Wp,-DNDEBUG", SPAN, 8),
        ("-include release/config.h", SPAN, 8),
        ("-imacros release/config.h", SPAN, 8),
        ("@release/flags", SPAN, 8),
        (
            "-Irelease",
            &format!("#if __has_include(<config.h>)\n#include <config.h>\n#endif\n{SPAN}"),
            8,
        ),
        (
            "-fshort-enums",
            "enum Kind { one }; struct Argument { Kind kinds[3]; };",
            3,
        ),
        (
            "-fpack-struct=2",
            "struct Argument { char tag; double value; };",
            10,
        ),
        (
            "-funsigned-char",
            "struct Argument { char bytes[char(-1) < 0 ? 1 : 5]; };",
            5,
        ),
        (
            "-std=c++20",
            "struct Argument { char bytes[__cplusplus / 100 % 100]; };",
            20,
        ),
    ] {
        let mut project = need!(library("gfx1100", "", &format!("{declaration}{SIZES}")));
        project
            .write("release/config.h", "#define NDEBUG\n")
            .write("release/flags", "-DNDEBUG");
        assert_both_passes_see(project.set("CXXFLAGS", cxxflags), size, cxxflags);
    }
}

#[test]
fn a_change_of_the_variable_rebuilds_both_passes_of_relocatable_code() {
    let mut project = need!(library(
        "gfx1100",
        "libraries.ops.rdc = true",
        &format!("{SPAN}{SIZES}")
    ));
    assert_both_passes_see(&project, 16, "no flags");
    assert_both_passes_see(project.set("HOST_CXXFLAGS", "-DNDEBUG"), 8, "HOST_CXXFLAGS");
}

#[test]
fn a_distributions_flags_build_quietly_and_leave_device_code_as_it_is() {
    let source = "__global__ void divide(float* p) { for (int i = 2; i < 9; i++) p[i] = p[0] / \
                  p[1]; }
        int on_host() { return 1; }";
    let mut project = need!(library("gfx1100", "", source));
    project.build(&[]).says(0, &[]);
    let plain = project.output("ops/a.hipfb");
    assert_eq!(
        CodeObject::parse(&entries(&plain)[0].1)
            .unwrap()
            .kernels()
            .len(),
        1
    );

    let cxxflags = "-g -O1 -ffast-math -pipe -fstack-protector-strong -fstack-clash-protection \
                    -Wformat -Werror=format-security -fno-omit-frame-pointer -fno-plt \
                    -Wp,-D_FORTIFY_SOURCE=2";
    assert_eq!(
        warnings(&project.set("CXXFLAGS", cxxflags).build(&[])),
        [""; 0]
    );
    assert!(project.output("ops/a.hipfb") == plain);
    assert!(has_bytes(&project.output("libops.a"), ".debug_info"));
}

#[test]
fn modules_have_no_host_code_and_ignore_the_variable() {
    let mut project = need!(module(
        "gfx1100",
        "",
        "#ifdef NDEBUG\n#error from CXXFLAGS\n#endif\n__global__ void kernel() {}"
    ));
    assert_eq!(
        warnings(
            &project
                .set("CXXFLAGS", "-DNDEBUG -fipa-pta -flto")
                .build(&[])
        ),
        [""; 0]
    );
}

#[test]
fn link_time_optimisation_is_dropped_with_a_warning() {
    for flag in ["-flto", "-flto=auto"] {
        let mut project = need!(library("gfx1100", "", &storing(1)));
        project.set("CXXFLAGS", format!("-O2 {flag}"));
        assert_warns_once(&project.build(&[]), &[flag, "CXXFLAGS"]);
        project.run(&["verify", "../out/libops.a"]).says(0, &[]);
    }
}

#[test]
fn quotes_and_backslashes_are_ordinary_letters() {
    let source = "#include <sdk.h>\nstatic_assert(sizeof NAME == 5 && LETTER == 'x');";
    let mut project = need!(library("gfx1100", "", source));
    project.write(r"C:\sdk\o'brien/sdk.h", "");
    project.set(
        "CXXFLAGS",
        " -IC:\\sdk\\o'brien \t-DNAME=\"text\"\n-DLETTER='x'",
    );
    assert_eq!(warnings(&project.build(&[])), [""; 0]);
}

#[test]
fn ccs_switch_makes_them_a_shells() {
    let mut project = need!(library("gfx1100", "", "#include <sdk.h>"));
    project.write("my sdk/sdk.h", "");
    project
        .set("CXXFLAGS", "-I'my sdk'")
        .set("CC_SHELL_ESCAPED_FLAGS", "1");
    assert_eq!(warnings(&project.build(&[])), [""; 0]);
}

#[test]
fn flags_for_microsofts_compiler_are_understood_for_its_target() {
    let source = "#include <sdk.h>\nstatic_assert(LEVEL == 2);\nvoid fail() { throw 1; }";
    let mut project = need!(library("gfx1100", "flags = '-nogpulib'", source));
    project.write(r"C:\sdk\include/sdk.h", "");
    project
        .set("AR", need!(toolchains::program("llvm-lib-22")))
        .set("CXXFLAGS", r"-IC:\sdk\include /EHsc /DLEVEL=2");
    project
        .build(&["--host", "x86_64-pc-windows-msvc"])
        .says(0, &[]);
    assert!(has_bytes(&project.output("ops.lib"), "_CxxThrowException"));
}

#[test]
#[cfg(target_arch = "x86_64")]
fn flags_that_only_host_code_can_take_stay_out_of_the_device_pass() {
    let mut project = need!(library(
        "gfx1100",
        "",
        &format!("{}int on_host() {{ return 1; }}", storing(1))
    ));
    project.build(&[]).says(0, &[]);
    for cxxflags in [
        "-mfpmath=sse",
        "-Xassembler -W",
        "-Wa,-mrelax-relocations=no",
        "-save-temps",
        "--coverage",
    ] {
        let build = project.set("CXXFLAGS", cxxflags).build(&[]);
        assert_eq!(build.compiled(), ["k/a.hip host"], "{cxxflags}");
        assert_eq!(warnings(&build), [""; 0], "{cxxflags}");
    }
    assert!(has_bytes(&project.output("libops.a"), "llvm_gcov_init"));
    assert_eq!(
        std::fs::read_dir(project.path("")).unwrap().count(),
        2,
        "only the manifest and the sources"
    );
}

#[test]
#[cfg(target_arch = "x86_64")]
fn an_unknown_flag_that_device_code_cannot_take_is_refused_with_a_fix_that_works() {
    let mut project = need!(library("gfx1100", "", &storing(1)));
    let build = project.set("CXXFLAGS", "-O2 -mlong-double-80").build(&[]);
    build.says(2, &["CXXFLAGS", "`-mlong-double-80`", "-Xarch_host"]);
    project
        .set("CXXFLAGS", "-O2 -Xarch_host -mlong-double-80")
        .build(&[])
        .says(0, &[]);
}

#[test]
fn coverage_is_no_dependence_of_host_code_on_the_wave_size() {
    let source = format!(
        "{}int on_host() {{ return 1; }}",
        storing("HIPBUILD_WAVE_SIZE")
    );
    let mut project = need!(library("gfx90a gfx1100", "", &source));
    project
        .set("CXXFLAGS", "--coverage")
        .build(&["--audit"])
        .says(0, &[]);
    assert!(has_bytes(
        &project.output("libops.a"),
        "compiler.files/ops/a/host/a.gcda"
    ));
    assert!(has_bytes(
        &project.output("compiler.files/ops/a/host/a.gcno"),
        "on_host"
    ));
}

//! Sources that share a front end each get what they would get alone.

use super::compare::{build_both_ways, build_plainly, serial_project};
use super::report::{HIP_HEADER, Report};
use crate::support::project::{Project, kernel};
use crate::support::toolchains::{self, Toolchain};

/// A function with a warning under `-Wall`, after pragmas that should have no lasting effect.
const WARNS: &str = "#include <hip/hip_runtime.h>
#pragma clang diagnostic push
#pragma clang diagnostic ignored \"-Wshadow\"
#pragma clang diagnostic pop
__device__ void warns() { int forgotten; }
";

/// Writes the sources `a`, `b` and so on, each with its start and then a kernel. Larger sources
/// start first, so these are padded to run in this order.
fn write_sources(project: &Project, starts: &[&str]) {
    for (index, (name, start)) in ('a'..='z').zip(starts).enumerate() {
        let text = format!("{start}\n{}", kernel(&name.to_string()));
        let padded = format!("{text:length$}\n", length = 2000 - 10 * index);
        project.write(&format!("k/{name}.hip"), padded);
    }
}

/// A package for one image, in which all sources would share one front end.
fn package(toolchain: &Toolchain, settings: &str, starts: &[&str]) -> Project {
    let project = serial_project(toolchain);
    project.modules("gfx90a", settings);
    write_sources(&project, starts);
    project
}

#[test]
fn each_source_keeps_its_own_inputs_warnings_and_cache_entry() {
    let starts = [
        "#include <hip/hip_runtime.h>\n#include \"a.h\"",
        "#include <hip/hip_runtime.h>\n__device__ void warns() { int forgotten; }",
        "#include <hip/hip_runtime.h>\n#if __has_include(\"c.h\")\n#endif\n\
         __device__ char name[] = __FILE__ __BASE_FILE__; __device__ int count = __COUNTER__;",
    ];
    for toolchain in [toolchains::clang22_hip7, toolchains::clang24_hip7] {
        let toolchain = need!(toolchain());
        let mut project = package(&toolchain, "flags = '-Wall'", &starts);
        project.write("k/a.h", "enum { A = __COUNTER__ };");
        project.write("k/c.h", "");
        let report = build_both_ways(&mut project, &toolchain);
        assert_eq!(report.sharers(), ["a", "b", "c"], "{}", toolchain.name);
        report.assert_precompiled(&["a", "b", "c"], HIP_HEADER);
        report.assert_warns("forgotten");

        project.write("k/a.h", "enum { A };");
        assert_eq!(project.build(&[]).compiled(), ["k/a.hip gfx90a"]);
        std::fs::remove_file(project.path("k/c.h")).unwrap();
        assert_eq!(project.build(&[]).compiled(), ["k/c.hip gfx90a"]);
        std::fs::remove_file(project.path("k/b.hip")).unwrap();
        let without_b = Report::of_build(&project);
        assert_eq!((without_b.jobs().len(), without_b.warnings()), (0, vec![]));
    }
}

#[test]
fn a_diagnostic_pragma_does_not_reach_the_next_source() {
    let toolchain = need!(toolchains::clang22_builtin());
    // A header that a macro names is found only by the compiler, so these sources do share.
    let hidden = |name| format!("#define HEADER \"{name}.h\"\n#include HEADER");
    let starts = ["", &hidden("quiet"), &hidden("warns"), ""];
    let mut project = package(&toolchain, "flags = '-Wall'", &starts);
    let quiet = "#pragma clang diagnostic ignored \"-Wunused-variable\"\n";
    project.write("k/quiet.h", quiet).write("k/warns.h", WARNS);
    let report = build_both_ways(&mut project, &toolchain);
    report.assert_warns("forgotten");
    assert_eq!(report.sharers(), ["a", "b"]);

    // A pragma that can be seen keeps its source out from the start, and the others share.
    let project = package(&toolchain, "", &["", quiet, "", "_Pragma(\"pack()\")"]);
    assert_eq!(Report::of_build(&project).sharers(), ["a", "c", "d"]);
}

#[test]
fn a_pragma_from_a_macro_of_the_toolchain_does_not_reach_the_next_source() {
    let toolchain = need!(toolchains::clang22_hip7());
    let plain = "#include <hip/hip_runtime.h>";
    let quiet = format!("{plain}\n_PSTL_PRAGMA(clang diagnostic ignored \"-Wunused-variable\")");
    let warns = format!("{plain}\n__device__ void warns() {{ int forgotten; }}");
    let mut project = package(&toolchain, "flags = '-Wall'", &[plain, &quiet, &warns]);
    let report = build_both_ways(&mut project, &toolchain);
    report.assert_warns("forgotten");
    assert_eq!(report.sharers(), ["a", "b"]);
}

#[test]
fn no_source_is_compiled_in_vain_when_hips_header_is_not_precompiled() {
    let start = "typedef int Early;\n#include <hip/hip_runtime.h>";
    let project = package(&need!(toolchains::clang22_hip7()), "", &[start; 3]);
    let run = project.build(&["-v"]);
    run.says(0, &["hip/hip_runtime.h is not precompiled"]);
    for job in run.json()["compiled"].as_array().unwrap() {
        assert_eq!(job["sources_in_process"], 1);
    }
}

#[test]
fn a_header_has_the_name_by_which_each_source_includes_it() {
    let toolchain = need!(toolchains::clang22_builtin());
    let shows_its_name = "__device__ char name[] = __FILE__;";
    for (settings, other_name, sharers) in [
        ("include = 'inc'", "\"../inc/name.h\"", &["a", "b"][..]),
        ("include = 'inc'", "\"link.h\"", &["a", "b"]),
        ("flags = '-Iinc'", "<name.h>", &["a", "b", "c"]),
        // Clang's list of files has `inc/name.h` for `./inc/name.h` too.
        ("flags = '-Iinc -I.'", "<inc/name.h>", &[]),
    ] {
        let other = format!("#include {other_name}");
        let starts = ["#include <name.h>", "#include <name.h>", &other];
        let mut project = package(&toolchain, settings, &starts);
        project.write("inc/name.h", shows_its_name);
        std::fs::hard_link(project.path("inc/name.h"), project.path("k/link.h")).unwrap();
        let report = build_both_ways(&mut project, &toolchain);
        assert_eq!(report.sharers(), sharers, "{other}");
    }
}

#[test]
fn a_warning_about_a_flag_is_kept_for_every_source() {
    let toolchain = need!(toolchains::clang22_builtin());
    let project = package(&toolchain, "flags = '-Wno-such-thing'", &["", "", ""]);
    Report::of_build(&project).assert_warns("-Wno-such-thing");
    std::fs::remove_file(project.path("k/a.hip")).unwrap();
    let from_cache = Report::of_build(&project);
    assert!(from_cache.jobs().is_empty());
    from_cache.assert_warns("-Wno-such-thing");
}

#[test]
fn an_error_is_that_of_the_plain_compile() {
    let toolchain = need!(toolchains::clang22_builtin());
    // Clang finds the second error only while it writes the object.
    let too_large = "extern \"C\" __global__ void large(int* p) {
        __shared__ volatile int all[1 << 20]; all[*p] = 1; }";
    for broken in ["int broken = ;", too_large] {
        let project = package(&toolchain, "", &["", broken, ""]);
        let error_of = |jobs: &str| {
            let run = project.build(&["--jobs", jobs]);
            let stderr = &run.says(1, &["k/b.hip"]).stderr;
            stderr[stderr.find("error").unwrap()..].to_owned()
        };
        // With a slot for each source, none shares.
        assert_eq!(error_of("1"), error_of("3"));
    }
}

#[test]
fn only_modules_with_a_recent_clang_and_listed_flags_share() {
    let recent = need!(toolchains::clang22_builtin());
    let older = need!(toolchains::clang19_builtin());
    let of_hipcc =
        "flags = '-mllvm -amdgpu-early-inline-all=true -mllvm -amdgpu-function-calls=false'";
    for (toolchain, settings, shares) in [
        (&recent, of_hipcc, true),
        (&recent, "flags = '-mllvm -opt-bisect-limit=9999'", false),
        (&recent, "debug = true", false),
        (&older, "", false),
    ] {
        let mut project = package(toolchain, settings, &["", "", ""]);
        let report = build_both_ways(&mut project, toolchain);
        assert!(report.used_frontend("a"));
        assert_eq!(report.sharers().len() == 3, shares, "{settings}");
    }
}

#[test]
fn the_audit_covers_sources_that_shared() {
    let toolchain = need!(toolchains::clang22_builtin());
    let mut project = package(&toolchain, "", &["", "", ""]);
    let report = Report::with_arguments(&project, &["--audit"]);
    assert_eq!(report.sharers(), ["a", "b", "c"]);
    assert_eq!(report.json["audited"]["jobs"], 3);
    // The plain route of these tests shares nothing.
    assert!(build_plainly(&mut project, &toolchain).sharers().is_empty());
}

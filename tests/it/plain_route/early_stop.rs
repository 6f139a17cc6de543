//! After an edit, a job stops at the front end only if a clean build would give the same image and
//! the same warnings.

use super::compare::{rebuild_both_ways, serial_project};
use super::report::{HIP_HEADER, Report};
use crate::support::project::Project;
use crate::support::toolchains::{self, Toolchain};

const KERNEL: &str = "extern \"C\" __global__ void a(int* p) { *p = value(); }\n";
const VALUE: &str = "inline __device__ int value() { return 1; }\n";

/// A loop that the optimiser is told to unroll, and warns that it cannot.
const STUBBORN_LOOP: &str = "\
extern \"C\" __global__ void sum(int* p, int n) {
#pragma clang loop unroll(full)
  for (int i = 0; i < n; ++i) p[i] += p[p[i]];
}
";

/// A built package of one source, which is `common.h` and then `code`.
fn built(toolchain: &Toolchain, settings: &str, code: &str) -> Project {
    let project = serial_project(toolchain);
    project.modules("gfx90a gfx1100", settings);
    project.write("k/common.h", VALUE);
    project.write("k/a.hip", format!("#include \"common.h\"\n{code}"));
    assert_eq!(Report::of_build(&project).early_stops(), 0);
    project
}

/// Puts a line before all others in `common.h`, and builds again.
#[track_caller]
fn after_new_line(project: &mut Project, line: &str) -> Report {
    let header = std::fs::read_to_string(project.path("k/common.h")).unwrap();
    project.write("k/common.h", format!("{line}\n{header}"));
    rebuild_both_ways(project)
}

#[test]
fn a_library_with_precompiled_headers_stops_early_and_passes_the_audit() {
    let project = serial_project(&need!(toolchains::clang22_hip7()));
    project.manifest("targets = 'gfx90a'\nlibraries.k.sources = ['k']");
    let header = format!("#include <hip/hip_runtime.h>\n{VALUE}");
    project.write("k/common.h", &header);
    for name in ["a", "b"] {
        let kernel = KERNEL.replace("void a", &format!("void {name}"));
        let source = format!("#include \"common.h\"\n{kernel}");
        project.write(&format!("k/{name}.hip"), source);
    }
    Report::of_build(&project);
    let before = project.outputs();

    project.write("k/common.h", header + "int count_devices();\n");
    let report = Report::with_arguments(&project, &["--audit"]);
    assert_eq!((report.early_stops(), report.jobs().len()), (2, 4));
    assert_eq!(report.json["audited"]["jobs"], 4);
    report.assert_precompiled(&["a", "b"], HIP_HEADER);
    assert!(project.outputs() == before);
}

#[test]
fn newer_compilers_stop_early_at_the_first_edit_too() {
    for toolchain in [toolchains::clang23_hip7, toolchains::clang24_hip7] {
        let mut project = serial_project(&need!(toolchain()));
        project.modules("gfx90a", "");
        project.write("k/a.hip", "#include \"common.h\"\n".to_owned() + KERNEL);
        let header = format!("#include <hip/hip_runtime.h>\n{VALUE}");
        Report::of_build(project.write("k/common.h", header));
        assert_eq!(after_new_line(&mut project, "int f();").early_stops(), 1);
    }
}

#[test]
fn a_compiler_that_cannot_write_its_ir_on_the_way_learns_it_at_the_first_edit() {
    let mut project = built(&need!(toolchains::clang19_builtin()), "", KERNEL);
    assert_eq!(after_new_line(&mut project, "int f();").early_stops(), 0);
    assert_eq!(after_new_line(&mut project, "int g();").early_stops(), 2);
    project.write("k/common.h", VALUE.replace('1', "2"));
    assert_eq!(rebuild_both_ways(&mut project).early_stops(), 0);
}

#[test]
fn an_edit_that_reaches_one_image_compiles_that_image() {
    let mut project = built(&need!(toolchains::clang22_builtin()), "", KERNEL);
    let for_one = "#ifdef __gfx1100__\n__device__ int more = 1;\n#endif";
    let report = after_new_line(&mut project, for_one);
    assert_eq!((report.early_stops(), report.jobs().len()), (1, 2));
}

#[test]
fn once_one_image_has_changed_the_others_are_compiled_straight_away() {
    let mut project = built(&need!(toolchains::clang22_builtin()), "", KERNEL);
    // The IR for gfx1100 is as before, which a run of the front end alone would have shown.
    let for_first = "#ifdef __gfx90a__\n__device__ int more = 1;\n#endif";
    let report = after_new_line(&mut project, for_first);
    assert_eq!(report.jobs()[0]["target"], "gfx90a");
    assert_eq!((report.early_stops(), report.jobs().len()), (0, 2));
}

#[test]
fn after_an_edit_of_the_source_itself_a_full_compile_goes_first_if_others_would_wait() {
    let mut project = built(&need!(toolchains::clang22_builtin()), "", KERNEL);
    for (slots, early_stops) in [("1", 1), ("2", 2)] {
        let source = format!("#include \"common.h\"\n{KERNEL}// With {slots} slots.\n");
        project.set("HIPBUILD_JOBS", slots).write("k/a.hip", source);
        assert_eq!(rebuild_both_ways(&mut project).early_stops(), early_stops);
    }
}

#[test]
fn a_macro_counts_only_by_its_effect_and_any_other_flag_counts_by_itself() {
    let code = format!("#ifdef USED\n__device__ int used = USED;\n#endif\n{KERNEL}");
    let mut project = built(&need!(toolchains::clang22_builtin()), "", &code);
    for (settings, early_stops) in [
        ("defines = { UNUSED = 1 }", 2),
        ("flags = '-DOTHER=2'", 2),
        ("defines = { USED = 1 }", 0),
        // This leaves the IR as it is.
        ("flags = '-mllvm -amdgpu-kernarg-preload-count=2'", 0),
    ] {
        project.modules("gfx90a gfx1100", settings);
        let report = rebuild_both_ways(&mut project);
        assert_eq!(report.early_stops(), early_stops, "{settings}");
    }
}

#[test]
fn warnings_of_the_front_end_are_those_of_the_edited_text() {
    let mut project = built(&need!(toolchains::clang22_builtin()), "", KERNEL);
    let warns = after_new_line(&mut project, "#warning old");
    warns.assert_warns("common.h:1:");
    let moved = after_new_line(&mut project, "// A comment.");
    moved.assert_warns("common.h:2:");
    assert_eq!([warns.early_stops(), moved.early_stops()], [2, 2]);

    project.write("k/common.h", format!("#error new\n{VALUE}"));
    project.build(&[]).says(1, &["common.h:1:", "error: new"]);
}

#[test]
fn a_source_with_a_warning_of_the_optimiser_is_compiled_in_full() {
    for toolchain in [toolchains::clang22_builtin, toolchains::clang19_builtin] {
        let mut project = built(&need!(toolchain()), "", "");
        project.write("k/common.h", STUBBORN_LOOP);
        rebuild_both_ways(&mut project).assert_warns("common.h:1:");
        let moved = after_new_line(&mut project, "// A comment.");
        moved.assert_warns("common.h:2:");
        moved.assert_warns("-Wpass-failed");
        assert_eq!(moved.early_stops(), 0);
    }
}

#[test]
fn a_pragma_about_such_a_warning_can_be_taken_away_and_put_in() {
    let mut project = built(&need!(toolchains::clang22_builtin()), "", STUBBORN_LOOP);
    let quiet = "#pragma clang diagnostic ignored \"-Wpass-failed\"\n";
    // With another flag, no earlier result has shown the warning.
    project.modules("gfx90a", "flags = '-Wall'");
    let hidden = Report::of_build(project.write("k/common.h", quiet));
    assert_eq!(hidden.warnings(), [""; 0]);
    hidden.assert_notes("k/common.h:1 (diagnostic) may turn a warning of the optimiser");

    project.write("k/common.h", "");
    rebuild_both_ways(&mut project).assert_warns("-Wpass-failed");

    project.modules("gfx90a", "flags = '-Wno-pass-failed'");
    assert_eq!(Report::of_build(&project).warnings(), [""; 0]);
    project.write("k/common.h", quiet.replace("ignored", "error"));
    project.build(&[]).says(1, &["loop not unrolled"]);
}

#[test]
fn a_pragma_about_the_front_ends_warnings_is_no_obstacle() {
    let quiet = "#pragma GCC diagnostic push\n#pragma GCC diagnostic ignored \"-Wunused-value\"\n";
    let code = format!("{quiet}{KERNEL}#pragma GCC diagnostic pop\n");
    let mut project = built(&need!(toolchains::clang22_builtin()), "", &code);
    assert_eq!(after_new_line(&mut project, "int f();").early_stops(), 2);
}

#[test]
fn inline_assembly_may_move_and_the_files_that_it_reads_still_count() {
    let with = |text: &str| format!("__global__ void k() {{ asm volatile(\"{text}\"); }}\n");
    let toolchain = need!(toolchains::clang22_builtin());
    let mut plain = built(&toolchain, "", &with("s_nop 1"));
    assert_eq!(after_new_line(&mut plain, "int f();").early_stops(), 2);

    let mut reads = built(&toolchain, "", "");
    reads.write("k/common.h", with(".include \\\"nop.s\\\""));
    Report::of_build(reads.write("nop.s", "s_nop 1\n"));
    reads.write("nop.s", "s_nop 2\n");
    assert_eq!(after_new_line(&mut reads, "int f();").early_stops(), 0);
}

#[test]
fn a_warning_of_the_assembler_appears_once_its_header_is_no_system_header() {
    let toolchain = need!(toolchains::clang22_builtin());
    let warns = "__global__ void k() { asm volatile(\".warning \\\"look\\\"\"); }\n";
    let by_pragma = format!("#if QUIET\n#pragma clang system_header\n#endif\n{warns}");
    for [before, after] in [
        ["#include \"warns.h\"", "#include \"../system/warns.h\""],
        [
            "#define QUIET 1\n#include \"pragma.h\"",
            "#define QUIET 0\n#include \"pragma.h\"",
        ],
    ] {
        let mut project = built(&toolchain, "flags = '-isystem system'", "");
        project
            .write("system/warns.h", warns)
            .write("k/pragma.h", &by_pragma);
        let hidden = Report::of_build(project.write("k/common.h", before));
        assert_eq!(hidden.warnings(), [""; 0]);
        hidden.assert_notes("may hide as a system header");
        project.write("k/common.h", after);
        rebuild_both_ways(&mut project).assert_warns("look");
    }
}

#[test]
fn what_llvm_says_without_a_label_is_not_lost_behind_a_warning() {
    let code = "__attribute__((target(\"none\"))) __global__ void k() { int unused; }\n";
    let mut project = built(
        &need!(toolchains::clang22_builtin()),
        "flags = '-Wall'",
        code,
    );
    project.write("k/common.h", format!("{VALUE}// A comment.\n"));
    rebuild_both_ways(&mut project).assert_warns("is not a recognized feature");
}

#[test]
fn what_the_user_asks_llvm_to_print_is_printed_as_it_would_be() {
    let toolchain = need!(toolchains::clang22_builtin());
    for pass in ["simplifycfg", "codegenprepare"] {
        let flags = format!("flags = '-mllvm -print-after={pass}'");
        let mut project = built(&toolchain, &flags, KERNEL);
        after_new_line(&mut project, "int f();").assert_warns("IR Dump After");
    }
}

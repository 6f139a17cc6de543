//! A generic target keeps what a chip's macro changes outside the tokens: the arguments of pragmas,
//! and `#warning`.

use super::report::{Report, mark};
use crate::support::images::targets_of;
use crate::support::project::Project;
use crate::support::shell::{log_runs, logged_runs};
use crate::support::toolchains;

/// Each of these packs a structure to 1 byte on gfx1201, and to 8 elsewhere.
const PACKINGS: [(&str, &str); 5] = [
    (
        "direct",
        "#ifdef __gfx1201__\n#define N 1\n#else\n#define N 8\n#endif\n#pragma pack(N)",
    ),
    (
        "nested",
        "#define N M\n#ifdef __gfx1201__\n#define M 1\n#else\n#define M \
         8\n#endif\n_Pragma(\"pack(N)\")",
    ),
    (
        "pasted",
        "#define N M##2\n#ifdef __gfx1201__\n#define M2 1\n#else\n#define M2 8\n#endif\n#pragma \
         pack(N)",
    ),
    (
        "redefined",
        "#define N 8\n#ifdef __gfx1201__\n#undef N\n#define N 1\n#endif\n#pragma pack(N)",
    ),
    (
        "popped",
        "#define N 1\n#pragma push_macro(\"N\")\n#undef N\n#define N 8\n#ifdef \
         __gfx1201__\n#pragma pop_macro(\"N\")\n#endif\n#pragma pack(N)",
    ),
];

fn kernel_after(lines: &str) -> String {
    let (packed, padded) = (mark(1), mark(8));
    format!(
        "{lines}\nstruct Pair {{ char c; double d; }};\nextern \"C\" __global__ void store(int* \
         p) {{ *p = sizeof(Pair) == 9 ? {packed} : {padded}; }}\n"
    )
}

#[test]
fn a_macro_in_a_pragma_has_its_chips_value() {
    let project = Project::new(&need!(toolchains::clang22_builtin()));
    project.modules("gfx1200 gfx1201", "");
    for (name, lines) in PACKINGS {
        project.write(&format!("k/{name}.hip"), kernel_after(lines));
    }
    project.write(
        "k/same.hip",
        kernel_after("// Not for __gfx1201__ alone.\n#define N 1\n#pragma pack(N)"),
    );
    let report = Report::of_build(&project);
    for (name, _) in PACKINGS {
        assert_eq!(report.marks(&project, name, "gfx1201"), [1], "{name}");
        assert_eq!(report.marks(&project, name, "gfx1200"), [8], "{name}");
    }
    assert!(report.was_preprocessed("same"));
    assert_eq!(targets_of(&report.json, "same"), "gfx12-generic");
}

#[test]
fn a_warning_for_one_chip_is_not_lost() {
    let project = Project::new(&need!(toolchains::clang22_builtin()));
    project.modules("gfx1200 gfx1201", "");
    project.write(
        "k/one.hip",
        kernel_after("#ifdef __gfx1201__\n#warning slow on this chip\n#endif"),
    );
    project.write(
        "k/all.hip",
        kernel_after("// Not for __gfx1201__ alone.\n#warning slow everywhere"),
    );
    let report = Report::of_build(&project);
    assert!(
        report
            .warnings()
            .iter()
            .any(|warning| warning.contains("slow on this chip")),
        "{:?}",
        report.warnings()
    );
    assert_eq!(targets_of(&report.json, "all"), "gfx12-generic");
}

#[test]
fn one_run_for_each_target_gives_the_tokens_and_all_else() {
    let toolchain = need!(toolchains::clang22_builtin());
    let mut project = Project::new(&toolchain);
    log_runs(&mut project, &toolchain);
    let lines = "#ifdef __gfx1201__\n#define UNUSED 1\n#endif\n#define N 8\n#pragma pack(N)\n\
                 #warning for all";
    project.modules("gfx1200 gfx1201", "");
    project.write("k/a.hip", kernel_after(lines));
    assert!(Report::of_build(&project).is_collapsed("a"));

    let runs = logged_runs(&project);
    let is_check = |run: &&str| run.contains(" -E ") && run.contains("k/a.hip");
    // These are for the generic and its two members.
    assert_eq!(runs.lines().filter(is_check).count(), 3, "{runs}");
}

#[test]
fn a_line_of_a_raw_string_is_not_taken_for_a_definition() {
    let project = Project::new(&need!(toolchains::clang22_builtin()));
    let text = |value: u8| format!("#define TEXT R\"(\n#define A {value}\n)\"");
    let (one, two) = (text(1), text(2));
    let source = format!(
        "#ifdef __gfx1201__\n{one}\n#else\n{two}\n#endif\n__device__ char text[] = TEXT;\n"
    );
    project.modules("gfx1200 gfx1201", "");
    project.write("k/a.hip", source);
    assert!(!Report::of_build(&project).is_collapsed("a"));
}

#[test]
fn an_error_that_only_the_preprocessor_gives_does_not_hide_a_chips_code() {
    let project = Project::new(&need!(toolchains::clang22_builtin()));
    // Without the compiler behind it, the preprocessor takes `N` to be unused.
    let strict = "#pragma clang diagnostic error \"-Wunused-macros\"";
    project.modules("gfx1200 gfx1201", "");
    project.write(
        "k/a.hip",
        kernel_after(&format!("{strict}\n{}", PACKINGS[0].1)),
    );
    let same = format!("{strict}\n#ifdef __gfx1201__\n#endif\n#define N 8\n#pragma pack(N)");
    project.write("k/same.hip", kernel_after(&same));
    let report = Report::of_build(&project);
    assert_eq!(report.marks(&project, "a", "gfx1200"), [8]);
    assert_eq!(report.marks(&project, "a", "gfx1201"), [1]);
    assert!(report.is_collapsed("same"));
}

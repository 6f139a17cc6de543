//! One member speaks for its family in the source check only where the text cannot tell them apart.

use super::compare::build_both_ways;
use super::report::mark;
use crate::support::project::Project;
use crate::support::shell::{log_runs, logged_runs};
use crate::support::toolchains;

const ANY: &str = "defined(__gfx1200__) || \\\r\n  defined(__gfx1201__)";
const SECOND: &str = "defined(__gfx1201__)";

/// The mark 1 if the condition holds, and 0 if not.
fn choice(condition: &str) -> String {
    let (holds, fails) = (mark(1), mark(0));
    format!("#if {condition}\n#define VALUE {holds}\n#else\n#define VALUE {fails}\n#endif\n")
}

#[test]
fn a_test_for_any_member_takes_two_runs_and_any_other_one_for_each() {
    let toolchain = need!(toolchains::clang22_builtin());
    let mut project = Project::new(&toolchain);
    log_runs(&mut project, &toolchain);
    project.modules("gfx1200 gfx1201", "");
    project.write("k/second.h", choice(SECOND));
    let only_for_family =
        |lines: &str| format!("#if {ANY}\n{lines}\n#else\n{}#endif\n", choice("0"));
    let cases = [
        ("any", choice(ANY), [1, 1]),
        (
            "unused",
            format!("#if {ANY}\n#endif\n{}", choice("0")),
            [0, 0],
        ),
        ("nested", only_for_family(&choice(SECOND)), [0, 1]),
        ("included", only_for_family("#include \"second.h\""), [0, 1]),
        ("narrowed", choice(&format!("0 && {ANY}")), [0, 1]),
        (
            "commented",
            choice("defined(__gfx1200__) // || defined(__gfx1201__)"),
            [1, 0],
        ),
        (
            "named",
            only_for_family(&format!(
                "#define VALUE ({} + (__amdgcn_processor__[6] == '1'))",
                mark(0)
            )),
            [0, 1],
        ),
    ];
    for (name, lines, _) in &cases {
        let kernel = "__global__ void k(int* p) { constexpr int value = VALUE; *p = value; }";
        project.write(&format!("k/{name}.hip"), format!("{lines}{kernel}\n"));
    }

    let report = build_both_ways(&mut project);
    for (name, _, marks) in cases {
        for (chip, expected) in ["gfx1200", "gfx1201"].into_iter().zip(marks) {
            assert_eq!(report.marks(&project, name, chip), [expected], "{name}");
        }
        assert_eq!(report.is_collapsed(name), marks[0] == marks[1], "{name}");
    }
    // The plain route preprocesses for the generic, both members, and the generic with a macro.
    let runs = logged_runs(&project);
    let is_check = |run: &&str| run.contains(" -E ") && run.contains("k/any.hip");
    assert_eq!(runs.lines().filter(is_check).count(), 4 + 2, "{runs}");
}

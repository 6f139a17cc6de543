//! A source that asks for its chip gets that chip's branch, however the question is written.

use super::chip_tests::{DECOYS, TESTS, TRIGRAPH_TESTS, ask};
use super::report::{Report, mark};
use crate::support::images::targets_of;
use crate::support::project::Project;
use crate::support::toolchains;

const ON_THE_CHIP: u32 = 1;
const ELSEWHERE: u32 = 2;

/// The family with the fewest members, each of which the source check has to preprocess for.
const RDNA4: &str = "gfx1200 gfx1201";

/// A kernel that shows whether these lines define `IS_IT` as 1.
fn kernel_after(lines: &str) -> String {
    let (yes, no) = (mark(ON_THE_CHIP), mark(ELSEWHERE));
    format!("{lines}extern \"C\" __global__ void store(int* p) {{ *p = IS_IT ? {yes} : {no}; }}\n")
}

/// Builds with a further source that asks nothing, to show that the package would collapse but for
/// its questions.
#[track_caller]
fn build_with_bystander(project: &Project) -> Report {
    project.write("k/bystander.hip", kernel_after("#define IS_IT 0\n"));
    let report = Report::of_build(project);
    assert!(report.is_collapsed("bystander"));
    report
}

#[track_caller]
fn assert_only_gfx1201_takes_the_branch(report: &Report, project: &Project, source: &str) {
    assert_eq!(
        report.marks(project, source, "gfx1201"),
        [ON_THE_CHIP],
        "{source}"
    );
    assert_eq!(
        report.marks(project, source, "gfx1200"),
        [ELSEWHERE],
        "{source}"
    );
}

#[test]
fn a_test_after_what_looks_like_the_start_of_a_comment_stays_exact() {
    let project = Project::new(&need!(toolchains::clang22_builtin()));
    let control = kernel_after(&ask("#ifdef __@CHIP@__", "gfx1030", "IS_IT"));
    project
        .modules("gfx1030", "")
        .write("k/control.hip", &control);
    project.write(
        "k/warn_glob.hip",
        format!("#warning build with kernels/*.hip\n{control}"),
    );
    project.write(
        "k/crlf_art.hip",
        format!("// tree:   /\\\n\n{control}").replace('\n', "\r\n"),
    );
    let report = build_with_bystander(&project);
    for source in ["control", "warn_glob", "crlf_art"] {
        assert_eq!(targets_of(&report.json, source), "gfx1030", "{source}");
        assert_eq!(
            report.marks(&project, source, "gfx1030"),
            [ON_THE_CHIP],
            "{source}"
        );
    }
}

#[test]
fn every_hidden_test_takes_its_chips_branch() {
    let project = Project::new(&need!(toolchains::clang22_builtin()));
    project.modules(RDNA4, "flags = [\"-trigraphs\"]");
    let forms = [TESTS, TRIGRAPH_TESTS].concat();
    for (index, (name, form)) in forms.iter().enumerate() {
        let line_end = ["\n", "\r\n", "\r"][index % 3];
        let source = kernel_after(&ask(form, "gfx1201", "IS_IT"));
        project.write(&format!("k/{name}.hip"), source.replace('\n', line_end));
    }
    let report = build_with_bystander(&project);
    for (name, _) in forms {
        assert_only_gfx1201_takes_the_branch(&report, &project, name);
    }
}

#[test]
fn a_test_in_a_directory_with_an_awkward_name_takes_its_chips_branch() {
    // A dependency file escapes or rewrites each of these, so the header is not found under the
    // name that it gives.
    let directories = [
        "back\\slash",
        "ends\\",
        "two\\\\ and a space",
        "hash#dollar$",
        "colon: here",
        "tab\there",
    ];
    let project = Project::new(&need!(toolchains::clang22_builtin()));
    let mut include = Vec::new();
    for (index, directory) in directories.iter().enumerate() {
        project.write(
            &format!("{directory}/chip{index}.h"),
            ask("#ifdef __@CHIP@__", "gfx1201", "IS_IT"),
        );
        project.write(
            &format!("k/s{index}.hip"),
            kernel_after(&format!("#include <chip{index}.h>\n")),
        );
        include.push(format!("'{directory}'"));
    }
    project.modules(RDNA4, &format!("include = [{}]", include.join(", ")));
    let report = build_with_bystander(&project);
    for index in 0..directories.len() {
        assert_only_gfx1201_takes_the_branch(&report, &project, &format!("s{index}"));
    }
}

#[test]
fn a_package_in_a_directory_with_a_backslash_stays_exact() {
    let project = Project::new(&need!(toolchains::clang22_builtin()));
    project.modules("gfx1030", "").write(
        "k/a.hip",
        kernel_after(&ask("#ifdef __@CHIP@__", "gfx1030", "IS_IT")),
    );
    std::fs::rename(project.path(""), project.beside("back\\slash")).unwrap();
    std::fs::create_dir(project.path("")).unwrap();
    let report =
        Report::with_arguments(&project, &["--manifest-path", "../back\\slash/Cargo.toml"]);
    assert_eq!(targets_of(&report.json, "a"), "gfx1030");
    assert_eq!(report.marks(&project, "a", "gfx1030"), [ON_THE_CHIP]);
}

#[test]
fn a_comment_or_a_string_that_names_a_chip_still_collapses() {
    let project = Project::new(&need!(toolchains::clang22_builtin()));
    project.modules(RDNA4, "");
    for (name, form) in DECOYS {
        project.write(
            &format!("k/{name}.hip"),
            kernel_after(&ask(form, "gfx1201", "IS_IT")),
        );
    }
    let report = build_with_bystander(&project);
    assert!(!report.was_preprocessed("bystander"));
    for (name, _) in DECOYS {
        assert_eq!(targets_of(&report.json, name), "gfx12-generic", "{name}");
        assert_eq!(
            report.marks(&project, name, "gfx1201"),
            [ELSEWHERE],
            "{name}"
        );
        // Only clang may decide that a mention does not count.
        assert!(report.was_preprocessed(name), "{name}");
    }
}

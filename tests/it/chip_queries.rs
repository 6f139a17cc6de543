//! Headers that ask for the chip through builtins, as HIP's do after 7.2.

use std::path::Path;
use std::process::Command;

use crate::support::images::{images_of, targets_of};
use crate::support::project::{Project, kernel};
use crate::support::run;
use crate::support::toolchains::{self, Toolchain};

const TARGETS: &str = "gfx942 gfx1030 gfx1100 gfx1201";
const ALL_GENERIC: &str = "gfx9-4-generic gfx10-3-generic gfx11-generic gfx12-generic";

/// A builtin that gfx942 has and gfx9-4-generic lacks.
const LOST: &str = "__builtin_amdgcn_cvt_f32_fp8";

/// A template that nothing calls, as most functions of a header are.
fn asking(question: &str) -> String {
    format!(
        "template <class T> __device__ int never_called(T x) {{ return {question} ? 1 : 0; }}\n"
    )
}

/// A package that collapses all it can, with a copy of HIP 7.2 that has this at the end of a
/// header.
fn with_header_text(toolchain: &Toolchain, text: &str) -> Project {
    let mut project = Project::new(toolchain);
    let (original, root) = (toolchain.root.as_ref().unwrap(), project.beside("hip"));
    project
        .write("k/a.hip", kernel("a"))
        .modules(TARGETS, "collapse = 'all'");
    std::fs::create_dir(&root).unwrap();
    std::os::unix::fs::symlink(original.join("lib"), root.join("lib")).unwrap();
    run(Command::new("cp")
        .arg("-rL")
        .arg(original.join("include"))
        .arg(&root));
    append(
        &root.join("include/hip/amd_detail/amd_hip_unsafe_atomics.h"),
        text,
    );
    project.set("ROCM_PATH", root);
    project
}

fn append(file: &Path, text: &str) {
    std::fs::write(file, std::fs::read_to_string(file).unwrap() + text).unwrap();
}

/// The generics for whose chips a build preprocesses the source, after it has demanded the images.
#[track_caller]
fn preprocessed_families(project: &Project, images: &str) -> Vec<&'static str> {
    let build = project.build(&["-v"]);
    assert_eq!(targets_of(&build.json(), "a"), images);
    let families = ALL_GENERIC.split(' ');
    families
        .filter(|name| build.stderr.contains(&format!("for the chips of {name}")))
        .collect()
}

#[test]
fn questions_that_a_whole_family_answers_alike_cost_nothing() {
    let toolchain = need!(toolchains::clang22_hip7());
    let before = preprocessed_families(&with_header_text(&toolchain, ""), ALL_GENERIC);
    let text = asking("__builtin_amdgcn_is_invocable(x)")
        + "#define IS_CDNA2 __builtin_amdgcn_processor_is(\"gfx90a\")\n";
    let after = preprocessed_families(&with_header_text(&toolchain, &text), ALL_GENERIC);
    assert_eq!(after, before);
    assert!(
        !after.contains(&"gfx10-3-generic") && !after.contains(&"gfx12-generic"),
        "{after:?}"
    );
}

/// The targets and the reasons of the images in a plan.
fn planned(project: &Project) -> (String, String) {
    let plan = project.run(&["plan", "--json"]).json();
    let reasons: Vec<_> = images_of(&plan, "a")
        .iter()
        .map(|image| image["reason"].to_string())
        .collect();
    (targets_of(&plan, "a"), reasons.concat())
}

#[test]
fn a_header_that_asks_for_a_shared_builtin_keeps_every_generic() {
    let text = asking("__builtin_amdgcn_is_invocable(__builtin_amdgcn_ds_bpermute)");
    let project = with_header_text(&need!(toolchains::clang24_hip7()), &text);
    assert_eq!(
        preprocessed_families(&project, ALL_GENERIC),
        ["gfx9-4-generic"]
    );
}

#[test]
fn a_header_that_asks_for_a_lost_builtin_keeps_only_that_chip_exact() {
    let text =
        format!("#define WANTED {LOST}\n") + &asking("__builtin_amdgcn_is_invocable(\nWANTED\n)");
    let (targets, reasons) = planned(&with_header_text(&need!(toolchains::clang24_hip7()), &text));
    assert_eq!(
        targets,
        "gfx942 gfx10-3-generic gfx11-generic gfx12-generic"
    );
    assert!(
        reasons.contains("through __builtin_amdgcn_is_invocable"),
        "{reasons}"
    );
}

#[test]
fn a_header_that_names_a_member_or_its_generic_keeps_only_that_family_exact() {
    for name in ["gfx1200", "gfx12-generic"] {
        let text = asking(&format!("__builtin_amdgcn_processor_is(\"{name}\")"));
        let (targets, reasons) =
            planned(&with_header_text(&need!(toolchains::clang24_hip7()), &text));
        assert_eq!(
            targets, "gfx1201 gfx9-4-generic gfx10-3-generic gfx11-generic",
            "{name}: {reasons}"
        );
    }
}

#[test]
fn a_source_keeps_a_generic_only_with_a_plain_question_about_a_shared_builtin() {
    let project = Project::new(&need!(toolchains::clang22_builtin()));
    project.modules("gfx942", "collapse = 'all'");
    for (question, target) in [
        (
            "__builtin_amdgcn_is_invocable(__builtin_amdgcn_sdot4)",
            "gfx9-4-generic",
        ),
        (
            "__builtin_amdgcn_is_invocable(__builtin_amdgcn_cvt_f32_fp8)",
            "gfx942",
        ),
        (
            "GLUE(__builtin_amdgcn_is_, invocable)(GLUE(__builtin_amdgcn_cvt_, f32_fp8))",
            "gfx942",
        ),
        (
            "__builtin_amdgcn_is_invocable((__builtin_amdgcn_cvt_f32_fp8))",
            "gfx942",
        ),
        ("__builtin_amdgcn_processor_is(\"gfx9\" \"42\")", "gfx942"),
        ("__builtin_amdgcn_processor_is(\"gfx94\\x32\")", "gfx942"),
    ] {
        project.write(
            "k/a.hip",
            format!("#define GLUE(a, b) a##b\n{}", asking(question)),
        );
        assert_eq!(planned(&project).0, target, "{question}");
    }
}

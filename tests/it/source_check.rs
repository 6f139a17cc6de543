//! The source check: a generic image is used only where it has the code of its chips.

use std::collections::BTreeSet;
use std::process::Command;

use hip_build::target::Processor;
use serde_json::Value;

use crate::support::images::{entries, images_of, instructions, targets_of};
use crate::support::project::{Project, kernel};
use crate::support::run;
use crate::support::shell::wrap_compiler;
use crate::support::toolchains::{self, Toolchain};

const RDNA4: &str = "gfx1200 gfx1201";
const BOTH: &str = "defined(__gfx1200__) || defined(__gfx1201__)";

/// A kernel that stores 0x1111 if `condition` holds, and 0x2222 if not. The `#if` is on its first
/// line.
fn choice(condition: &str) -> String {
    format!(
        "#if {condition}\n#define CHOSEN 0x1111\n#else\n#define CHOSEN 0x2222\n#endif\nextern \
         \"C\" __global__ void a(int* p) {{ *p = CHOSEN; }}\n"
    )
}

fn package(targets: &str, settings: &str, source: &str) -> Option<Project> {
    let project = Project::new(&toolchains::clang22_builtin()?);
    project.modules(targets, settings).write("k/a.hip", source);
    Some(project)
}

/// Builds, and demands these images with `reason` in the first one's, from a fresh `plan` as well.
#[track_caller]
fn check(project: &Project, targets: &str, reason: &str) -> Value {
    let built = project.build(&[]).json();
    assert_eq!(targets_of(&built, "a"), targets);
    let why = images_of(&built, "a")[0]["reason"].as_str().unwrap();
    assert!(why.contains(reason), "no {reason:?} in {why:?}");
    assert_eq!(
        entries(&project.output("k/a.hipfb"))
            .into_iter()
            .map(|it| it.0)
            .collect::<Vec<_>>()
            .join(" "),
        targets
    );
    assert_eq!(
        images_of(&project.run(&["plan", "--json"]).json(), "a"),
        images_of(&built, "a")
    );
    built
}

/// Whether each image has `text` in an instruction.
fn has(project: &Project, text: &str) -> Option<Vec<bool>> {
    let has = |(_, image): (String, Vec<u8>)| {
        Some(
            instructions(project, &image)?
                .iter()
                .any(|it| it.contains(text)),
        )
    };
    entries(&project.output("k/a.hipfb"))
        .into_iter()
        .map(has)
        .collect()
}

#[test]
fn a_mention_that_changes_nothing_keeps_the_generic() {
    let project = need!(package(
        RDNA4,
        "",
        &choice("defined(__GFX12__) || defined(__gfx1201__)")
    ));
    let built = check(&project, "gfx12-generic", "no instruction lost");
    assert!(
        !images_of(&built, "a")[0]["reason"]
            .as_str()
            .unwrap()
            .contains("defined")
    );
}

#[test]
fn members_that_agree_lend_the_generic_their_macro() {
    let project = need!(package(RDNA4, "", &choice(BOTH)));
    check(&project, "gfx12-generic", "__gfx1200__ defined");
    assert_eq!(need!(has(&project, "0x1111")), [true]);
}

#[test]
fn members_that_differ_stay_exact() {
    let project = need!(package(
        "gfx1030 gfx1031 gfx1200",
        "",
        &format!("\n\n{}", choice("__gfx1030__"))
    ));
    project.write("k/plain.hip", kernel("plain"));
    let built = check(
        &project,
        "gfx1030 gfx1031 gfx12-generic",
        "k/a.hip:3 (__gfx1030__)",
    );
    assert_eq!(need!(has(&project, "0x1111")), [true, false, false]);
    assert_eq!(targets_of(&built, "plain"), "gfx10-3-generic gfx12-generic");
}

#[test]
fn a_member_that_is_not_listed_counts_too() {
    check(
        &need!(package("gfx1200", "", &choice("__gfx1201__"))),
        "gfx1200",
        "k/a.hip:1",
    );
}

#[test]
fn a_macro_whose_code_the_generic_cannot_compile_gives_exact_chips() {
    let source = "__global__ void a(int* p) {\n#if defined(__gfx942__) || defined(__gfx950__)\n*p \
                  = __builtin_amdgcn_cvt_pk_fp8_f32(p[1], p[2], 0, false);\n#endif\n}";
    let project = need!(package("gfx942 gfx950", "collapse = \"all\"", source));
    check(
        &project,
        "gfx942 gfx950",
        "that gfx9-4-generic cannot compile",
    );
    assert_eq!(need!(has(&project, "v_cvt_pk_fp8_f32")), [true, true]);
}

#[test]
fn an_error_directive_counts_as_code() {
    let refusing = |condition: &str| {
        format!(
            "#if {condition}\n#error no such GPU\n#endif\n{}",
            kernel("a")
        )
    };
    check(
        &need!(package(RDNA4, "", &refusing(&format!("!({BOTH})")))),
        "gfx12-generic",
        "__gfx1200__ defined",
    );
    check(
        &need!(package("gfx1200", "", &refusing("!__gfx1200__"))),
        "gfx1200",
        "k/a.hip:1",
    );
    for condition in ["__gfx1201__", BOTH] {
        need!(package(RDNA4, "", &refusing(condition)))
            .build(&[])
            .says(1, &["k/a.hip for gfx120", "no such GPU"]);
    }
}

#[test]
fn every_other_way_to_learn_the_chip_stays_exact() {
    let paste = "#define GLUE(a, b) a##b\n#define JOIN(a, b) GLUE(a, b)\n";
    let store = |value: &str| format!("{paste}__global__ void a(int* p) {{ *p = {value}; }}");
    let assembly = "__global__ void a(int* p) { asm(\"v_mov_b32 %0, \
                    .amdgcn.gfx_generation_stepping\" : \"=v\"(*p)); }";
    let line = "__global__ void a(int* p) {\n#if __gfx1200__\n*p = __builtin_LINE();\n#else\n*p = \
                __builtin_LINE();\n#endif\n}";
    for source in [
        store("__amdgcn_processor__[6]"),
        store("GLUE(__amdgcn_, target_id__)[6]"),
        format!("{paste}{}", choice("JOIN(GLUE(__gfx, 1201), __)")),
        format!("{paste}{}", choice("GLUE(__gf, x1201__)")),
        choice("__g\\\nfx1201__"),
        assembly.to_owned(),
        line.to_owned(),
    ] {
        let project = need!(package(RDNA4, "", &source));
        check(&project, RDNA4, "k/a.hip:");
        let code = |(_, image): &(String, Vec<u8>)| instructions(&project, image);
        let images = entries(&project.output("k/a.hipfb"));
        assert_ne!(need!(code(&images[0])), need!(code(&images[1])), "{source}");
    }
}

#[test]
fn a_pasted_name_gets_no_borrowed_macro() {
    let source = format!(
        "#define CHIP(n) __gfx##n##__\n{}",
        choice("CHIP(1200) || CHIP(1201)")
    );
    check(&need!(package(RDNA4, "", &source)), RDNA4, "k/a.hip:1");
}

#[test]
fn questions_that_the_compiler_answers_late_stay_exact() {
    // Only the preprocessor runs, so this needs no compiler that has the builtin.
    let planned = |chip: &str| {
        let source = format!(
            "__global__ void a(int* p) {{ if (__builtin_amdgcn_processor_is(\"{chip}\")) *p = 1; \
             }}"
        );
        Some(package(RDNA4, "", &source)?.run(&["plan", "--json"]).json())
    };
    let plan = need!(planned("gfx1201"));
    assert_eq!(targets_of(&plan, "a"), RDNA4);
    assert_eq!(
        images_of(&plan, "a")[0]["reason"],
        "k/a.hip:1 asks for the chip through __builtin_amdgcn_processor_is"
    );
    assert_eq!(targets_of(&need!(planned("gfx90a")), "a"), "gfx12-generic");
}

#[test]
fn a_setting_that_the_generic_does_not_announce_stays_exact() {
    check(
        &need!(package(
            "gfx1010:xnack+",
            "",
            &choice("__amdgcn_feature_xnack__")
        )),
        "gfx1010:xnack+",
        "k/a.hip:1",
    );
}

#[test]
fn defines_and_forced_includes_are_checked() {
    for (settings, reason) in [
        (
            "defines = { FAST = \"__gfx1201__\" }",
            "__gfx1201__ in a flag or define",
        ),
        (
            "flags = [\"-DGLOB=a\", \"-D\", \"FAST=__gfx1201__\"]",
            "in a flag or define",
        ),
        ("force-include = [\"fast.h\"]", "fast.h:1"),
    ] {
        let project = need!(package(RDNA4, settings, &choice("FAST")));
        project.write("fast.h", "#define FAST __gfx1201__\n");
        check(&project, RDNA4, reason);
        assert_eq!(need!(has(&project, "0x1111")), [false, true]);
    }
}

#[test]
fn questions_for_features_keep_their_answer_under_all() {
    let wrapped = "#define HAS(name) __has_builtin(__builtin_amdgcn_##name)\n";
    for (settings, source) in [
        ("", choice("HIPBUILD_HAS_DOT4")),
        ("", choice("__has_builtin(__builtin_amdgcn_sdot4)")),
        ("", format!("{wrapped}{}", choice("HAS(sdot4)"))),
        (
            "",
            format!(
                "#define HAS(name) HIPBUILD_##name\n{}",
                choice("HAS(HAS_DOT4)")
            ),
        ),
        (
            "defines = { DOT = \"__has_builtin(__builtin_amdgcn_sdot4)\" }",
            choice("DOT"),
        ),
    ] {
        let project = need!(package(
            "gfx1012",
            &format!("collapse = \"all\"\n{settings}"),
            &source
        ));
        check(&project, "gfx1012", "different code");
        assert_eq!(need!(has(&project, "0x1111")), [true], "{source}");
    }
    check(
        &need!(package(
            "gfx1012",
            "collapse = \"all\"",
            &choice("HIPBUILD_HAS_MFMA")
        )),
        "gfx10-1-generic",
        "loses",
    );
}

#[test]
fn a_lost_instruction_is_blamed_on_the_collapse() {
    let source = "__global__ void a(int* p) { *p = __builtin_amdgcn_sdot4(p[1], p[2], 7, true); }";
    let project = need!(package("gfx906 gfx1012", "", source));
    check(&project, "gfx906 gfx1012", "would lose dot products");
    project.build(&["--collapse", "all"]).says(
        1,
        &["collapsing caused this", "gfx1012", "collapse = \"safe\""],
    );
    let broken = project
        .write("k/a.hip", "int a = ;")
        .build(&["--collapse", "all"]);
    assert!(!broken.says(1, &["k/a.hip:1"]).stderr.contains("collapsing"));
}

#[test]
fn a_listed_generic_stays_with_a_warning() {
    let built = check(
        &need!(package("gfx12-generic", "", &choice("__gfx1201__"))),
        "gfx12-generic",
        "although",
    );
    let warning = built["warnings"][0].as_str().unwrap();
    assert!(
        warning.contains("k/a.hip:1") && warning.contains("list its chips"),
        "{warning}"
    );
    let project = need!(package("gfx12-generic gfx1201", "", &choice("__gfx1201__")));
    check(&project, "gfx1201 gfx12-generic", "k/a.hip:1");
    assert_eq!(need!(has(&project, "0x1111")), [true, false]);
}

#[test]
fn the_preprocessor_runs_only_when_a_verdict_is_due() {
    let clang = need!(toolchains::clang22_builtin());
    let mut project = Project::new(&clang);
    let log = project.beside("log");
    wrap_compiler(
        &mut project,
        &clang,
        &format!("echo \"$*\" >> '{}'", log.display()),
    );
    let runs = |targets: &str| {
        std::fs::write(&log, "").unwrap();
        assert_eq!(targets_of(&project.build(&[]).json(), "a"), targets);
        std::fs::read_to_string(&log)
            .unwrap()
            .lines()
            .filter(|it| it.contains(" -E ") && it.contains("a.hip"))
            .count()
    };
    let source = format!("#include \"tune.h\"\n{}", choice("FAST || __gfx90a__"));
    project
        .modules(RDNA4, "")
        .write("k/a.hip", source)
        .write("k/tune.h", "#define NAME(a, b) a##_##b\n");
    assert_eq!(runs("gfx12-generic"), 0);
    project.write("k/tune.h", "#define FAST __gfx1201__\n");
    assert_ne!(runs(RDNA4), 0);
    assert_eq!(runs(RDNA4), 0);
    project.write("k/tune.h", "#define FAST 1\n");
    assert_eq!(runs("gfx12-generic"), 0);
    project.write("k/tune.h", "// Not for __gfx1201__.\n");
    assert_ne!(runs("gfx12-generic"), 0);
}

#[test]
fn a_header_that_only_a_member_reads_is_part_of_the_verdict() {
    let source = format!(
        "#ifdef __gfx1201__\n#include \"member.h\"\n#endif\n{}",
        choice("FAST")
    );
    let project = need!(package("gfx1200", "", &source));
    for (header, targets) in [
        ("#error not yet", "gfx1200"),
        ("", "gfx12-generic"),
        ("#define FAST 1", "gfx1200"),
        ("\n", "gfx12-generic"),
    ] {
        assert_eq!(
            targets_of(&project.write("k/member.h", header).build(&[]).json(), "a"),
            targets
        );
    }
}

#[test]
fn a_killed_preprocessor_is_no_verdict() {
    let clang = need!(toolchains::clang22_builtin());
    let mut project = Project::new(&clang);
    wrap_compiler(
        &mut project,
        &clang,
        "case \"$*\" in *' -E '*a.hip*) kill -9 $$;; esac",
    );
    project
        .modules(RDNA4, "")
        .write("k/a.hip", choice("__gfx1201__"));
    project
        .build(&[])
        .says(1, &["could not preprocess k/a.hip", "killed"]);
}

#[test]
fn chips_replace_a_lossless_generic_that_does_not_compile() {
    let clang = need!(toolchains::clang22_builtin());
    let mut project = Project::new(&clang);
    wrap_compiler(
        &mut project,
        &clang,
        "case \"$*\" in *generic*' -c '*a.hip*) echo 'error: no' >&2; exit 1;; esac",
    );
    project.modules(RDNA4, "").write("k/a.hip", kernel("a"));
    assert_eq!(targets_of(&project.build(&[]).json(), "a"), RDNA4);
}

fn check_fp8(toolchain: &Toolchain) {
    let project = Project::new(toolchain);
    let source = "#include <hip/hip_runtime.h>\n#include <hip/hip_fp8.h>\n__global__ void a(float \
                  x, __hip_fp8_storage_t* p) { *p = __hip_cvt_float_to_fp8(x, __HIP_NOSAT, \
                  __HIP_E4M3); }";
    project.modules(RDNA4, "").write("k/a.hip", source);
    let code = |args: &[&str], targets: &str| {
        assert_eq!(targets_of(&project.build(args).json(), "a"), targets);
        instructions(&project, &entries(&project.output("k/a.hipfb"))[0].1)
    };
    let generic = need!(code(&[], "gfx12-generic"));
    assert!(generic.iter().any(|it| it.starts_with("v_cvt_pk_fp8_f32")));
    assert_eq!(
        generic,
        need!(code(
            &["--targets", "gfx1201", "--collapse", "none"],
            "gfx1201"
        ))
    );
}

#[test]
fn fp8_keeps_its_instruction_with_hip_6_4() {
    check_fp8(&need!(toolchains::clang22_hip64()));
}

#[test]
fn fp8_keeps_its_instruction_with_hip_7() {
    check_fp8(&need!(toolchains::clang22_hip7()));
}

/// The check does not ask the compiler about these families, so this is what its shortcut rests on.
#[test]
fn lossless_families_differ_only_in_the_macros_that_name_the_chip() {
    for clang in [
        need!(toolchains::clang19_builtin()),
        need!(toolchains::clang22_builtin()),
    ] {
        let macros = |name: &str| -> BTreeSet<String> {
            let mut command = Command::new(&clang.compiler);
            command.args(clang.clang_args()).args([
                "-x",
                "hip",
                "--cuda-device-only",
                "-mcode-object-version=6",
            ]);
            command.args([
                "-cuid=same",
                "-E",
                "-dM",
                &format!("--offload-arch={name}"),
                "/dev/null",
            ]);
            run(&mut command).lines().map(str::to_owned).collect()
        };
        for generic in ["gfx10-3-generic", "gfx12-generic"] {
            let of_generic = macros(generic);
            for member in Processor::find(generic)
                .unwrap()
                .members()
                .map(Processor::name)
            {
                let of_member = macros(member);
                let differing = of_generic
                    .symmetric_difference(&of_member)
                    .filter_map(|line| line.split(' ').nth(1));
                let names = [
                    member,
                    &generic.replace('-', "_"),
                    "amdgcn_processor",
                    "amdgcn_target_id",
                ];
                let expected: BTreeSet<_> =
                    names.iter().map(|name| format!("__{name}__")).collect();
                assert_eq!(
                    differing.map(str::to_owned).collect::<BTreeSet<_>>(),
                    expected,
                    "{}",
                    clang.name
                );
            }
        }
    }
}

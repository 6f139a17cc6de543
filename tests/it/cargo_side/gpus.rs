//! The tables `gpus.NAME`: defines and flags for some GPUs.

use super::{NAMED_BY_MACRO, kernels_in};
use crate::support::images::{images_of, targets_of};
use crate::support::project::{Project, Run};
use crate::support::report::{assert_warns_once, warnings};
use crate::support::{rustc, toolchains};

fn package(targets: &str, settings: &str) -> Option<Project> {
    let project = Project::new(&toolchains::clang22_builtin()?);
    project
        .write("k/a.hip", NAMED_BY_MACRO)
        .modules(targets, settings);
    Some(project)
}

fn plan(targets: &str, settings: &str) -> Run {
    let project = Project::bare();
    project.write("k/a.hip", "").modules(targets, settings);
    project.run(&["plan", "--unchecked", "--json"])
}

#[test]
fn each_image_gets_the_narrowest_table_whatever_their_order() {
    let settings = "defines.VALUE = 'group'\ngpus.gfx1151.defines.VALUE = 'chip'\n\
                    gpus.gfx115X.defines.VALUE = 'family'\ngpus.gfx11.defines.VALUE = 'generation'\n\
                    gpus.gfx12-generic.flags = '-UVALUE -DVALUE=generic'";
    let project = need!(package(
        "gfx90a gfx1100 gfx1150 gfx1151 gfx1200 gfx1201",
        settings
    ));
    let audited = project.build(&["--audit"]);
    assert_eq!(warnings(&audited), [""; 0]);
    assert_eq!(
        kernels_in(&project, "a"),
        [
            "gfx1100 is_generation",
            "gfx1150 is_family",
            "gfx1151 is_chip",
            "gfx12-generic is_generic",
            "gfx90a is_group"
        ]
    );
    let edited = settings.replace("'chip'", "'edited'");
    project.modules("gfx90a gfx1150 gfx1151", &edited);
    assert_eq!(project.build(&[]).compiled(), ["k/a.hip gfx1151"]);
}

#[test]
fn chips_that_differ_share_no_image_and_the_plan_says_why() {
    let settings = "gpus.gfx1031.defines.VALUE = 'own'";
    let reasons = |targets| {
        let report = plan(targets, settings).json();
        let images = images_of(&report, "a").iter();
        let lines = images.map(|image| format!("{} {}", image["target"], image["reason"]));
        lines.collect::<Vec<_>>().join("\n")
    };
    let with_chip = reasons("gfx1030 gfx1031 gfx1032");
    assert!(
        with_chip
            .contains("\"gfx1031\" \"`gpus.gfx1031` is for it, and not for all of gfx10-3-generic")
    );
    assert!(
        with_chip.contains("\"gfx10-3-generic\" \"generic"),
        "{with_chip}"
    );
    let without_chip = reasons("gfx1030 gfx1032");
    assert_eq!(
        without_chip
            .matches("would also serve gfx1031, which has the settings of `gpus.gfx1031`")
            .count(),
        2
    );

    let project = need!(package(
        "gfx10-3-generic",
        &format!("defines.VALUE = 'all'\n{settings}")
    ));
    project.build(&[]).says(0, &[]);
    assert_eq!(
        kernels_in(&project, "a"),
        ["gfx10-3-generic is_all", "gfx1031 is_own"]
    );
}

#[test]
fn a_flag_for_other_gpus_costs_no_generic() {
    let report = plan("gfx90a gfx1200 gfx1201", "gpus.gfx9.flags = '-fnovel'").json();
    assert_eq!(targets_of(&report, "a"), "gfx90a gfx12-generic");
    let report = plan("gfx1200 gfx1201", "gpus.gfx12.flags = '-fnovel'").json();
    assert_eq!(targets_of(&report, "a"), "gfx1200 gfx1201");
}

#[test]
fn a_generation_passes_over_a_chip_with_other_matrix_instructions_aloud() {
    let project = need!(package(
        "gfx1201 gfx1250",
        "defines.VALUE = 'any'\ngpus.gfx12.defines.VALUE = 'rdna4'"
    ));
    assert_warns_once(
        &project.build(&[]),
        &["`gpus.gfx12` is not for gfx1250", "Cargo.toml:10"],
    );
    assert_eq!(
        kernels_in(&project, "a"),
        ["gfx12-generic is_rdna4", "gfx1250 is_any"]
    );
    let answered = plan("gfx1250", "gpus.gfx12.defines.A = 1\ngpus.gfx1250 = {}");
    assert_eq!(warnings(&answered), [""; 0]);
}

#[test]
fn a_wrong_table_is_an_error_at_its_line() {
    let features = "\n[features]\ndefault = ['a', 'b']\na = []\nb = []";
    let of_features = format!(
        "features.a.gpus.gfx9.defines.A = 1\nfeatures.b.gpus.gfx90a.defines.A = 2{features}"
    );
    for (settings, line, cause) in [
        ("gpus.gfx1l00.defines.A = 1", 9, "did you mean `gfx1100`?"),
        (
            "gpus.GFX11.defines.A = 1",
            9,
            "write `gfx11`, in lower case",
        ),
        ("gpus.rdna3.defines.A = 1", 9, "as in `gpus.gfx1201`"),
        (
            "gpus.gfx11.opt-level = 1",
            9,
            "unknown key for gpus `opt-level`",
        ),
        (
            "profile.dev.gpus.gfx11.std = 'c++20'",
            9,
            "unknown key for gpus `std`",
        ),
        ("gpus.gfx11 = 32", 9, "`gpus.gfx11` cannot be 32"),
        (
            "gpus.gfx11.flags = '-mwavefrontsize64'",
            9,
            "is not allowed",
        ),
        (
            "gpus.igpu-all.defines.A = 1\ngpus.gfx11.defines.A = 2",
            9,
            "both have gfx1103",
        ),
        (&of_features, 10, "the features `a` and `b` are both on"),
    ] {
        plan("gfx90a", settings).says(2, &[cause, &format!("Cargo.toml:{line}")]);
    }
}

#[test]
fn host_code_that_would_differ_by_gpu_is_refused() {
    let mut project = Project::new(&need!(toolchains::clang22_hip7()));
    project.set("HIPBUILD_LIB_DIR", need!(toolchains::runtime()));
    project.manifest(
        "targets = 'gfx1100 gfx1101'\nlibraries.ops.sources = 'a.cu'\ndefines.TILE = 16\n\
         gpus.gfx1101 = { defines.TILE = 32, flags = '-ffast-math' }",
    );
    let kernel = "#include <hip/hip_runtime.h>\n__global__ void fill(int* p) { p[0] = TILE; }\n";
    let launcher =
        "extern \"C\" float run(int* p, float x) { fill<<<1, BLOCK>>>(p); return x / 3; }";
    project.write(
        "a.cu",
        format!("{kernel}{}", launcher.replace("BLOCK", "64")),
    );
    project.build(&[]).says(0, &[]);
    project.write(
        "a.cu",
        format!("{kernel}{}", launcher.replace("BLOCK", "TILE")),
    );
    project.build(&[]).says(
        1,
        &["the host code of `run` depends on a setting under `gpus`"],
    );
}

#[test]
fn bindings_see_what_a_table_changes() {
    let settings = "bindings = true\ndefines.REAL = 'float'\ngpus.gfx1101.defines.REAL = 'int'";
    let project = need!(package("gfx1100 gfx1101", settings));
    project.write("k/a.hip", "extern \"C\" __global__ void f(REAL* x) {}");
    project
        .build(&[])
        .says(1, &["the arguments of the kernel `f` differ"]);

    // A kernel that only a GPU which is not built has keeps its type.
    project.write("k/a.hip", NAMED_BY_MACRO);
    project.modules(
        "gfx1100",
        "bindings = true\ndefines.VALUE = 'any'\ngpus.gfx1101.defines.VALUE = 'own'",
    );
    project.build(&[]).says(0, &[]);
    rustc::assert_compiles(&project, "pub use k::a::{IsAnyArgs, IsOwnArgs};");
}

#[test]
fn stored_output_serves_fewer_gpus_only_with_their_own_settings() {
    let settings = "prebuilt = 'stored'\nmin-hip = '6.4'\ndefines.VALUE = 'all'\ngpus.gfx1201.defines.VALUE = 'own'";
    let mut project = need!(package("gfx1200 gfx1201", settings));
    project.run(&["prebuild"]).says(0, &[]);
    project.set("HIPBUILD_COMPILER", "no-such-clang");
    project.build(&["--targets=gfx1200"]).says(0, &[]);
    assert_eq!(
        kernels_in(&project, "a"),
        ["gfx12-generic is_all", "gfx1201 is_own"]
    );
    project.modules(
        "gfx1200 gfx1201",
        &settings.replace("gpus.gfx1201", "gpus.gfx1200"),
    );
    project.build(&[]).says(1, &["`gpus` is"]);
}

//! Which of several sources of a setting counts.

use super::{each, plan, with_files};
use crate::support::project::Project;
use crate::support::toolchains;

#[test]
fn each_layer_outranks_those_below() {
    let mut project = with_files(&["k/a.hip"]);
    let min_hip = |build: &hip_build::Build| {
        build.try_plan_unchecked().unwrap().groups()[0]
            .min_hip()
            .to_string()
    };
    project.modules("gfx90a", "");
    assert_eq!(min_hip(&project.builder()), "6.4");
    project.modules("gfx90a", "min-hip = '5.1'");
    assert_eq!(min_hip(&project.builder()), "5.1");
    project.modules("gfx90a", "modules.k.min-hip = '5.2'\nmin-hip = '5.1'");
    assert_eq!(min_hip(&project.builder()), "5.2");
    assert_eq!(min_hip(project.builder().min_hip("5.3")), "5.3");

    let mut build = project.builder();
    build.module("k").min_hip("5.4");
    assert_eq!(min_hip(build.min_hip("5.3")), "5.4");
    assert_eq!(
        min_hip(build.environment([("HIPBUILD_MIN_HIP", "")])),
        "5.4"
    );
    assert_eq!(
        min_hip(build.environment([("HIPBUILD_MIN_HIP", "5.5")])),
        "5.5"
    );
    project.set("HIPBUILD_MIN_HIP", "5.5");
    assert_eq!(
        plan(&project, &["--min-hip", "5.6"]).json()["groups"][0]["min_hip"],
        "5.6"
    );
}

#[test]
fn other_tools_variables_give_the_targets_only_where_nothing_else_does() {
    let mut project = with_files(&["k/a.hip"]);
    project.manifest("modules.k.sources = 'k'");
    let targets = |project: &Project, args| each(&plan(project, args), "images", "target");
    assert_eq!(
        targets(project.set("PYTORCH_ROCM_ARCH", "gfx900;gfx906"), &[]),
        "gfx900 gfx906"
    );
    assert_eq!(
        targets(project.set("AMDGPU_TARGETS", "gfx908"), &[]),
        "gfx908"
    );
    assert_eq!(targets(project.set("GPU_TARGETS", "gfx90a"), &[]), "gfx90a");
    assert_eq!(targets(project.modules("gfx942", ""), &[]), "gfx942");
    assert_eq!(
        targets(project.set("HIPBUILD_TARGETS", "gfx950"), &[]),
        "gfx950"
    );
    assert_eq!(targets(&project, &["--targets", "gfx1100"]), "gfx1100");
}

#[test]
fn collapse_and_wave_size_have_a_variable_and_a_flag() {
    let mut project = with_files(&["k/a.hip"]);
    project.modules("gfx1030 gfx1031", "collapse = 'safe'\nwave-size = 32");
    project
        .set("HIPBUILD_COLLAPSE", "none")
        .set("HIPBUILD_WAVE_SIZE", "gfx1031=64");
    assert_eq!(each(&plan(&project, &[]), "images", "wave_size"), "32 64");
    assert_eq!(
        each(
            &plan(&project, &["--wave-size", "64"]),
            "images",
            "wave_size"
        ),
        "64 64"
    );
    assert_eq!(
        each(
            &plan(&project, &["--wave-size", "0", "--collapse", "all"]),
            "images",
            "target"
        ),
        "gfx10-3-generic"
    );
}

#[test]
fn the_narrowest_key_gives_a_chip_its_wave_size_in_any_order() {
    let project = with_files(&["k/a.hip"]);
    for keys in [
        "gfx1100 = 32, gfx110X-all = 64",
        "gfx110X-all = 64, gfx1100 = 32",
        "gfx1100 = 0, gfx11-generic = 64",
    ] {
        project.modules("gfx1100 gfx1101", &format!("wave-size = {{ {keys} }}"));
        assert_eq!(
            each(&plan(&project, &[]), "images", "wave_size"),
            "32 64",
            "{keys}"
        );
    }
    plan(&project, &["--wave-size", "gfx1100=32,gfx1100=64"])
        .says(2, &["gfx1100 is given two wave sizes", "--wave-size"]);
}

#[test]
fn lists_add_up_and_reach_the_compiler_in_order() {
    let mut project = Project::new(&need!(toolchains::clang22_builtin()));
    project.modules(
        "gfx90a",
        "include = 'top'\ndefines = { K1 = 1, K2 = 1 }\nflags = '-DK3=1 -DK4=1 -DK5=1'\nstd = \
         'c++17'\nmodules.k.include = 'own'\nmodules.k.defines = ['K2=2']\nmodules.k.flags = \
         ['-DK3=2']\nmodules.k.std = 'c++20'\nmodules.k.force-include = 'second.h'",
    );
    project
        .write("top/first.h", "")
        .write("own/first.h", "#error")
        .write("own/second.h", "#define FORCED 1");
    let check = "static_assert(K1 == 1 && K2 == 2 && K3 == 2 && K4 == 3 && K5 == 4 && FORCED && \
                 __cplusplus == 202002);";
    project.write("k/a.hip", format!("#include <first.h>\n{check}\n"));
    let mut build = project.set("HIPBUILD_FLAGS", "-DK5=4").builder();
    build.flag("-DK4=3").flag("-DK5=3").try_compile().unwrap();
}

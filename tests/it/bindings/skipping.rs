//! `skip-kernels`, and `bindings` under `files`: no awkward kernel blocks a crate.

use super::{INCLUDE, generated, module};
use crate::support::report::{assert_warns_once, warnings};
use crate::support::{rustc, toolchains};

/// Each kernel but `good` would fail a build with bindings in a way of its own.
const AWKWARD: &str = "\
    __global__ void good(int* p) {}\n\
    __global__ void twice(int n) {}\n\
    __global__ void twice(float x) {}\n\
    __global__ __attribute__((nodebug)) void quiet(int n) {}\n\
    struct a_b { int x; };\nstruct AB { float y; };\n\
    namespace ops { __global__ void clash(a_b first, AB second) {} }\n\
    struct Lanes { float v[HIPBUILD_WAVE_SIZE]; };\n\
    template <int N> __global__ void by_wave(Lanes lanes) {}\n\
    template __global__ void by_wave<1>(Lanes);\n";

#[test]
fn a_skipped_kernel_is_built_and_has_no_binding() {
    let settings = "bindings = true\nskip-kernels = ['_Z5twicef', 'qui?t', 'ops::*', 'by_wave<1>']";
    let project = module(&need!(toolchains::clang22_builtin()), settings, AWKWARD);
    assert_warns_once(
        &project.build(&[]),
        &["the arguments of the kernel `by_wave` differ"],
    );
    assert_eq!(
        generated(&project)
            .matches("impl types::Kernel for")
            .count(),
        2
    );
    rustc::run(
        &project,
        "fn main() { let _ = (k::a::GoodArgs::default(), k::a::TwiceArgs { n: 1 });\n\
         assert_eq!(k::A.kernels().len(), 6); }",
    );

    // The pattern is for another instance, so this one needs one type for all images.
    project.modules("gfx90a gfx1100", &settings.replace("<1>", "<2>"));
    project
        .build(&[])
        .says(1, &["the kernel `by_wave<1>` differ", "skip-kernels"]);
}

#[test]
fn a_pattern_that_fits_nothing_is_a_warning_at_its_line() {
    let settings = "bindings = true\nskip-kernels = 'godo'";
    let project = module(
        &need!(toolchains::clang22_builtin()),
        settings,
        "__global__ void good() {}",
    );
    let parts = [
        "`godo` in `skip-kernels` fits no kernel",
        "Cargo.toml:10",
        "did you mean `good`?",
    ];
    assert_warns_once(&project.build(&["--targets=gfx90a"]), &parts);
}

#[test]
fn a_table_under_files_turns_bindings_off_or_on_and_the_record_knows() {
    let off = "bindings = true\nprebuilt = 'stored'\nmodules.k.files.'k/a.hip'.bindings = false";
    let project = module(&need!(toolchains::clang22_builtin()), off, AWKWARD);
    project.write(
        "k/b.hip",
        format!("{INCLUDE}__global__ void other(int n) {{}}"),
    );
    let has_only_b = || {
        let text = generated(&project);
        text.contains("struct OtherArgs") && !text.contains("GoodArgs")
    };
    project.run(&["prebuild"]).says(0, &[]);
    assert_eq!(warnings(&project.build(&[])).len(), 1);
    assert!(has_only_b());

    project.modules("gfx90a gfx1100", &off.replace("false", "true"));
    project
        .run(&["prebuild", "--check"])
        .says(1, &["`files.k/a.hip.bindings`"]);

    // The narrower table wins.
    let on = "[package.metadata.hip-build.modules.k.files]\n'k/b.hip'.bindings = true\n'k'.bindings = false";
    project
        .modules("gfx90a gfx1100", on)
        .build(&[])
        .says(0, &[]);
    assert!(has_only_b());
    rustc::assert_passes_lints(&project);
}

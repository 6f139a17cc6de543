//! A crate's Rust is the same whichever GPUs its user builds for.

use std::collections::BTreeSet;

use super::{INCLUDE, described, generated, module};
use crate::support::project::Project;
use crate::support::report::{assert_notes, assert_warns_once, warnings};
use crate::support::{rustc, toolchains};

const SOURCE: &str = "\
    template <class T, int N> __global__ void tile(T* values) {}\n\
    template __global__ void tile<float, HIPBUILD_WAVE_SIZE>(float*);\n\
    #if HIPBUILD_HAS_MFMA\n\
    struct Fragment { float v[4]; };\n\
    __constant__ Fragment identity;\n\
    __global__ __launch_bounds__(128) void matrix(Fragment a) {}\n\
    template __global__ void tile<double, 64>(double*);\n\
    #include \"nested.h\"\n\
    #endif\n";

/// The lines of the generated Rust that a program can name or must match.
fn api(project: &Project) -> BTreeSet<String> {
    let text = generated(project);
    let (_, bindings) = text.split_once("pub mod a {").unwrap();
    let lines = bindings.lines().map(str::trim);
    lines
        .filter(|line| line.starts_with("pub "))
        .map(str::to_owned)
        .collect()
}

#[test]
fn a_kernel_that_no_image_has_keeps_its_type_and_says_why_it_is_missing() {
    let settings = "bindings = true\nkernel-sets.Tile = 'tile'\nmodules.k.variants = true";
    let project = module(&need!(toolchains::clang22_builtin()), settings, SOURCE);
    project.write(
        "k/nested.h",
        "#ifdef __gfx942__\n__global__ void newest() {}\n#endif\n",
    );
    project.write(
        "k/a.gfx12.hip",
        format!("{INCLUDE}__global__ void variant(int n) {{}}"),
    );
    project
        .build(&["--targets=gfx90a,gfx942,gfx1100,gfx1201"])
        .says(0, &[]);
    let for_all = api(&project);
    for target in ["gfx1201", "gfx908", "gfx1100"] {
        assert_eq!(warnings(&project.build(&["--targets", target])), [""; 0]);
        assert_eq!(api(&project), for_all, "{target}");
    }
    assert_eq!(project.build(&["--targets=gfx1100"]).compiled(), [""; 0]);

    rustc::assert_passes_lints(&project);
    rustc::run(
        &project,
        r#"use hip_build_types::Kernel;
        use k::a::*;
        fn main() {
            let _ = (MatrixArgs { a: Fragment::default() }, NewestArgs {}, VariantArgs { n: 1 }, variables::IDENTITY);
            assert_eq!((MatrixArgs::MAX_THREADS, k::A.kernels().len()), (128, 1));
            let reason = MatrixArgs::select("gfx1100").unwrap_err().to_string();
            assert!(reason.contains("lacks the kernel `_Z6matrix8Fragment`") && reason.contains("such as gfx90a"), "{reason}");
            assert!(MatrixArgs::select("gfx90a").unwrap_err().to_string().contains("add this GPU to `targets`"));
            assert!(Tile::find(TileT::F32, 32).unwrap().select("gfx1100").is_ok());
            let reason = Tile::find(TileT::F64, 64).unwrap().select("gfx1100").unwrap_err().to_string();
            assert!(reason.contains("such as gfx90a"), "{reason}");
        }"#,
    );

    // This file is read only for GPUs that are not built.
    project.write("k/nested.h", "__global__ void renamed() {}");
    project.build(&["--targets=gfx1100"]).says(0, &[]);
    assert!(
        generated(&project).contains("RenamedArgs") && !generated(&project).contains("NewestArgs")
    );
}

#[test]
fn one_gpu_is_described_for_each_answer_that_the_source_could_get() {
    let toolchain = need!(toolchains::clang22_builtin());
    let by_builtin =
        "#if __has_builtin(__builtin_amdgcn_cvt_f32_fp8)\n__global__ void g() {}\n#endif";
    for (listed, source, expected, has_g) in [
        ("gfx1100", "#ifdef __HIP__\n#endif", "gfx1100", false),
        ("gfx1100 gfx90a gfx942", "", "gfx1100 gfx90a", false),
        (
            "gfx1100",
            "#if HIPBUILD_HAS_MFMA\n__global__ void g() {}\n#endif",
            "gfx1100 gfx908",
            true,
        ),
        (
            "gfx1100",
            "#ifdef __GFX12__\n__global__ void g() {}\n#endif",
            "gfx1100 gfx1200",
            true,
        ),
        (
            "gfx1100",
            "#define HAS(x) HIPBUILD_##x\n#if HAS(HAS_XF32)\n__global__ void g() {}\n#endif",
            "gfx1100 gfx942",
            true,
        ),
        (
            "gfx1100 gfx90a gfx942",
            by_builtin,
            "gfx1100 gfx90a gfx942",
            true,
        ),
        (
            "gfx1100 gfx1030 gfx1031 gfx1032",
            by_builtin,
            "gfx1030 gfx1100",
            false,
        ),
        (
            "gfx1100 gfx1030 gfx1031",
            "#if defined(__gfx1030__) || defined(__gfx1031__)\n__global__ void g() {}\n#endif",
            "gfx1030 gfx1100",
            true,
        ),
        (
            "gfx1100 gfx1030 gfx1031",
            "#if defined(__gfx1030__) || defined(__gfx1031__)\n#ifndef __gfx1030__\n__global__ void g() {}\n#endif\n#endif",
            "gfx1030 gfx1031 gfx1100",
            true,
        ),
    ] {
        let project = module(
            &toolchain,
            "",
            &format!("__global__ void f() {{}}\n{source}\n"),
        );
        let build = project
            .modules(listed, "bindings = true")
            .build(&["--targets=gfx1100"]);
        assert_eq!(described(&build).join(" "), expected, "{source}");
        assert_eq!(
            generated(&project).contains("struct GArgs"),
            has_g,
            "{source}"
        );
    }

    let source = "__global__ void f() {}\n#if HIPBUILD_HAS_MFMA\n#endif\n";
    let project = module(
        &toolchain,
        "bindings = true\nmodules.k.only = 'gfx1100'",
        source,
    );
    assert_eq!(described(&project.build(&[])), ["gfx1100"]);
}

#[test]
fn what_is_wrong_only_for_a_gpu_that_is_not_built_fails_no_build() {
    let source = "\
        #if HIPBUILD_HAS_XF32\n#include \"refusal.h\"\n#endif\n\
        #if HIPBUILD_HAS_MFMA\n\
        struct Row { double v; };\n\
        __global__ void other_row(Row row) {}\n__global__ void f(long n, Row row) {}\n__global__ void F() {}\n\
        __global__ void fine() {}\n\
        #else\n\
        struct Row { float v; };\n__global__ void f(int n, Row row) {}\n\
        #endif\n";
    let project = module(
        &need!(toolchains::clang22_builtin()),
        "bindings = true",
        source,
    );
    project.modules("gfx1100", "bindings = true");
    project.write("k/refusal.h", "#error not for this GPU\n");
    let build = || project.build(&["--targets=gfx1100", "-v"]);
    let first = build();
    assert_eq!(warnings(&first), [""; 0]);
    assert_notes(
        &first,
        "nothing from k/a.hip for gfx942 (types), which is not built: not for this GPU",
    );
    rustc::assert_compiles(
        &project,
        "fn f(a: k::a::FArgs, _: k::a::FineArgs) -> (i32, f32) { (a.n, a.row.v) }",
    );

    // The refusal is cached, until the file that caused it changes.
    assert!(!build().stderr.contains("Compiling"));
    project.write("k/refusal.h", "__global__ void mended() {}\n");
    assert_eq!(described(&build()), ["gfx942"]);
    assert!(generated(&project).contains("MendedArgs"));
}

#[test]
fn a_constant_that_only_some_gpus_have_is_there_for_all() {
    let source =
        "__global__ void f() {}\n#if HIPBUILD_HAS_MFMA\nconstexpr int TILE = 16;\n#endif\n";
    let settings = "export = ['TILE', 'DEPTH']\nmodules.k.variants = true";
    let project = module(&need!(toolchains::clang22_builtin()), settings, source);
    project.write("k/a.gfx12.hip", "#define DEPTH 2\n__global__ void f() {}");
    for targets in ["gfx1100", "gfx906,gfx90a", "gfx90a,gfx1100,gfx1201"] {
        project.build(&["--targets", targets]).says(0, &[]);
        let text = generated(&project);
        assert!(
            text.contains("TILE: i32 = 16;") && text.contains("DEPTH: i32 = 2;"),
            "{targets}"
        );
        assert_eq!(project.build(&["--targets", targets]).compiled(), [""; 0]);
    }

    project.write("k/a.hip", source.replace("16", "16 + HIPBUILD_HAS_XF32"));
    let build = project.build(&["--targets=gfx906,gfx90a,gfx942"]);
    build.says(1, &["`TILE` differs between gfx90a and gfx942"]);
}

#[test]
fn what_the_authors_gpus_disagree_on_is_said_in_a_build_for_one() {
    let source = "__constant__ float by_wave[HIPBUILD_WAVE_SIZE];\n\
                  struct Row { float v[HIPBUILD_WAVE_SIZE]; };\n__global__ void f(Row* row) {}\n\
                  #if HIPBUILD_HAS_MFMA\n__global__ void matrix(Row row) {}\n#endif";
    let project = module(
        &need!(toolchains::clang22_builtin()),
        "bindings = true",
        source,
    );
    let build = project.build(&["--targets=gfx1100"]);
    assert_warns_once(&build, &["the variable `by_wave` gets no binding"]);
    assert_warns_once(
        &build,
        &["the kernel `matrix` as gfx90a has it gets no binding"],
    );
}

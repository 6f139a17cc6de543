//! Kernels that are not the same in all images, and modules that have none.

use super::{generated, module};
use crate::support::report::{assert_warns_once, warnings};
use crate::support::{rustc, toolchains};

const MASK: &str =
    "#if HIPBUILD_WAVE_SIZE == 64\nusing mask = uint64_t;\n#else\nusing mask = uint32_t;\n#endif\n";
const DIFFER: &str = "k/a.hip: the arguments of the kernel `f` differ between gfx";

#[test]
fn arguments_that_differ_are_a_warning_and_with_bindings_an_error() {
    let toolchain = need!(toolchains::clang22_builtin());
    for (source, detail) in [
        (
            "struct Lanes { float v[HIPBUILD_WAVE_SIZE]; };\n__global__ void f(int n, Lanes lanes) {}",
            "argument 2 has 256 bytes at offset 4 in the first, and 128 at 4 in the second",
        ),
        (
            "extern \"C\" __global__ void f(\n#ifdef __gfx90a__\nint n\n#endif\n) {}",
            "their number is 1 in the first, and 0 in the second",
        ),
        (
            "__global__ void f(mask m) {}",
            "its symbol is _Z1fm in the first, and _Z1fj in the second",
        ),
    ] {
        let source = format!("{MASK}{source}");
        assert_warns_once(
            &module(&toolchain, "", &source).build(&[]),
            &[DIFFER, detail],
        );
        let project = module(&toolchain, "bindings = true", &source);
        project.build(&[]).says(1, &[DIFFER, detail, "help: "]);
        assert!(!project.beside("out/hip_build.rs").exists());
    }
}

#[test]
fn types_that_differ_at_the_same_size_are_an_error_with_bindings() {
    let toolchain = need!(toolchains::clang22_builtin());
    for (source, detail) in [
        (
            "extern \"C\" __global__ void f(mask* out) {}",
            "`out` is `*mut u64` in the first, and `*mut u32` in the second",
        ),
        (
            "struct P { mask m; double d; };\n__global__ void f(P p) {}",
            "`p` uses the type `P`, whose definition differs",
        ),
        (
            "struct Row { float v[HIPBUILD_WAVE_SIZE]; };\nstruct Rows { Row* rows; };\n\
             __global__ void f(Rows all) {}",
            "`all` uses the type `Row`, whose definition differs",
        ),
    ] {
        let project = module(&toolchain, "bindings = true", &format!("{MASK}{source}"));
        project.build(&[]).says(1, &[DIFFER, detail]);
    }
}

#[test]
fn types_that_differ_between_chips_of_one_wave_size_are_found() {
    let toolchain = need!(toolchains::clang22_builtin());
    let choose = "template <bool B> struct Choose { using type = int; };\n\
                  template <> struct Choose<true> { using type = float; };\n";
    for (definition, settings) in [
        (
            "#ifdef __gfx942__\nusing T = float;\n#else\nusing T = int;\n#endif",
            "",
        ),
        ("using T = Choose<HIPBUILD_HAS_XF32>::type;", ""),
        (
            "using T = Choose<__amdgcn_processor__[4] == '4'>::type;",
            "",
        ),
        (
            "using T = Choose<__has_builtin(__builtin_amdgcn_cvt_f32_fp8)>::type;",
            "",
        ),
        (
            "using T = Choose<FLAG>::type;",
            "flags = '-Xarch_gfx90a -DFLAG=0 -Xarch_gfx942 -DFLAG=1'",
        ),
    ] {
        let source = format!("{choose}{definition}\nextern \"C\" __global__ void f(T value) {{}}");
        let project = module(&toolchain, &format!("bindings = true\n{settings}"), &source);
        let build = project.build(&["--targets", "gfx90a,gfx942"]);
        build.says(
            1,
            &[
                DIFFER,
                "`value` is `i32` in the first, and `f32` in the second",
            ],
        );
    }
}

#[test]
fn kernels_that_only_some_images_have_get_bindings_and_each_image_lists_its_own() {
    let source = "template <int W> struct Row { float v[W]; };\n\
                  template <int W> __global__ void sum(Row<W> row) {}\n\
                  template __global__ void sum(Row<HIPBUILD_WAVE_SIZE>);\n\
                  extern \"C\" __global__ void both(Row<2>* rows) {\n\
                  #ifdef __gfx90a__\nrows->v[0] = 1;\n#endif\n}";
    let project = module(
        &need!(toolchains::clang22_builtin()),
        "bindings = true",
        source,
    );
    assert_eq!(warnings(&project.build(&[])), [""; 0]);
    assert!(generated(&project).contains("`sum<64>`. Only the images for gfx90a have it."));
    rustc::run(
        &project,
        "use hip_build_types::Kernel;\n\
         fn main() {\n\
         let names = [k::a::Sum64Args::NAME, k::a::Sum32Args::NAME].map(|name| name.to_str().unwrap());\n\
         assert_eq!(k::A.select(\"gfx90a\").unwrap().kernels(), [names[0], \"both\"]);\n\
         assert_eq!(k::A.select(\"gfx1100\").unwrap().kernels(), [names[1], \"both\"]);\n\
         assert_eq!(k::A.kernels().len(), 3);\n\
         assert_eq!(size_of::<k::a::Row2>(), 8);\n}",
    );
}

#[test]
fn a_module_without_a_kernel_gets_a_warning() {
    let source = "template <class T> __global__ void scale(T* values) {}\n";
    let project = module(&need!(toolchains::clang22_builtin()), "", source);
    let parts = ["the module k/a.hip has no kernel", "instantiated"];
    assert_warns_once(&project.build(&[]), &parts);

    let instance = "#ifdef __gfx90a__\ntemplate __global__ void scale(float*);\n#endif\n";
    project.write("k/a.hip", format!("{source}{instance}"));
    assert_eq!(warnings(&project.build(&[])), [""; 0]);
}

#[test]
fn one_loader_takes_the_modules_and_images_of_several_crates() {
    let project = module(
        &need!(toolchains::clang22_builtin()),
        "",
        "__global__ void f() {}",
    );
    project.build(&[]).says(0, &[]);
    rustc::run(
        &project,
        "mod other { include!(concat!(env!(\"OUT_DIR\"), \"/hip_build.rs\")); }\n\
         fn load(code: &'static impl AsRef<[u8]>) -> &'static [u8] { code.as_ref() }\n\
         fn main() {\n\
         assert_eq!(load(&k::A), k::A.bytes());\n\
         assert_eq!(Ok(load(&other::k::A)), k::A.try_bytes());\n\
         assert!(load(&k::A.images()[0]).starts_with(b\"\\x7fELF\"));\n}",
    );
}

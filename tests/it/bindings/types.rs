//! What each kind of C++ type becomes, and that Rust then refuses what does not fit.

use super::{generated, module};
use crate::support::project::kernel;
use crate::support::report::warnings;
use crate::support::toolchains::{self, Toolchain};
use crate::support::{project::Project, rustc};

const BLUR: &str = "struct Params { float scale; double bias; };\n\
                    __global__ void blur(const float* src, Params params, size_t n) {}\n";

/// Rust that makes the arguments of [`BLUR`], with this expression for `n`.
fn blur_arguments(n: &str) -> String {
    format!(
        "use k::a::{{BlurArgs, Params}};\n\
         pub fn arguments(src: *const f32) -> BlurArgs {{\n\
         BlurArgs {{ src, params: Params {{ scale: 2.0, bias: 0.5 }}, n: {n} }}\n}}"
    )
}

fn check_every_kind(toolchain: &Toolchain) -> Project {
    let source = include_str!("programs/types.hip");
    let project = module(toolchain, "bindings = true", source);
    assert_eq!(warnings(&project.build(&[])), [""; 0]);
    rustc::run(&project, include_str!("programs/types.rs"));
    project
}

#[test]
fn every_kind_of_type_has_its_rust_form_whatever_the_compiler() {
    let project = check_every_kind(&need!(toolchains::clang22_builtin()));
    rustc::assert_passes_lints(&project);
    check_every_kind(&need!(toolchains::clang19_hip64()));
    check_every_kind(&need!(toolchains::clang24_hip7()));
}

#[test]
fn hips_16_bit_floats_and_the_standard_library_have_their_rust_forms() {
    let source = "#include <hip/hip_fp16.h>\n#include <hip/hip_bf16.h>\n\
                  #include <array>\n#include <tuple>\n\
                  __global__ void f(__half a, __half2 b, __hip_bfloat16 c, __hip_bfloat162 d,\n\
                  std::array<float, 3> e, std::pair<int, char> f, std::tuple<int, double>* g,\n\
                  std::size_t h) { std::get<0>(*g) = 1; }";
    let program = "use hip_build_types::{Bf16, F16};\n\
        fn check(a: k::a::FArgs, tuple: k::a::StdTupleI32F64) {\n\
        let _: (F16, F16, Bf16, Bf16) = (a.a, a.b.y, a.c, a.d.y);\n\
        let _: ([f32; 3], i32, [u8; 16], usize) = (a.e, a.f.first, tuple.bytes, a.h);\n}\n\
        const _: () = assert!(align_of::<k::a::Half2>() == 4);";
    for toolchain in [toolchains::clang22_hip64(), toolchains::clang22_hip7()] {
        let project = module(&need!(toolchain), "bindings = true", source);
        project.build(&["--targets", "gfx90a"]).says(0, &[]);
        rustc::assert_compiles(&project, program);
    }
}

#[test]
fn a_wrong_argument_type_and_a_new_field_are_compile_errors() {
    let project = module(
        &need!(toolchains::clang22_builtin()),
        "bindings = true",
        BLUR,
    );
    project.build(&[]).says(0, &[]);
    rustc::assert_compiles(&project, &blur_arguments("1_usize"));
    let errors = rustc::check(&project, &blur_arguments("1_u32")).stderr;
    assert!(errors.contains("expected `usize`, found `u32`"), "{errors}");

    project.write("k/a.hip", BLUR.replace("bias;", "bias; int radius;"));
    project.build(&[]).says(0, &[]);
    let errors = rustc::check(&project, &blur_arguments("1_usize")).stderr;
    assert!(errors.contains("missing field `radius`"), "{errors}");
}

#[test]
fn rustc_checks_each_layout() {
    let project = module(
        &need!(toolchains::clang22_builtin()),
        "bindings = true",
        BLUR,
    );
    project.build(&[]).says(0, &[]);
    let original = generated(&project);
    for (old, new, assertion) in [
        (
            "pub bias: f64",
            "pub bias: [f64; 2]",
            "size_of::<Params>() == 16",
        ),
        (
            "pub scale: f32",
            "pub scale: [f32; 0]",
            "size_of::<Params>() == 16",
        ),
        (
            "(C)]\n        pub struct Params",
            "(C, align(16))] pub struct Params",
            "align_of::<Params>() == 8",
        ),
        (
            "(C)]\n        pub struct Params",
            "(Rust)] pub struct Params",
            "offset_of!(Params, scale) == 0",
        ),
    ] {
        assert!(original.contains(old), "{original}");
        std::fs::write(
            project.beside("out/hip_build.rs"),
            original.replace(old, new),
        )
        .unwrap();
        let errors = rustc::check(&project, "").stderr;
        assert!(errors.contains(assertion), "{new}: {errors}");
    }
}

#[test]
fn sources_share_the_types_that_they_agree_on() {
    let project = Project::new(&need!(toolchains::clang22_builtin()));
    project.modules("gfx90a", "bindings = true");
    project.write(
        "k/common.h",
        "struct Cell { Value value; };\nstruct Size { int2 both; };\n",
    );
    for (name, value) in [("a", "int"), ("b", "float"), ("c", "float")] {
        let source = format!(
            "struct Value {{ {value} v; }};\n#include \"common.h\"\n\
             __global__ void f(Cell* cells, Size size) {{}}\n"
        );
        project.write(&format!("k/{name}.hip"), source);
    }
    project.build(&[]).says(0, &[]);
    rustc::assert_compiles(
        &project,
        "fn size(a: k::a::FArgs) -> (k::b::Size, k::c::Size) { (a.size, a.size) }\n\
         fn cell(b: k::b::Cell) -> (k::c::Cell, f32) { (b, b.value.v) }\n\
         fn own(a: k::a::Cell) -> i32 { a.value.v }",
    );
}

#[test]
fn a_group_without_a_listed_gpu_still_has_its_bindings() {
    let source = format!("{BLUR}static_assert(HIPBUILD_HAS_MFMA);\n");
    let settings = "bindings = true\nmodules.k.requires = ['mfma']";
    let project = module(&need!(toolchains::clang22_builtin()), settings, &source);
    project
        .build(&["--targets", "gfx1100"])
        .says(0, &["without any GPU"]);
    let main = "fn main() { assert!(k::A.images().is_empty()); }";
    rustc::run(&project, &format!("{}\n{main}", blur_arguments("1")));
}

#[test]
fn a_stub_says_that_it_has_no_bindings() {
    let mut project = Project::bare();
    project
        .set("HIPBUILD_STUB", "1")
        .modules("gfx90a", "bindings = true");
    project.write("k/a.hip", kernel("a"));
    project.build(&[]).says(
        0,
        &["the group `k` has no bindings, since HIPBUILD_STUB is set"],
    );
    rustc::run(
        &project,
        "pub fn generic<K: hip_build_types::Kernel>() {}\n\
         fn main() {\n\
         let error = k::A.try_bytes().unwrap_err().to_string();\n\
         assert!(error.starts_with(\"no GPU code: \") && error.contains(\"HIPBUILD_STUB\"));\n}",
    );
}

#[test]
fn a_kernel_without_debug_information_is_refused_with_a_way_out() {
    let source = "__attribute__((nodebug)) __global__ void quiet(int* p) {}";
    let project = module(
        &need!(toolchains::clang22_builtin()),
        "bindings = true",
        source,
    );
    project.build(&[]).says(
        1,
        &[
            "k/a.hip: the compiler gives no types for the kernel `quiet`",
            "nodebug",
        ],
    );
}

#[test]
fn flags_for_debug_information_and_compiler_files_leave_the_bindings_as_they_are() {
    let toolchain = need!(toolchains::clang22_builtin());
    let bindings_with = |settings: &str| {
        let project = module(&toolchain, &format!("bindings = true\n{settings}"), BLUR);
        project.build(&["--targets", "gfx90a"]).says(0, &[]);
        let text = generated(&project);
        text[text.find("pub mod a {").unwrap()..].to_owned()
    };
    let expected = bindings_with("");
    for settings in [
        "debug = true\nopt-level = 0",
        "flags = '-g0 -Werror -Weverything -Wno-unused-parameter -Wno-padded -Wno-missing-prototypes -Wno-c++98-compat'",
        "flags = '-gline-tables-only -gsplit-dwarf'",
        "flags = '-save-temps'",
    ] {
        assert_eq!(bindings_with(settings), expected, "{settings}");
    }
}

#[test]
fn a_char_has_the_sign_that_the_compiler_gave_it() {
    let source = "enum Level : char { High = char(200) };\nstruct Range { char low; Level level; };\n\
                  constexpr char LIMIT = char(200);\nconstexpr const char* NAME = \"clip\";\n\
                  __global__ void clip(char* text, Range range) {}";
    for (flag, ty, value) in [("-funsigned-char", "u8", 200), ("-fsigned-char", "i8", -56)] {
        let settings = format!("bindings = true\nexport = ['LIMIT', 'NAME']\nflags = '{flag}'");
        let project = module(&need!(toolchains::clang22_builtin()), &settings, source);
        project.build(&["--targets=gfx90a"]).says(0, &[]);
        let program = format!(
            "use k::a::*;\nfn parts(a: ClipArgs) -> (*mut {ty}, {ty}) {{ (a.text, a.range.low) }}\n\
             fn main() {{ assert_eq!((LIMIT, Level::High.0, NAME), ({value}_{ty}, {value}, c\"clip\")); }}"
        );
        rustc::run(&project, &program);
    }
}

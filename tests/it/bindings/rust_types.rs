//! `rust-types`: the user's own Rust type for a C++ type.

use super::{INCLUDE, module};
use crate::support::project::Project;
use crate::support::report::{assert_warns_once, warnings};
use crate::support::{rustc, toolchains};

const SOURCE: &str = "\
    #include <hip/hip_fp16.h>\n\
    namespace ops { template <class T, int N> struct Tile { T v[N]; }; }\n\
    struct Params { float scale; __half bias; };\n\
    struct Context;\n\
    typedef Context* handle_t;\n\
    enum Kind { Dense, Sparse };\n\
    constexpr ops::Tile<float, 2> ONES = {{1, 1}};\n\
    __constant__ half table[4];\n\
    __global__ void f(const half* x, Params params, __half2 pair, ops::Tile<float, 2> tile, handle_t handle, float4* out) {}\n\
    __global__ void g(Params params, Context* context) {}\n\
    template <Kind KIND> __global__ void h() {}\ntemplate __global__ void h<Sparse>();";

const SETTINGS: &str = "bindings = true\nexport = 'ONES'\nkernel-sets.H = 'h'\n\
    [package.metadata.hip-build.rust-types]\n\
    __half = 'crate::Half'\n\
    'ops::Tile<float, 2>' = '[f32; 2]'\n\
    handle_t = 'crate::Handle'\n\
    Context = 'core::ffi::c_void'\n\
    float4 = 'crate::Vec4'\n\
    Kind = 'u32'";

const OWN_TYPES: &str = "\
    #[derive(Clone, Copy, Debug, Default)] #[repr(transparent)] struct Half(u16);\n\
    #[derive(Clone, Copy, Debug)] #[repr(transparent)] struct Handle(std::ptr::NonNull<u8>);\n\
    #[derive(Clone, Copy, Debug)] #[repr(C, align(16))] struct Vec4([f32; 4]);\n";

#[test]
fn each_use_of_a_type_is_the_users_and_rustc_checks_its_layout() {
    let project = module(&need!(toolchains::clang22_hip7()), SETTINGS, SOURCE);
    assert_eq!(warnings(&project.build(&["--targets=gfx90a"])), [""; 0]);
    let program = "\
        fn parts(a: k::a::FArgs) -> (*const Half, Half, Half, [f32; 2], Handle, *mut Vec4) {\n\
        (a.x, a.params.bias, a.pair.y, a.tile, a.handle, a.out) }\n\
        fn main() {\n\
        let _: *mut std::ffi::c_void = k::a::GArgs::default().context;\n\
        let _: hip_build_types::Variable<[Half; 4]> = k::a::variables::TABLE;\n\
        assert_eq!(k::a::ONES, [1.0, 1.0]);\n\
        assert!(k::a::H::find(1_u32).is_some() && k::a::H::find(0).is_none()); }";
    let strict = "#![deny(warnings, unsafe_code)]\n#![allow(dead_code)]";
    rustc::run(&project, &format!("{strict}\n{OWN_TYPES}{program}"));

    // A handle has no `Default`, so the struct that holds one has none.
    let outcome = rustc::check(
        &project,
        &format!("{OWN_TYPES}fn f() {{ k::a::FArgs::default(); }}"),
    );
    assert!(
        outcome.stderr.contains("`Handle: Default`"),
        "{}",
        outcome.stderr
    );

    for (wrong, message) in [
        (
            OWN_TYPES.replace("u16", "u32"),
            "`__half` to `crate::Half`, which must have a size of 2",
        ),
        (
            OWN_TYPES.replace(", align(16)", ""),
            "a size of 16 and an alignment of 16",
        ),
    ] {
        let outcome = rustc::check(&project, &wrong);
        assert!(
            !outcome.success && outcome.stderr.contains(message),
            "{}",
            outcome.stderr
        );
    }
}

#[test]
fn two_groups_share_a_struct() {
    let project = Project::new(&need!(toolchains::clang22_builtin()));
    let source =
        format!("{INCLUDE}struct Params {{ float scale; }};\n__global__ void f(Params p) {{}}");
    project
        .write("k/a.hip", &source)
        .write("other/b.hip", &source);
    let second = "modules.other = { sources = 'other', rust-types.Params = 'crate::k::a::Params' }";
    project
        .modules("gfx90a", &format!("bindings = true\n{second}"))
        .build(&[])
        .says(0, &[]);
    rustc::assert_passes_lints(&project);
    rustc::assert_compiles(
        &project,
        "fn f(a: k::a::FArgs) -> other::b::FArgs { other::b::FArgs { p: a.p } }",
    );
}

#[test]
fn a_wrong_entry_is_reported_at_its_line() {
    let toolchain = need!(toolchains::clang22_builtin());
    let build = |entry: &str| {
        let settings = format!("bindings = true\nrust-types.{entry}");
        module(&toolchain, &settings, "__global__ void f() {}").build(&["--targets=gfx90a"])
    };
    build("P = 'u8; fn f() {}'").says(2, &["Cargo.toml:10", "write a path such as"]);
    build("P = 'Params'").says(2, &["Cargo.toml:10", "from `crate::`"]);
    assert_warns_once(
        &build("P = 'u8'"),
        &["no binding uses the type `P`", "Cargo.toml:10"],
    );
}

//! `Default` for the types of which zero is a value, and what else every struct of arguments has.

use super::module;
use crate::support::{rustc, toolchains};

const SOURCE: &str = "\
    enum Mode { Off, On };\nenum Bits { One = 1, Two };\n\
    union Word { short low; unsigned all; };\n\
    struct Flags { unsigned low : 4, high : 28; };\n\
    struct __attribute__((packed)) Tight { char c; double rows[40][2]; };\n\
    struct Virtual { virtual __device__ void f() {} };\n\
    struct Params { Mode mode; Word word; Flags flags; Tight tight; float* p; bool on; };\n\
    __global__ void zero(Params params, float4 v, _Float16 h, Virtual* object, Bits* bits) {\n\
    __shared__ int tile[HIPBUILD_WAVE_SIZE];\ntile[threadIdx.x] = *bits;\n__syncthreads();\n*params.p = tile[1];\n}\n\
    __global__ void by_bits(Bits bits) {}\n\
    struct Holder { const int& value; };\n__global__ void by_reference(Holder holder) {}";

#[test]
fn a_type_has_default_only_where_zero_is_a_value() {
    let project = module(
        &need!(toolchains::clang22_builtin()),
        "bindings = true",
        SOURCE,
    );
    project.build(&[]).says(0, &[]);
    rustc::assert_passes_lints(&project);
    rustc::run(
        &project,
        "use hip_build_types::Kernel;\nuse k::a::*;\n\
         fn main() {\n\
         let ZeroArgs { params, v, h, .. } = ZeroArgs::default();\n\
         assert_eq!((params.mode, unsafe { params.word.all }, params.flags.bytes), (Mode::Off, 0, [0; 4]));\n\
         assert_eq!(({ params.tight.rows }, v.w, h.0), ([[0.0; 2]; 40], 0.0, 0));\n\
         assert!(params.p.is_null() && !params.on);\n\
         const SHARED: [u32; 2] = [ZeroArgs::STATIC_SHARED_BYTES, ByBitsArgs::STATIC_SHARED_BYTES];\n\
         assert_eq!(SHARED, [256, 0]);\n}",
    );
    let without = ["Bits", "ByBitsArgs", "Holder", "ByReferenceArgs", "Virtual"];
    let calls = without
        .map(|name| format!("k::a::{name}::default();"))
        .concat();
    let outcome = rustc::check(&project, &format!("fn f() {{ {calls} }}"));
    assert_eq!(
        outcome.stderr.matches("error[E0599]").count(),
        without.len(),
        "{}",
        outcome.stderr
    );
}

#[test]
fn the_pointers_of_with_params_cannot_outlive_its_call() {
    let source = "__global__ void f(int n, float x) {}";
    let project = module(
        &need!(toolchains::clang22_builtin()),
        "bindings = true",
        source,
    );
    project.build(&["--targets=gfx90a"]).says(0, &[]);
    let start =
        "use hip_build_types::Kernel;\nfn main() { let mut args = k::a::FArgs { n: 3, x: 0.5 };";
    rustc::run(
        &project,
        &format!(
            "{start}\nlet read = |p: &mut [*mut std::ffi::c_void]| unsafe {{ (*p[0].cast::<i32>(), *p[1].cast::<f32>()) }};\n\
             assert_eq!(args.with_params(read), (3, 0.5)); }}"
        ),
    );
    let outcome = rustc::check(
        &project,
        &format!("{start}\nargs.with_params(|params| params); }}"),
    );
    assert!(
        outcome.stderr.contains("lifetime may not live long enough"),
        "{}",
        outcome.stderr
    );
}

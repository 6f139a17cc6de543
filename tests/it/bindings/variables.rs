//! `__constant__` and `__device__` variables. `simulated::launcher` reads and writes them.

use super::{generated, module};
use crate::support::report::{assert_warns_once, warnings};
use crate::support::{rustc, toolchains};

const SOURCE: &str = "\
    struct Table { float scale; short steps[3]; };\n\
    __constant__ float weights[16];\n\
    __device__ Table* current;\n\
    typedef struct { int hits; } Stats;\n__device__ Stats stats;\n\
    extern __constant__ const double limit = 2;\n\
    namespace ops { __device__ size_t kMaxRows; struct Pool { static __device__ int used; }; __device__ int Pool::used; }\n\
    template <class T> __device__ T zero;\n\
    static __device__ int hidden;\n\
    inline constexpr int folded[2] = {1, 2};\n\
    __shared__ int in_block;\n\
    __global__ void f(int* p) {\n\
    static __device__ int local;\n\
    *p = hidden++ + local++ + zero<float>++ + zero<int>++ + folded[*p] + in_block++;\n}";

const PROGRAM: &str = r#"
use hip_build_types::Variable;
use k::a::{Stats, Table, variables::*};
fn main() {
    let _: (Variable<[f32; 16]>, Variable<*mut Table>, Variable<Stats>) = (WEIGHTS, CURRENT, STATS);
    let _: (Variable<usize>, Variable<i32>) = (OPS_K_MAX_ROWS, OPS_POOL_USED);
    let _: (Variable<f32>, Variable<i32>) = (ZERO_F32, ZERO_I32);
    assert_eq!((WEIGHTS.name(), OPS_K_MAX_ROWS.name()), (c"weights", c"_ZN3ops8kMaxRowsE"));
    assert!(std::ptr::eq(WEIGHTS.module(), &k::A));
    std::thread::spawn(|| CURRENT).join().unwrap();
}
"#;

#[test]
fn each_variable_that_the_host_can_find_is_typed_whatever_the_compiler() {
    for toolchain in [
        toolchains::clang19_builtin(),
        toolchains::clang22_builtin(),
        toolchains::clang24_builtin(),
    ] {
        let project = module(&need!(toolchain), "bindings = true", SOURCE);
        assert_eq!(warnings(&project.build(&["--targets=gfx90a"])), [""; 0]);
        assert_eq!(
            generated(&project).matches("= types::Variable {").count(),
            7
        );
        rustc::run(&project, PROGRAM);
    }
}

#[test]
fn an_awkward_variable_is_left_out_and_costs_no_kernel_its_binding() {
    let source = "\
        __device__ float by_wave[HIPBUILD_WAVE_SIZE];\n\
        __device__ int count, COUNT;\n\
        struct FArgs { char c; };\n__device__ FArgs like_kernel;\n\
        struct params { int a; };\nstruct Params { float b; };\n__device__ params like_type;\n\
        __device__ int fine;\n\
        __global__ void f(Params p) {}";
    let project = module(
        &need!(toolchains::clang22_builtin()),
        "bindings = true",
        source,
    );
    let build = project.build(&[]);
    for (name, reason) in [
        ("by_wave", "differs between images"),
        ("count", "would be `COUNT` in Rust too"),
        ("COUNT", "would be `COUNT` in Rust too"),
        ("like_kernel", "a name that something else has"),
        ("like_type", "a name that something else has"),
    ] {
        assert_warns_once(
            &build,
            &[
                &format!("k/a.hip: the variable `{name}` gets no binding"),
                reason,
            ],
        );
    }
    rustc::assert_passes_lints(&project);
    rustc::assert_compiles(
        &project,
        "use k::a::variables::FINE; fn f(a: k::a::FArgs) -> f32 { a.p.b }",
    );
}

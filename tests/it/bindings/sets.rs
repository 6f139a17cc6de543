//! `kernel-sets`: kernels that share one struct of arguments.

use super::{generated, module};
use crate::support::project::Project;
use crate::support::report::warnings;
use crate::support::{repository, rustc, toolchains};

const SOURCE: &str = r#"
enum class Order : char { Rows = -1, Columns };
template <typename T, int COLS, Order ORDER, bool IS_FUSED>
__global__ __launch_bounds__(COLS < 0 ? 32 : COLS * 16) void gemv(const T* x, float* y, size_t n) {
  __shared__ T tile[COLS < 0 ? 1 : COLS];
  tile[threadIdx.x] = x[n];
  __syncthreads();
  *y = tile[0];
}
template __global__ void gemv<float, 4, Order::Rows, false>(const float*, float*, size_t);
template __global__ void gemv<float, 16, Order::Rows, true>(const float*, float*, size_t);
template __global__ void gemv<_Float16, 4, Order::Columns, false>(const _Float16*, float*, size_t);
template __global__ void gemv<_Float16, -2, Order::Rows, false>(const _Float16*, float*, size_t);

extern "C" __global__ void ugelu_f32(const float* in, float* out, int) {}
__global__ void urelu_f32(const float* in, float* out, int count) {}
extern "C" __global__ void ugelu_f16(const _Float16* in, _Float16* out, int count) {}

template <class From, class To> __device__ void convert(const char* in, char* out) { *(To*)out = *(From*)in; }
template <void Step(const char*, char*), class... Args> __global__ void copy(const char* in, char* out) { Step(in, out); }
template __global__ void copy<convert<float, int>>(const char*, char*);
template __global__ void copy<convert<int, float>, int>(const char*, char*);
template __global__ void copy<convert<int, float>, int, char>(const char*, char*);
"#;

const SETS: &str =
    "bindings = true\nkernel-sets = { Gemv = 'gemv', Unary = 'u*_f32', Copy = 'copy' }";

const PROGRAM: &str = r#"
use k::a::*;

/// Counts allocations, since finding a kernel must make none.
struct Counting;
static ALLOCATIONS: std::sync::atomic::AtomicUsize = std::sync::atomic::AtomicUsize::new(0);
unsafe impl std::alloc::GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: std::alloc::Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
        unsafe { std::alloc::System.alloc(layout) }
    }
    unsafe fn dealloc(&self, _: *mut u8, _: std::alloc::Layout) {}
}
#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn main() {
    let before = ALLOCATIONS.load(std::sync::atomic::Ordering::Relaxed);
    let wide = Gemv::find(GemvT::F32, 16, Order::Rows, true).unwrap();
    assert_eq!(wide.name(), c"_Z4gemvIfLi16EL5Ordern1ELb1EEvPKT_Pfm");
    assert_eq!((wide.max_threads(), wide.static_shared_bytes()), (256, 64));
    assert_eq!(Gemv::find(GemvT::F16, -2, Order::Rows, false).unwrap().max_threads(), 32);
    assert_eq!(Gemv::find(GemvT::F16, 16, Order::Rows, true), None);
    assert_eq!(Gemv::by_name("gemv<float, 16, (Order)-1, true>"), Some(wide));
    assert_eq!(Gemv::by_name("gemv<float,16,(Order)-1,true>"), Some(wide));
    for name in ["", "gemv", "gemv<>", "gemv<float, 16>", "gemv<float, 16, (Order)-1, true, 1>"] {
        assert_eq!(Gemv::by_name(name), None);
    }
    assert_eq!(Gemv::ALL.len(), 4);
    for kernel in Gemv::ALL {
        let name = kernel.name().to_str().unwrap();
        assert_eq!(Gemv::by_name(name), Some(kernel));
        assert!(kernel.select("gfx90a").unwrap().kernels().contains(&name));
        assert!(std::ptr::eq(kernel.module(), &k::A));
    }

    assert_eq!(Unary::ALL.map(Unary::name), [c"ugelu_f32", c"_Z9urelu_f32PKfPfi"]);
    assert_eq!(["ugelu_f32", "urelu_f32"].map(Unary::by_name), Unary::ALL.map(Some));
    assert_eq!((Unary::by_name("ugelu_f16"), Unary::by_name("")), (None, None));

    assert!(Copy::find(CopyStep::ConvertF32I32, CopyArgsParameter::Empty).is_some());
    let longer = Copy::find(CopyStep::ConvertI32F32, CopyArgsParameter::I32Char);
    assert_eq!(Copy::by_name("copy<&convert<int, float>, int, char>"), Some(longer.unwrap()));
    assert_eq!(ALLOCATIONS.load(std::sync::atomic::Ordering::Relaxed), before);

    let x: *const std::ffi::c_void = std::ptr::null();
    let mut args = GemvArgs { x, y: std::ptr::null_mut::<f32>(), n: 7_usize };
    assert_eq!(args.with_params(|params| (params.len(), unsafe { *params[2].cast::<usize>() })), (3, 7));
    let _ = UnaryArgs { r#in: std::ptr::null::<f32>(), count: 1, ..Default::default() };
    let _ = UgeluF16Args::default();
    assert!(k::A.kernels().is_sorted() && k::A.kernels().len() == 10);
}
"#;

#[test]
fn members_are_found_by_their_arguments_or_their_name_whatever_the_compiler() {
    for toolchain in [
        toolchains::clang19_builtin(),
        toolchains::clang22_builtin(),
        toolchains::clang24_builtin(),
    ] {
        let project = module(&need!(toolchain), SETS, SOURCE);
        assert_eq!(warnings(&project.build(&[])), [""; 0]);
        rustc::run(&project, PROGRAM);
        assert_eq!(
            generated(&project)
                .matches("/// The arguments of the kernel")
                .count(),
            1
        );
    }
}

#[test]
fn a_set_passes_the_lints_and_serves_a_stub_from_the_store() {
    let settings = format!("{SETS}\nprebuilt = 'stored'");
    let mut project = module(&need!(toolchains::clang22_builtin()), &settings, SOURCE);
    project.run(&["prebuild"]).says(0, &[]);
    assert_eq!(project.build(&[]).compiled(), [""; 0]);
    rustc::assert_passes_lints(&project);
    rustc::run(&project, PROGRAM);

    project
        .set("HIPBUILD_STUB", "1")
        .modules("gfx90a", "bindings = true\nprebuilt = 'stored'");
    project.build(&[]).says(0, &[]);
    rustc::run(
        &project,
        "fn main() { let kernel = k::a::Unary::by_name(\"ugelu_f32\").unwrap();\n\
         assert!(kernel.select(\"gfx90a\").unwrap_err().to_string().contains(\"HIPBUILD_STUB\")); }",
    );
}

#[test]
fn members_that_cannot_share_a_struct_are_an_error_that_names_two() {
    let toolchain = need!(toolchains::clang22_builtin());
    let scale = "template <class T> __global__ void f(T* x, T by) {}\n\
                 template __global__ void f(float*, float);\ntemplate __global__ void f(double*, double);";
    for (source, parts) in [
        (
            scale,
            [
                "`f<double>` and `f<float>` of the set `F`",
                "`by` is `f64` in the first, and `f32`",
            ],
        ),
        (
            "__global__ void f1(int a) {}\n__global__ void f2(int a, int b) {}",
            ["`f1` and `f2`", "their number is 1 in the first, and 2"],
        ),
        (
            "__global__ void f1(int rows, int cols) {}\n__global__ void f2(int cols, int rows) {}",
            [
                "`f1` and `f2`",
                "`rows` in the first is `cols` in the second",
            ],
        ),
        (
            "struct q4; struct Q4;\ntemplate <class T, int N> __global__ void f() {}\n\
             template __global__ void f<q4, 1>();\ntemplate __global__ void f<Q4, 2>();",
            ["the argument `Q4` and the argument `q4`", "`FT::Q4`"],
        ),
        (
            "template <class T> __global__ void f(T* p) {}\ntemplate <class T> __global__ void f(T** p) {}\n\
             template __global__ void f<int>(int*);\ntemplate __global__ void f<int>(int**);",
            ["`F::find` could not tell `f<int>`", "skip-kernels"],
        ),
    ] {
        let project = module(&toolchain, "bindings = true\nkernel-sets.F = 'f*'", source);
        project.build(&["--targets=gfx90a"]).says(1, &parts);
    }

    // This is the way out that the first message gives.
    let narrower = "bindings = true\nkernel-sets = { F = 'f<float>', D = 'f < d* >' }";
    let project = module(&toolchain, narrower, scale);
    project.build(&["--targets=gfx90a"]).says(0, &[]);
    rustc::assert_compiles(
        &project,
        "fn f(a: k::a::FArgs, b: k::a::DArgs) -> (f32, f64) { (a.by, b.by) }",
    );
}

#[test]
fn a_wrong_set_is_an_error_at_its_line() {
    let toolchain = need!(toolchains::clang22_builtin());
    for (setting, part) in [
        ("kernel-sets.Norm = 'norm'", "did you mean `ops::norm`?"),
        (
            "kernel-sets.Norm = 'ops::nrom'",
            "did you mean `ops::norm`?",
        ),
        ("kernel-sets.norm = 'ops::norm'", "start with a capital"),
        (
            "kernel-sets.'A {} struct B' = 'ops::norm'",
            "cannot be the name of a set",
        ),
        ("kernel-sets.Norm = '[norm'", "with `*` for any text"),
        ("kernel-sets.Norm = 1", "a string"),
        ("kernel-sets = ['norm']", "a table such as"),
    ] {
        let settings = format!("bindings = true\n{setting}");
        let project = module(
            &toolchain,
            &settings,
            "namespace ops { __global__ void norm() {} }",
        );
        project
            .build(&["--targets=gfx90a"])
            .says(2, &["Cargo.toml:10", part]);
    }
}

#[test]
fn many_instances_get_a_note_whose_line_makes_500_of_them_small() {
    let project = Project::new(&need!(toolchains::clang22_builtin()));
    let source = std::fs::read(repository().join("xtask/bench/launch/gemv.hip")).unwrap();
    project
        .write("k/a.hip", source)
        .modules("gfx1100", "bindings = true");
    let notes = project.build(&[]).json()["notes"].to_string();
    assert!(notes.contains("k/a.hip: 500 instances"), "{notes}");

    let line = notes.split('`').nth(1).unwrap().replace('\\', "");
    project.modules("gfx1100", &format!("bindings = true\n{line}"));
    assert_eq!(project.build(&[]).json()["notes"], serde_json::json!([]));
    assert!(generated(&project).len() < 100_000);
    rustc::run(
        &project,
        "use k::a::{MulMatVec, MulMatVecT};\n\
         fn main() { let name = MulMatVec::find(MulMatVecT::I8, 96, 8, true).unwrap().name();\n\
         assert!(name.to_bytes().starts_with(b\"_Z11mul_mat_vecIaLi96ELi8ELb1E\"));\n\
         assert_eq!(MulMatVec::ALL.len(), 500); }",
    );
}

#[test]
fn arguments_are_named_and_spelled_as_people_would_expect() {
    let source = "enum Ty { Q4, Q8 };\n\
        template <class T, unsigned N, Ty TY, void (*HOOK)(), class = void> __global__ void gemv() {}\n\
        template __global__ void gemv<long, 4, Q8, nullptr>();\n\
        template __global__ void gemv<long long, 4, Q8, nullptr>();\n\
        __global__ void gemv_t() {}";
    let settings = "bindings = true\nkernel-sets = { Gemv = 'gemv', GemvT = 'gemv_t' }";
    let project = module(&need!(toolchains::clang22_builtin()), settings, source);
    project.build(&["--targets=gfx90a"]).says(0, &[]);
    rustc::run(
        &project,
        r#"use k::a::*;
        fn main() {
            let kernel = Gemv::find(GemvTParameter::LongLong, 4, Ty::Q8, GemvHOOK::Null).unwrap();
            assert!(kernel.name().to_bytes().starts_with(b"_Z4gemvIx"));
            for arguments in ["4U, (Ty)1", "4, Q8", "4, Ty::Q8", "4, 1"] {
                assert_eq!(Gemv::by_name(&format!("gemv<long long, {arguments}, nullptr, void>")), Some(kernel));
            }
        }"#,
    );
    project.modules(
        "gfx90a",
        "bindings = true\nkernel-sets.G = 'gemv<long, 4, *>'",
    );
    project.build(&[]).says(
        2,
        &["as clang does, such as `gemv<long, 4U, (Ty)1, nullptr, void>`"],
    );
}

//! The Rust names of kernels, types and fields.

use super::{generated, module};
use crate::support::project::Project;
use crate::support::{rustc, toolchains};

const TEMPLATES: &str = r"
enum class Mode { Slow, Fast };
template <class T> struct Packet { T items[4]; };
template <class T> struct Declared;
typedef struct { int a; } c_style_t;
__device__ float twice(float x) { return 2 * x; }
namespace ops { inline namespace v2 { namespace {
struct Shape { int rows; };
template <class T, int M, int N> __global__ void gemm_tn(T* out, Shape shape) {}
} } }
template <bool B, Mode M, int N, unsigned char U> __global__ void options() {}
template <class... T> __global__ void pack(T... values) {}
template <class T> __global__ void copy(Packet<T> packet, Declared<T>* declared) {}
template <template <class> class P> __global__ void higher() {}
template <class F> __global__ void apply(F function) {}
static __global__ void local(int) {}

template __global__ void options<true, Mode::Fast, -3, 200>();
template __global__ void pack<int64_t, const float*, c_style_t, float4>(int64_t, const float*, c_style_t, float4);
template __global__ void copy<_Float16>(Packet<_Float16>, Declared<_Float16>*);
template __global__ void higher<Packet>();
template __global__ void ops::gemm_tn<float, 16, 32>(float*, ops::Shape);
inline auto make() { int factor = 2; return [factor] __device__(int x) { return x * factor; }; }
template __global__ void apply<decltype(make())>(decltype(make()));
";

const AWKWARD: &str = r#"
struct Self { int self, Self_, crate, super, _, type, gen, fn, größe, $x; };
struct Option { int Some; };
struct Kernel { int params; };
struct u8 { int types; };
struct Copy { int core; };
enum match { loop, Self, async };
struct _ { int a; };
__global__ void underscore(_ value) {}
struct Base { int x; };
struct Twice : Base { int x, x1; };
template <char C> struct Letter { int a; };
extern "C" __global__ void é(struct Self self, Option, int arg1, Kernel params, u8 mut, Copy, match, Twice t,
                             Letter<'`'> a, Letter<'"'> b, Letter<'\n'> c) {}
__global__ void renamed(int dyn) asm("a.b$c");
__global__ void renamed(int dyn) {}
"#;

#[test]
fn namespaces_and_templates_give_the_same_readable_names_with_each_compiler() {
    let program = "use k::a::*;\n\
        pub fn check(a: OpsGemmTnF32_16_32Args, b: PackI64ConstF32PtrCStyleTFloat4Args, c: CopyF16Args) {\n\
        let _: (OpsShape, i64, CStyleT, PacketF16, *mut DeclaredF16) =\n\
            (a.shape, b.values0, b.values2, c.packet, c.declared);\n\
        let _ = (OptionsTrueFastMinus3_200Args {}, HigherPacketArgs {}, LocalArgs { arg0: 1 });\n\
        let _ = ApplyMakeLambdaArgs { function: MakeLambda { factor: 2 } };\n}";
    for toolchain in [
        toolchains::clang19_builtin(),
        toolchains::clang22_builtin(),
        toolchains::clang24_hip7(),
    ] {
        let project = module(&need!(toolchain), "bindings = true", TEMPLATES);
        project.build(&["--targets", "gfx90a"]).says(0, &[]);
        rustc::assert_compiles(&project, program);
    }
}

#[test]
fn keywords_and_other_awkward_names_stay_text() {
    let project = Project::new(&need!(toolchains::clang22_builtin()));
    project.modules("gfx90a", "bindings = true");
    for name in [
        "type",
        "self",
        "2d",
        "types",
        "all",
        "hip_build_types",
        "core",
    ] {
        project.write(&format!("k/{name}.hip"), AWKWARD);
    }
    project.build(&[]).says(0, &[]);
    rustc::assert_passes_lints(&project);
    rustc::run(
        &project,
        "use hip_build_types::Kernel;\n\
         pub fn check(a: k::r#type::Ue9Args) -> [i32; 13] {\n\
         let (s, t) = (a.self_, a.t);\n\
         [s.self_, s.Self_, s.crate_, s.__, s.r#type, s.r#gen, s.gruf6udfe, a.arg1, a.arg1_.Some,\n\
          a.r#mut.types, t.x0, t.x1_, t.x1]\n}\n\
         fn main() {\n\
         assert_eq!(k::self_::Ue9Args::NAME, c\"é\");\n\
         assert_eq!(k::_2d::RenamedArgs::NAME, c\"a.b$c\");\n\
         assert_eq!((k::core_::Match::r#loop.0, k::all::Match::Self_.0), (0, 1));\n}",
    );
    assert!(generated(&project).contains("The member `größe`."));
}

#[test]
fn a_clash_is_an_error_that_names_both() {
    let toolchain = need!(toolchains::clang22_builtin());
    for (source, message) in [
        (
            "__global__ void scale(float*) {}\n__global__ void scale(double*) {}",
            "the kernel `scale` (_Z5scalePd) and the kernel `scale` (_Z5scalePf) would both be `ScaleArgs`",
        ),
        (
            "namespace ops { __global__ void sum() {} }\nextern \"C\" __global__ void ops_sum() {}",
            "the kernel `ops::sum` (_ZN3ops3sumEv) and the kernel `ops_sum` (ops_sum) would both be `OpsSumArgs`",
        ),
        (
            "struct BlurArgs { int a; };\nextern \"C\" __global__ void blur() {}\n__global__ void f(BlurArgs a) {}",
            "the type `BlurArgs` and the kernel `blur` (blur) would both be `BlurArgs`",
        ),
        (
            "struct my_t { int a; };\nstruct MyT { int a; };\n__global__ void f(my_t, MyT) {}",
            "the type `MyT` and the type `my_t` would both be `MyT`",
        ),
    ] {
        let project = module(&toolchain, "bindings = true", source);
        project
            .build(&[])
            .says(1, &[&format!("k/a.hip: {message}"), "rename one"]);
    }

    let project = Project::new(&toolchain);
    project.modules("gfx90a", "bindings = true");
    project.write("k/self.hip", "").write("k/self_.hip", "");
    project.build(&[]).says(
        1,
        &["the source `self` and the source `self_` would both be `self_`"],
    );
}

#[test]
fn a_kernel_gives_way_to_its_own_struct_and_any_value_tells_instances_apart() {
    let source = "struct GemmArgs { int n; };\n__global__ void gemm(GemmArgs args) {}\n\
                  struct Shape { int rows, columns; };\n\
                  template <Shape S> __global__ void tile() {}\n\
                  template __global__ void tile<Shape{1, 2}>();\n\
                  template __global__ void tile<Shape{1, -2}>();";
    let settings = "bindings = true\nstd = 'c++20'";
    let project = module(&need!(toolchains::clang22_builtin()), settings, source);
    project.build(&[]).says(0, &[]);
    rustc::assert_compiles(
        &project,
        "use k::a::*;\n\
         pub fn check(_: TileShape1_2Args, _: TileShape1Minus2Args) -> GemmKernelArgs {\n\
         GemmKernelArgs { args: GemmArgs { n: 1 } }\n}",
    );
}

#[test]
fn instances_for_instances_of_a_function_get_distinct_names() {
    let source = "\
        template <class From, class To> __device__ void convert(const char* in, char* out) { *(To*)out = *(From*)in; }\n\
        template <int N> struct Block { static __device__ void step(const char*, char*) {} };\n\
        namespace ops { __device__ void plain(const char*, char*) {} }\n\
        template <void Step(const char*, char*)> __global__ void copy(const char* in, char* out) { Step(in, out); }\n\
        #define COPY(...) template __global__ void copy<__VA_ARGS__>(const char*, char*);\n\
        COPY(convert<float, int>) COPY(convert<int, float>) COPY(Block<1>::step) COPY(Block<2>::step) COPY(ops::plain)";
    let project = module(
        &need!(toolchains::clang22_builtin()),
        "bindings = true",
        source,
    );
    project.build(&["--targets=gfx90a"]).says(0, &[]);
    let names = "CopyConvertF32I32Args, CopyConvertI32F32Args, CopyBlock1StepArgs, CopyBlock2StepArgs, CopyOpsPlainArgs";
    rustc::assert_compiles(&project, &format!("pub use k::a::{{{names}}};"));
}

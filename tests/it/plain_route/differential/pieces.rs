//! The awkward pieces from which sources are assembled. Any of them compiles with any others.

/// Lines that may stand before a precompiled include.
pub(super) const PLAIN_OPENINGS: &[&str] = &[
    "",
    " \t",
    "// A comment with /* and \"a quote.",
    "/* A licence,\n * on \\two lines.\n */",
    "/*\n#include <no_such_header.h>\n#define NDEBUG\n*/",
    "// #define HIP_TEMPLATE_KERNEL_LAUNCH",
    "// Größe: 16 × 16",
    "#define MY_TILE 16",
    "#  define MY_SQUARE(x) ((x) * (x)) // A comment.",
    "#ifndef MY_DEPTH\n#define MY_DEPTH 4\n#endif",
];

/// Lines before the includes that change what HIP's header means, or only seem to.
///
/// `@DEFINE@` stands for a macro of [`SWITCHES`].
pub(super) const AWKWARD_OPENINGS: &[&str] = &[
    "#define @DEFINE@",
    "#ifndef @DEFINE@\n#define @DEFINE@\n#endif",
    "#if 1\n#define @DEFINE@\n#endif",
    "#ifdef MY_ABSENT\n#else\n#define @DEFINE@\n#endif",
    "// See C:\\gpu\\\n\n#define @DEFINE@",
    "// Turned off: \\\n#define @DEFINE@",
    "// Turned off, with a blank after the backslash: \\ \n#define @DEFINE@",
    "// Is it on??/\n#define @DEFINE@",
    "// This comment ends here.\r#define @DEFINE@",
    "/* It ends here: *\\\n/\n#define @DEFINE@\n/* Another. */",
    "/* A comment. */ #define @DEFINE@",
    "/*/ Still a comment. */\n#define @DEFINE@",
    "#def\\\nine @DEFINE@",
    "%:define @DEFINE@",
    "\u{c}#define @DEFINE@",
    "#define MY_TEXT \"/*\"\n#define @DEFINE@\n// */",
    "#define MY_NOTE 1 /*\n#define @DEFINE@\n*/",
    "#warning see kernels/*.hip\n#define @DEFINE@\n// */",
    "static_assert(sizeof(R\"(\n#include <hip/hip_runtime.h>\n)\") > 1, \"\");\n#define @DEFINE@",
    "#if 0\n#include <hip/hip_runtime.h>\n#endif\n#define @DEFINE@",
    "#ifndef __HIP__\n#include <hip/hip_runtime.h>\n#endif\n#define @DEFINE@",
    "#define @DEFINE@\n#pragma push_macro(\"@DEFINE@\")\n#undef @DEFINE@\n#pragma \
     pop_macro(\"@DEFINE@\")",
    "#undef NDEBUG",
    "#define hipDeviceProp_tR0600 MyProperties",
    "#pragma pack(2)",
    "#pragma clang fp contract(off)",
    "_Pragma(\"clang fp contract(off)\")",
    "#pragma clang diagnostic warning \"-Wunused-parameter\"",
    "enum { my_first_count = __COUNTER__ };",
    "#line 500 \"elsewhere.hip\"",
];

/// Macros that HIP's header reads.
pub(super) const SWITCHES: &[&str] = &["NDEBUG", "HIP_TEMPLATE_KERNEL_LAUNCH"];

/// Statements of every kernel, whose code shows what the openings did to HIP's header and to the
/// preprocessor.
pub(super) const WITNESSES: &str = "\
#define MY_QUOTE(...) #__VA_ARGS__
#define MY_EXPANSION(...) MY_QUOTE(__VA_ARGS__)
  p[1] = sizeof(MY_EXPANSION(assert(0) __hip_assert(0)));
  p[2] = sizeof(MY_EXPANSION(hipLaunchKernelGGL(a, 1, 1, 0, 0)));
  p[3] = __LINE__ + 1000 * __COUNTER__ + sizeof(__FILE__);
  float2* pairs = reinterpret_cast<float2*>(x);
  pairs[0] = pairs[1] * pairs[2] + pairs[3];
#ifndef HIPBUILD_BUILTIN_HEADERS
  p[4] = alignof(hipDeviceProp_t);
#endif
";

/// Declarations, and the statement by which a kernel uses them. `@ID@` makes their names unique.
pub(super) type Piece = (&'static str, &'static str);

/// Pieces for a shared header or a source, with either kind of headers.
pub(super) const DEVICE_PIECES: &[Piece] = &[
    (
        "static __device__ float gain@ID@ = 3;",
        "x[10] *= gain@ID@;",
    ),
    (
        "__constant__ int table@ID@[4] = {1, 2, 3, 4};",
        "p[10] = table@ID@[p[11]];",
    ),
    (
        "namespace { __device__ int calls@ID@; }",
        "atomicAdd(&calls@ID@, 1);",
    ),
    (
        "template <class T> __device__ T zero@ID@;",
        "x[11] += zero@ID@<float>;",
    ),
    (
        "inline __device__ int next@ID@() { static int count; return ++count; }",
        "p[12] = next@ID@();",
    ),
    (
        "extern \"C\" __global__ void zeta@ID@(int* p) { *p = 1; }",
        "",
    ),
    (
        "namespace inner { extern \"C\" __global__ void alpha@ID@(int* p) { *p = 2; } }",
        "",
    ),
    (
        "template <int N> __global__ void tile@ID@(int* p) { *p = N; }\ntemplate __global__ void \
         tile@ID@<4>(int*);",
        "",
    ),
    (
        "#pragma clang fp contract(off)",
        "x[12] = x[13] * x[14] + x[15];",
    ),
    (
        "#pragma clang fp reassociate(on)",
        "x[16] = x[17] + 1.5f + 2.5f;",
    ),
    (
        "#pragma pack(1)",
        "struct Packed@ID@ { char a; int b; }; p[13] = sizeof(Packed@ID@);",
    ),
    (
        "#pragma clang diagnostic warning \"-Wunused-variable\"",
        "int unused@ID@;",
    ),
    (
        "#pragma clang diagnostic ignored \"-Wunused-value\"",
        "p[14] + 1;",
    ),
    (
        "#define OLD@ID@ 1\n#pragma clang deprecated(OLD@ID@)",
        "p[15] = OLD@ID@;",
    ),
    (
        "#define WIDTH@ID@ 1\n#pragma push_macro(\"WIDTH@ID@\")\n#undef WIDTH@ID@\n#define \
         WIDTH@ID@ 2",
        "\n#pragma pop_macro(\"WIDTH@ID@\")\np[16] = WIDTH@ID@;",
    ),
    ("#warning this part is old", ""),
    ("#pragma message(\"a message\")", ""),
    (
        "[[deprecated]] inline __device__ int old@ID@() { return 1; }",
        "p[17] = old@ID@();",
    ),
    (
        "template <class T> __device__ int narrow@ID@(T) { char c = 300; return c; }",
        "p[18] = narrow@ID@(1);",
    ),
    (
        "constexpr int counted@ID@ = __COUNTER__ + __INCLUDE_LEVEL__;",
        "p[19] = counted@ID@;",
    ),
    (
        "inline __device__ int name@ID@(int at) { return __FILE__[at]; }",
        "p[20] = name@ID@(p[21]);",
    ),
    (
        "inline __device__ int raw@ID@(int at) { return R\"(a\\\nb // c\n)\"[at]; }",
        "p[22] = raw@ID@(p[23]);",
    ),
    (
        "inline __device__ int odd@ID@(int at) { return \"what??!\"[at]; }",
        "p[24] = odd@ID@(p[25]);",
    ),
    ("", "p[26] = __shfl_xor(p[27], 1) + warpSize;"),
    ("", "x[18] = sqrtf(x[19]) + expf(x[20]);"),
];

/// Pieces that need HIP's own headers.
///
/// The kernel uses each device variable, since clang lays out those that only the host uses in no
/// fixed order.
pub(super) const HOST_PIECES: &[Piece] = &[
    (
        "#define NS@ID@(x) mylib_##x\nstatic __device__ float NS@ID@(scale@ID@);\ninline void \
         set@ID@(float v) { (void)hipMemcpyToSymbol(HIP_SYMBOL(NS@ID@(scale@ID@)), &v, sizeof v); \
         }",
        "x[21] *= NS@ID@(scale@ID@);",
    ),
    (
        "static __constant__ int (limit@ID@);\ninline void get@ID@(int* v) { \
         (void)hipMemcpyFromSymbol(v, HIP_SYMBOL(limit@ID@), 4); }",
        "p[28] = limit@ID@;",
    ),
    (
        "int turn(int);\nnamespace gpu { static int early@ID@ = turn(1); }\nstatic int late@ID@ = \
         turn(2);",
        "",
    ),
    (
        "struct Guard@ID@ { Guard@ID@(); ~Guard@ID@(); };\nstatic Guard@ID@ guard@ID@;",
        "",
    ),
    (
        "static __global__ void step@ID@() {}\nvoid launch@ID@() { step@ID@<<<1, 1>>>(); }",
        "",
    ),
    ("void ignore@ID@() { hipDeviceSynchronize(); }", ""),
    ("", "x[22] = std::max(x[23], std::abs(x[24]));"),
];

/// Headers of the toolchain that a package's sources may include after HIP's.
pub(super) const MORE_HEADERS: &[&str] = &[
    "cassert",
    "cstdint",
    "cstdio",
    "iostream",
    "vector",
    "hip/hip_fp16.h",
];

/// Flags that real projects pass, which leave every shortcut on.
pub(super) const COMMON_FLAGS: &[&str] = &[
    "-ffast-math",
    "-fno-strict-aliasing",
    "-munsafe-fp-atomics",
    "-fgpu-flush-denormals-to-zero",
    "-mllvm -amdgpu-early-inline-all=true",
    "-O1",
    "-Wall -Wextra",
    "-Wpedantic",
    "-Wshadow -Wundef",
    "-Wunused-macros",
    "-DNDEBUG=",
    "-funsigned-char",
    "-std=c++20",
];

/// Flags that may turn some shortcuts off. The driver warns of the last pair, and a PCH that warns
/// is not used.
pub(super) const RARE_FLAGS: &[&str] = &[
    "-g",
    "-fno-zero-initialized-in-bss",
    "-Xclang -DMY_FORWARDED",
    "-include forced.h",
    "-imacros forced.h",
    "-ffast-math -ffp-contract=on",
];

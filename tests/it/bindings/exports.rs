//! `export`: C++ constants, enumerators and macros as Rust constants.

use super::{generated, module};
use crate::support::project::{Project, kernel};
use crate::support::{rustc, toolchains};

/// No kernel uses any of these.
const CONSTANTS: &str = r#"
constexpr int TILE = 16;
static const unsigned long long kLargest = ~0ull;
constexpr size_t SIZE = sizeof(double);
const float SCALE = 0.1f;
constexpr double INFINITE = -__builtin_inf();
constexpr bool IS_FAST = true;
constexpr char LETTER = '\xe9';
constexpr _Float16 HALF = 1;
enum { ROWS = 3 };
enum class Mode : signed char { Slow = -1, Fast };
constexpr Mode UNNAMED = Mode(7);
namespace ops { struct Limits { static constexpr short lowest = -32768; }; }
constexpr int TABLE[2][40] = {{1, 2}, {3}};
constexpr char BYTES[3] = {2, 1, 0};
constexpr dim3 GRID(4, 2);
constexpr const char* TITLE = "a \"b\"\n\\ é";
#define PI 3.14159265358979
#define AREA TILE * TILE
#define LABEL "label"
#define größe 1u
__global__ void unrelated() {}
"#;

const NAMES: &str = "export = ['TILE', 'kLargest', 'SIZE', 'SCALE', 'INFINITE', 'IS_FAST', 'LETTER', \
    'HALF', 'ROWS', 'Mode::Slow', 'UNNAMED', 'ops::Limits::lowest', 'TABLE', 'BYTES', 'GRID', 'TITLE', \
    'PI', 'AREA', 'LABEL', 'größe', 'DEFINED', 'TILE']\ndefines = { DEFINED = 2.5 }";

const PROGRAM: &str = r#"
use k::a::*;
fn main() {
    assert_eq!((TILE, K_LARGEST, SIZE, AREA), (16_i32, u64::MAX, 8_usize, 256_i32));
    assert_eq!((SCALE, INFINITE, PI), (0.1_f32, f64::NEG_INFINITY, 3.14159265358979_f64));
    assert_eq!((IS_FAST, LETTER as u8, HALF), (true, 0xe9, hip_build_types::F16(0x3c00)));
    assert_eq!((ROWS, MODE_SLOW, UNNAMED), (3_u32, Mode(-1), Mode(7)));
    assert_eq!((OPS_LIMITS_LOWEST, GRUF6UDFE, DEFINED), (i16::MIN, 1_u32, 2.5_f64));
    assert_eq!((TABLE[0][1], TABLE[1][0], TABLE[1][39], BYTES), (2, 3, 0, [2, 1, 0]));
    assert_eq!((GRID.x, GRID.y, GRID.z), (4, 2, 1));
    assert_eq!((TITLE, LABEL), (c"a \"b\"\n\\ é", c"label"));
}
"#;

#[test]
fn each_kind_of_constant_has_its_type_and_value() {
    for toolchain in [
        toolchains::clang19_builtin(),
        toolchains::clang22_builtin(),
        toolchains::clang24_hip7(),
    ] {
        let project = module(&need!(toolchain), NAMES, CONSTANTS);
        project.build(&["--targets", "gfx90a"]).says(0, &[]);
        rustc::run(&project, PROGRAM);
        rustc::assert_passes_lints(&project);
        assert!(!generated(&project).contains("UnrelatedArgs"));
    }
}

#[test]
fn each_source_gets_the_constants_that_it_has_and_that_is_cached() {
    let project = Project::new(&need!(toolchains::clang22_builtin()));
    project.modules(
        "gfx90a",
        "export = ['TILE']\nflags = '-fcolor-diagnostics'\nmodules.other.sources = ['other']",
    );
    project.write("k/a.hip", kernel("a") + "constexpr int TILE = 16;");
    project.write("k/b.hip", kernel("b") + "#define TILE 32u");
    project.write(
        "k/local.hip",
        "__global__ void f() { constexpr int TILE = 8; }",
    );
    project.write("other/without.hip", kernel("c"));

    let jobs = project.build(&[]).compiled();
    assert!(
        !jobs.contains(&"other/without.hip gfx90a (types)".into()),
        "{jobs:?}"
    );
    rustc::run(
        &project,
        "fn main() { assert_eq!((k::a::TILE, k::b::TILE), (16_i32, 32_u32)); }",
    );
    assert_eq!(generated(&project).matches("const TILE").count(), 2);
    assert_eq!(project.build(&[]).compiled(), [""; 0]);

    project.write(
        "k/local.hip",
        "constexpr int TILE = 8;\n__global__ void f() {}",
    );
    project.build(&[]).says(0, &[]);
    assert_eq!(generated(&project).matches("const TILE").count(), 3);
}

#[test]
fn a_constant_that_differs_between_images_is_an_error() {
    let toolchain = need!(toolchains::clang22_builtin());
    for (targets, source, parts) in [
        (
            "gfx90a,gfx1100",
            "constexpr int TILE = HIPBUILD_WAVE_SIZE / 2;",
            [
                "between gfx90a and gfx1100",
                "it is `32` in the first, and `16` in the second",
            ],
        ),
        (
            "gfx90a,gfx942",
            "#ifdef __gfx942__\n#define TILE 1u\n#else\n#define TILE 1\n#endif",
            [
                "between gfx90a and gfx942",
                "it is `i32` in the first, and `u32` in the second",
            ],
        ),
        (
            "gfx90a,gfx942",
            "#ifdef __gfx90a__\n#define TILE 1\n#else\n__device__ int TILE;\n#endif",
            [
                "between gfx90a and gfx942",
                "a constant in only one of them",
            ],
        ),
        (
            "gfx90a,gfx942",
            "#define CAT(a, b) a##b\n#define TEXT(a) #a\n#define SPELL(a) TEXT(a)\n\
             constexpr int TILE = sizeof(SPELL(CAT(__gf, x942__)));",
            [
                "between gfx90a and gfx942",
                "it is `11` in the first, and `2` in the second",
            ],
        ),
        // No code uses the macro, so these two share the image of their generic.
        (
            "gfx1200,gfx1201",
            "#ifdef __gfx1201__\n#define TILE 2\n#else\n#define TILE 1\n#endif",
            [
                "between gfx12-generic and gfx1201",
                "it is `1` in the first, and `2` in the second",
            ],
        ),
    ] {
        let project = module(&toolchain, "export = ['TILE']", source);
        let build = project.build(&["--targets", targets]);
        build
            .says(1, &["k/a.hip: the exported constant `TILE` differs"])
            .says(1, &parts);
    }

    let project = module(&toolchain, "export = ['HIPBUILD_HAS_XF32']", "");
    project
        .build(&["--targets", "gfx90a,gfx942"])
        .says(1, &["differs between gfx90a and gfx942"]);
}

#[test]
fn a_name_that_is_no_constant_is_an_error_at_its_line() {
    let toolchain = need!(toolchains::clang22_builtin());
    for (source, settings, detail) in [
        ("", "", "outside any function"),
        (
            "namespace ops { constexpr int X = 1; }",
            "",
            "undeclared identifier 'X'",
        ),
        (
            "__device__ int X = 1;",
            "",
            "in k/a.hip for gfx90a, the compiler says: ",
        ),
        ("struct X {};", "", "the compiler says: "),
        ("#define X(a) a", "", "undeclared identifier 'X'"),
        ("#define X }", "", "the compiler says: "),
        (
            "__device__ int X = 1;",
            "flags = '-fgpu-allow-device-init'",
            "known at compile time",
        ),
    ] {
        let project = module(&toolchain, &format!("export = ['X']\n{settings}"), source);
        let parts = [
            "no source has a constant `X` to export",
            "Cargo.toml:9",
            detail,
        ];
        project.build(&[]).says(2, &parts);
    }
}

#[test]
fn only_a_name_is_written_into_the_probe() {
    let project = Project::bare();
    project.write("k/a.hip", "");
    for text in ["1 + 1", "a); int b = (1", "Config<4>::N", "a::", "3d"] {
        project.modules("gfx90a", &format!("export = [\"{text}\"]"));
        project.build(&[]).says(
            2,
            &["`export` takes names", "Cargo.toml:9", "constexpr auto"],
        );
    }
}

#[test]
fn constants_that_would_have_one_rust_name_clash() {
    let source = "constexpr int kTile = 1, K_TILE = 2;";
    let settings = "export = ['kTile', 'K_TILE']";
    let project = module(&need!(toolchains::clang22_builtin()), settings, source);
    let message = "the constant `K_TILE` and the constant `kTile` would both be `K_TILE`";
    project.build(&[]).says(1, &[message]);
}

#[test]
fn a_constant_that_one_of_hips_headers_makes_differ_is_an_error() {
    let source =
        "#include <hip/hip_fp8.h>\nconstexpr float LARGEST = HIP_FP8_TYPE_OCP ? 448 : 240;";
    let project = module(
        &need!(toolchains::clang22_hip7()),
        "export = ['LARGEST']",
        source,
    );
    let build = project.build(&["--targets", "gfx942,gfx950"]);
    build.says(
        1,
        &["it is `240.0` in the first, and `448.0` in the second"],
    );
}

#[test]
fn a_macro_that_has_no_one_value_is_an_error() {
    let toolchain = need!(toolchains::clang22_builtin());
    let kernel = "__global__ void f(int* p) { *p = TILE; }";
    let build = |source: &str, more: &str| {
        let project = module(
            &toolchain,
            &format!("export = 'TILE'\n{more}"),
            &source.replace("KERNEL", kernel),
        );
        (project.build(&["--targets=gfx90a"]), project)
    };
    for (source, more, reason) in [
        (
            "#define TILE 16\nKERNEL\n#undef TILE\n#define TILE 64",
            "",
            "from k/a.hip:2, and another from k/a.hip:5",
        ),
        (
            "KERNEL\n#define TILE 64",
            "defines.TILE = 16",
            "from a flag or `defines`, and another",
        ),
        (
            "#define W 4\n#define TILE (W * 4)\nKERNEL\n#undef W\n#define W 8",
            "",
            "`W` has one meaning",
        ),
        (
            "#define TILE 16\n#pragma push_macro(\"TILE\")\n#undef TILE\n#define TILE 64\nKERNEL\n#pragma pop_macro(\"TILE\")",
            "",
            "`TILE` has one meaning",
        ),
        (
            "#define TILE 16, 8\n__global__ void f() {}",
            "",
            "it is a list of values",
        ),
        (
            "#define TILE (16, 8)\n__global__ void f() {}",
            "",
            "it is a list of values",
        ),
        (
            "#define DIMS 16 << 1, 8\n#define TILE (DIMS)\n__global__ void f() {}",
            "",
            "it is a list of values",
        ),
        (
            "#define TILE (BASE * 2)\nconstexpr int BASE = 16;\nKERNEL\n#define BASE 64",
            "",
            "`BASE` has one meaning from k/a.hip:3",
        ),
    ] {
        let (first, project) = build(source, more);
        first.says(2, &["Cargo.toml:9", reason]);
        // The second build has the answer from the cache.
        project.build(&["--targets=gfx90a"]).says(2, &[reason]);
    }
    for (source, more) in [
        ("#undef TILE\n#define TILE 64\nKERNEL", "defines.TILE = 16"),
        ("#define TILE 64\nKERNEL\n#undef TILE\n#define TILE 64", ""),
        (
            "#define W 1\nint w = W;\n#undef W\n#define W 8\n#define MUL(a, b) a * b\n#define TILE (MUL(W, 8))\nKERNEL",
            "",
        ),
        (
            "#define TWICE(N) N * 2\n#define TILE TWICE(32)\n#define N 4\nKERNEL\n#undef N\n#define N 8",
            "",
        ),
    ] {
        let (build, project) = build(source, more);
        build.says(0, &[]);
        assert!(generated(&project).contains("TILE: i32 = 64;"), "{source}");
    }
}

#[test]
fn a_constant_that_differs_through_a_pasted_name_is_an_error() {
    let toolchain = need!(toolchains::clang22_builtin());
    for value in [
        "JOIN(HIPBUILD_, HAS_XF32)",
        "JOIN(__amdgcn, _processor__)[4]",
    ] {
        let source = format!(
            "#define JOIN(a, b) a##b\nconstexpr int N = {value};\n__global__ void f() {{}}"
        );
        let build = module(&toolchain, "export = 'N'", &source).build(&["--targets=gfx90a,gfx942"]);
        build.says(1, &["the exported constant `N` differs between gfx9"]);
    }
}

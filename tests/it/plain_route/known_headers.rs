//! Every header that may be precompiled gives the plain compile's bytes, in the device pass and in
//! the host pass.

use std::fmt::Write;
use std::process::Command;

use super::compare::{assert_same_files, build_both_ways, build_plainly, contains, serial_project};
use super::report::{Report, WRAPPER_HEADER};
use crate::support::run;
use crate::support::toolchains::{self, Toolchain};

/// The list is read from the product's source, so that no header can join it untested.
const KNOWN: &str = include_str!("../../../src/compile/shortcut_policy/precompilable_headers.rs");

/// Code that takes functions, templates and variables from the headers, which emit little by
/// themselves.
const USES: &str = r#"
extern "C" __global__ void on_device(float* x, __half2* h, __hip_bfloat16* b, hip_bfloat16* c, hipFloatComplex* z) {
  auto block = cooperative_groups::this_thread_block();
  auto tile = cooperative_groups::tiled_partition<16>(block);
  std::array<float, 2> pair{x[0], HIP_PI_F};
  x[block.thread_rank()] = tile.shfl_down(std::max(pair[0], pair[1]), 1) + std::sin(x[1]) + FLT_EPSILON;
  block.sync();
  h[0] = __hfma2(h[1], h[2], h[3]);
  b[0] = __float2bfloat16(float(c[0]) + std::numeric_limits<float>::min());
  z[0] = hipCmulf(z[1], z[2]);
  x[2] = float(__hip_fp8_e4m3_fnuz(x[3]));
  printf("%" PRId64 " %d\n", INT64_MAX, HIP_VERSION_MAJOR);
}

static std::mutex lock;
static std::atomic<int> calls;
static const std::string greeting = std::to_string(INT_MAX);

int on_host(int count, const char* text) {
  std::lock_guard<std::mutex> guard(lock);
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), ++calls);
  std::map<int, std::string> names{{1, greeting}};
  std::optional<std::variant<int, float>> choice = count;
  std::function<int()> next = [engine = std::minstd_rand(std::time(nullptr))]() mutable { return engine(); };
  std::ostringstream line;
  line << std::setw(4) << std::bitset<8>(count) << std::abs(std::complex<float>(count, 1)) << std::string_view(text);
  std::cout << line.str() << std::chrono::steady_clock::now().time_since_epoch().count() << std::endl;
  if (errno || std::isdigit(*text)) throw std::runtime_error(std::strerror(errno));
  on_device<<<1, 64>>>(nullptr, nullptr, nullptr, nullptr, nullptr);
  return next() + numbers[0] + names.size() + std::get<int>(*choice) + *std::make_unique<int>(std::rand());
}
"#;

/// The words of each constant whose name starts with `OF_`.
fn listed_headers() -> Vec<&'static str> {
    let mut headers = Vec::new();
    for constant in KNOWN.split("const OF_").skip(1) {
        let literal = constant.split('"').nth(1).unwrap();
        headers.extend(literal.split_whitespace().filter(|word| *word != "\\"));
    }
    for expected in ["hip/hip_runtime.h", "stdio.h", "vector"] {
        assert!(
            headers.contains(&expected),
            "the list of headers was not understood: {headers:?}"
        );
    }
    headers
}

/// The files that clang reads before any source. Such a header is in every PCH, and the report need
/// not name it.
fn files_of_wrapper(toolchain: &Toolchain) -> String {
    let mut command = Command::new(&toolchain.compiler);
    run(command
        .args(toolchain.clang_args())
        .args(["-xhip", "--cuda-host-only", "-M", "/dev/null"]))
}

fn check_listed_headers(toolchain: &Toolchain, headers: &[&str]) {
    // These two are never precompiled, and so come after all the others with a PCH.
    let mut includes = String::from("#include <cfloat>\n#include <float.h>\n");
    for header in headers {
        writeln!(includes, "#include <{header}>").unwrap();
    }
    let mut project = serial_project(toolchain);
    // Without optimisation, clang keeps all that the headers define, in the order in which it
    // emitted them.
    project.manifest("targets = \"gfx942\"\nopt-level = 0\nlibraries.k.sources = [\"k\"]");
    project
        .write("k/a.hip", format!("{includes}{USES}"))
        .write("k/b.hip", &includes);

    let report = Report::of_build(&project);
    assert_eq!(report.jobs().len(), 4);
    report.assert_precompiled(&["a"], WRAPPER_HEADER);
    let of_wrapper = files_of_wrapper(toolchain);
    for header in headers {
        if !of_wrapper
            .split_whitespace()
            .any(|file| file.ends_with(&format!("/{header}")))
        {
            report.assert_precompiled(&["a"], header);
        }
    }

    // The second source only made the PCHs worth their time, and need not be compiled the slow way.
    std::fs::remove_file(project.path("k/b.hip")).unwrap();
    let cached = Report::of_build(&project);
    assert!(cached.jobs().is_empty());
    let files = project.outputs();
    std::fs::remove_dir_all(project.beside("out")).unwrap();
    let plain = build_plainly(&mut project);
    assert_same_files(&files, &project.outputs());
    assert_eq!(cached.warnings(), plain.warnings());
}

#[test]
fn every_listed_header_gives_the_plain_bytes_with_hip_7() {
    check_listed_headers(&need!(toolchains::clang22_hip7()), &listed_headers());
}

#[test]
fn every_listed_header_gives_the_plain_bytes_with_hip_6_4() {
    // In this order the C++ library comes first, so that other headers are the first to be read.
    let mut headers = listed_headers();
    headers.reverse();
    check_listed_headers(&need!(toolchains::clang22_hip64()), &headers);
}

#[test]
fn the_functions_that_the_wrapper_defines_keep_their_order() {
    // An optimised module has them only where a table of virtual functions needs them.
    let source = "struct Base {
          __device__ virtual int pure() = 0;
          __device__ virtual int deleted() = delete;
          __device__ virtual int other();
        };
        __device__ int Base::other() { return 1; }
        __device__ __attribute__((noinline)) void leak(Base* base, Base** out) { *out = base; }
        struct Middle : Base { __device__ Middle(Base** out) { leak(this, out); } };
        struct Last : Middle { using Middle::Middle; __device__ int pure() { return 2; } };
        __global__ void k(Base** out) { Last last(out); }\n";
    let toolchain = need!(toolchains::clang22_hip7());
    let mut project = serial_project(&toolchain);
    project
        .modules("gfx90a", "")
        .write("k/a.hip", source)
        .write("k/b.hip", "__global__ void other() {}\n");
    let report = build_both_ways(&mut project);
    report.assert_precompiled(&["a"], WRAPPER_HEADER);
    let image = report.image(&project, "a", "gfx90a");
    assert!(contains(&image, b"__cxa_pure_virtual") && contains(&image, b"__cxa_deleted_virtual"));
}

#[test]
fn host_code_that_shares_templates_and_default_arguments_with_a_pch_keeps_its_bytes() {
    let source = "#include <random>\n#include <string>\nstatic std::string text = \"1\";\nstatic \
                  int parse() { return std::stoi(text + std::to_string(3)); }\nstatic int number \
                  = parse();\n";
    let toolchain = need!(toolchains::clang22_hip7());
    let mut project = serial_project(&toolchain);
    project.manifest("targets = \"gfx90a\"\nopt-level = 0\nlibraries.k.sources = [\"k\"]");
    project.write("k/a.hip", source).write("k/b.hip", source);
    build_both_ways(&mut project).assert_precompiled(&["a", "b"], "random");
}

#[test]
fn float_limits_are_passed_over_unless_their_place_could_matter() {
    let toolchain = need!(toolchains::clang22_hip7());
    let mut project = serial_project(&toolchain);
    let runtime = "#include <hip/hip_runtime.h>\n";
    let kernel = "__global__ void k(float* x) { *x = FLT_MAX; }\n";
    let unsure = format!("#ifndef FLT_MAX\n#define FLT_MAX 1\n{runtime}#endif\n");
    project.modules("gfx90a", "");
    project.write(
        "k/before.hip",
        format!("#include <cfloat>\n{runtime}{kernel}"),
    );
    project.write(
        "k/after.hip",
        format!("{runtime}#include <float.h>\n{kernel}"),
    );
    project.write(
        "k/tested.hip",
        format!("#include <cfloat>\n{unsure}{kernel}"),
    );
    let report = build_both_ways(&mut project);
    report.assert_precompiled(&["before", "after"], "hip/hip_runtime.h");
    assert!(!report.had_precompiled("tested", "hip/hip_runtime.h"));

    // The C++ header includes the C one, which is now the project's.
    project
        .modules("gfx90a", "include = 'own'")
        .write("own/float.h", "#define FLT_MAX 2\n#define NDEBUG\n");
    assert!(!Report::of_build(&project).had_precompiled("before", "hip/hip_runtime.h"));
}

//! `cargo hip-build bindings`: a file that can be committed, and that a CUDA build uses too.

use std::process::Command;

use crate::support::cargo::{Outcome, cargo, command_like};
use crate::support::project::{Project, Run};
use crate::support::report::{assert_warns_once, warnings};
use crate::support::{repository, run, toolchains};

const WRITE: [&str; 3] = ["bindings", "--json", "--output=src/gpu.rs"];
const CHECK: [&str; 3] = ["bindings", "--check", "--output=src/gpu.rs"];

fn written(project: &Project) -> String {
    std::fs::read_to_string(project.path("src/gpu.rs")).unwrap()
}

/// Lints and runs a program that has the file as its module `gpu`, and nothing else.
fn run_with_file(project: &Project, body: &str) {
    project.write(
        "src/main.rs",
        format!("//! A test.\nmod gpu;\nfn main() {{\n{body}\n}}\n"),
    );
    let program = project.beside("program");
    let mut compile = Command::new("clippy-driver");
    compile.args([
        "--edition=2021",
        "--deny=warnings",
        "--warn=missing_docs",
        "-o",
    ]);
    Outcome::ok(compile.arg(&program).arg(project.path("src/main.rs")));
    run(&mut Command::new(program));
}

#[test]
fn the_file_stands_alone_and_has_nothing_of_amds() {
    let project = Project::new(&need!(toolchains::clang22_hip7()));
    project.modules(
        "gfx1100",
        "modules.k.only = 'gfx1100'\nexport = 'TILE'\nkernel-sets.Fill = 'fill'\nlibraries.ops.sources = 'ops.cu'",
    );
    project.write(
        "k/a.cu",
        "#include <hip/hip_bf16.h>\nconstexpr int TILE = 16;\nstruct Params { float4 scale; __hip_bfloat162 pair; };\n\
         extern \"C\" __global__ void scale(__hip_bfloat16* x, Params params) {}\n\
         template <int N> __global__ void fill(float* x) {}\ntemplate __global__ void fill<4>(float*);\n\
         __global__ void mangled(float4* x) {}",
    );
    project.write(
        "ops.cu",
        "#include <hip/hip_runtime.h>\nstruct Job { hipStream_t stream; hipMemcpyKind kind; };\n\
         extern \"C\" hipError_t submit(Job* job, hipEvent_t* done) noexcept { return hipSuccess; }",
    );
    assert_warns_once(
        &project.run(&WRITE),
        &["the kernel `mangled` is left out", "extern \"C\""],
    );
    let text = written(&project);
    let (_, after_first_line) = text.split_once('\n').unwrap();
    let lower_case = after_first_line.to_lowercase();
    assert!(
        ["hip", "gfx", "amd"]
            .iter()
            .all(|word| !lower_case.contains(word)),
        "{text}"
    );
    assert!(
        text.contains("pub fn submit(job: *mut Job, done: *mut *mut ::core::ffi::c_void) -> u32;"),
        "{text}"
    );
    run_with_file(
        &project,
        "use gpu::k::a::{FillArgs, Params, ScaleArgs, TILE};\n\
         let mut args = ScaleArgs { x: std::ptr::null_mut(), params: Params::default() };\n\
         assert_eq!((TILE, ScaleArgs::NAME, args.with_params(|all| all.len())), (16, c\"scale\", 2));\n\
         assert_eq!(FillArgs::NAMES, [(\"fill<4>\", c\"_Z4fillILi4EEvPf\")]);\n\
         assert_eq!(gpu::ops::Job::default().kind, 0);",
    );
    // Formatting the crate must not make the file stale.
    run(Command::new("rustfmt")
        .arg("--edition=2021")
        .arg(project.path("src/main.rs")));
    assert_eq!(written(&project), text);

    project.write("ops.cu", "#include <hip/hip_runtime.h>\nstruct Job { hipExtent size; };\nextern \"C\" void submit(Job*) {}");
    project
        .run(&WRITE)
        .says(1, &["HIP's type `hipExtent`", "`rust-types`"]);
}

#[test]
fn check_fails_only_for_a_change_of_the_bindings() {
    let project = Project::new(&need!(toolchains::clang22_builtin()));
    let source =
        "__global__ void a(int n) {}\n#if HIPBUILD_HAS_MFMA\n__global__ void B() {}\n#endif";
    project
        .write("k/a.hip", source)
        .modules("gfx90a gfx1100", "");
    project.run(&CHECK).says(1, &["src/gpu.rs is missing"]);
    assert_eq!(warnings(&project.run(&WRITE)), [""; 0]);
    let text = written(&project);
    assert!(text.contains("struct BArgs"), "{text}");

    project.write(
        "src/gpu.rs",
        format!("\u{feff}{}", text.replace('\n', "\r\n")),
    );
    project.write("k/a.hip", format!("// Edited.\n{source}"));
    project
        .run(&[&CHECK[..], &["--targets=gfx1201"]].concat())
        .says(0, &["up to date"]);
    project.write("k/a.hip", source.replace("int n", "long n"));
    project
        .run(&CHECK)
        .says(1, &["src/gpu.rs is stale from line", "pub n: i64"]);
    assert!(written(&project).contains("pub n: i32"));

    project.write("src/gpu.rs", "fn own() {}");
    project
        .run(&WRITE)
        .says(2, &["was not written by this command"]);
    assert_eq!(written(&project), "fn own() {}");
    project.modules(
        "gfx90a",
        "modules.k.required-features = 'hip'\n[features]\nhip = []",
    );
    project
        .run(&["bindings", "-o=b.rs"])
        .says(2, &["the Cargo feature `hip` is off"]);
}

#[test]
fn the_committed_file_of_the_example_is_up_to_date() {
    let toolchain = need!(toolchains::clang22_hip7());
    let in_example = cargo(&repository().join("examples/vendors"), Some(&toolchain));
    let check = [
        "bindings",
        "--check",
        "--output=src/bindings.rs",
        "--profile=dev",
        "--no-build-script",
    ];
    Run::of(&mut command_like(&in_example, &check)).says(0, &["up to date"]);
}

//! Each example of the page "Replacing a build script" is built.

use crate::support::cargo::{Downstream, Outcome};
use crate::support::manual::blocks;
use crate::support::project::Run;
use crate::support::report::warnings;
use crate::support::{repository, toolchains};

const PAGE: &str = "docs/migrating.md";

const SOURCE: &str = "#include <hip/hip_runtime.h>\n#include \"tile.h\"\n\
    __global__ void scale(float* x) { x[threadIdx.x % WARP_SIZE] *= TILE; }\n\
    extern \"C\" int ops_scale(float* x) { scale<<<1, TILE>>>(x); return hipGetLastError(); }\n";

/// The crate of the page, with this script and these tables.
fn package(name: &str, script: &str, tables: &str) -> Downstream {
    let downstream = Downstream::new(name, "");
    let tables = tables.replace("../hip-build", repository().to_str().unwrap());
    let package = format!("[package]\nname = '{name}'\nedition = '2024'\n[workspace]\n");
    downstream.write("Cargo.toml", &(package + &tables));
    downstream.write("build.rs", script);
    downstream.write("src/gpu/scale.cu", SOURCE);
    downstream.write("src/gpu/include/tile.h", "static_assert(TILE == 16);");
    downstream
}

#[test]
fn the_script_that_the_page_starts_from_builds_with_hipcc() {
    let hipcc = need!(toolchains::hipcc52());
    let tables = "[features]\ncuda = []\nhip = []\n[build-dependencies]\ncc = '1'";
    let downstream = package("before-migrating", &blocks(PAGE, "rust")[0], tables);
    downstream.write("src/lib.rs", "");
    // This hipcc is older than gfx1100.
    let root = hipcc.compiler.ancestors().nth(2).unwrap();
    let mut check = downstream.cargo(None);
    check.env("ROCM_PATH", root).env("GPU_TARGETS", "gfx90a");
    let built = Outcome::ok(check.args(["check", "--features=hip", "-vv"]));
    assert!(
        built.stdout.contains("rustc-link-lib=static=ops"),
        "{}",
        built.stdout
    );
}

#[test]
fn the_scripts_that_the_page_leads_to_build_and_the_command_has_no_warning() {
    let (toolchain, runtime) = (
        need!(toolchains::clang22_hip64()),
        need!(toolchains::runtime()),
    );
    let [_, script, library, generating] = &blocks(PAGE, "rust")[..] else {
        panic!("{PAGE} has other Rust than this test knows");
    };
    let downstream = package("after-migrating", script, &blocks(PAGE, "toml").concat());
    downstream.write("src/lib.rs", library);
    let cargo = || {
        let mut command = downstream.cargo(Some(&toolchain));
        command.env("HIPBUILD_LIB_DIR", &runtime).arg("check");
        command
    };
    let files_of_command = || {
        let flags = ["build", "--json", "--features=hip", "--profile=dev"];
        let build = Run::of(
            downstream
                .command(Some(&toolchain), &flags)
                .env("HIPBUILD_LIB_DIR", &runtime),
        );
        assert_eq!(warnings(&build), [""; 0]);
        assert_eq!(build.compiled(), [""; 0]);
        build.json()["files"].to_string()
    };
    Outcome::ok(cargo().arg("--features=hip"));
    assert!(files_of_command().contains("ops/scale.hipfb"));
    // This compiles the script's branch for CUDA too.
    Outcome::ok(
        cargo()
            .arg("--all-features")
            .env("DOCS_RS", "1")
            .env("HIPBUILD_COMPILER", "no-such-clang"),
    );

    downstream.write("build.rs", generating);
    downstream.write(
        "src/gpu/gemm.cu.in",
        "#include <hip/hip_runtime.h>\n__global__ void gemm(@TYPE@* x) {}",
    );
    Outcome::ok(cargo().arg("--features=hip"));
    assert!(files_of_command().contains("ops/gemm.hipfb"));
}

#[test]
fn host_wave_size_gives_host_code_our_macro_and_no_warp_size_on_hip_7() {
    let project = crate::support::project::Project::new(&need!(toolchains::clang22_hip7()));
    project
        .manifest("targets = 'gfx1100'\nlibraries.ops = { sources = 'a.cu', host-wave-size = 64 }");
    let with = |name| {
        let source =
            format!("#include <hip/hip_runtime.h>\nextern \"C\" int lanes() {{ return {name}; }}");
        project.write("a.cu", source).build(&[])
    };
    with("HIPBUILD_WAVE_SIZE").says(0, &[]);
    with("warpSize").says(1, &["__device__"]);
}

//! A library that is compiled with `-fopenmp` brings the OpenMP runtime into the Rust program.

use crate::support::cargo::{Downstream, Outcome};
use crate::support::project::Project;
use crate::support::toolchains;

const LIBRARY: &str = "
[package.metadata.hip-build]
targets = ['gfx1100']

[package.metadata.hip-build.libraries.ops]
sources = ['ops.hip']
flags = ['-fopenmp']
";

const COUNTS_THREADS: &str = "#include <hip/hip_runtime_api.h>
__global__ void nothing() {}
extern \"C\" int threads() {
  int count = 0;
#pragma omp parallel num_threads(3) reduction(+ : count)
  count += 1;
  return count;
}
";

const MAIN: &str = "use openmp as _;
unsafe extern \"C\" { safe fn threads() -> i32; }
fn main() { println!(\"{}\", threads()); }
";

#[test]
fn the_program_links_and_runs_its_threads() {
    let (toolchain, runtime) = (
        need!(toolchains::clang22_hip7()),
        need!(toolchains::runtime()),
    );
    if !toolchain
        .compiler
        .canonicalize()
        .unwrap()
        .with_file_name("../lib/libomp.so")
        .exists()
    {
        need!(toolchains::missing::<()>("libomp-22-dev"));
    }
    let downstream = Downstream::new("openmp", LIBRARY);
    downstream.write("ops.hip", COUNTS_THREADS);
    downstream.write("src/main.rs", MAIN);
    for (flags, cxxflags, threads) in [
        ("'-fopenmp'", "", "3\n"),
        ("", "-fopenmp=libomp", "3\n"),
        ("'-fopenmp', '-fno-openmp'", "", "1\n"),
    ] {
        downstream.edit("Cargo.toml", "['-fopenmp']", &format!("[{flags}] # edited"));
        let mut cargo = downstream.cargo(Some(&toolchain));
        cargo
            .env("HIPBUILD_LIB_DIR", &runtime)
            .env("CXXFLAGS", cxxflags);
        Outcome::ok(cargo.arg("build"));
        let mut program =
            std::process::Command::new(crate::support::cargo::artifacts().join("openmp"));
        assert_eq!(
            Outcome::ok(program.env("LD_LIBRARY_PATH", &runtime)).stdout,
            threads,
            "{flags} {cxxflags}"
        );
        downstream.edit("Cargo.toml", &format!("[{flags}] # edited"), "['-fopenmp']");
    }
}

#[test]
fn a_runtime_that_is_not_installed_is_named_before_any_compile() {
    let mut project = Project::new(&need!(toolchains::clang22_hip7()));
    project
        .set("OUT_DIR", project.beside("out"))
        .set("HIPBUILD_LIB_DIR", need!(toolchains::runtime()));
    let triple = format!("{}-unknown-linux-gnu", std::env::consts::ARCH);
    project
        .set("HOST", &triple)
        .set("TARGET", &triple)
        .write("a.hip", "#error compiled");
    // Only GCC has this archive, and an empty system has neither a GCC nor any header.
    let settings = "targets = 'gfx1100'\nlibraries.ops.sources = 'a.hip'
        flags = ['-fopenmp=libgomp', '-static-openmp', '--sysroot', '/nowhere', '-nogpuinc']";
    project.manifest(settings);
    let error = error_of(&project);
    assert!(
        error.contains("needs the static OpenMP runtime `gomp`") && error.contains("LIBRARY_PATH"),
        "{error}"
    );

    project.manifest(&format!("{settings}\nlibraries.ops.link = 'dylib=gomp'"));
    assert!(error_of(&project).contains("error: compiled"));

    project.manifest(settings).write("lib/libgomp.a", "");
    project.set("LIBRARY_PATH", project.path("lib"));
    assert!(error_of(&project).contains("error: compiled"));
}

fn error_of(project: &Project) -> String {
    project.builder().try_compile().unwrap_err().to_string()
}

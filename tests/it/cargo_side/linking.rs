//! What is linked, and how: several crates with libraries, `link-runtime`, `link-flags`, shared
//! libraries and `host-wave-size`.

use std::path::PathBuf;
use std::process::Command;

use crate::support::cargo::{Downstream, Outcome, artifacts};
use crate::support::project::{Project, kernel};
use crate::support::toolchains::{self, Toolchain};
use crate::support::{repository, run, rustc};

/// The block size of this launch depends on the wave size.
const HOST_WAVE: &str = "#include <hip/hip_runtime.h>\n__global__ void fill() {}\n\
    extern \"C\" int lanes(int go) { if (go) fill<<<1, HIPBUILD_WAVE_SIZE>>>(); return HIPBUILD_WAVE_SIZE; }";

/// A toolchain for libraries, and the directory of a runtime that they can be linked with.
fn toolchain_and_runtime() -> Option<(Toolchain, PathBuf)> {
    Some((toolchains::clang22_hip64()?, toolchains::runtime()?))
}

/// Runs a crate's program with Cargo.
fn cargo_run(downstream: &Downstream, toolchain: &Toolchain, runtime: &PathBuf) -> Outcome {
    let mut cargo = downstream.cargo(Some(toolchain));
    cargo
        .env("HIPBUILD_LIB_DIR", runtime)
        .env("LD_LIBRARY_PATH", runtime);
    Outcome::ok(cargo.arg("run"))
}

/// Writes a package in `directory` of a crate, whose library `ops` has one function.
fn add_package_with_ops(downstream: &Downstream, directory: &str, name: &str, version: &str) {
    let manifest = format!(
        "[package]\nname = '{name}'\nversion = '{version}'\nedition = '2024'\n\
         [build-dependencies]\nhip-build.path = '{}'\n\
         [package.metadata.hip-build]\ntargets = 'gfx90a'\nlibraries.ops.sources = 'ops.cu'",
        repository().display()
    );
    downstream.write(&format!("{directory}/Cargo.toml"), &manifest);
    downstream.write(
        &format!("{directory}/build.rs"),
        "fn main() { hip_build::build(); }",
    );
    let source = format!(
        "#include <hip/hip_runtime.h>\n__global__ void kernel_{directory}() {{}}\n\
         extern \"C\" int {directory}() {{ return {}; }}",
        directory.len()
    );
    downstream.write(&format!("{directory}/ops.cu"), &source);
    let rust = format!("unsafe extern \"C\" {{ pub safe fn {directory}() -> i32; }}");
    downstream.write(&format!("{directory}/src/lib.rs"), &rust);
}

#[test]
fn two_crates_and_two_versions_of_one_can_each_have_a_library_ops() {
    let (toolchain, runtime) = need!(toolchain_and_runtime());
    let dependencies = "[dependencies]\na = { path = 'a', package = 'first' }\n\
                        bb = { path = 'bb', package = 'first' }\nccc = { path = 'ccc', package = 'second' }";
    let downstream = Downstream::new("same-names", "");
    downstream.edit(
        "Cargo.toml",
        "[workspace]",
        &format!("{dependencies}\n[workspace]\nexclude = ['a', 'bb', 'ccc']"),
    );
    downstream.write("build.rs", "fn main() {}");
    downstream.write("src/lib.rs", "");
    for (directory, name, version) in [
        ("a", "first", "0.1.0"),
        ("bb", "first", "0.2.0"),
        ("ccc", "second", "0.1.0"),
    ] {
        add_package_with_ops(&downstream, directory, name, version);
        downstream.edit(
            &format!("{directory}/Cargo.toml"),
            "[build-dep",
            "[workspace]\n[build-dep",
        );
    }
    downstream.write(
        "src/main.rs",
        "fn main() { print!(\"{} {} {}\", a::a(), bb::bb(), ccc::ccc()); }",
    );
    assert_eq!(cargo_run(&downstream, &toolchain, &runtime).stdout, "1 2 3");
}

#[test]
fn a_crate_may_keep_its_own_link_attribute_and_modules_may_link_libraries() {
    let (toolchain, runtime) = (
        need!(toolchains::clang22_hip64()),
        need!(toolchains::runtime()),
    );
    let tables = "[package.metadata.hip-build]\ntargets = 'gfx90a'\nmin-hip = '6.3'\nlibraries.ops.sources = 'ops.cu'\n\
                  modules.k = { sources = 'a.hip', headers = 'builtin', link = 'amd_comgr' }";
    let downstream = Downstream::new("own-link-attribute", tables);
    downstream.write("a.hip", &kernel("a"));
    downstream.write("ops.cu", "extern \"C\" int answer() { return 42; }");
    downstream.write(
        "src/lib.rs",
        "#[link(name = \"ops\", kind = \"static\")]\nunsafe extern \"C\" { pub safe fn answer() -> i32; }\n\
         unsafe extern \"C\" { pub safe fn amd_comgr_get_version(major: &mut usize, minor: &mut usize); }",
    );
    downstream.write(
        "src/main.rs",
        "use own_link_attribute::*;\nfn main() { let mut major = 0; amd_comgr_get_version(&mut major, &mut 0); \
         print!(\"{} {}\", answer(), major > 1); }",
    );
    assert_eq!(
        cargo_run(&downstream, &toolchain, &runtime).stdout,
        "42 true"
    );
}

#[test]
fn link_runtime_links_the_chosen_runtime_for_modules_and_warns_if_that_is_too_old() {
    // The runtime's directory has an LLVM 19 of its own, with which clang 19 would not start.
    let (toolchain, runtime) = (
        need!(toolchains::clang22_builtin()),
        need!(toolchains::runtime()),
    );
    let tables = "[package.metadata.hip-build]\ntargets = 'gfx90a'\nheaders = 'builtin'\n\
                  modules.k = { sources = 'a.hip', link-runtime = true }";
    let downstream = Downstream::new("runtime-of-modules", tables);
    downstream.write("a.hip", &kernel("a"));
    downstream.write(
        "src/main.rs",
        "extern crate runtime_of_modules;\n#[link(name = \"amdhip64\")]\n\
         unsafe extern \"C\" { safe fn hipRuntimeGetVersion(version: &mut i32) -> i32; }\n\
         fn main() { let mut version = 0; hipRuntimeGetVersion(&mut version); print!(\"{}\", version / 100_000); }",
    );
    let ran = cargo_run(&downstream, &toolchain, &runtime);
    assert_eq!(ran.stdout, "603");
    let warning = "which is of HIP 6.3, but the code of `k` is for HIP 6.4 and later";
    assert!(ran.stderr.contains(warning), "{}", ran.stderr);

    downstream.edit("Cargo.toml", "headers =", "min-hip = '6.3'\nheaders =");
    assert!(
        !cargo_run(&downstream, &toolchain, &runtime)
            .stderr
            .contains("warning")
    );

    // Without HIP's headers the installation is still found, and `doctor` names the same runtime.
    let mut project = Project::new(&toolchain);
    project
        .write("k/a.hip", "")
        .modules("gfx90a", "link-runtime = true");
    let doctor = project
        .set("ROCM_PATH", runtime.parent().unwrap())
        .run(&["doctor", "--json"]);
    assert!(
        doctor
            .says(0, &[warning])
            .stdout
            .contains(runtime.to_str().unwrap())
    );
}

#[test]
fn link_flags_let_a_library_with_duplicate_definitions_link() {
    let (toolchain, runtime) = need!(toolchain_and_runtime());
    let tables = "[package.metadata.hip-build]\ntargets = 'gfx1100'\n\
        libraries.zk = { sources = 'k', rdc = true, force-include = 'k/shim.hpp', link-flags = [] }";
    let downstream = Downstream::new("duplicates", tables);
    downstream.write(
        "k/shim.hpp",
        "#include <hip/hip_runtime.h>\nextern __constant__ unsigned table[4];\n\
         unsigned twice(unsigned x) { return 2 * x; }",
    );
    downstream.write(
        "k/a.cu",
        "__constant__ unsigned table[4];\nextern \"C\" int a() { return twice(1); }",
    );
    downstream.write("k/b.cu", "__global__ void use(unsigned* p) { *p = table[1]; }\nextern \"C\" int b() { return twice(2); }");
    downstream.write(
        "src/main.rs",
        "extern crate duplicates;\nunsafe extern \"C\" { safe fn a() -> i32; safe fn b() -> i32; }\n\
         fn main() { print!(\"{}\", a() + b()); }",
    );
    let mut cargo = downstream.cargo(Some(&toolchain));
    let failed = Outcome::of(cargo.env("HIPBUILD_LIB_DIR", &runtime).arg("build"));
    assert!(
        !failed.success && failed.stderr.contains("twice"),
        "{}",
        failed.stderr
    );

    // Now the device code has a duplicate too.
    downstream.edit(
        "k/shim.hpp",
        "unsigned twice",
        "__host__ __device__ unsigned twice",
    );
    downstream.edit(
        "Cargo.toml",
        "link-flags = []",
        "link-flags = ['-Wl,--allow-multiple-definition']",
    );
    assert_eq!(cargo_run(&downstream, &toolchain, &runtime).stdout, "6");
    let program = artifacts().join("duplicates");
    let verify = ["verify", program.to_str().unwrap(), "--targets=gfx1100"];
    Project::bare().write("empty", "").run(&verify).says(0, &[]);
}

/// A package with [`HOST_WAVE`] and these settings, for a chip of each wave size.
fn with_host_wave(settings: &str) -> Option<Project> {
    let (toolchain, runtime) = toolchain_and_runtime()?;
    let mut project = Project::new(&toolchain);
    project
        .set("HIPBUILD_LIB_DIR", runtime)
        .write("a.cu", HOST_WAVE);
    project.manifest(&format!("targets = 'gfx90a gfx1100'\n{settings}"));
    Some(project)
}

#[test]
fn each_advice_of_the_host_check_works() {
    let refused = need!(with_host_wave("libraries.ops.sources = 'a.cu'")).build(&[]);
    refused.says(
        1,
        &[
            "depends on the wave size",
            "`host-wave-size`",
            "`kind = \"shared\"` and `only`",
        ],
    );

    let settings = "bindings = true\n\
        libraries.wide = { sources = 'a.cu', kind = 'shared', only = 'gfx90a' }\n\
        libraries.narrow = { sources = 'a.cu', kind = 'shared', only = 'gfx1100' }\n\
        libraries.fixed = { sources = 'a.cu', kind = 'shared', host-wave-size = 32 }";
    let project = need!(with_host_wave(settings));
    project.build(&[]).says(0, &[]);
    rustc::assert_passes_lints(&project);
    let text = r#"use std::ffi::{c_char, c_void};
        unsafe extern "C" {
            fn dlopen(path: *const c_char, flags: i32) -> *mut c_void;
            fn dlsym(library: *mut c_void, name: *const c_char) -> wide::lanes;
        }
        fn main() {
            for (name, bytes) in [(c"./1", wide::shared_library()), (c"./2", narrow::shared_library()), (c"./3", fixed::shared_library())] {
                std::fs::write(name.to_str().unwrap(), bytes).unwrap();
                print!("{} ", unsafe { dlsym(dlopen(name.as_ptr(), 2), c"lanes".as_ptr())(0) });
            }
        }"#;
    let mut program = Command::new(rustc::compile(&project, text, &[]));
    program
        .current_dir(project.beside(""))
        .env("LD_LIBRARY_PATH", need!(toolchains::runtime()));
    assert_eq!(run(&mut program), "64 32 32 ");
    project
        .run(&["verify", "../out/libwide.so", "../out/libfixed.so"])
        .says(0, &[]);
}

#[test]
fn a_shared_library_that_lacks_a_symbol_fails_in_the_build_and_the_output_names_its_files() {
    let project = need!(with_host_wave(
        "libraries.ops = { sources = 'a.cu', kind = 'shared' }"
    ));
    project.write(
        "a.cu",
        "extern \"C\" int crc32(long, int, int);\nint f() { return crc32(0, 0, 0); }",
    );
    let message = "could not link the library `ops`";
    project
        .build(&["--targets=gfx90a"])
        .says(1, &[message, "undefined symbol: crc32", "`link`"]);
    let for_windows = ["--targets=gfx90a", "--host=x86_64-pc-windows-msvc"];
    project
        .build(&for_windows)
        .says(2, &["supported only for ELF"]);

    let mut build = project.builder();
    build
        .targets(["gfx90a"])
        .library("ops")
        .link_flag("-Xlinker")
        .link_flag("--defsym=crc32=0");
    let output = build.try_compile().unwrap();
    assert_eq!(
        output.library("ops"),
        Some(&*project.beside("out/libops.so"))
    );
    assert_eq!(
        output.fat_binary("ops", "a"),
        Some(&*project.beside("out/ops/a.hipfb"))
    );
    assert_eq!(
        (output.library("other"), output.fat_binary("ops", "b")),
        (None, None)
    );
    assert_eq!(output.runtime_directory(), toolchains::runtime().as_deref());
}

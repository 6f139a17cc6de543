//! `launch = true`: the generated Rust uses the types of hip-launch. `simulated::launcher` runs it.

use std::process::Command;

use super::{generated, module};
use crate::support::cargo::Outcome;
use crate::support::report::{assert_warns_once, warnings};
use crate::support::{repository, rustc, toolchains};

#[test]
fn the_types_that_we_write_are_those_of_the_crate() {
    let files = std::fs::read_dir(repository().join("hip-launch/src/types")).unwrap();
    let paths = files.map(|file| file.unwrap().path());
    for path in paths.filter(|path| !path.ends_with("mod.rs")) {
        let name = path.file_name().unwrap().display();
        let copy = repository().join(format!("templates/rust/types/{name}.in"));
        expect_test::expect_file![copy].assert_eq(&std::fs::read_to_string(&path).unwrap());
    }
}

#[test]
fn one_launcher_takes_the_kernels_of_several_crates_which_need_no_unsafe_code() {
    let settings =
        "launch = true\nbindings = true\nkernel-sets.G = 'g'\n[dependencies]\nhip-launch = '0.1'";
    let source = "__device__ int hits;\n__global__ void f(_Float16 x) {}\n__global__ void g() {}";
    let project = module(&need!(toolchains::clang22_builtin()), settings, source);
    assert_eq!(warnings(&project.build(&["--targets=gfx90a"])), [""; 0]);
    let program = "#![forbid(unsafe_code)]\n\
        mod other { include!(concat!(env!(\"OUT_DIR\"), \"/hip_build.rs\")); }\n\
        fn module_of<K: hip_launch::Kernel>(_: K) -> &'static hip_launch::Module { K::MODULE }\n\
        fn is_shared<T: Send + Sync + 'static>() {}\n\
        fn main() {\n\
        let x: hip_launch::F16 = other::hip_build_types::F16(1);\n\
        assert!(!std::ptr::eq(module_of(k::a::FArgs { x }), module_of(other::k::a::FArgs { x })));\n\
        let _: [hip_launch::Variable<i32>; 2] = [k::a::variables::HITS, other::k::a::variables::HITS];\n\
        let _: &hip_launch::Image = k::a::G::ALL[0].select(\"gfx90a\").unwrap();\n\
        is_shared::<(hip_launch::Launcher, hip_launch::Error)>(); }";
    Outcome::ok(&mut Command::new(rustc::compile(
        &project,
        program,
        &rustc::with_launch_crate(),
    )));
}

#[test]
fn the_dependency_may_be_renamed_and_a_missing_one_is_named() {
    let project = module(
        &need!(toolchains::clang22_builtin()),
        "launch = true",
        "__global__ void f() {}",
    );
    let build = || project.build(&["--targets=gfx90a"]);
    assert_warns_once(
        &build(),
        &["hip-launch, which is no dependency", "Cargo.toml:9"],
    );

    project.modules(
        "gfx90a",
        "launch = true\n[target.'cfg(unix)'.dependencies]\ngpu-run.package = 'hip-launch'",
    );
    assert_eq!(warnings(&build()), [""; 0]);
    assert!(generated(&project).contains("pub use ::gpu_run::"));

    project.modules("gfx90a", "modules.k.launch = true");
    build().says(2, &["`launch` does not belong in this table"]);
}

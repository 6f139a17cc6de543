//! Format 1, as it was first written. The files in `format_1` are never edited or made again: when
//! this fails, fix the code.

use std::process::Command;

use crate::support::project::Project;
use crate::support::report::warnings;
use crate::support::{files_below, repository, run, rustc, toolchains};

const PROGRAM: &str = r#"
use hip_build_types::{F16, Kernel};
use k::scale::{Mode, ScaleArgs, Shape, TILE};
fn main() {
    let shape = Shape { count: TILE, mode: Mode::Multiply, unused: F16(0) };
    assert_eq!(ScaleArgs { values: std::ptr::null_mut(), shape }.params().len(), 2);
    let image = ScaleArgs::MODULE.select("gfx1201").unwrap();
    assert!(image.bytes().starts_with(b"\x7fELF") && ops::wave_size("gfx1201").is_err());
    print!("{} {} {:?} {}", image.target(), image.wave_size(), image.kernels(), unsafe { ops::lanes() });
}
"#;

#[test]
fn a_directory_of_format_1_is_used_whole() {
    let mut project = Project::bare();
    let sample = repository().join("tests/it/prebuilt/format_1");
    for file in files_below(&sample) {
        let name = file.strip_prefix(&sample).unwrap().to_str().unwrap();
        project.write(
            &name.replace("manifest.toml", "Cargo.toml"),
            std::fs::read(&file).unwrap(),
        );
    }
    project.set("HIPBUILD_COMPILER", "no-such-clang");
    let build = project.build(&["--host=x86_64-unknown-linux-gnu"]);
    assert_eq!(warnings(&build).len(), 1);
    build.says(0, &["has no code for the optional target gfx1310"]);
    assert_eq!(
        build.json()["groups"][0]["left_out"][0]["target"],
        "gfx1310"
    );
    // The library serves one GPU of the list, so this passes only if its stored hash is recognised.
    project.write("gpu/lanes.cu", "");
    project
        .run(&["verify", "../out/libops.a", "../out/k/scale.hipfb"])
        .says(0, &[]);

    if cfg!(target_arch = "x86_64") {
        let runtime = need!(toolchains::runtime());
        let [out, search] =
            [project.beside("out"), runtime.clone()].map(|path| format!("-L{}", path.display()));
        let program = rustc::compile(
            &project,
            PROGRAM,
            &[&out, &search, "-lstatic:+whole-archive=ops", "-lamdhip64"],
        );
        let printed = run(Command::new(program).env("LD_LIBRARY_PATH", runtime));
        assert_eq!(printed, "gfx12-generic 32 [\"scale\"] 64");
    }
}

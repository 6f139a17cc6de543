//! The crate hip-launch under each runtime: what it loads, and what its errors say.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use simulator::{Machine, Runtime};

use super::program::stdout_of;
use crate::support::project::Project;
use crate::support::{run, runtimes, rustc, toolchains};

/// The program, with images for gfx90a, gfx1100 and gfx12-generic.
fn program() -> Option<&'static Path> {
    static PROGRAM: OnceLock<PathBuf> = OnceLock::new();
    let toolchain = toolchains::clang22_builtin()?;
    Some(PROGRAM.get_or_init(|| {
        let project = Project::new(&toolchain);
        project.modules(
            "gfx90a gfx1100 gfx12-generic",
            "bindings = true\nlaunch = true",
        );
        project
            .write("k/a.hip", include_str!("kernels.hip"))
            .build(&[])
            .says(0, &[]);
        let built = rustc::compile(
            &project,
            include_str!("program.rs.in"),
            &rustc::with_launch_crate(),
        );
        // The project's directory goes at the end of this block.
        let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join("uses-launcher");
        std::fs::copy(built, &kept).unwrap();
        kept
    }))
}

fn all_runtimes() -> Option<[Runtime; 3]> {
    Some([
        runtimes::hip_6_3()?,
        runtimes::hip_6_4()?,
        runtimes::hip_7_2()?,
    ])
}

/// Demands that the line with this label has each of the `parts`.
#[track_caller]
fn assert_line(output: &str, label: &str, parts: &[&str]) {
    let line = output
        .lines()
        .find(|line| line.starts_with(&format!("{label}: ")));
    let has_all = line.is_some_and(|line| parts.iter().all(|part| line.contains(part)));
    assert!(has_all, "no `{label}` with {parts:?} in:\n{output}");
}

#[test]
fn threads_and_launchers_share_one_load_and_one_look_up_for_each_device() {
    let program = need!(program());
    for runtime in need!(all_runtimes()) {
        let machine = Machine::new(&runtime, "gfx90a,gfx1100").unwrap();
        let output = machine
            .variable("AMD_LOG_LEVEL", "3")
            .run(program, &["share"])
            .unwrap();
        let log = String::from_utf8_lossy(&output.stderr);
        assert_eq!(
            output.stdout, b"device: (106, 0)\ndevice: (1060, 77)\n",
            "{runtime:?}\n{log}"
        );
        // `add` is looked up on both devices, and `measure` on one.
        let calls = [
            "hipModuleLoadData (",
            "hipModuleGetFunction (",
            "hipModuleLaunchKernel (",
        ];
        assert_eq!(
            calls.map(|call| log.matches(call).count()),
            [2, 3, 15],
            "{runtime:?}"
        );
    }
}

#[test]
fn a_launch_is_held_against_the_image_of_its_gpu() {
    let program = need!(program());
    for runtime in need!(all_runtimes()) {
        let on = |gpu| stdout_of(&Machine::new(&runtime, gpu).unwrap(), program);
        let (wave64, wave32) = (on("gfx90a"), on("gfx1100"));
        for output in [&wave64, &wave32] {
            assert_line(output, "empty", &[": ()"]);
            assert_line(output, "count", &[": 1"]);
            assert_line(output, "shape", &["[2, 3, 1, 4, 5, 6, 77]"]);
            assert_line(
                output,
                "greedy",
                &["Runtime Some(", "1048576 bytes of shared memory"],
            );
            assert_line(output, "by name", &["false"]);
            assert_line(
                output,
                "misspelt",
                &["Some(500)", "the kernel `ad` of the module `a`"],
            );
        }
        assert_line(&wave64, "wide", &[": ()"]);
        assert_line(
            &wave32,
            "wide",
            &["InvalidInput None", "256 threads", "at most 128"],
        );
        assert_line(&wave64, "matrix", &[": ()"]);
        assert_line(
            &wave32,
            "matrix",
            &["NoCode", "`gfx1100`: its image lacks", "such as gfx90a"],
        );
        assert_line(&wave64, "fragment", &[": 5"]);
        assert_line(
            &wave32,
            "fragment",
            &["NoCode", "only for other GPUs, such as gfx90a"],
        );
    }
}

#[test]
fn a_gpu_without_code_is_named_with_the_images_and_the_setting() {
    let (program, runtimes) = (need!(program()), need!(all_runtimes()));
    let images = "the images are for gfx90a, gfx1100, gfx12-generic";
    for (runtime, version) in runtimes.iter().zip(["HIP 6.3", "HIP 6.4", "HIP 7.2"]) {
        let output = stdout_of(&Machine::new(runtime, "gfx1036").unwrap(), program);
        let parts = [
            "NoCode Some(",
            "the GPU is gfx1036",
            version,
            images,
            "add this GPU to `targets`",
        ];
        assert_line(&output, "add", &parts);
        assert_line(&output, "count", &parts);
    }
    let output = stdout_of(&Machine::new(&runtimes[0], "gfx1201").unwrap(), program);
    assert_line(
        &output,
        "add",
        &["NoCode Some(209)", "set `min-hip = \"6.3\"`"],
    );
}

#[test]
fn the_runtime_is_found_by_a_versioned_name_and_its_absence_is_an_error() {
    let (program, libraries) = (need!(program()), need!(toolchains::runtime()));
    let root = tempfile::tempdir().unwrap();
    let start = || {
        let mut command = Command::new(program);
        run(command
            .env_clear()
            .env("ROCM_PATH", root.path())
            .env("HIP_VISIBLE_DEVICES", "-1"))
    };
    std::fs::create_dir(root.path().join("lib")).unwrap();
    let mut compile = Command::new("cc");
    compile.args(["-shared", "-xc", "/dev/null", "-o"]);
    run(compile.arg(root.path().join("lib/libamdhip64.so")));
    // A machine that has ROCm falls back on that.
    let output = start();
    if !output.contains("NoDevice") {
        let parts = [
            "NoRuntime None",
            "older than HIP 6.0",
            "tried libamdhip64.so.7",
            "install ROCm",
        ];
        assert_line(&output, "all", &parts);
    }

    // Its dependencies are found beside it, so the whole directory is linked, with only this name.
    for file in std::fs::read_dir(libraries).unwrap().map(Result::unwrap) {
        if file.file_name() != "libamdhip64.so" {
            std::os::unix::fs::symlink(file.path(), root.path().join("lib").join(file.file_name()))
                .unwrap();
        }
    }
    assert_line(
        &start(),
        "all",
        &["NoDevice Some(100)", "HIP_VISIBLE_DEVICES"],
    );
}

#[test]
fn the_runtime_that_the_program_has_loaded_comes_before_a_named_one() {
    let root = need!(toolchains::runtime()).with_file_name("");
    let machine = Machine::new(&need!(runtimes::hip_7_2()), "gfx90a,gfx1100").unwrap();
    let output = machine
        .variable("ROCM_PATH", root)
        .run(need!(program()), &["share"])
        .unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert_eq!(
        output.stdout, b"device: (106, 0)\ndevice: (1060, 77)\n",
        "{stderr}"
    );
}

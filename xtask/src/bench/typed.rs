//! The rows for typed kernels: a set of 500 instances, and repeated launches through hip-launch.

use std::fs;
use std::path::{Path, PathBuf};

use super::context::Bench;
use super::machine::isolated_command;
use super::report::{Goal, megabytes};
use super::{ours, timing, user_crate};
use crate::{Result, process, repository, setup};

const SET: &str = "modules.kernels.kernel-sets.Gemv = 'mul_mat_vec'";

/// How often each `cargo check` is timed, to take the median.
const RUNS: usize = 5;

/// Compares the generated Rust of a set with that of a struct for each instance, and with none.
pub(super) fn set(bench: &mut Bench) -> Result {
    let [without, structs, set] = [
        ("no-bindings", "modules.kernels.bindings = false"),
        ("structs", "modules.kernels.bindings = true"),
        ("set", &format!("modules.kernels.bindings = true\n{SET}")),
    ]
    .map(|(name, settings)| size_and_check_time(bench, name, settings));
    let (without, structs, set) = (without?, structs?, set?);

    for (what, (kilobytes, seconds)) in [("no bindings", without), ("a struct for each", structs)] {
        let text = format!("{what}: {kilobytes:.0} KB, and {seconds:.2} s of `cargo check`");
        bench.report.note(&text);
    }
    let report = &mut bench.report;
    report.figure("one set", set.0, "KB", Goal::AtMost(100.0));
    let unit = "s more than without bindings";
    report.figure(
        "its `cargo check`",
        set.1 - without.1,
        unit,
        Goal::AtMost(1.0),
    );
    Ok(())
}

/// The kilobytes of the generated Rust, and the seconds that `cargo check` takes for it.
fn size_and_check_time(bench: &Bench, name: &str, settings: &str) -> Result<(f64, f64)> {
    let root = build_kernels(bench, name, settings)?;
    let mut times = Vec::new();
    for _ in 0..RUNS {
        // Writing the file makes Cargo check it again.
        fs::write(
            root.join("src/lib.rs"),
            r#"include!("../ours/hip_build.rs");"#,
        )?;
        times.push(timing::run(user_crate::cargo(&root).arg("check"))?.seconds);
    }
    let kilobytes = megabytes(&[root.join("ours/hip_build.rs")])? * 1000.0;
    Ok((kilobytes, timing::median(times)))
}

/// Compares a repeated launch with a bare `hipModuleLaunchKernel`, under each runtime.
pub(super) fn launch(bench: &mut Bench) -> Result {
    let settings = format!(
        "launch = true\nmodules.kernels.bindings = true\n{SET}\n\n\
         [dependencies]\nlibloading = '0.9'\nhip-launch.path = '{}'",
        repository().join("hip-launch").display()
    );
    let root = build_kernels(bench, "launch", &settings)?;
    fs::copy(workload().join("main.rs"), root.join("src/main.rs"))?;
    process::read(user_crate::cargo(&root).args(["build", "--release"]))?;

    for (version, directory) in [
        ("6.3", "runtime/lib"),
        ("6.4", "runtime-6.4/lib/x86_64-linux-gnu"),
        ("7.2", "runtime-7/lib/x86_64-linux-gnu"),
    ] {
        let runtime = setup::default_directory().join(directory);
        // With several GPUs, each launch asks the runtime for its device.
        for (count, gpus) in [("1 GPU", "gfx1100"), ("2 GPUs", "gfx1100,gfx90a")] {
            let times = nanoseconds(&runtime, gpus, &root.join("target/release/launch"))?;
            for (stream, pair) in ["default", "own"].iter().zip(times.chunks_exact(2)) {
                let (ours, bare) = (pair[0], pair[1]);
                let context =
                    format!("HIP {version}, {count}, {stream} stream, {ours} ns against {bare}");
                bench
                    .report
                    .figure(&context, ours / bare, "times", Goal::AtMost(1.1));
            }
        }
    }
    Ok(())
}

/// The numbers that the program prints on pretend GPUs whose kernels take no time.
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn nanoseconds(runtime: &Path, gpus: &str, program: &Path) -> Result<Vec<f64>> {
    let machine = simulator::Machine::new(&simulator::Runtime::in_directory(runtime)?, gpus)?;
    let output = machine.without_running_kernels().run(program, &[])?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    let mut numbers = Vec::new();
    for line in String::from_utf8_lossy(&output.stdout).lines() {
        numbers.push(line.parse()?);
    }
    Ok(numbers)
}

#[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
fn nanoseconds(_runtime: &Path, _gpus: &str, _program: &Path) -> Result<Vec<f64>> {
    Err("the simulator needs Linux on x86-64".into())
}

fn workload() -> PathBuf {
    repository().join("xtask/bench/launch")
}

/// Writes a package with the 500 instances and these settings, and builds them into `ours`.
fn build_kernels(bench: &Bench, name: &str, settings: &str) -> Result<PathBuf> {
    let root = bench.machine.scratch_path(name);
    fs::create_dir_all(root.join("src"))?;
    fs::copy(workload().join("gemv.hip"), root.join("gemv.hip"))?;
    fs::copy(repository().join("Cargo.lock"), root.join("Cargo.lock"))?;
    let manifest = format!(
        "[package]\nname = '{name}'\nedition = '2024'\npublish = false\n\n[workspace]\n\n\
         [package.metadata.hip-build]\ntargets = 'gfx90a gfx1100'\nheaders = 'builtin'\n\
         modules.kernels.sources = 'gemv.hip'\n{settings}\n"
    );
    fs::write(root.join("Cargo.toml"), manifest)?;
    let mut command = isolated_command(&bench.machine.cargo_hip_build);
    ours::choose_toolchain(&bench.machine, &mut command);
    process::read(
        command
            .current_dir(&root)
            .args(["build", "--out-dir", "ours"]),
    )?;
    Ok(root)
}

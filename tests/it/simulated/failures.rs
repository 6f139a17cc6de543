//! The failures at run time that the manual describes: that each happens, that its cure works, and
//! that `doctor` and `check_devices` foresee it.

use std::path::Path;
use std::process::Command;

use hip_build::bundle::CodeObject;
use hip_build::target::Processor;
use simulator::{Machine, Runtime};

use super::program::{link, stdout_of};
use crate::support::project::{Project, Run, kernel};
use crate::support::report::{assert_warns_once, warnings};
use crate::support::shell::script;
use crate::support::{run, runtimes, toolchains};

/// Launches a kernel on the device that its argument names, or on device 0.
const PROGRAM: &str = r#"#include <hip/hip_runtime.h>
#include <cstdio>
__device__ int result;
__global__ void answer() { result = 42; }
int main(int count, char** arguments) {
  int value = 0;
  if (count > 1 && hipSetDevice(arguments[1][0] - '0') != hipSuccess) return 3;
  answer<<<1, 1>>>();
  if (hipGetLastError() != hipSuccess) return 1;
  if (hipMemcpyFromSymbol(&value, HIP_SYMBOL(result), sizeof value) != hipSuccess) return 2;
  std::printf("%d", value);
}"#;

/// Prints what `check_devices` says of its arguments.
const CHECK_DEVICES: &str = r#"include!("hip_build.rs");
fn main() {
    match ops::check_devices(std::env::args().skip(1)) {
        Ok(count) => print!("{count}"),
        Err(error) => print!("{error}"),
    }
}"#;

/// A package whose library is [`PROGRAM`] for gfx1100.
fn library() -> Option<Project> {
    let mut project = Project::new(&toolchains::clang22_hip64()?);
    project.set("HIPBUILD_LIB_DIR", toolchains::runtime()?);
    project.manifest("targets = 'gfx1100'\nlibraries.ops.sources = ['a.cu']");
    project.write("a.cu", PROGRAM);
    Some(project)
}

/// The same package with the runtime of its headers' release, since `doctor` warns of an older one.
fn library_for_doctor() -> Option<Project> {
    let mut project = library()?;
    project.set("HIPBUILD_LIB_DIR", runtimes::hip_6_4()?.directory());
    Some(project)
}

fn doctor(project: &Project) -> Run {
    project.run(&["doctor", "--json"])
}

fn doctor_warnings(project: &Project) -> String {
    warnings(&doctor(project)).join("\n")
}

fn launches_on(machine: &Machine, program: &Path, device: usize) -> bool {
    let output = machine.run(program, &[&device.to_string()]).unwrap();
    output.stdout == b"42"
}

#[test]
fn check_devices_counts_the_devices_on_which_a_launch_works() {
    let project = need!(library());
    project.build(&[]).says(0, &[]);
    let (source, checker) = (project.beside("out/check.rs"), project.beside("check"));
    std::fs::write(&source, CHECK_DEVICES).unwrap();
    run(Command::new("rustc")
        .args(["--edition=2021", "-o"])
        .args([&checker, &source]));
    let verdict = |gpus: &str| run(Command::new(&checker).args(gpus.split_terminator(',')));

    for runtime in [
        runtimes::hip_6_3(),
        runtimes::hip_6_4(),
        runtimes::hip_7_2(),
    ] {
        let runtime = need!(runtime);
        let program = link(&project, &runtime);
        for gpus in [
            "gfx1036",
            "gfx1036,gfx1100",
            "gfx1100,gfx1100",
            "gfx1100,gfx1036,gfx1100",
        ] {
            let usable = verdict(gpus).parse().unwrap_or(0);
            let machine = Machine::new(&runtime, gpus).unwrap();
            for device in 0..gpus.split(',').count() {
                let works = launches_on(&machine, &program, device);
                assert_eq!(
                    works,
                    device < usable,
                    "device {device} of {gpus}, {runtime:?}"
                );
            }
        }
        let machine = Machine::new(&runtime, "gfx1036,gfx1100").unwrap();
        let cured = machine.variable("HIP_VISIBLE_DEVICES", "1");
        assert_eq!(stdout_of(&cured, &program), "42");
    }

    assert_eq!(verdict(""), "0");
    let refusal = verdict("gfx1036,gfx1036,gfx1100");
    assert!(
        refusal.starts_with("no GPU code for `gfx1036`"),
        "{refusal}"
    );
    assert!(refusal.contains("HIP_VISIBLE_DEVICES=2"), "{refusal}");
    assert!(!verdict("gfx1036").contains("HIP_VISIBLE_DEVICES"));
}

/// Has `amdgpu-arch` report these GPUs to the project's commands.
fn pretend_gpus(project: &mut Project, gpus: &str) {
    let tool = project.beside("bin/amdgpu-arch");
    script(&tool, &format!("printf '%s\\n' {gpus}"));
    project.set(
        "PATH",
        format!("{}:/usr/bin", project.beside("bin").display()),
    );
}

#[test]
fn doctor_warns_of_an_uncovered_gpu_before_a_covered_one() {
    need!(toolchains::machine_without_gpu());
    let mut project = need!(library_for_doctor());
    pretend_gpus(&mut project, "gfx1100 gfx1036");
    assert_eq!(doctor_warnings(&project), "");

    pretend_gpus(&mut project, "gfx1100 gfx1036 gfx1100");
    assert_warns_once(
        &doctor(&project),
        &["GPU 1, a gfx1036", "HIP_VISIBLE_DEVICES=0,2,"],
    );

    pretend_gpus(&mut project, "gfx1036 gfx1100");
    let parts = [
        "first GPU, a gfx1036",
        "HIP 7.2 crashes",
        "HIP_VISIBLE_DEVICES=1, or add gfx1036",
    ];
    assert_warns_once(&doctor(&project), &parts);
    assert_eq!(doctor_warnings(project.set("HIP_VISIBLE_DEVICES", "1")), "");
}

#[test]
fn doctor_knows_why_a_gpu_has_no_code_or_may_lose_it() {
    need!(toolchains::machine_without_gpu());
    let mut project = need!(library_for_doctor());
    pretend_gpus(&mut project, "gfx1036 gfx1030");
    let ops = "libraries.ops.sources = ['a.cu']";

    project.manifest(&format!("targets = 'gfx1030'\n{ops}"));
    assert_warns_once(
        &doctor(&project),
        &["only while all its sources", "add gfx1036"],
    );

    let both = format!("targets = 'gfx1030 gfx1036'\n{ops}");
    project.manifest(&both);
    assert_eq!(doctor_warnings(&project), "");

    project.manifest(&format!("{both}\nlibraries.ops.only = ['gfx1030']"));
    assert_warns_once(&doctor(&project), &["`requires` that leaves gfx1036 out"]);
}

#[test]
fn a_first_gpu_without_code_is_an_error_until_hip_7_2_and_then_a_crash() {
    let project = need!(library());
    project.build(&[]).says(0, &[]);
    for (runtime, exit_code) in [(runtimes::hip_6_4(), Some(1)), (runtimes::hip_7_2(), None)] {
        let runtime = need!(runtime);
        let machine = Machine::new(&runtime, "gfx1036,gfx1100").unwrap();
        let output = machine.run(&link(&project, &runtime), &["1"]).unwrap();
        assert_eq!(output.status.code(), exit_code, "{runtime:?}");
    }
}

/// Whether the runtime, with comgr's cache on, gives two compressed bundles their own code.
fn tells_bundles_apart(runtime: &Runtime, project: &Project) -> bool {
    let machine = Machine::new(runtime, "gfx1100").unwrap();
    let mut hip = machine
        .variable("AMD_COMGR_CACHE", "1")
        .start_hip()
        .unwrap();
    ["a", "b"].into_iter().all(|name| {
        let module = hip
            .load(&project.output(&format!("k/{name}.hipfb")))
            .unwrap();
        CodeObject::parse(module.image()).unwrap().kernels()[0].name() == name
    })
}

#[test]
fn doctor_warns_of_the_comgr_that_confuses_compressed_bundles() {
    let mut project = Project::new(&need!(toolchains::clang22_builtin()));
    project.modules("gfx1100", "compress = true");
    project
        .write("k/a.hip", kernel("a"))
        .write("k/b.hip", kernel("b"));
    project.build(&[]).says(0, &[]);
    for (runtime, is_sound) in [(runtimes::hip_7_2(), true), (runtimes::hip_6_4(), false)] {
        let runtime = need!(runtime);
        assert_eq!(tells_bundles_apart(&runtime, &project), is_sound);
        let text = doctor_warnings(project.set("HIPBUILD_LIB_DIR", runtime.directory()));
        assert_eq!(text.contains("AMD_COMGR_CACHE=0"), !is_sound, "{text}");
    }
    assert_eq!(doctor_warnings(project.set("AMD_COMGR_CACHE", "0")), "");
    project.unset("AMD_COMGR_CACHE").modules("gfx1100", "");
    assert_eq!(doctor_warnings(&project), "");
}

#[test]
fn doctor_warns_that_the_device_library_path_reaches_the_runtime() {
    let mut project = need!(library());
    let report = doctor(&project).json();
    let libraries = report["toolchains"][0]["device_libraries"]
        .as_str()
        .unwrap();
    let text = doctor_warnings(project.set("HIP_DEVICE_LIB_PATH", libraries));
    assert!(text.contains("the HIP runtime reads it too"), "{text}");

    project.build(&[]).says(0, &[]);
    let of_hip_7 = need!(toolchains::clang22_hip7())
        .device_libraries()
        .unwrap();
    let of_hip_7 = of_hip_7.to_str().unwrap();
    // HIP 6.4 can read the libraries of this project, which are its own.
    for (runtime, too_new) in [
        (runtimes::hip_6_3(), libraries),
        (runtimes::hip_6_3(), of_hip_7),
        (runtimes::hip_6_4(), of_hip_7),
    ] {
        let runtime = need!(runtime);
        let program = link(&project, &runtime);
        let machine = Machine::new(&runtime, "gfx1100").unwrap();
        assert!(launches_on(&machine, &program, 0));
        let machine = machine.variable("HIP_DEVICE_LIB_PATH", too_new);
        assert!(!launches_on(&machine, &program, 0), "{runtime:?}");
    }
}

#[test]
fn doctor_names_the_chips_that_each_runtime_does_not_see() {
    let project = Project::new(&need!(toolchains::clang22_builtin()));
    project.write("k/a.hip", kernel("a"));
    // The pretend driver is too new for the chips before gfx801.
    let names = Processor::all().iter().map(Processor::name);
    let mut chips: Vec<_> = names.skip_while(|name| *name != "gfx801").collect();
    chips.retain(|name| !name.ends_with("-generic"));

    for (runtime, release) in [
        (runtimes::hip_6_3(), "6.3"),
        (runtimes::hip_6_4(), "6.4"),
        (runtimes::hip_7_2(), "7.2"),
    ] {
        let runtime = need!(runtime);
        let mut unseen = chips.clone();
        unseen.retain(|chip| !sees(&runtime, chip));
        project.modules(
            &chips.join(" "),
            &format!("min-hip = '{release}'\ncollapse = 'none'"),
        );
        // The compiler lacks some of these chips too, which is an error besides the warning.
        let warning = format!(
            "HIP {release} (`min-hip`) does not know {}, and",
            unseen.join(", ")
        );
        project.run(&["doctor"]).says(1, &[&warning]);
    }
}

fn sees(runtime: &Runtime, chip: &str) -> bool {
    let Ok(machine) = Machine::new(runtime, chip) else {
        // The driver has no number for `gfx1250-strict`.
        return false;
    };
    let mut hip = machine.without_running_kernels().start_hip().unwrap();
    hip.device_names().is_ok_and(|names| !names.is_empty())
}

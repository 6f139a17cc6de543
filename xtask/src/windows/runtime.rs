//! The checks that need a HIP runtime, for which there is a stand-in.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use super::machine::{LLVM, Machine, on_windows};
use super::outcome::Outcome;
use super::package::{INCLUDE, MODULES, Package};
use super::stand_ins::make_hip_runtime;
use crate::{Result, repository, setup};

/// The names under which AMD's drivers and SDKs ship the runtime.
const DLL_NAMES: [&str; 3] = ["amdhip64_7.dll", "amdhip64_6.dll", "amdhip64.dll"];

/// A kernel and its launcher. HIP's headers need those of MSVC, so it declares what it uses of them.
const LIBRARY: &str = r#"
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void*, dim3, dim3, void**, unsigned long long, void*);
extern "C" int __hipPushCallConfiguration(dim3, dim3, unsigned long long = 0, void* = nullptr);
extern "C" __attribute__((global)) void scale(long* out) { *out *= 2; }
extern "C" void launch_scale() { scale<<<dim3{1, 1, 1}, dim3{1, 1, 1}>>>(nullptr); }
"#;

/// A static library is built with an SDK that nothing names, and registers its kernel before `main`.
pub(super) fn static_library(machine: &Machine) -> Result {
    let package = Package::with_module(machine, "library", "package")?;
    package.write("ops.cu", LIBRARY)?;
    let main = "unsafe extern \"C\" { safe fn launch_scale(); }\nfn main() { launch_scale() }";
    package.write("src/main.rs", main)?;

    // The other checks are of a machine without an SDK, so this one goes when the check ends.
    let maker = machine.on_drive("Program Files/AMD");
    let _ = fs::remove_dir_all(&maker);
    let _removed = tempfile::Builder::new()
        .prefix("AMD")
        .rand_bytes(0)
        .tempdir_in(machine.on_drive("Program Files"))?;
    let sdk = maker.join("ROCm/7.2");
    lay_out_sdk(machine, &sdk)?;

    for rdc in [false, true] {
        package.write_manifest(&format!(
            "targets = 'gfx1100'\nlibraries.ops = {{ sources = 'ops.cu', rdc = {rdc}, flags = ['-nogpuinc', '-nogpulib'] }}"
        ))?;
        // This is in place of Microsoft's lib.exe.
        Outcome::of(package.cargo(&["build"]).env("AR", "llvm-lib"))?;
        let program = machine.on_drive("target/debug/library.exe");
        // A program finds a DLL in the directory in which it is started, too.
        Outcome::of(&mut machine.command(&program, &sdk.join("bin")))?
            .says(&["the runtime launches", "scale"])?;
        let mut verify = package.hip_build("verify")?;
        Outcome::of(verify.arg(on_windows(&program)))?.says(&["needs amdhip64_7.dll"])?;
    }
    // Its trial compile has HIP's headers, and so lacks those of MSVC.
    Outcome::with_status(1, &mut package.hip_build("doctor")?)?
        .says(&[
            r"AMD\ROCm\7.2\lib\amdhip64.lib",
            "Visual Studio's build tools",
        ])?
        .has_only_backslashes()?;
    Ok(())
}

/// Arranges our clang, the headers and device libraries of Linux's HIP, and the stand-in as the HIP SDK.
fn lay_out_sdk(machine: &Machine, sdk: &Path) -> Result {
    let of_linux = setup::default_directory().join("hip-7");
    for directory in ["bin", "lib"] {
        fs::create_dir_all(sdk.join(directory))?;
    }
    for program in fs::read_dir(machine.on_drive(LLVM).join("bin"))? {
        let program = program?;
        fs::hard_link(program.path(), sdk.join("bin").join(program.file_name()))?;
    }
    symlink(
        machine.on_drive(LLVM).join("lib/clang"),
        sdk.join("lib/clang"),
    )?;
    symlink(of_linux.join("include"), sdk.join("include"))?;
    symlink(
        of_linux.join("lib/llvm-22/lib/clang/22/amdgcn"),
        sdk.join("amdgcn"),
    )?;
    make_hip_runtime(
        machine,
        &sdk.join("bin").join(DLL_NAMES[0]),
        &sdk.join("lib"),
    )
}

/// hip-launch finds the runtime under each of its names, and says so if there is none.
pub(super) fn launch(machine: &Machine) -> Result {
    let package = Package::with_module(machine, "launcher", "package")?;
    let dependency = on_windows(&repository().join("hip-launch"));
    package.write_manifest(&format!(
        "launch = true\n{MODULES}\n[dependencies]\nhip-launch.path = '{dependency}'"
    ))?;
    let main = r#"fn main() {
        let gpu = hip_launch::Launcher::new().unwrap_or_else(|error| panic!("{error}"));
        let args = kernels::fill::FillArgs { out: std::ptr::null_mut() };
        unsafe { gpu.launch(hip_launch::Grid::linear(1, 64), args) }.unwrap();
    }"#;
    package.write("src/main.rs", &format!("{INCLUDE}\n{main}"))?;
    Outcome::of(&mut package.cargo(&["build"]))?;
    let program = machine.on_drive("target/debug/launcher.exe");
    let run = || machine.command(&program, &package.root);

    let without = Outcome::with_status(101, &mut run())?;
    without
        .says(&["cannot open a HIP runtime", "HIP SDK"])?
        .says(&DLL_NAMES)?;
    for name in DLL_NAMES {
        let sdk = package.root.join(name.replace('.', " "));
        let programs = sdk.join("bin");
        fs::create_dir_all(&programs)?;
        make_hip_runtime(machine, &programs.join(name), &sdk)?;
        for (variable, directory) in [("HIP_PATH", &sdk), ("WINEPATH", &programs)] {
            Outcome::of(run().env(variable, on_windows(directory)))?
                .says(&["the runtime launches", "fill"])?;
        }
    }
    Ok(())
}

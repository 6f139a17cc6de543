//! Resolving the target `native` to the GPUs of this machine.

use std::path::{Path, PathBuf};

use super::places;
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::sys::{Command, Env, Runner, fs};
use crate::target::{Target, TargetList};

/// Where the kernel's AMD compute driver describes its devices, with a directory for each node.
const TOPOLOGY: &str = "sys/devices/virtual/kfd/kfd/topology/nodes";

/// The variable that makes the runtime treat every GPU as another chip. With `_` and the number of
/// a node after it, it does so for that node alone.
const OVERRIDE: &str = "HSA_OVERRIDE_GFX_VERSION";

/// The targets of `list`, with this machine's GPUs in place of `native`. If the list does not have
/// `native`, the machine is not examined.
pub(crate) fn resolve_native(
    list: &TargetList,
    system: &Path,
    env: &Env,
    runner: &Runner,
) -> Result<Vec<Target>> {
    let listed = list.targets();
    let mut targets = listed.to_vec();
    if !list.has_native() {
        return Ok(targets);
    }
    for gpu in gpus_of_machine(system, env, runner)? {
        // A chip that is listed too keeps the settings that it is listed with.
        let is_listed = listed
            .iter()
            .any(|target| target.processor() == gpu.processor());
        if !is_listed {
            targets.push(gpu);
        }
    }
    let resolved = TargetList::from_targets(targets)
        .map_err(|error| Error::new(ErrorKind::Config, Problem::new(error.to_string())))?;
    Ok(resolved.targets().to_vec())
}

/// The GPUs in the driver's topology, or else those that `amdgpu-arch` prints. It is an error if
/// there are none.
fn gpus_of_machine(system: &Path, env: &Env, runner: &Runner) -> Result<Vec<Target>> {
    let topology = system.join(TOPOLOGY);
    let mut gpus = gpus_in_topology(&topology, env)?;
    if gpus.is_empty()
        && let Some(program) = find_amdgpu_arch(system, env)
    {
        gpus = run_amdgpu_arch(&program, runner)?;
    }
    if gpus.is_empty() {
        return Err(no_gpu(&format!(
            "there is no GPU in {} or known to amdgpu-arch",
            topology.display()
        )));
    }
    Ok(gpus)
}

/// The GPUs that the driver describes, each as the chip that the runtime takes it for.
fn gpus_in_topology(topology: &Path, env: &Env) -> Result<Vec<Target>> {
    let mut gpus = Vec::new();
    for node in fs::newest_first(topology, "") {
        if let Some(real_chip) = chip_of_node(&node) {
            gpus.push(override_for_node(&node, env)?.unwrap_or(real_chip));
        }
    }
    Ok(gpus)
}

/// The chip of the node with this directory. A node that is a CPU has none.
fn chip_of_node(node: &Path) -> Option<Target> {
    let properties = std::fs::read_to_string(node.join("properties")).ok()?;
    let version = properties
        .lines()
        .find_map(|line| line.strip_prefix("gfx_target_version "))?;
    Target::from_kfd_version(version.trim().parse().ok()?)
}

/// The chip that [`OVERRIDE`] tells the runtime to take a node for. The topology does not show it.
fn override_for_node(node: &Path, env: &Env) -> Result<Option<Target>> {
    let number = node.file_name().unwrap_or_default().to_string_lossy();
    for variable in [format!("{OVERRIDE}_{number}"), OVERRIDE.to_owned()] {
        let Some(value) = env.get(&variable) else {
            continue;
        };
        let Some(chip) = parse_gfx_version(&value) else {
            let problem = Problem::new(format!(
                "{variable} is set to `{value}`, which is not a GPU"
            ))
            .with_help("write it as 10.3.0, or unset it");
            return Err(Error::new(ErrorKind::Config, problem));
        };
        return Ok(Some(chip));
    }
    Ok(None)
}

/// The chip with a version in the form `MAJOR.MINOR.STEPPING`: gfx90a for `9.0.10`.
fn parse_gfx_version(version: &str) -> Option<Target> {
    let mut numbers = Vec::new();
    for number in version.trim().split('.') {
        numbers.push(number.parse::<u8>().ok()?);
    }
    let [major, minor, stepping] = numbers[..] else {
        return None;
    };
    format!("gfx{major}{minor:x}{stepping:x}").parse().ok()
}

/// Looks for `amdgpu-arch` on `PATH`, beside the named compiler, in an installation, and in the
/// system's LLVM.
fn find_amdgpu_arch(system: &Path, env: &Env) -> Option<PathBuf> {
    let mut directories = env.path_directories();
    if let Some(name) = env.get("HIPBUILD_COMPILER")
        && let Some(compiler) = env.which(name)
        && let Some(directory) = fs::resolved(&compiler).parent()
    {
        directories.push(directory.to_owned());
    }

    let mut roots: Vec<_> = ["ROCM_PATH", "HIP_PATH"]
        .into_iter()
        .filter_map(|variable| env.path(variable))
        .collect();
    roots.push(system.join("opt/rocm"));
    for root in roots {
        for name in places::PROGRAM_DIRECTORIES {
            directories.push(root.join(name));
        }
    }
    directories.extend(places::system_llvm_program_directories(system));

    directories
        .iter()
        .find_map(|directory| env.which(directory.join("amdgpu-arch")))
}

/// The GPUs that `amdgpu-arch` prints.
fn run_amdgpu_arch(program: &Path, runner: &Runner) -> Result<Vec<Target>> {
    let no_arguments: [&str; 0] = [];
    let run = runner.run(&Command::new(program, no_arguments))?;
    // The program fails on a machine that has no GPU.
    if !run.status.success() {
        return Ok(Vec::new());
    }
    match TargetList::parse(&run.stdout) {
        Ok(list) => Ok(list.targets().to_vec()),
        Err(error) => Err(no_gpu(&format!(
            "the answer of {} names none: {error}",
            program.display()
        ))),
    }
}

/// The error for a machine on which no GPU is found. `finding` is the end of the sentence.
fn no_gpu(finding: &str) -> Error {
    let problem = Problem::new(format!(
        "the target `native` needs an AMD GPU, and {finding}"
    ))
    .with_help("name the GPUs to build for in `targets` or HIPBUILD_TARGETS, such as gfx1100");
    Error::new(ErrorKind::Config, problem)
}

//! Resolving the target `native` to the GPUs of this machine.

use std::path::{Path, PathBuf};

use super::places;
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::path_text::PathText;
use crate::sys::{Command, Env, Runner, fs};
use crate::target::{Target, TargetList};

/// Where the kernel's AMD compute driver describes its devices, with a directory for each node.
const TOPOLOGY: &str = "sys/devices/virtual/kfd/kfd/topology/nodes";

/// The device through which WSL reaches the GPUs. It is made anew at each start.
const DEVICE_OF_WSL: &str = "dev/dxg";

/// The log to which Windows adds when it sets up a device, below its own directory.
const LOG_OF_WINDOWS_DEVICES: &str = "INF/setupapi.dev.log";

/// The variable that makes the runtime treat every GPU as another chip. With `_` and the number of
/// a node after it, it does so for that node alone.
const OVERRIDE: &str = "HSA_OVERRIDE_GFX_VERSION";

/// With the value 0, this makes the runtime take the first revision of a chip for its strict form.
const STRICT_SWITCH: &str = "HSA_DISABLE_GFX12_STRICT";

/// The bits of a node's `capability` that hold the revision of its chip.
const REVISION_BITS: u32 = 0xf << 22;

/// LLVM's program that prints a machine's GPUs, under its old name and its new one.
const GPU_LISTERS: [&str; 2] = ["amdgpu-arch", "offload-arch"];

/// How the names of other makers' GPUs start in that program's answer.
const OTHER_MAKERS: [&str; 2] = ["sm_", "Intel"];

const NAME_THE_GPUS: &str =
    "name the GPUs to build for in `targets` or HIPBUILD_TARGETS, such as gfx1100";

/// The targets of `list`, with this machine's GPUs in place of `native`. If the list does not have
/// `native`, the machine is not examined.
pub(crate) fn resolve_native(
    list: &TargetList,
    system: Option<&Path>,
    env: &Env,
    runner: &Runner,
) -> Result<Vec<Target>> {
    let listed = list.targets();
    let mut targets = listed.to_vec();
    if !list.has_native() {
        return Ok(targets);
    }
    let gpus = gpus_in_order(system, env, runner)?;
    if gpus.is_empty() {
        return Err(no_gpu(system));
    }
    for gpu in gpus {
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

/// The GPUs in the driver's topology, or else those that LLVM's tool prints. Their order is that of
/// the runtime's device numbers.
pub(crate) fn gpus_in_order(
    system: Option<&Path>,
    env: &Env,
    runner: &Runner,
) -> Result<Vec<Target>> {
    if let Some(system) = system {
        let gpus = gpus_in_topology(&system.join(TOPOLOGY), env)?;
        if !gpus.is_empty() {
            return Ok(gpus);
        }
    }
    match find_gpu_lister(system, env) {
        Some(program) => gpus_listed_by(&program, runner),
        None => Ok(Vec::new()),
    }
}

/// The files that appear, vanish or get a later time when the machine gets another GPU. Not all of
/// them exist.
pub(crate) fn signs_of_gpus(system: Option<&Path>, env: &Env) -> Vec<PathBuf> {
    let mut signs = Vec::new();
    if let Some(system) = system {
        // The driver makes these files anew whenever it starts, and when a GPU comes or goes.
        let topology = system.join(TOPOLOGY);
        let mut nodes = fs::newest_first(&topology, "");
        nodes.push(topology.join(nodes.len().to_string()));
        signs.extend(nodes.iter().map(|node| node.join("properties")));
        signs.push(system.join(DEVICE_OF_WSL));
    }
    if let Some(windows) = env.unwatched("SystemRoot") {
        signs.push(Path::new(&windows).join(LOG_OF_WINDOWS_DEVICES));
    }
    signs
}

/// The GPUs that the driver describes, each as the chip that the runtime takes it for.
fn gpus_in_topology(topology: &Path, env: &Env) -> Result<Vec<Target>> {
    let mut gpus = Vec::new();
    for node in fs::newest_first(topology, "").into_iter().rev() {
        if let Some(real_chip) = chip_of_node(&node, env) {
            gpus.push(override_for_node(&node, env)?.unwrap_or(real_chip));
        }
    }
    Ok(gpus)
}

/// The chip of the node with this directory. A node that is a CPU has none.
fn chip_of_node(node: &Path, env: &Env) -> Option<Target> {
    let properties = std::fs::read_to_string(node.join("properties")).ok()?;
    let property = |name: &str| {
        let mut pairs = properties.lines().filter_map(|line| line.split_once(' '));
        let (_, value) = pairs.find(|(key, _)| *key == name)?;
        value.trim().parse::<u32>().ok()
    };
    let chip = Target::from_kfd_version(property("gfx_target_version")?)?;
    let is_first_revision = property("capability").is_some_and(|bits| bits & REVISION_BITS == 0);
    if let Ok(strict) = format!("{chip}-strict").parse::<Target>()
        && strict.info().is_some()
        && is_first_revision
        && env.get(STRICT_SWITCH).as_deref() == Some("0")
    {
        return Some(strict);
    }
    Some(chip)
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

/// Looks for one of [`GPU_LISTERS`] on `PATH`, beside the named compiler, in an installation, and in
/// the system's LLVM.
fn find_gpu_lister(system: Option<&Path>, env: &Env) -> Option<PathBuf> {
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
    roots.extend(system.map(|system| system.join("opt/rocm")));
    for root in roots {
        for name in places::PROGRAM_DIRECTORIES {
            directories.push(root.join(name));
        }
    }
    directories.extend(places::system_llvm_program_directories(system));

    for directory in directories {
        for name in GPU_LISTERS {
            if let Some(program) = env.which(directory.join(name)) {
                return Some(program);
            }
        }
    }
    None
}

/// The AMD GPUs that one of [`GPU_LISTERS`] prints.
fn gpus_listed_by(program: &Path, runner: &Runner) -> Result<Vec<Target>> {
    let no_arguments: [&str; 0] = [];
    let run = runner.run(&Command::new(program, no_arguments))?;
    // The program fails on a machine that has no GPU.
    if !run.status.success() {
        return Ok(Vec::new());
    }
    let mut gpus = Vec::new();
    for name in run.stdout.lines().map(str::trim) {
        if name.is_empty() || OTHER_MAKERS.iter().any(|start| name.starts_with(start)) {
            continue;
        }
        let target: Target = name.parse().map_err(|error| {
            let problem = Problem::new(format!(
                "cannot read the GPUs that {} lists: {error}",
                program.native()
            ));
            Error::new(ErrorKind::Config, problem.with_help(NAME_THE_GPUS))
        })?;
        // Some releases list the generic of each chip as if it were another GPU.
        if !target.is_generic() {
            gpus.push(target);
        }
    }
    Ok(gpus)
}

/// The error for a machine on which no GPU is found.
fn no_gpu(system: Option<&Path>) -> Error {
    let in_topology = match system {
        Some(system) => format!("in {} or ", system.join(TOPOLOGY).native()),
        None => String::new(),
    };
    let problem = Problem::new(format!(
        "the target `native` needs an AMD GPU, and there is no GPU {in_topology}known to {}",
        GPU_LISTERS.join(" or ")
    ));
    Error::new(ErrorKind::Config, problem.with_help(NAME_THE_GPUS))
}

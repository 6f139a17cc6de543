//! `native`: the GPUs of this machine.

use std::path::{Path, PathBuf};

use crate::error::{Error, ErrorKind, Problem, Result};
use crate::sys::{Command, Env, Runner, fs};
use crate::target::{Target, TargetList};

/// Where the kernel's AMD compute driver describes its devices.
const TOPOLOGY: &str = "sys/devices/virtual/kfd/kfd/topology/nodes";

const OVERRIDE: &str = "HSA_OVERRIDE_GFX_VERSION";

/// The list with this machine's GPUs in place of `native`. A list without it runs no probe.
pub(crate) fn resolve_native(
    list: &TargetList,
    system: &Path,
    env: &Env,
    runner: &Runner,
) -> Result<Vec<Target>> {
    let mut targets = list.targets().to_vec();
    if !list.has_native() {
        return Ok(targets);
    }
    let topology = system.join(TOPOLOGY);
    let mut found = in_topology(&topology, env)?;
    if found.is_empty()
        && let Some(tool) = tool(system, env)
    {
        found = known_to(&tool, runner)?;
    }
    if found.is_empty() {
        let problem = Problem::new(format!(
            "the target `native` needs an AMD GPU, and there is no GPU in {} or known to \
             amdgpu-arch",
            topology.display()
        ))
        .with_help("name the GPUs to build for in `targets` or HIPBUILD_TARGETS, such as gfx1100");
        return Err(Error::new(ErrorKind::Config, problem));
    }
    // A chip that is listed too keeps the settings that it is listed with.
    found.retain(|gpu| {
        !list
            .targets()
            .iter()
            .any(|listed| listed.processor() == gpu.processor())
    });
    targets.extend(found);
    let list = TargetList::from_targets(targets)
        .map_err(|error| Error::new(ErrorKind::Config, Problem::new(error.to_string())))?;
    Ok(list.targets().to_vec())
}

/// The GPUs that `amdgpu-arch` prints. It fails on a machine that has none.
fn known_to(tool: &Path, runner: &Runner) -> Result<Vec<Target>> {
    let run = runner.run(&Command::new(tool, [""; 0]))?;
    if !run.status.success() {
        return Ok(Vec::new());
    }
    let list = TargetList::parse(&run.stdout).map_err(|error| {
        let problem = Problem::new(format!(
            "the target `native` needs an AMD GPU, and the answer of {} names none: {error}",
            tool.display()
        ))
        .with_help("name the GPUs to build for in `targets` or HIPBUILD_TARGETS, such as gfx1100");
        Error::new(ErrorKind::Config, problem)
    })?;
    Ok(list.targets().to_vec())
}

fn in_topology(nodes: &Path, env: &Env) -> Result<Vec<Target>> {
    let gpu = |node: PathBuf| {
        let properties = std::fs::read_to_string(node.join("properties")).ok()?;
        let version = properties
            .lines()
            .find_map(|line| line.strip_prefix("gfx_target_version "))?;
        let target = Target::from_kfd_version(version.trim().parse().ok()?)?;
        Some(pretended(&node.file_name()?.to_string_lossy(), env).unwrap_or(Ok(target)))
    };
    fs::newest_first(nodes, "")
        .into_iter()
        .filter_map(gpu)
        .collect()
}

/// The chip as which the runtime is told to treat a node. The topology does not show it.
fn pretended(node: &str, env: &Env) -> Option<Result<Target>> {
    let names = [format!("{OVERRIDE}_{node}"), OVERRIDE.to_owned()];
    let (value, name) = names
        .into_iter()
        .find_map(|name| Some((env.get(&name)?, name)))?;
    let numbers: Option<Vec<u8>> = value
        .trim()
        .split('.')
        .map(|number| number.parse().ok())
        .collect();
    let target = match numbers.as_deref() {
        Some(&[major, minor, stepping]) => format!("gfx{major}{minor:x}{stepping:x}").parse().ok(),
        _ => None,
    };
    Some(target.ok_or_else(|| {
        let problem = Problem::new(format!("{name} is set to `{value}`, which is not a GPU"))
            .with_help("write it as 10.3.0, or unset it");
        Error::new(ErrorKind::Config, problem)
    }))
}

/// `amdgpu-arch`: on `PATH`, beside the named compiler, or in an installation.
fn tool(system: &Path, env: &Env) -> Option<PathBuf> {
    let compiler = env
        .get("HIPBUILD_COMPILER")
        .and_then(|it| env.which(it))
        .map(|it| fs::resolved(&it));
    let roots = [
        env.path("ROCM_PATH"),
        env.path("HIP_PATH"),
        Some(system.join("opt/rocm")),
    ]
    .into_iter()
    .flatten();
    let installed = roots
        .flat_map(|root| ["lib/llvm/bin", "llvm/bin", "bin"].map(|directory| root.join(directory)));
    let llvms = fs::newest_first(&system.join("usr/lib"), "llvm-")
        .into_iter()
        .map(|llvm| llvm.join("bin"));
    let directories = env
        .path_directories()
        .into_iter()
        .chain(compiler.and_then(|it| Some(it.parent()?.to_owned())));
    directories
        .chain(installed)
        .chain(llvms)
        .find_map(|directory| env.which(directory.join("amdgpu-arch")))
}

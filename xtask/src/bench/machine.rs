//! What we and the peers get alike: the compiler, the HIP installation, the job count, the
//! environment and a scratch directory.

use std::ffi::OsStr;
use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::options::Options;
use crate::{Result, process, repository, setup};

/// Seventeen chips, as a project that supports current AMD GPUs might list them.
pub(super) const TARGETS: &str = "gfx908 gfx90a gfx942 gfx950 gfx1030 gfx1031 gfx1032 gfx1033 \
                                  gfx1034 gfx1035 gfx1036 gfx1100 gfx1101 gfx1102 gfx1151 gfx1200 \
                                  gfx1201";

/// The prefixes of the environment variables that could change what we or the peers do.
const CLEARED_PREFIXES: [&str; 11] = [
    "HIP",
    "ROCM_",
    "SCCACHE_",
    "CCC_",
    "RUSTC_WRAPPER",
    "CXXFLAGS",
    "CARGO_MAKEFLAGS",
    "CARGO_TARGET_DIR",
    "MAKEFLAGS",
    "OFFLOAD_",
    "DOCS_RS",
];

/// The programs and directories with which the benchmark runs.
pub(super) struct Machine {
    pub(super) clang: PathBuf,
    /// The root of the HIP installation.
    pub(super) hip: PathBuf,
    /// The directory with that installation's device libraries.
    pub(super) device_libraries: PathBuf,
    /// The program that is measured, built for release.
    pub(super) cargo_hip_build: PathBuf,
    pub(super) jobs: NonZeroUsize,
    max_kernels: usize,
    scratch: TempDir,
}

impl Machine {
    /// Finds the toolchain, builds `cargo-hip-build`, and creates the scratch directory.
    pub(super) fn prepare(options: &Options<'_>) -> Result<Self> {
        let hip = setup::default_directory().join(options.hip);
        let device_libraries = find_device_libraries(&hip)?;
        let clang = find_program("clang-22")?;

        let target_directory = repository().join("target");
        let built = build_cargo_hip_build(&target_directory)?;
        // The system's temporary directory may be in memory, and a real build's output is not.
        let scratch = tempfile::Builder::new()
            .prefix("bench-")
            .tempdir_in(&target_directory)?;
        // We run a copy, so that another `cargo build --release` cannot replace the program in the
        // middle of a run.
        let cargo_hip_build = scratch.path().join(built.file_name().unwrap_or_default());
        fs::copy(&built, &cargo_hip_build)?;
        Ok(Self {
            clang,
            hip,
            device_libraries,
            cargo_hip_build,
            jobs: options.jobs,
            max_kernels: options.max_kernels.get(),
            scratch,
        })
    }

    /// A path in the scratch directory, which is removed at the end.
    pub(super) fn scratch_path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// The sources of one of the workload's directories, as far as `--kernels` allows.
    pub(super) fn kernels(&self, set: &str) -> Result<Vec<PathBuf>> {
        let mut kernels = files_in(&workload_directory().join(set))?;
        kernels.truncate(self.max_kernels);
        Ok(kernels)
    }

    /// Describes the hardware and the toolchain, which anyone who quotes a figure must state too.
    pub(super) fn describe(&self) -> Result<String> {
        let cpu = cpu_model().unwrap_or_else(|| std::env::consts::ARCH.to_owned());
        let version = process::read(Command::new(&self.clang).arg("--version"))?;
        let compiler = version.lines().next().unwrap_or_default();
        let lines = [
            format!("machine    {cpu}, {} jobs", self.jobs),
            format!("compiler   {compiler}"),
            format!("headers    {}", self.hip.display()),
            format!("targets    {TARGETS}"),
        ];
        Ok(lines.join("\n"))
    }
}

/// The directory in a HIP installation that has the device library `ocml.bc`.
fn find_device_libraries(hip: &Path) -> Result<PathBuf> {
    for entry in walkdir::WalkDir::new(hip.join("lib")).into_iter().flatten() {
        if entry.file_name() == "ocml.bc" {
            let mut directory = entry.into_path();
            directory.pop();
            return Ok(directory);
        }
    }
    let hip = hip.display();
    Err(format!("{hip} has no device libraries: run `cargo xtask setup`").into())
}

/// Builds `cargo-hip-build` for release, and returns its path.
fn build_cargo_hip_build(target_directory: &Path) -> Result<PathBuf> {
    let mut command = process::cargo();
    command.args(["build", "--release", "--features", "cli"]);
    command.args(["--bin", "cargo-hip-build"]);
    command.arg("--target-dir").arg(target_directory);
    process::run(&mut command)?;
    let program = format!("release/cargo-hip-build{}", std::env::consts::EXE_SUFFIX);
    Ok(target_directory.join(program))
}

/// The name of the processor, as Linux reports it.
fn cpu_model() -> Option<String> {
    let cpuinfo = fs::read_to_string("/proc/cpuinfo").ok()?;
    for line in cpuinfo.lines() {
        if let Some((key, value)) = line.split_once(':')
            && key.starts_with("model name")
        {
            return Some(value.trim().to_owned());
        }
    }
    None
}

/// The directory with the kernels and headers that the benchmark builds.
pub(super) fn workload_directory() -> PathBuf {
    repository().join("xtask/bench")
}

/// The entries of a directory, sorted.
pub(super) fn files_in(directory: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(directory)
        .map_err(|error| format!("cannot read {}: {error}", directory.display()))?;
    let mut files = Vec::new();
    for entry in entries {
        files.push(entry?.path());
    }
    files.sort();
    Ok(files)
}

pub(super) fn find_program(name: &str) -> Result<PathBuf> {
    which::which(name)
        .map_err(|_| format!("`{name}` is not on PATH: run `cargo xtask setup`").into())
}

/// A command without the environment variables through which the developer's own settings would
/// reach it.
pub(super) fn isolated_command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    for (name, _) in std::env::vars_os() {
        if is_cleared(&name.to_string_lossy()) {
            command.env_remove(name);
        }
    }
    command
}

fn is_cleared(variable: &str) -> bool {
    CLEARED_PREFIXES
        .iter()
        .any(|prefix| variable.starts_with(prefix))
}

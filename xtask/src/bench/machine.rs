//! What every contestant gets alike: compiler, HIP installation, job count, environment and a
//! scratch directory.

use std::ffi::OsStr;
use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::{Result, process, repository, setup};

/// Seventeen chips, as a project that supports current AMD GPUs might list them.
pub(super) const TARGETS: &str = "gfx908 gfx90a gfx942 gfx950 gfx1030 gfx1031 gfx1032 gfx1033 \
                                  gfx1034 gfx1035 gfx1036 gfx1100 gfx1101 gfx1102 gfx1151 gfx1200 \
                                  gfx1201";

/// Variables that begin like this could change what a contestant does.
const CLEARED: [&str; 10] = [
    "HIP",
    "ROCM_",
    "SCCACHE_",
    "CCC_",
    "RUSTC_WRAPPER",
    "CXXFLAGS",
    "CARGO_MAKEFLAGS",
    "MAKEFLAGS",
    "OFFLOAD_",
    "DOCS_RS",
];

pub(super) struct Options {
    hip: String,
    jobs: NonZeroUsize,
    kernels: NonZeroUsize,
}

impl Options {
    /// The options, and the other words.
    pub(super) fn parse<'a>(arguments: &[&'a str]) -> Result<(Self, Vec<&'a str>)> {
        let mut options = Self {
            hip: "hip-7".into(),
            jobs: std::thread::available_parallelism()?,
            kernels: NonZeroUsize::MAX,
        };
        let (mut words, mut rest) = (arguments.iter().copied(), Vec::new());
        while let Some(word) = words.next() {
            let mut value = || {
                words
                    .next()
                    .ok_or_else(|| format!("`{word}` needs a value"))
            };
            let number = |text: &str| {
                text.parse()
                    .map_err(|_| format!("`{word}` needs a positive number, not `{text}`"))
            };
            match word {
                "--hip" => options.hip = value()?.into(),
                "--jobs" => options.jobs = number(value()?)?,
                "--kernels" => options.kernels = number(value()?)?,
                _ => rest.push(word),
            }
        }
        Ok((options, rest))
    }
}

pub(super) struct Machine {
    pub(super) clang: PathBuf,
    pub(super) hip: PathBuf,
    pub(super) device_libraries: PathBuf,
    /// `cargo-hip-build`, built for release.
    pub(super) product: PathBuf,
    pub(super) jobs: NonZeroUsize,
    most_kernels: usize,
    scratch: TempDir,
}

impl Machine {
    pub(super) fn prepare(options: Options) -> Result<Self> {
        let Options { hip, jobs, kernels } = options;
        let hip = setup::default_directory().join(hip);
        let mut files = walkdir::WalkDir::new(hip.join("lib")).into_iter().flatten();
        let mut device_libraries = files
            .find(|file| file.file_name() == "ocml.bc")
            .ok_or_else(|| {
                format!(
                    "{} has no device libraries: run `cargo xtask setup`",
                    hip.display()
                )
            })?
            .into_path();
        device_libraries.pop();
        let clang = program("clang-22")?;

        let target = repository().join("target");
        let build = [
            "build",
            "--release",
            "--features",
            "cli",
            "--bin",
            "cargo-hip-build",
            "--target-dir",
        ];
        process::run(process::cargo().args(build).arg(&target))?;
        let product = target.join(format!(
            "release/cargo-hip-build{}",
            std::env::consts::EXE_SUFFIX
        ));
        // Not in the system's temporary directory, which may be in memory where a real build's
        // output is not.
        let scratch = tempfile::Builder::new()
            .prefix("bench-")
            .tempdir_in(&target)?;
        // A copy, so that another `cargo build --release` cannot replace it in the middle of a run.
        let copy = scratch.path().join(product.file_name().unwrap_or_default());
        fs::copy(&product, &copy)?;
        Ok(Self {
            clang,
            hip,
            device_libraries,
            product: copy,
            jobs,
            most_kernels: kernels.get(),
            scratch,
        })
    }

    /// A path in the scratch directory, which is removed at the end.
    pub(super) fn directory(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// The workload's `small` or `heavy` sources.
    pub(super) fn kernels(&self, set: &str) -> Result<Vec<PathBuf>> {
        let mut kernels = files_in(&workload().join(set))?;
        kernels.truncate(self.most_kernels);
        Ok(kernels)
    }

    /// What a quoted figure needs beside it.
    pub(super) fn describe(&self) -> Result<String> {
        let cpus = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
        let cpu = cpus
            .lines()
            .find_map(|line| Some(line.strip_prefix("model name")?.split_once(':')?.1.trim()));
        let version = process::read(Command::new(&self.clang).arg("--version"))?;
        Ok(format!(
            "machine    {}, {} jobs\ncompiler   {}\nheaders    {}\ntargets    {TARGETS}",
            cpu.unwrap_or(std::env::consts::ARCH),
            self.jobs,
            version.lines().next().unwrap_or_default(),
            self.hip.display(),
        ))
    }
}

pub(super) fn workload() -> PathBuf {
    repository().join("xtask/bench")
}

/// The entries of a directory, sorted.
pub(super) fn files_in(directory: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(directory)
        .map_err(|error| format!("cannot read {}: {error}", directory.display()))?;
    let mut files = entries
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<Vec<_>>>()?;
    files.sort();
    Ok(files)
}

pub(super) fn program(name: &str) -> Result<PathBuf> {
    which::which(name)
        .map_err(|_| format!("`{name}` is not on PATH: run `cargo xtask setup`").into())
}

/// A command that the developer's own settings do not reach.
pub(super) fn isolated(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    for (name, _) in std::env::vars_os() {
        if CLEARED
            .iter()
            .any(|prefix| name.to_string_lossy().starts_with(prefix))
        {
            command.env_remove(name);
        }
    }
    command
}

//! Cargo on crates that depend on `hip-build`.
//!
//! They all share one target directory, so `hip-build` and its dependencies compile once.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use super::toolchains::Toolchain;
use super::{repository, run};

/// The variables, besides `HIPBUILD_*`, by which the developer's shell could change a build.
const SETTINGS: [&str; 10] = [
    "DOCS_RS",
    "ROCM_PATH",
    "HIP_PATH",
    "HIP_CLANG_PATH",
    "HIP_DEVICE_LIB_PATH",
    "HIP_PLATFORM",
    "HIPCC",
    "RUSTC_WRAPPER",
    "CARGO_MAKEFLAGS",
    "MAKEFLAGS",
];

/// Where the programs and libraries of downstream crates appear.
pub(crate) fn artifacts() -> PathBuf {
    target_directory().join("debug")
}

/// The target directory of all downstream crates.
pub(crate) fn target_directory() -> PathBuf {
    repository().join("target/downstream")
}

/// Cargo in `directory`, with `toolchain` chosen as a user would choose it.
pub(crate) fn cargo(directory: &Path, toolchain: Option<&Toolchain>) -> Command {
    let mut command = Command::new(env!("CARGO"));
    let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    for name in
        names.filter(|name| name.starts_with("HIPBUILD_") || SETTINGS.contains(&name.as_str()))
    {
        command.env_remove(name);
    }
    command
        .current_dir(directory)
        .env("CARGO_TARGET_DIR", target_directory())
        .env("CARGO_TERM_COLOR", "never");
    command
        .env("CARGO_PROFILE_DEV_DEBUG", "false")
        .env("CARGO_INCREMENTAL", "0");
    if let Some(toolchain) = toolchain {
        command
            .env("HIPBUILD_COMPILER", &toolchain.compiler)
            .envs(toolchain.root.iter().map(|root| ("ROCM_PATH", root)));
    }
    command
}

/// Our command, in the directory and with the variables of one of Cargo's.
#[cfg(feature = "cli")]
pub(crate) fn command_like(cargo: &Command, args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-hip-build"));
    command
        .current_dir(cargo.get_current_dir().unwrap())
        .args(args);
    for (name, value) in cargo.get_envs() {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    command
}

/// What Cargo did.
pub(crate) struct Outcome {
    pub(crate) success: bool,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Outcome {
    /// Runs a command that may fail.
    pub(crate) fn of(command: &mut Command) -> Self {
        let output = command
            .output()
            .unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
        let [stdout, stderr] = [output.stdout, output.stderr]
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Self {
            success: output.status.success(),
            stdout,
            stderr,
        }
    }

    /// Runs a command that must succeed.
    #[track_caller]
    pub(crate) fn ok(command: &mut Command) -> Self {
        let outcome = Self::of(command);
        assert!(
            outcome.success,
            "{command:?} failed:\n{}\n{}",
            outcome.stdout, outcome.stderr
        );
        outcome
    }

    /// Whether Cargo compiled a crate or ran a build script.
    pub(crate) fn did_work(&self) -> bool {
        self.stderr
            .lines()
            .any(|line| line.trim_start().starts_with("Compiling "))
    }
}

/// A crate of one test's own, with a one-line build script. It stays on disk until that test runs
/// again.
pub(crate) struct Downstream {
    pub(crate) root: PathBuf,
}

impl Downstream {
    /// Writes the crate `name` with `tables` at the end of its manifest, and forgets its earlier
    /// builds.
    pub(crate) fn new(name: &str, tables: &str) -> Self {
        let root = target_directory().join("crates").join(name);
        let this = Self { root };
        for directory in [&this.root, &this.cache()] {
            if directory.exists() {
                fs::remove_dir_all(directory).unwrap();
            }
        }
        let package = format!("[package]\nname = '{name}'\nedition = '2024'\n\n[workspace]\n");
        let dependency = format!(
            "[build-dependencies]\nhip-build = {{ path = '{}' }}\n",
            repository().display()
        );
        this.write(
            "Cargo.toml",
            &format!("{package}\n{dependency}\n{tables}\n"),
        );
        this.write("Cargo.lock", lock_file());
        // Clippy would otherwise find the settings of our own library, further up.
        this.write("clippy.toml", "");
        this.write(
            "build.rs",
            "//! Compiles the kernels.\n\nfn main() {\n    hip_build::build();\n}\n",
        );
        this.write(
            "src/lib.rs",
            "//! Kernels.\n\ninclude!(concat!(env!(\"OUT_DIR\"), \"/hip_build.rs\"));\n",
        );
        run(this.cargo(None).args(["clean", "--package", name]));
        this
    }

    /// Writes a file of the crate.
    pub(crate) fn write(&self, path: &str, text: &str) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// Replaces `old`, which must be there, in a file of the crate.
    #[track_caller]
    pub(crate) fn edit(&self, path: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.root.join(path)).unwrap();
        assert!(text.contains(old), "{path} has no {old}");
        self.write(path, &text.replace(old, new));
    }

    /// Cargo in this crate.
    pub(crate) fn cargo(&self, toolchain: Option<&Toolchain>) -> Command {
        let mut command = cargo(&self.root, toolchain);
        command.env("HIPBUILD_CACHE_DIR", self.cache());
        command
    }

    /// Our command in this crate, with the variables that Cargo has there.
    #[cfg(feature = "cli")]
    pub(crate) fn command(&self, toolchain: Option<&Toolchain>, args: &[&str]) -> Command {
        command_like(&self.cargo(toolchain), args)
    }

    /// The crate's own cache. That of the target directory has the results of earlier test runs.
    fn cache(&self) -> PathBuf {
        let name = self.root.file_name().unwrap();
        target_directory().join("caches").join(name)
    }
}

/// The examples' lock file: with the same versions, a crate reuses what they compiled.
pub(crate) fn lock_file() -> &'static str {
    static TEXT: OnceLock<String> = OnceLock::new();
    TEXT.get_or_init(|| {
        let examples = repository().join("examples");
        run(cargo(&examples, None).args(["update", "--workspace"]));
        fs::read_to_string(examples.join("Cargo.lock")).unwrap()
    })
}

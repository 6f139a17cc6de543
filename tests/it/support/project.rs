//! A package in a temporary directory, and the command run on it in an environment of its own.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use super::toolchains::Toolchain;

/// A kernel that compiles with either kind of headers.
pub(crate) fn kernel(name: &str) -> String {
    format!(
        "#include <hip/hip_runtime.h>\nextern \"C\" __global__ void {name}(int* p) {{ \
         p[threadIdx.x] = HIPBUILD_WAVE_SIZE; }}\n"
    )
}

/// A package, with its output directory beside it.
pub(crate) struct Project {
    directory: tempfile::TempDir,
    headers: &'static str,
    variables: BTreeMap<OsString, OsString>,
}

/// How a run of the command ended.
#[derive(Debug)]
pub(crate) struct Run {
    pub(crate) status: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Project {
    /// An empty package whose environment has `PATH` alone.
    pub(crate) fn bare() -> Self {
        let variables = std::env::var_os("PATH")
            .map(|path| ("PATH".into(), path))
            .into_iter()
            .collect();
        Self {
            directory: tempfile::tempdir().unwrap(),
            headers: "builtin",
            variables,
        }
    }

    /// An empty package whose environment names this toolchain.
    pub(crate) fn new(toolchain: &Toolchain) -> Self {
        let mut project = Self::bare();
        project.set("HIPBUILD_COMPILER", &toolchain.compiler);
        if let Some(root) = &toolchain.root {
            project.headers = "hip";
            project.set("ROCM_PATH", root);
        }
        project
    }

    /// A path beside the package.
    pub(crate) fn beside(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    /// A path in the package.
    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.beside("package").join(name)
    }

    /// The content of a file in the output directory.
    #[track_caller]
    pub(crate) fn output(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.beside("out").join(name)).unwrap()
    }

    /// All published files by their names.
    pub(crate) fn outputs(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let out = self.beside("out");
        let files = walkdir::WalkDir::new(&out)
            .into_iter()
            .filter_entry(|it| it.file_name() != ".hip-build")
            .flatten();
        let read = |path: &Path| {
            (
                path.strip_prefix(&out).unwrap().to_owned(),
                std::fs::read(path).unwrap(),
            )
        };
        files
            .filter(|file| file.file_type().is_file())
            .map(|file| read(file.path()))
            .collect()
    }

    pub(crate) fn set(&mut self, name: &str, value: impl AsRef<OsStr>) -> &mut Self {
        self.variables
            .insert(name.into(), value.as_ref().to_owned());
        self
    }

    pub(crate) fn unset(&mut self, name: &str) -> &mut Self {
        self.variables.remove(OsStr::new(name));
        self
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
        self
    }

    /// Writes the manifest: `[package.metadata.hip-build]` has the toolchain's `headers` on line 6,
    /// then `settings`.
    pub(crate) fn manifest(&self, settings: &str) -> &Self {
        let package =
            "[package]\nname = \"sample\"\npublish = false\n\n[package.metadata.hip-build]";
        self.write(
            "Cargo.toml",
            format!("{package}\nheaders = \"{}\"\n{settings}\n", self.headers),
        )
    }

    /// The same with these targets, and the directory `k` as the module group `k`.
    pub(crate) fn modules(&self, targets: &str, settings: &str) -> &Self {
        self.manifest(&format!(
            "targets = \"{targets}\"\nmodules.k.sources = [\"k\"]\n{settings}"
        ))
    }

    /// The command, in the package's directory.
    pub(crate) fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-hip-build"));
        command
            .args(args)
            .current_dir(self.path(""))
            .env_clear()
            .envs(&self.variables);
        command
    }

    pub(crate) fn run(&self, args: &[&str]) -> Run {
        Run::of(&mut self.command(args))
    }

    /// Runs `build --json` into the output directory.
    pub(crate) fn build(&self, args: &[&str]) -> Run {
        self.run(&[&["build", "--json", "--out-dir", "../out"], args].concat())
    }

    /// The library's builder, on the same manifest, output directory and environment.
    pub(crate) fn builder(&self) -> hip_build::Build {
        let mut build = hip_build::Build::from_metadata();
        build
            .manifest_path(self.path("Cargo.toml"))
            .out_dir(self.beside("out"))
            .environment(self.variables.clone());
        build
    }
}

impl Run {
    /// Runs a command to its end.
    pub(crate) fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self {
            status: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    /// The JSON report of a run that must have succeeded.
    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        serde_json::from_str(&self.stdout).unwrap()
    }

    /// The jobs that a successful build ran, each as `SOURCE TARGET`, sorted.
    #[track_caller]
    pub(crate) fn compiled(&self) -> Vec<String> {
        let name = |job: &Value| {
            format!(
                "{} {}",
                job["source"].as_str().unwrap(),
                job["target"].as_str().unwrap()
            )
        };
        let mut jobs: Vec<_> = self.json()["compiled"]
            .as_array()
            .unwrap()
            .iter()
            .map(name)
            .collect();
        jobs.sort();
        jobs
    }

    /// Demands this exit status, and each of `parts` on standard error.
    #[track_caller]
    pub(crate) fn says(&self, status: i32, parts: &[&str]) -> &Self {
        assert_eq!(self.status, Some(status), "{}", self.stderr);
        for part in parts {
            assert!(
                self.stderr.contains(part),
                "no {part:?} in:\n{}",
                self.stderr
            );
        }
        self
    }
}

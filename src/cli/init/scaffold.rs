//! The files that `init` adds, and the steps that it leaves to the user where a file exists.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::dependency::Dependency;
use super::repository::repository_of;
use super::workflow_toolchain::WorkflowToolchain;
use crate::error::Result;
use crate::sys::fs;
use crate::template::fill;

/// The text of a file in `templates/init/`.
macro_rules! template {
    ($name:literal) => {
        include_str!(concat!("../../../templates/init/", $name))
    };
}

/// The kernel that a new package starts with.
pub(crate) const EXAMPLE_KERNEL: &str = template!("saxpy.hip");

/// What `init` did, and what it leaves to the user.
#[derive(Default)]
pub(super) struct InitReport {
    pub(super) files: Vec<ReportedFile>,
    pub(super) next_steps: Vec<String>,
}

impl InitReport {
    pub(super) fn add_file(&mut self, path: String, action: FileAction) {
        self.files.push(ReportedFile { path, action });
    }
}

/// A path as it is shown, and what became of the file.
pub(super) struct ReportedFile {
    pub(super) path: String,
    pub(super) action: FileAction,
}

/// What `init` does with a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FileAction {
    Created,
    /// The file exists, and is left as it is.
    Kept,
    Edited,
}

impl FileAction {
    /// Its word in text and in JSON.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Created => "created",
            Self::Kept => "kept",
            Self::Edited => "edited",
        }
    }
}

/// How a workflow gets the command that it runs.
#[derive(Clone, Copy)]
pub(super) enum WorkflowCommand<'a> {
    /// It runs `cargo xtask`, and so installs nothing.
    Xtask,
    /// It installs `cargo hip-build` from where the package gets the library.
    InstalledFrom(&'a Dependency),
}

/// The files to add to the package in `root`. Nothing is written before [`write`](Self::write).
pub(super) struct Scaffold<'a> {
    root: &'a Path,
    new_files: Vec<NewFile>,
    report: InitReport,
}

struct NewFile {
    path: PathBuf,
    text: String,
}

impl<'a> Scaffold<'a> {
    pub(super) fn new(root: &'a Path) -> Self {
        Self {
            root,
            new_files: Vec::new(),
            report: InitReport::default(),
        }
    }

    pub(super) fn add_kernel(&mut self, has_bindings: bool) {
        self.add_file("kernels/saxpy.hip", EXAMPLE_KERNEL);
        let include = r#"include!(concat!(env!("OUT_DIR"), "/hip_build.rs"));"#;
        let item = if has_bindings {
            "kernels::saxpy::SaxpyArgs"
        } else {
            "kernels::SAXPY.bytes()"
        };
        self.add_next_step(format!("add `{include}` to your Rust, and use `{item}`"));
    }

    /// Adds the build script at `path`, which is `None` if the manifest has `build = false`.
    pub(super) fn add_build_script(&mut self, path: Option<&str>) {
        if path.is_none() {
            self.add_next_step("remove `build = false` from Cargo.toml");
        }
        let path = path.unwrap_or("build.rs");
        let action = self.add_file(path, template!("build.rs.in"));
        if action == FileAction::Kept && !self.file_contains(path, "hip_build::") {
            self.add_next_step(format!(
                "call `hip_build::build();` in the `main` of {path}"
            ));
        }
    }

    /// Adds the package `xtask`, and the alias with which `cargo xtask` runs it.
    pub(super) fn add_xtask(&mut self, dependency: &Dependency) {
        let entry = dependency.to_manifest_entry("..", &["cli"]).to_string();
        let manifest = fill(template!("xtask.toml.in"), &[("entry", entry)]);
        if self.add_file("xtask/Cargo.toml", &manifest) == FileAction::Created {
            self.add_file("xtask/src/main.rs", template!("xtask.rs.in"));
        } else if !self.file_contains("xtask/Cargo.toml", "hip-build") {
            self.add_next_step(
                "give your xtask hip-build with the feature `cli`, and call \
                 `hip_build::cli::main()` there",
            );
        }
        self.add_xtask_alias();
    }

    fn add_xtask_alias(&mut self) {
        // Cargo ignores `config.toml` beside a file of the older name.
        let config = if self.root.join(".cargo/config").exists() {
            ".cargo/config"
        } else {
            ".cargo/config.toml"
        };
        let text = template!("alias.toml");
        let action = self.add_file(config, text);
        if action == FileAction::Kept && !self.file_contains(config, "xtask") {
            let alias = text.lines().last().unwrap_or_default();
            self.add_next_step(format!("add `{alias}` to `[alias]` in {config}"));
        }
    }

    /// Adds a GitHub Actions workflow at the top of the git repository, or else in the package.
    pub(super) fn add_workflow(
        &mut self,
        toolchain: WorkflowToolchain,
        command: WorkflowCommand<'_>,
    ) {
        let repository = repository_of(self.root);
        let package_directory = if repository == self.root {
            ".".to_owned()
        } else {
            fs::portable(self.root, repository)
        };
        let text = workflow_text(&toolchain.steps, command, &package_directory);
        let action = self.add_file(repository.join(".github/workflows/kernels.yml"), &text);
        if action == FileAction::Created {
            self.report.next_steps.extend(toolchain.next_step);
        }
    }

    /// Writes the new files.
    pub(super) fn write(self) -> Result<InitReport> {
        for file in &self.new_files {
            fs::write(&file.path, file.text.as_bytes())?;
        }
        Ok(self.report)
    }

    /// Plans to create a file, unless something has its name, even a link that leads nowhere.
    fn add_file(&mut self, path: impl AsRef<Path>, text: &str) -> FileAction {
        let path = self.root.join(path);
        let action = if path.symlink_metadata().is_ok() {
            FileAction::Kept
        } else {
            FileAction::Created
        };
        self.report.add_file(fs::shown(&path, self.root), action);
        if action == FileAction::Created {
            self.new_files.push(NewFile {
                path,
                text: text.to_owned(),
            });
        }
        action
    }

    pub(super) fn add_next_step(&mut self, step: impl Into<String>) {
        self.report.next_steps.push(step.into());
    }

    fn file_contains(&self, path: &str, word: &str) -> bool {
        std::fs::read_to_string(self.root.join(path)).is_ok_and(|text| text.contains(word))
    }
}

/// The workflow for a package whose path from the top of the repository is `package_directory`.
fn workflow_text(
    toolchain_steps: &str,
    command: WorkflowCommand<'_>,
    package_directory: &str,
) -> String {
    let program = match command {
        WorkflowCommand::Xtask => "cargo xtask",
        WorkflowCommand::InstalledFrom(_) => "cargo hip-build",
    };
    let install_step = match command {
        WorkflowCommand::Xtask => String::new(),
        WorkflowCommand::InstalledFrom(dependency) => {
            let install = yaml_string(&dependency.install_command());
            format!("      - run: {install}\n")
        }
    };
    let values = [
        ("directory", yaml_string(package_directory)),
        ("toolchain", toolchain_steps.trim_end().to_owned()),
        ("install", install_step),
        ("command", program.to_owned()),
    ];
    fill(template!("workflow.yml.in"), &values)
}

/// Quotes `text` for YAML. A JSON string is a YAML string too.
fn yaml_string(text: &str) -> String {
    Value::from(text).to_string()
}

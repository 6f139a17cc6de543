//! The files that `init` adds, and the steps that it leaves to the user where a file exists.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::FIRST_KERNEL;
use super::dependency::Dependency;
use crate::config::Headers;
use crate::error::Result;
use crate::sys::fs;

macro_rules! template {
    ($name:literal) => {
        include_str!(concat!("../../../templates/init/", $name))
    };
}

pub(super) struct Scaffold<'a> {
    root: &'a Path,
    new: Vec<(PathBuf, String)>,
    done: Done,
}

#[derive(Default)]
pub(super) struct Done {
    /// Each path, and what became of it.
    pub(super) files: Vec<(String, &'static str)>,
    /// What is left to the user.
    pub(super) next: Vec<String>,
}

impl<'a> Scaffold<'a> {
    pub(super) fn new(root: &'a Path) -> Self {
        Self {
            root,
            new: Vec::new(),
            done: Done::default(),
        }
    }

    /// Plans a file, unless something has its name, even a link that leads nowhere. Says whether it
    /// is new.
    fn add(&mut self, path: impl AsRef<Path>, text: impl Into<String>) -> bool {
        let path = self.root.join(path);
        let is_new = path.symlink_metadata().is_err();
        self.done.files.push((
            fs::shown(&path, self.root),
            if is_new { "created" } else { "kept" },
        ));
        self.new.extend(is_new.then(|| (path, text.into())));
        is_new
    }

    fn mentions(&self, path: &str, word: &str) -> bool {
        std::fs::read_to_string(self.root.join(path)).is_ok_and(|text| text.contains(word))
    }

    pub(super) fn add_kernel(&mut self) {
        self.add("kernels/saxpy.hip", FIRST_KERNEL);
        let include = r#"include!(concat!(env!("OUT_DIR"), "/hip_build.rs"));"#;
        self.done.next.push(format!(
            "add `{include}` to your Rust, and use `kernels::SAXPY.bytes()`"
        ));
    }

    pub(super) fn add_build_script(&mut self, path: Option<&str>) {
        if path.is_none() {
            self.done
                .next
                .push("remove `build = false` from Cargo.toml".into());
        }
        let path = path.unwrap_or("build.rs");
        if !self.add(path, template!("build.rs.in")) && !self.mentions(path, "hip_build::") {
            self.done.next.push(format!(
                "call `hip_build::build();` in the `main` of {path}"
            ));
        }
    }

    pub(super) fn add_xtask(&mut self, dependency: &Dependency) {
        let (key, value) = dependency.source("..");
        if self.add(
            "xtask/Cargo.toml",
            template!("xtask.toml.in").replace("@source@", &format!("{key} = {value}")),
        ) {
            self.add("xtask/src/main.rs", template!("xtask.rs.in"));
        } else if !self.mentions("xtask/Cargo.toml", "hip-build") {
            let step = "give your xtask hip-build with the feature `cli`, and call \
                        `hip_build::cli::main()` there";
            self.done.next.push(step.into());
        }
        // Cargo ignores `config.toml` beside a file of the older name.
        let config = if self.root.join(".cargo/config").exists() {
            ".cargo/config"
        } else {
            ".cargo/config.toml"
        };
        let alias = template!("alias.toml");
        if !self.add(config, alias) && !self.mentions(config, "xtask") {
            let line = alias.lines().last().unwrap_or_default();
            self.done
                .next
                .push(format!("add `{line}` to `[alias]` in {config}"));
        }
    }

    /// The workflow installs the command from `install`, or else uses the xtask.
    pub(super) fn add_workflow(&mut self, headers: Headers, install: Option<&Dependency>) {
        let top = self
            .root
            .ancestors()
            .find(|directory| directory.join(".git").exists())
            .unwrap_or(self.root);
        let directory = if top == self.root {
            ".".into()
        } else {
            fs::shown(self.root, top)
        };
        let toolchain = match headers {
            Headers::Builtin => template!("workflow-builtin.yml"),
            Headers::Hip => template!("workflow-hip.yml"),
        };
        // A JSON string is a YAML string too.
        let step =
            install.map(|it| format!("      - run: {}\n", Value::from(it.install_command())));
        let text = template!("workflow.yml.in")
            .replace("@toolchain@", toolchain.trim_end())
            .replace(
                "@command@",
                if install.is_some() {
                    "cargo hip-build"
                } else {
                    "cargo xtask"
                },
            )
            .replace("@install@", &step.unwrap_or_default())
            .replace("@directory@", &Value::from(directory).to_string());
        self.add(top.join(".github/workflows/kernels.yml"), text);
    }

    pub(super) fn write(self) -> Result<Done> {
        self.new
            .iter()
            .try_for_each(|(path, text)| fs::write(path, text.as_bytes()))
            .map(|()| self.done)
    }
}

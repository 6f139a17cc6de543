//! One checked `Config` from the manifest, the builder, the environment and the command line.

mod built_targets;
mod defines;
pub(crate) mod flags;
mod group;
mod host;
mod layers;
mod machine;
mod manifest;
mod names;
mod packaging;
mod problems;
mod request;
mod settings;
mod sources;
mod targets;
mod value;
mod wave;

use std::path::PathBuf;

pub(crate) use built_targets::built_targets;
pub(crate) use group::{GroupConfig, GroupKind, Stub};
pub(crate) use host::Host;
pub(crate) use machine::MachineSettings;
pub(crate) use manifest::Manifest;
pub(crate) use names::{rust_constant, rust_module};
pub(crate) use packaging::packaging_warnings;
pub(crate) use problems::Problems;
#[cfg(feature = "cli")]
pub(crate) use request::FeatureRequest;
pub(crate) use request::{GroupRequest, Request};
pub(crate) use settings::Scope;
pub use settings::{Collapse, Headers};
pub(crate) use sources::{Source, join};
pub(crate) use value::{Given, Origin, SettingEntry, Value, entry};
pub(crate) use wave::wave_size_of;

use crate::error::{Problem, Result};
use crate::sys::{Env, fs};
use crate::target::TargetList;

/// All that a user has said about a build.
#[derive(Debug)]
pub(crate) struct Config {
    /// The directory at which relative paths start.
    pub(crate) root: PathBuf,
    /// Absent only for a builder that runs outside any package.
    pub(crate) manifest: Option<Manifest>,
    pub(crate) package: String,
    /// Absent only if every group is a stub.
    pub(crate) targets: Option<Given<TargetList>>,
    /// The Rust target of the program; without one, the compiler's own.
    pub(crate) host: Option<Host>,
    /// In the order of their names.
    pub(crate) groups: Vec<GroupConfig>,
    pub(crate) machine: MachineSettings,
}

impl Config {
    /// Reads and checks everything, and fails with all problems at once.
    pub(crate) fn resolve(request: &Request, env: &Env) -> Result<Self> {
        let path = Self::manifest_path(request, env);
        let manifest = (request.reads_metadata || path.exists())
            .then(|| Manifest::read(&path))
            .transpose()?;
        let root = path.parent().unwrap_or(&path).to_owned();
        let name = manifest
            .as_ref()
            .and_then(|it| it.get(&["package", "name"])?.as_text());
        let package = name.unwrap_or_default().to_owned();

        let mut problems = Problems::default();
        let mut machine = MachineSettings::read(env, &mut problems);
        machine.jobs = request.jobs.or(machine.jobs);
        machine.audits |= request.audits;
        let layers = layers::Layers::gather(request, manifest.as_ref(), env, &mut problems);
        let groups = layers.groups(&root, &machine, &mut problems);
        if groups.is_empty() && problems.count() == 0 {
            problems.push(
                Problem::new(format!("{} names no kernels", path.display())).with_help(
                    "add `[package.metadata.hip-build.modules.kernels]` with `sources = \
                     [\"kernels\"]`, or run `cargo hip-build init`",
                ),
            );
        }
        let is_needed = groups.is_empty() || groups.iter().any(|group| group.stub.is_none());
        let targets = layers.targets(is_needed, &mut problems);
        for group in &groups {
            group.check_wave_sizes(
                targets.as_ref().map_or(&[], |list| list.value.targets()),
                &mut problems,
            );
        }
        problems.finish()?;
        let triple = request
            .triple
            .clone()
            .or_else(|| env.unwatched("TARGET").filter(|_| is_build_script(env)));
        Ok(Self {
            root,
            manifest,
            package,
            targets,
            host: triple.as_deref().map(Host::parse),
            groups,
            machine,
        })
    }

    /// The manifest that was named, or Cargo's, or the nearest one above the working directory.
    pub(crate) fn manifest_path(request: &Request, env: &Env) -> PathBuf {
        let of_cargo =
            || Some(PathBuf::from(env.unwatched("CARGO_MANIFEST_DIR")?).join("Cargo.toml"));
        let path = request
            .manifest_path
            .clone()
            .or_else(of_cargo)
            .unwrap_or_else(Self::nearest_manifest);
        fs::normalized(&fs::absolute(if path.is_dir() {
            path.join("Cargo.toml")
        } else {
            path
        }))
    }

    /// The manifest that Cargo would use in the working directory.
    pub(crate) fn nearest_manifest() -> PathBuf {
        let here = fs::absolute("Cargo.toml");
        here.ancestors()
            .skip(1)
            .map(|directory| directory.join("Cargo.toml"))
            .find(|path| path.is_file())
            .unwrap_or(here)
    }

    /// Whether the program runs on Windows.
    pub(crate) fn is_for_windows(&self) -> bool {
        self.host.as_ref().map_or(cfg!(windows), Host::is_windows)
    }
}

/// Whether these are the variables that Cargo gives to a build script.
pub(crate) fn is_build_script(env: &Env) -> bool {
    ["OUT_DIR", "TARGET", "HOST"]
        .iter()
        .all(|name| env.unwatched(name).is_some())
}

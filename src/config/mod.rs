//! One checked `Config` from the manifest, the builder, the environment and the command line.
//!
//! All four give their settings as unchecked values that know where they were given. No step stops at
//! a wrong setting: each adds to one list of `Problems`, so that one run reports them all.
//!
//! Each part imports only from those before it:
//!
//! 1. [`given`] has those values, and the problems.
//! 2. [`cargo`] reads the manifest, the package's features and its host.
//! 3. [`flags`] classifies compiler flags.
//! 4. [`keys`] has the table of settings, and parses each.
//! 5. [`ranks`] decides which of several tables wins.
//! 6. [`sources`] finds a group's files.
//! 7. [`groups`] puts a group together.
//! 8. [`machine`], [`conditions`] and [`layers`] apply all sources of settings in their order.

mod cargo;
mod conditions;
pub(crate) mod flags;
mod given;
mod groups;
mod keys;
mod layers;
mod machine;
mod ranks;
mod sources;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub(crate) use cargo::anchors::Anchors;
pub(crate) use cargo::build_script::{self, is_build_script};
pub(crate) use cargo::host::Host;
pub(crate) use cargo::manifest::Manifest;
#[cfg(feature = "cli")]
pub(crate) use cargo::packaging::can_be_published;
pub(crate) use cargo::packaging::packaging_warnings;
pub(crate) use cargo::script_report::ScriptReport;
#[cfg(feature = "cli")]
pub(crate) use cargo::script_report_reader::apply_report;
pub(crate) use given::group_kind::GroupKind;
pub(crate) use given::paths::join;
pub(crate) use given::problems::Problems;
pub use given::profile::Profile;
#[cfg(feature = "cli")]
pub(crate) use given::request::FeatureRequest;
pub(crate) use given::request::{FileFlag, GroupRequest, Request, ScriptDirectories};
pub(crate) use given::scope::Scope;
pub(crate) use given::value::{Given, Origin, SettingEntry, Value, entry};
pub(crate) use groups::built_targets::built_targets;
pub(crate) use groups::group::{GroupConfig, GroupFlags, Stub};
pub(crate) use groups::spec::OutputSpec;
pub(crate) use groups::spec_words::{HIPCC_APPEND, SpecWords};
#[cfg(feature = "bindings")]
pub(crate) use keys::bindings::{KernelPattern, without_spaces};
pub use keys::choices::{Collapse, Headers, OptLevel, Resource};
#[cfg(test)]
pub(crate) use keys::settings::KEYS;
#[cfg(feature = "bindings")]
pub(crate) use keys::settings::Settings;
pub(crate) use keys::targets::ListedTargets;
pub(crate) use keys::wave::wave_size_of;
pub(crate) use machine::{MachineSettings, ShortcutChoice};
pub(crate) use sources::gpu_settings::GpuTables;
pub(crate) use sources::list::Source;
pub(crate) use sources::names::{rust_constant, rust_module};
#[cfg(feature = "bindings")]
pub(crate) use sources::names::{rust_identifier, sanitized};
pub(crate) use sources::variants::Variant;

use self::groups::launch_crate;
use self::layers::Layers;
use crate::error::{Problem, Result};
use crate::path_text::PathText;
use crate::sys::{Env, fs};
use crate::target::Target;

/// All that a user has said about a build.
#[derive(Debug)]
pub(crate) struct Config {
    /// The directory at which relative paths start.
    pub(crate) root: PathBuf,
    /// The directories by which stored output knows its files.
    pub(crate) anchors: Anchors,
    /// Every feature that is on and the profile, by the names that tables for them would have.
    pub(crate) all_conditions: BTreeSet<String>,
    /// Whether the command has run a build script for this, which may have asked for any of those.
    pub(crate) is_from_script: bool,
    /// This is absent only for a builder that runs outside any package.
    pub(crate) manifest: Option<Manifest>,
    /// The name of the package, or an empty string if there is none.
    pub(crate) package: String,
    /// The part of the package's version by which Cargo tells incompatible ones apart.
    pub(crate) compatible_version: String,
    /// This is absent if every group is a stub, or if the request allows gaps.
    pub(crate) targets: Option<ListedTargets>,
    /// The targets that the package itself lists for any feature or profile, whatever this build has.
    #[cfg_attr(not(feature = "bindings"), expect(dead_code))]
    pub(crate) targets_of_author: Vec<Target>,
    /// The name of hip-launch in the package's Rust, if `launch` is on.
    pub(crate) launch_crate: Option<String>,
    /// The directory of the package's prebuilt output, if it has one.
    pub(crate) prebuilt: Option<PathBuf>,
    /// Whether the output is to be stored there, for other machines than this one.
    pub(crate) is_for_storing: bool,
    /// The Rust target of the program. Without one, the compiler's own is used.
    pub(crate) host: Option<Host>,
    /// The groups, in the order of their names.
    pub(crate) groups: Vec<GroupConfig>,
    pub(crate) machine: MachineSettings,
    pub(crate) warnings: Vec<String>,
}

impl Config {
    /// Reads and checks everything, and fails with all problems at once.
    pub(crate) fn resolve(request: &Request, env: &Env) -> Result<Self> {
        let path = Self::manifest_path(request, env);
        let manifest = if request.reads_metadata || path.exists() {
            Some(Manifest::read(&path)?)
        } else {
            None
        };
        let root = path.parent().unwrap_or(&path).to_owned();

        let mut problems = Problems::default();
        let mut machine = MachineSettings::read(env, &mut problems);
        machine.jobs = request.jobs.or(machine.jobs).or(request.default_jobs);
        machine.cache_directory = machine.cache_directory.or(request.cache_directory.clone());
        machine.audits |= request.audits;
        machine.keeps_going = request.keeps_going;

        let layers = Layers::gather(request, manifest.as_ref(), &root, env, &mut problems);
        let groups = layers.groups(&root, &machine, &mut problems);
        if groups.is_empty() && problems.count() == 0 && !request.allows_gaps {
            problems.push(no_kernels(&path));
        }
        let targets = resolve_targets(&layers, &groups, request, env, &mut problems);
        let targets_of_author = layers.targets_of_author();
        if !request.allows_gaps {
            let of_build = targets
                .iter()
                .flat_map(|listed| listed.list.value.targets());
            let listed: Vec<_> = of_build.chain(&targets_of_author).cloned().collect();
            groups::gpu_names::check(&groups, &listed, &root, &mut problems);
        }
        let prebuilt = prebuilt_directory(&layers, &root, &mut problems);
        problems.finish()?;

        let all_conditions = layers.all_conditions();
        let mut warnings = Vec::from_iter(manifest.as_ref().and_then(Manifest::workspace_warning));
        let launch_crate = launch_crate::name_in_rust(&groups, manifest.as_ref(), &mut warnings);
        let package = manifest.as_ref().and_then(Manifest::package_name);
        Ok(Self {
            anchors: Anchors::new(&root, request, env),
            all_conditions,
            is_from_script: request.script.is_some(),
            root,
            package: package.unwrap_or_default().to_owned(),
            compatible_version: manifest
                .as_ref()
                .map(Manifest::compatible_version)
                .unwrap_or_default(),
            warnings,
            launch_crate,
            targets_of_author,
            manifest,
            targets,
            prebuilt,
            is_for_storing: request.is_for_storing,
            host: requested_host(request, env),
            groups,
            machine,
        })
    }

    /// The manifest that was named, or Cargo's, or the nearest one above the working directory.
    pub(crate) fn manifest_path(request: &Request, env: &Env) -> PathBuf {
        let mut path = if let Some(named) = &request.manifest_path {
            named.clone()
        } else if let Some(directory) = env.unwatched("CARGO_MANIFEST_DIR") {
            Path::new(&directory).join("Cargo.toml")
        } else {
            Self::nearest_manifest()
        };
        if path.is_dir() {
            path.push("Cargo.toml");
        }
        fs::normalized(&fs::absolute(path))
    }

    /// The manifest that Cargo would use in the working directory. If there is none, this is the
    /// path that one would have there.
    pub(crate) fn nearest_manifest() -> PathBuf {
        let here = fs::absolute("Cargo.toml");
        for directory in here.ancestors().skip(1) {
            let path = directory.join("Cargo.toml");
            if path.is_file() {
                return path;
            }
        }
        here
    }

    /// What decides the bytes of a group that is built for these `targets`.
    pub(crate) fn spec_of<'a>(
        &'a self,
        group: &'a GroupConfig,
        targets: &[Target],
    ) -> OutputSpec<'a> {
        let mut marked = Vec::new();
        for target in targets {
            let mark = if self.is_optional(target) { "?" } else { "" };
            marked.push(format!("{target}{mark}"));
        }
        OutputSpec {
            name: &group.name,
            kind: group.kind,
            settings: group.settings.for_output(),
            flags: &group.flags,
            sources: &group.sources,
            linked_libraries: if group.settings.is_shared {
                &group.settings.link
            } else {
                &[]
            },
            package: &self.package,
            compatible_version: &self.compatible_version,
            host: self.host_or_this_machine(),
            targets: marked,
            root: &self.root,
            anchors: &self.anchors,
        }
    }

    /// The variables that are set, and that make this build another one than the manifest describes.
    #[cfg(feature = "cli")]
    pub(crate) fn variables_that_decide_output(&self, env: &Env) -> Vec<String> {
        let of_keys = keys::settings::KEYS.iter().filter_map(|key| key.variable);
        let mut names: Vec<_> = of_keys
            .filter(|name| env.get(name).is_some())
            .map(str::to_owned)
            .collect();
        if let Some(listed) = &self.targets
            && let Origin::Variable(name) = &listed.list.origin
        {
            names.push(name.clone());
        }
        for group in self.groups.iter().filter(|group| group.stub.is_none()) {
            names.extend(self.spec_of(group, &[]).words(env).variables());
        }
        crate::lists::distinct(names)
    }

    /// Whether a target is listed only with `?`.
    pub(crate) fn is_optional(&self, target: &Target) -> bool {
        let mut lists = self.targets.iter();
        lists.any(|listed| listed.optional.contains(target))
    }

    /// The system on which the program runs, for a build that has no compiler to ask.
    pub(crate) fn host_or_this_machine(&self) -> Host {
        self.host.clone().unwrap_or_else(Host::of_this_machine)
    }

    /// Whether the program runs on Windows.
    pub(crate) fn is_for_windows(&self) -> bool {
        self.host.as_ref().map_or(cfg!(windows), Host::is_windows)
    }
}

/// The problem of a build that has no group.
fn no_kernels(manifest_path: &Path) -> Problem {
    Problem::new(format!("{} names no kernels", manifest_path.native())).with_help(
        "add `[package.metadata.hip-build.modules.kernels]` with `sources = [\"kernels\"]`, or \
         run `cargo hip-build init`",
    )
}

/// The targets of the build, against which each group's wave sizes are checked. A build of only
/// stubs needs no targets, and gets none.
fn resolve_targets(
    layers: &Layers<'_>,
    groups: &[GroupConfig],
    request: &Request,
    env: &Env,
    problems: &mut Problems,
) -> Option<ListedTargets> {
    let settings = layers.target_settings(problems);
    let has_only_stubs = !groups.is_empty() && groups.iter().all(|group| group.stub.is_some());
    if has_only_stubs && !request.allows_gaps {
        return None;
    }
    let mut listed = keys::targets::resolve(settings, request.allows_gaps, env, problems)?;
    // The author's GPU says nothing about the users'.
    if request.is_for_storing
        && let Some(without_gpu) = listed.without_gpu.take()
    {
        listed.list.value = without_gpu;
    }
    for group in groups {
        group.check_wave_sizes(listed.list.value.targets(), problems);
    }
    Some(listed)
}

/// The directory that `prebuilt` names, which must be one of its own within the package.
fn prebuilt_directory(
    layers: &Layers<'_>,
    root: &Path,
    problems: &mut Problems,
) -> Option<PathBuf> {
    let given = layers.strings_of("prebuilt", problems).pop()?;
    let directory = fs::normalized(&join(root, &given.value));
    if !directory.starts_with(root) || directory == root {
        let cause = "`prebuilt` must name a directory within the package";
        problems.add(&given.origin, cause, "write `prebuilt = \"prebuilt\"`");
    }
    Some(directory)
}

/// The host that the request names, or else the one that Cargo gives to a build script.
fn requested_host(request: &Request, env: &Env) -> Option<Host> {
    if let Some(triple) = &request.triple {
        return Some(Host::parse(triple));
    }
    if !is_build_script(env) {
        // A record names its host, so that must not be left to the compiler.
        return request.is_for_storing.then(Host::of_this_machine);
    }
    env.unwatched("TARGET").as_deref().map(Host::parse)
}

//! The GPUs and the HIP release for which `verify` checks, from a list or from a package's
//! settings.

use std::path::{Path, PathBuf};

use super::groups::{self, PackageGroup};
use crate::bundle::Bundle;
use crate::cli::common::environment::env_without_stub_variables;
use crate::cli::common::machine::{LocalMachine, can_build};
use crate::cli::error::CommandError;
use crate::cli::ui::console::Console;
use crate::config::{Config, GroupConfig, Headers, Manifest, Origin, Request, built_targets};
use crate::error::Problem;
use crate::lists::distinct;
use crate::pipeline::OutputDirectory;
use crate::sys::Env;
use crate::target::{HipVersion, Target, release};
use crate::verify::BundleSummary;

/// The oldest runtime that loads generics, and so the oldest for which this crate's defaults build.
const DEFAULT_MIN_HIP: HipVersion = release::GENERICS;

/// What the files have to meet.
///
/// A bundle has to serve all `gpus` on `min_hip`, unless it is known to come from one of `groups`,
/// whose settings may ask for less.
pub(super) struct Expectations {
    pub(super) min_hip: HipVersion,
    pub(super) gpus: Vec<Target>,
    groups: Vec<PackageGroup>,
}

/// What one bundle has to meet.
pub(super) struct BundleExpectations<'a> {
    pub(super) min_hip: HipVersion,
    /// The bundle may come from any of these, and so has to serve the GPUs of all. If there are
    /// none, it has to serve every GPU.
    groups: Vec<&'a PackageGroup>,
}

impl BundleExpectations<'_> {
    pub(super) fn must_serve(&self, gpu: &Target) -> bool {
        self.groups.is_empty() || self.groups.iter().any(|group| group.gpus.contains(gpu))
    }

    /// The names of the groups from which the bundle may come.
    pub(super) fn group_names(&self) -> Vec<&str> {
        self.groups
            .iter()
            .map(|group| group.name.as_str())
            .collect()
    }
}

impl Expectations {
    /// Expects every bundle to serve all `gpus`. `min_hip` is the value of `--min-hip`.
    pub(super) fn of_list(
        gpus: Vec<Target>,
        min_hip: Option<HipVersion>,
        console: &Console,
    ) -> Result<Self, CommandError> {
        let min_hip = match min_hip {
            Some(version) => version,
            None => min_hip_of_environment(console)?,
        };
        Ok(Self {
            min_hip,
            gpus,
            groups: Vec::new(),
        })
    }

    /// Expects what the package's settings say. The outputs of earlier builds, by which a bundle's
    /// group is known, are sought near `files`.
    pub(super) fn of_package(
        request: &Request,
        files: &[PathBuf],
        console: &Console,
    ) -> Result<Self, CommandError> {
        let env = env_without_stub_variables();
        let manifest_path = Config::manifest_path(request, &env);
        require_settings(&manifest_path)?;
        let config = Config::resolve(request, &env)?;
        let listed = OutputDirectory::targets_of(&config, &env)?;
        warn_if_targets_are_from_variable(&config, console);
        let compiled = compiled_groups(&config, &manifest_path)?;

        // A group that narrows a listed generic must serve some of its members, which the list
        // itself may not name.
        let built = built_targets(compiled.iter().copied(), &listed);
        let gpus = distinct([listed, built].concat());

        let min_hip_of_headers = min_hip_of_installed_headers(&compiled, &gpus, &env, console);
        let default_out_dir = OutputDirectory::default_directory(request, &config, &env);
        let out_dirs = groups::output_directories(&config, files, default_out_dir);
        let mut groups = Vec::new();
        for group in compiled {
            let min_hip = match &group.settings.min_hip {
                Some(stated) => stated.value,
                None if group.settings.headers == Headers::Hip => min_hip_of_headers,
                None => DEFAULT_MIN_HIP,
            };
            groups.push(PackageGroup::new(
                group,
                &config.root,
                &gpus,
                min_hip,
                &out_dirs,
            ));
        }
        let oldest = groups.iter().map(|group| group.min_hip).min();
        Ok(Self {
            min_hip: oldest.unwrap_or(DEFAULT_MIN_HIP),
            gpus,
            groups,
        })
    }

    /// What this bundle has to meet, given the groups from which it may come.
    pub(super) fn for_bundle(
        &self,
        bundle: &Bundle<'_>,
        summary: &BundleSummary,
    ) -> BundleExpectations<'_> {
        let groups = groups::possible_origins(&self.groups, bundle, summary);
        let oldest = groups.iter().map(|group| group.min_hip).min();
        BundleExpectations {
            min_hip: oldest.unwrap_or(self.min_hip),
            groups,
        }
    }

    /// Whether it matters which group a bundle comes from.
    pub(super) fn differ_by_group(&self) -> bool {
        self.groups
            .iter()
            .any(|group| group.gpus != self.gpus || group.min_hip != self.min_hip)
    }
}

/// Fails unless the manifest exists and has our settings.
fn require_settings(manifest_path: &Path) -> Result<(), CommandError> {
    let fix = "name a package with --manifest-path";
    if !manifest_path.exists() {
        return Err(no_gpus_error(manifest_path, "does not exist", fix));
    }
    if !Manifest::read(manifest_path)?.has_settings() {
        let cause = "has no `[package.metadata.hip-build]`";
        return Err(no_gpus_error(manifest_path, cause, fix));
    }
    Ok(())
}

/// The groups that are not stubs. It is an error if there is none.
fn compiled_groups<'a>(
    config: &'a Config,
    manifest_path: &Path,
) -> Result<Vec<&'a GroupConfig>, CommandError> {
    let groups: Vec<_> = config
        .groups
        .iter()
        .filter(|group| group.stub.is_none())
        .collect();
    if groups.is_empty() {
        let cause = "has only groups whose `required-features` are off";
        let fix = "turn them on with --features";
        return Err(no_gpus_error(manifest_path, cause, fix));
    }
    Ok(groups)
}

/// The error for a manifest that gives no GPUs. `fix` is offered besides `--targets`.
fn no_gpus_error(manifest_path: &Path, cause: &str, fix: &str) -> CommandError {
    let message = format!("no GPUs to check for: {} {cause}", manifest_path.display());
    let help = format!("list them with --targets, or {fix}");
    CommandError::bad_input(Problem::new(message).with_help(help))
}

fn warn_if_targets_are_from_variable(config: &Config, console: &Console) {
    if let Some(targets) = &config.targets
        && let Origin::Variable(name) = &targets.origin
    {
        console.warning(format_args!(
            "checking for the GPUs in {name}, and not for any in the manifest"
        ));
    }
}

/// The release in `HIPBUILD_MIN_HIP`, or else the default.
fn min_hip_of_environment(console: &Console) -> Result<HipVersion, CommandError> {
    let Some(text) = Env::of_process().get("HIPBUILD_MIN_HIP") else {
        return Ok(announce_default_min_hip(console));
    };
    text.parse()
        .map_err(|error| CommandError::bad_input(format!("HIPBUILD_MIN_HIP: {error}")))
}

/// The `min-hip` of the groups that use an installed HIP and state none. As in a build, it is the
/// version of the headers. If no group needs it, no toolchain is sought.
fn min_hip_of_installed_headers(
    groups: &[&GroupConfig],
    gpus: &[Target],
    env: &Env,
    console: &Console,
) -> HipVersion {
    let mut using_hip = groups.to_vec();
    using_hip.retain(|group| group.settings.headers == Headers::Hip);
    if using_hip
        .iter()
        .all(|group| group.settings.min_hip.is_some())
    {
        return DEFAULT_MIN_HIP;
    }
    let targets = built_targets(using_hip, gpus);
    if let Ok(machine) = LocalMachine::new(env)
        && let Ok(toolchain) = machine.choose_toolchain(Headers::Hip, &targets)
        && targets.iter().all(|target| can_build(&toolchain, target))
        && let Some(hip) = &toolchain.hip
    {
        return hip.version;
    }
    announce_default_min_hip(console)
}

/// Returns the default release, and tells the user that it is assumed.
fn announce_default_min_hip(console: &Console) -> HipVersion {
    console.note(format_args!(
        "checking for HIP {DEFAULT_MIN_HIP} and later; --min-hip names another release"
    ));
    DEFAULT_MIN_HIP
}

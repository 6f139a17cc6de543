//! The GPUs and the HIP release for which `verify` checks, from a list or from a package's
//! settings.

use std::path::{Path, PathBuf};

use super::groups::{self, GroupName, Origins, PackageGroup};
use super::min_hip::{DEFAULT_MIN_HIP, MinHip};
use super::package::PackageExpectations;
use crate::bundle::Bundle;
use crate::cli::common::environment::env_without_stub_variables;
use crate::cli::common::flags::PackageFlags;
use crate::cli::common::packages::Selection;
use crate::cli::error::CommandError;
use crate::cli::ui::console::Console;
use crate::config::{Config, Manifest, Request};
use crate::error::Problem;
use crate::lists::distinct;
use crate::path_text::PathText;
use crate::sys::Env;
use crate::target::{HipVersion, Target};
use crate::verify::{BundleSummary, LinkedRuntime};

/// What the files have to meet.
///
/// A bundle has to serve all `gpus` on the oldest of `min_hips`, unless it is known to come from one
/// of `groups`, whose settings may ask for less.
#[derive(Default)]
pub(super) struct Expectations {
    pub(super) gpus: Vec<Target>,
    /// The GPUs that `--targets` asks of a package. Some bundle has to be for each.
    pub(super) demanded: Vec<Target>,
    /// The groups that are turned on, though no recorded build has code for them.
    pub(super) never_built: Vec<GroupName>,
    /// Whether an entry of SPIR-V serves the GPUs that have no other.
    pub(super) counts_spirv: bool,
    min_hips: Vec<MinHip>,
    groups: Vec<PackageGroup>,
}

impl Expectations {
    /// Expects every bundle to serve all `gpus`. `min_hip` is that of a flag or a variable.
    pub(super) fn of_list(gpus: Vec<Target>, min_hip: Option<HipVersion>) -> Self {
        let default = MinHip::Assumed(DEFAULT_MIN_HIP);
        Self {
            gpus,
            min_hips: vec![min_hip.map_or(default, MinHip::Stated)],
            ..Self::default()
        }
    }

    /// Expects what the settings of the packages say, unless a flag or a variable gives `min_hip`.
    /// The outputs of earlier builds, by which a bundle's group is known, are also sought near
    /// `files`.
    pub(super) fn of_packages(
        flags: &PackageFlags,
        request: &Request,
        min_hip: Option<HipVersion>,
        files: &[PathBuf],
        console: &Console,
    ) -> Result<Self, CommandError> {
        let env = env_without_stub_variables();
        let mut all = Self::default();
        for (_, request) in packages_to_read(flags, request, &env, console)?.packages {
            let package = PackageExpectations::read(&request, files, &env, console)?;
            all.gpus.extend(package.gpus);
            all.demanded.extend(package.demanded);
            all.never_built.extend(package.never_built);
            all.groups.extend(package.groups);
        }
        if all.gpus.is_empty() {
            let cause = "has only groups whose `required-features` are off, or that its build script \
                         has yet to build";
            let fix = "turn them on with --features";
            return Err(no_gpus_error(
                &Config::manifest_path(request, &env),
                cause,
                fix,
            ));
        }
        all.gpus = distinct(all.gpus);
        all.demanded = distinct(all.demanded);

        // This also reaches the groups that only a build script knows.
        if let Some(version) = min_hip {
            for group in &mut all.groups {
                group.min_hip = MinHip::Stated(version);
            }
            all.min_hips.push(MinHip::Stated(version));
        } else {
            all.min_hips = distinct(all.groups.iter().map(|group| group.min_hip));
        }
        Ok(all)
    }

    /// The groups from which a bundle may come.
    pub(super) fn origins_of(&self, bundle: &Bundle<'_>, summary: &BundleSummary) -> Origins<'_> {
        groups::possible_origins(&self.groups, bundle, summary)
    }

    /// The `min-hip` of a bundle that may come from any of `groups`, or from no known group. Its
    /// file may be `linked` with a runtime.
    pub(super) fn min_hip_for(
        &self,
        groups: &[&PackageGroup],
        linked: Option<&LinkedRuntime>,
    ) -> MinHip {
        let mut candidates: Vec<_> = groups.iter().map(|group| group.min_hip).collect();
        if candidates.is_empty() {
            candidates.clone_from(&self.min_hips);
        }
        let oldest = candidates
            .into_iter()
            .map(|min_hip| min_hip.in_file_linked_with(linked))
            .min_by_key(|min_hip| min_hip.version());
        oldest.unwrap_or(MinHip::Assumed(DEFAULT_MIN_HIP).in_file_linked_with(linked))
    }

    /// Whether it matters which group a bundle comes from.
    pub(super) fn differ_by_group(&self) -> bool {
        self.min_hips.len() > 1 || self.groups.iter().any(|group| group.gpus != self.gpus)
    }
}

/// The packages whose settings count: those that the flags choose, and those that these link, as
/// far as they use hip-build.
fn packages_to_read(
    flags: &PackageFlags,
    request: &Request,
    env: &Env,
    console: &Console,
) -> Result<Selection, CommandError> {
    let path = Config::manifest_path(request, env);
    let fix = "name a package with --manifest-path";
    if !path.exists() {
        return Err(no_gpus_error(&path, "does not exist", fix));
    }
    let manifest = Manifest::read(&path)?;
    let is_user = manifest.has_settings() || manifest.depends_on_hip_build();
    let may_have_others = !manifest.dependencies("dependencies").is_empty()
        || flags.names_packages()
        || (manifest.is_workspace() && !is_user);
    if may_have_others {
        match Selection::with_dependencies(flags, request) {
            Ok(selection) if !selection.packages.is_empty() => return Ok(selection),
            Ok(_) => {}
            Err(error) if flags.names_packages() || !is_user => return Err(error),
            Err(_) => console
                .note("Cargo cannot list the dependencies, so only this package's settings count"),
        }
    }
    if !is_user || flags.names_packages() {
        let cause = "has no `[package.metadata.hip-build]`, and no dependency that uses hip-build";
        return Err(no_gpus_error(&path, cause, fix));
    }
    Ok(Selection::of_one(request, &path))
}

/// The error for a manifest that gives no GPUs. `fix` is offered besides `--targets`.
fn no_gpus_error(manifest_path: &Path, cause: &str, fix: &str) -> CommandError {
    let message = format!("no GPUs to check for: {} {cause}", manifest_path.native());
    let help = format!("list them with --targets, or {fix}");
    CommandError::bad_input(Problem::new(message).with_help(help))
}

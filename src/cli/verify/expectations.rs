//! The GPUs and the HIP release for which `verify` checks, from a list or from a package's
//! settings.

use std::path::{Path, PathBuf};

use super::groups::{self, PackageGroup};
use super::min_hip::{DEFAULT_MIN_HIP, min_hip_of_environment};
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
use crate::sys::Env;
use crate::target::{HipVersion, Target};
use crate::verify::BundleSummary;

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
        distinct(self.groups.iter().map(|group| group.name.as_str()))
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

    /// Expects what the settings of the packages say. The outputs of earlier builds, by which a
    /// bundle's group is known, are sought near `files`.
    pub(super) fn of_packages(
        flags: &PackageFlags,
        request: &Request,
        files: &[PathBuf],
        console: &Console,
    ) -> Result<Self, CommandError> {
        let env = env_without_stub_variables();
        let mut gpus = Vec::new();
        let mut groups = Vec::new();
        for (_, request) in packages_to_read(flags, request, &env, console)?.packages {
            let package = PackageExpectations::read(&request, files, &env, console)?;
            gpus.extend(package.gpus);
            groups.extend(package.groups);
        }
        let gpus = distinct(gpus);
        if gpus.is_empty() {
            let cause = "has only groups whose `required-features` are off, or that its build script \
                         has yet to build";
            let fix = "turn them on with --features";
            return Err(no_gpus_error(
                &Config::manifest_path(request, &env),
                cause,
                fix,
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
    Ok(Selection::of_one(request, &path, env))
}

/// The error for a manifest that gives no GPUs. `fix` is offered besides `--targets`.
fn no_gpus_error(manifest_path: &Path, cause: &str, fix: &str) -> CommandError {
    let message = format!("no GPUs to check for: {} {cause}", manifest_path.display());
    let help = format!("list them with --targets, or {fix}");
    CommandError::bad_input(Problem::new(message).with_help(help))
}

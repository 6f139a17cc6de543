//! What one package asks of its bundles: by the records of its builds, and then by its manifest.

use std::path::PathBuf;

use super::groups::{self, PackageGroup};
use super::min_hip::{DEFAULT_MIN_HIP, min_hip_of_installed_headers};
use crate::cli::common::build_script::script_that_does_more;
use crate::cli::error::CommandError;
use crate::cli::ui::console::Console;
use crate::config::{Config, GroupConfig, Headers, Origin, Request, built_targets};
use crate::lists::distinct;
use crate::pipeline::{BuildRecord, OutputDirectory, RecordedGroup};
use crate::sorted::Order;
use crate::sys::Env;
use crate::target::{HipVersion, Target};

/// The GPUs and the groups of a package. Both are empty if it has no code.
#[derive(Default)]
pub(super) struct PackageExpectations {
    pub(super) gpus: Vec<Target>,
    pub(super) groups: Vec<PackageGroup>,
}

impl PackageExpectations {
    /// Reads the package that `request` names. The outputs of its builds are sought near `files`.
    pub(super) fn read(
        request: &Request,
        files: &[PathBuf],
        env: &Env,
        console: &Console,
    ) -> Result<Self, CommandError> {
        let request = &Request {
            allows_gaps: script_that_does_more(request).is_some(),
            ..request.clone()
        };
        let config = Config::resolve(request, env)?;
        let default_out_dir = OutputDirectory::default_directory(request, &config, env);
        let mut records = Vec::new();
        let mut without_record = Vec::new();
        for out_dir in groups::output_directories(&config, files, default_out_dir) {
            match BuildRecord::read(&out_dir) {
                Some(record) => records.push(record),
                None => without_record.push(out_dir),
            }
        }
        records.order_by_key(|record| record.written);

        let mut compiled: Vec<_> = config.groups.iter().collect();
        compiled.retain(|group| group.stub.is_none());
        // Where every group is a stub, the settings give no targets.
        let listed = listed_targets(&config, records.last(), env, console)?;
        if listed.is_empty() {
            return Ok(Self::default());
        }
        // A group that narrows a listed generic must serve some of its members, which the list
        // itself may not name.
        let built = built_targets(compiled.iter().copied(), &listed);
        let gpus = distinct([listed, built].concat());

        let mut groups = Vec::new();
        for recorded in records.iter().flat_map(|record| &record.groups) {
            groups.push(recorded_group(recorded, &config, &gpus));
        }
        let mut required = gpus.clone();
        required.retain(|gpu| !config.is_optional(gpu));
        let of_headers = min_hip_of_installed_headers(&compiled, &required, env, console);
        for group in compiled {
            let min_hip = stated_min_hip(group).unwrap_or(match group.settings.headers {
                Headers::Hip => of_headers,
                Headers::Builtin => DEFAULT_MIN_HIP,
            });
            groups.push(PackageGroup::new(
                group,
                &config.root,
                &required,
                min_hip,
                &without_record,
            ));
        }
        Ok(Self { gpus, groups })
    }
}

/// The targets of a flag or a variable, or else those that the build script gave in its `latest`
/// build, or else those of the manifest.
fn listed_targets(
    config: &Config,
    latest: Option<&BuildRecord>,
    env: &Env,
    console: &Console,
) -> Result<Vec<Target>, CommandError> {
    match config.targets.as_ref().map(|listed| &listed.list.origin) {
        Some(Origin::Flag(_)) => {}
        Some(Origin::Variable(name)) => console.warning(format_args!(
            "checking for the GPUs in {name}, and not for any in the manifest"
        )),
        _ => {
            if let Some(targets) = latest.and_then(|record| record.targets_of_script.clone()) {
                return Ok(targets);
            }
        }
    }
    Ok(OutputDirectory::targets_of(config, env)?)
}

fn stated_min_hip(group: &GroupConfig) -> Option<HipVersion> {
    Some(group.settings.min_hip.as_ref()?.value)
}

/// A group as a build has recorded it.
fn recorded_group(recorded: &RecordedGroup, config: &Config, gpus: &[Target]) -> PackageGroup {
    let mut gpus = gpus.to_vec();
    gpus.retain(|gpu| {
        let is_left_out = recorded.not_for.contains(gpu)
            || recorded.not_for.contains(&gpu.with_settings(None, None));
        // A flag that names a chip demands it, even if the manifest does not.
        let was_spared = recorded.lacked.contains(gpu) && !is_named_by_flag(config, gpu);
        !is_left_out && !was_spared
    });

    // The settings outrank the record, since a variable may have raised `min-hip` in that build.
    let in_manifest = config
        .groups
        .iter()
        .find(|group| group.name == recorded.name);
    let stated = in_manifest.and_then(|group| group.settings.min_hip.as_ref());
    let min_hip = match stated {
        Some(given) if matches!(given.origin, Origin::Flag(_) | Origin::Variable(_)) => given.value,
        Some(given) if !recorded.is_min_hip_of_script => given.value,
        _ => recorded.min_hip,
    };
    PackageGroup::recorded(recorded, gpus, min_hip)
}

fn is_named_by_flag(config: &Config, gpu: &Target) -> bool {
    let origin = config.targets.as_ref().map(|listed| &listed.list.origin);
    matches!(origin, Some(Origin::Flag(_))) && !config.is_optional(gpu)
}

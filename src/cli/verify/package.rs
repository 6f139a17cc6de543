//! What one package asks of its bundles now.
//!
//! The record of a build tells which group a bundle is from, and the settings of today tell what it
//! has to serve. Only what a build script adds to the manifest must be taken from a record too.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::builds::Builds;
use super::groups::{GroupName, PackageGroup, RecordedBuild};
use super::min_hip::{DEFAULT_MIN_HIP, MinHip, default_of_installed_headers};
use crate::cli::common::build_script::script_that_does_more;
use crate::cli::error::CommandError;
use crate::cli::ui::console::Console;
use crate::config::{Config, GroupConfig, Headers, ListedTargets, Origin, Request, built_targets};
use crate::error::Problem;
use crate::lists::distinct;
use crate::path_text::PathText;
use crate::pipeline::{BuildRecord, MinHipOrigin, OutputDirectory, RecordedGroup};
use crate::sys::Env;
use crate::target::{HipVersion, Target};

/// The GPUs and the groups of a package. All lists are empty if it has no code.
#[derive(Default)]
pub(super) struct PackageExpectations {
    pub(super) gpus: Vec<Target>,
    /// The GPUs that `--targets` names without `?`.
    pub(super) demanded: Vec<Target>,
    pub(super) groups: Vec<PackageGroup>,
    /// The groups that are turned on, though there are records and none has code for them.
    pub(super) never_built: Vec<GroupName>,
}

impl PackageExpectations {
    /// Reads the package that `request` names. The outputs of its builds are also sought near
    /// `files`.
    pub(super) fn read(
        request: &Request,
        files: &[PathBuf],
        env: &Env,
        console: &Console,
    ) -> Result<Self, CommandError> {
        let script = script_that_does_more(request);
        let request = &Request {
            allows_gaps: script.is_some(),
            ..request.clone()
        };
        let config = Config::resolve(request, env)?;
        let builds = Builds::find(request, &config, files, env);
        let package = Package {
            listed: OutputDirectory::targets_of(&config, env)?,
            config,
            manifest: Config::manifest_path(request, env),
            script,
            env,
            of_installed_headers: OnceCell::new(),
        };
        package.print_warnings(&builds, console);
        Ok(package.expectations(&builds))
    }
}

/// A package as it is now.
struct Package<'a> {
    config: Config,
    manifest: PathBuf,
    /// The build script, if it may add to the manifest's settings.
    script: Option<PathBuf>,
    /// The targets of a flag, a variable or the manifest.
    listed: Vec<Target>,
    env: &'a Env,
    /// The version of the installed HIP. It is sought only if some group needs it.
    of_installed_headers: OnceCell<HipVersion>,
}

impl Package<'_> {
    fn expectations(&self, builds: &Builds) -> PackageExpectations {
        let listed = self.listed_by_any(&builds.records);
        // Where every group is a stub, the settings give no targets.
        if listed.is_empty() {
            return PackageExpectations::default();
        }

        let mut groups = Vec::new();
        for group in self.compiled_groups() {
            let gpus = self.required(built_targets([group], &listed));
            let min_hip = stated_min_hip(group);
            let min_hip = min_hip.unwrap_or_else(|| MinHip::Assumed(self.default_min_hip(group)));
            let out_dirs = &builds.without_record;
            groups.push(PackageGroup::of_manifest(
                group,
                &self.config,
                gpus,
                min_hip,
                out_dirs,
            ));
        }
        let mut wanted = Vec::new();
        for group in groups.iter().filter(|group| !group.gpus.is_empty()) {
            wanted.push(group.name.clone());
        }
        for record in &builds.records {
            groups.extend(self.groups_of_record(record, &wanted));
        }

        // A group that narrows a listed generic must serve some of its members, which the list
        // itself may not name.
        let mut gpus = listed;
        for group in groups.iter().filter(|group| group.outdated_by().is_none()) {
            gpus.extend(group.gpus.iter().cloned());
        }
        let mut demanded = Vec::new();
        if matches!(self.origin_of_targets(), Some(Origin::Flag(_))) {
            demanded = self.required(self.listed.clone());
        }
        PackageExpectations {
            gpus: distinct(gpus),
            demanded,
            groups,
            never_built: self.never_built(wanted, &builds.records),
        }
    }

    /// Warns where the GPUs may be other than the user thinks.
    fn print_warnings(&self, builds: &Builds, console: &Console) {
        let has_own_list = |record: &BuildRecord| self.targets_of_script(record).is_some();
        if let Some(Origin::Variable(name)) = self.origin_of_targets()
            && !builds.records.iter().any(has_own_list)
        {
            console.warning(format_args!(
                "checking for the GPUs in {name}, and not for any in the manifest"
            ));
        }
        if let Some(script) = &self.script
            && builds.records.is_empty()
            && !self.is_list_overridden()
        {
            let cause = format!(
                "no build of `{}` is found, so what {} adds to the manifest is not checked",
                self.config.package,
                script.native()
            );
            let help = "run `cargo build`, or set CARGO_TARGET_DIR to the directory of the build";
            console.warning(Problem::new(cause).with_help(help));
        }
    }

    fn compiled_groups(&self) -> impl Iterator<Item = &GroupConfig> {
        let groups = self.config.groups.iter();
        groups.filter(|group| group.stub.is_none())
    }

    fn origin_of_targets(&self) -> Option<&Origin> {
        Some(&self.config.targets.as_ref()?.list.origin)
    }

    fn is_list_overridden(&self) -> bool {
        let listed = self.config.targets.as_ref();
        listed.is_some_and(ListedTargets::outranks_script)
    }

    /// These targets without the ones that are listed with `?`.
    fn required(&self, mut targets: Vec<Target>) -> Vec<Target> {
        targets.retain(|target| !self.config.is_optional(target));
        targets
    }

    /// The targets that the script listed in a build, unless something else decides now.
    fn targets_of_script<'r>(&self, record: &'r BuildRecord) -> Option<&'r [Target]> {
        if self.script.is_none() || self.is_list_overridden() {
            return None;
        }
        record.targets_of_script.as_deref()
    }

    /// The targets that are asked of any of these builds. An outdated one counts only if all are.
    fn listed_by_any(&self, records: &[BuildRecord]) -> Vec<Target> {
        if records.is_empty() {
            return self.listed.clone();
        }
        let is_current = |record: &BuildRecord| self.outdated_by(record).is_none();
        let are_all_outdated = !records.iter().any(is_current);
        let mut listed = Vec::new();
        for record in records {
            if are_all_outdated || is_current(record) {
                listed.extend_from_slice(self.targets_of_script(record).unwrap_or(&self.listed));
            }
        }
        distinct(listed)
    }

    /// The file for whose change Cargo would run the script again, which may then ask for more than
    /// the record says. Like Cargo, this goes by the time of the change.
    fn outdated_by(&self, record: &BuildRecord) -> Option<&Path> {
        for path in [self.script.as_ref()?, &self.manifest] {
            let changed = path.metadata().and_then(|metadata| metadata.modified());
            if changed.is_ok_and(|changed| changed > record.written) {
                return Some(path);
            }
        }
        None
    }

    /// The groups of a build, with what is asked of them now. `wanted` are those that it should have.
    fn groups_of_record(&self, record: &BuildRecord, wanted: &[String]) -> Vec<PackageGroup> {
        let mut lacks = wanted.to_vec();
        lacks.retain(|name| !record.has_group(name));
        let build = RecordedBuild {
            outdated_by: self.outdated_by(record).map(Path::to_owned),
            lacks,
        };

        let mut groups = Vec::new();
        for recorded in &record.groups {
            let mut all = self.config.groups.iter();
            let in_manifest = all.find(|group| group.name == recorded.name);
            let gpus = match (&self.script, in_manifest) {
                (Some(_), _) => self.gpus_by_script(record, recorded),
                (None, Some(group)) => self.gpus_by_manifest(group, recorded),
                // The group is gone, so nothing excuses its bundles from any GPU.
                (None, None) => continue,
            };
            groups.push(PackageGroup {
                package: self.config.package.clone(),
                name: recorded.name.clone(),
                gpus,
                min_hip: self.min_hip_of_recorded(recorded, in_manifest),
                build: Some(build.clone()),
                built_bundles: recorded.bundles.clone(),
                declared_kernels: BTreeSet::new(),
            });
        }
        groups
    }

    /// The GPUs of a group that the manifest describes in full.
    fn gpus_by_manifest(&self, group: &GroupConfig, recorded: &RecordedGroup) -> Vec<Target> {
        let mut gpus = built_targets([group], &self.listed);
        gpus.retain(|gpu| {
            let is_spared = self.config.is_optional(gpu) && recorded.lacked.contains(gpu);
            // Only a compiler knows the features of a chip that is not in our table.
            let lacks_feature = gpu.info().is_none()
                && !group.settings.requires.is_empty()
                && !recorded.was_for(gpu);
            !is_spared && !lacks_feature
        });
        gpus
    }

    /// The GPUs of a group that the script may have added or narrowed.
    fn gpus_by_script(&self, record: &BuildRecord, recorded: &RecordedGroup) -> Vec<Target> {
        let of_script = self.targets_of_script(record);
        let mut gpus = Vec::new();
        for target in of_script.unwrap_or(&self.listed) {
            let may_be_optional = of_script.is_some() || self.config.is_optional(target);
            if may_be_optional && recorded.lacked.contains(target) {
                continue;
            }
            if recorded.was_for(target) {
                gpus.push(target.clone());
            } else {
                let members = target.members().into_iter();
                gpus.extend(members.filter(|member| recorded.was_for(member)));
            }
        }
        gpus
    }

    fn min_hip_of_recorded(
        &self,
        recorded: &RecordedGroup,
        in_manifest: Option<&GroupConfig>,
    ) -> MinHip {
        let origin = recorded.min_hip_origin;
        let was_stated = matches!(origin, Some(MinHipOrigin::Script | MinHipOrigin::Manifest));
        // A script's call outranks the manifest, and a group that it adds inherits from that.
        let is_hidden = origin == Some(MinHipOrigin::Script) || in_manifest.is_none();
        if self.script.is_some() && was_stated && is_hidden {
            return MinHip::Stated(recorded.min_hip);
        }
        if let Some(stated) = in_manifest.and_then(stated_min_hip) {
            return stated;
        }
        // A default came with the toolchain of that build, which this machine need not have.
        if origin == Some(MinHipOrigin::Default) {
            return MinHip::Assumed(recorded.min_hip);
        }
        // Whatever stated it for that build does not state it now.
        let default = in_manifest.map_or(DEFAULT_MIN_HIP, |group| self.default_min_hip(group));
        MinHip::Assumed(default.min(recorded.min_hip))
    }

    /// The `min-hip` that a build on this machine would give a group that states none.
    fn default_min_hip(&self, group: &GroupConfig) -> HipVersion {
        if group.settings.headers == Headers::Builtin {
            return DEFAULT_MIN_HIP;
        }
        *self.of_installed_headers.get_or_init(|| {
            let groups = self.compiled_groups();
            let using_hip = groups.filter(|group| group.settings.headers == Headers::Hip);
            let gpus = self.required(built_targets(using_hip, &self.listed));
            default_of_installed_headers(&gpus, self.env)
        })
    }

    fn never_built(&self, wanted: Vec<String>, records: &[BuildRecord]) -> Vec<GroupName> {
        let mut names = Vec::new();
        for group in wanted {
            if !records.is_empty() && !records.iter().any(|record| record.has_group(&group)) {
                let package = self.config.package.clone();
                names.push(GroupName { package, group });
            }
        }
        names
    }
}

fn stated_min_hip(group: &GroupConfig) -> Option<MinHip> {
    Some(MinHip::Stated(group.settings.min_hip.as_ref()?.value))
}

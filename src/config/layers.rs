//! Merging the settings of the manifest, the builder, the environment and the command line.
//!
//! Each of these is a layer. The layers are applied from the lowest precedence to the highest, so
//! that the last value wins.

use std::path::Path;

use super::cargo_features::CargoFeatures;
use super::group::{GroupConfig, Stub};
use super::machine::MachineSettings;
use super::manifest::Manifest;
use super::problems::Problems;
use super::request::{GroupRequest, Request};
use super::scope::Scope;
use super::settings::{KEYS, Settings};
use super::value::{Item, SettingEntry, Value};
use super::{convert, group_resolution, targets};
use crate::sys::Env;

/// The entries of each layer.
pub(super) struct Layers<'a> {
    /// The builder's calls, and the flags of the command.
    request: &'a Request,
    manifest: Option<&'a Manifest>,
    env: &'a Env,
    /// The entries of `[package.metadata.hip-build]`.
    metadata: &'a [SettingEntry],
    /// The entries from environment variables, and then those from the flags of the command.
    overrides: Vec<SettingEntry>,
    /// The variable of `flags`. It is kept apart, since its arguments follow all others on the
    /// compiler's command line.
    flags_variable: Option<Item>,
}

impl<'a> Layers<'a> {
    /// Collects the entries of all layers, without checking them yet.
    pub(super) fn gather(
        request: &'a Request,
        manifest: Option<&'a Manifest>,
        env: &'a Env,
        problems: &mut Problems,
    ) -> Self {
        let metadata = match manifest {
            Some(manifest) if request.reads_metadata => manifest.settings(problems),
            _ => &[],
        };
        let mut overrides = Vec::new();
        let mut flags_variable = None;
        for key in KEYS {
            if let Some(variable) = key.variable
                && let Some(item) = Item::of_variable(variable, env)
            {
                if key.name == "flags" {
                    flags_variable = Some(item);
                } else {
                    overrides.push(SettingEntry::new(key.name, item));
                }
            }
        }
        overrides.extend_from_slice(&request.overrides);
        Self {
            request,
            manifest,
            env,
            metadata,
            overrides,
            flags_variable,
        }
    }

    /// Checks the `targets` of every layer, and returns the one with the highest precedence.
    ///
    /// Those that are overridden are checked too, since they may count on another machine.
    pub(super) fn check_targets(&self, problems: &mut Problems) -> Option<&Item> {
        let mut highest = None;
        for layer in [self.metadata, &self.request.entries, &self.overrides] {
            for entry in layer {
                if entry.key.value == "targets" {
                    targets::parse("targets", &entry.item, problems);
                    highest = Some(&entry.item);
                }
            }
        }
        highest
    }

    /// Every group with its final settings, in the order of their names.
    pub(super) fn groups(
        &self,
        root: &Path,
        machine: &MachineSettings,
        problems: &mut Problems,
    ) -> Vec<GroupConfig> {
        let mut top_level = Settings::default();
        top_level.apply(self.metadata, Scope::Top, problems);
        let last_flags = match &self.flags_variable {
            Some(item) => convert::to_arguments("flags", item, problems),
            None => Vec::new(),
        };
        let feature_request = self.request.features.as_ref();
        let features = CargoFeatures::new(self.manifest, feature_request, self.env, problems);

        let tables = self.group_tables(problems);
        let requests = self.group_requests(&tables);
        group_resolution::check_names(&requests, problems);

        let mut groups = Vec::new();
        for request in &requests {
            let mut settings = top_level.clone();
            if let Some(table) = tables.iter().find(|table| table.is_same_group(request)) {
                settings.apply(&table.entries, request.scope, problems);
            }
            settings.apply(&self.request.entries, Scope::Top, problems);
            settings.apply(&request.entries, request.scope, problems);
            settings.apply(&self.overrides, Scope::Top, problems);

            features.check_names(&settings.required_features, problems);
            let stub = reason_for_stub(&settings, &features, machine);
            let group =
                group_resolution::resolve(request, settings, &last_flags, stub, root, problems);
            groups.push(group);
        }
        groups
    }

    /// The groups of the manifest, each with the entries of its table.
    fn group_tables(&self, problems: &mut Problems) -> Vec<GroupRequest> {
        let mut tables = Vec::new();
        for entry in self.metadata {
            let key = entry.key.value.as_str();
            let scope = match key {
                "modules" => Scope::Module,
                "libraries" => Scope::Library,
                _ => continue,
            };
            let expected =
                format!("a table for each group, as in `[package.metadata.hip-build.{key}.NAME]`");
            let Value::Table(groups) = &entry.item.value else {
                problems.add_wrong_value(key, &entry.item, &expected);
                continue;
            };
            for group in groups {
                let Value::Table(entries) = &group.item.value else {
                    let group_key = format!("{key}.{}", group.key.value);
                    problems.add_wrong_value(&group_key, &group.item, &expected);
                    continue;
                };
                tables.push(GroupRequest {
                    entries: entries.clone(),
                    ..GroupRequest::new(group.key.clone(), scope)
                });
            }
        }
        tables
    }

    /// Every group of the builder or of the manifest's `tables`, in the order of their names. Each
    /// has only the entries of the builder's calls on it.
    fn group_requests(&self, tables: &[GroupRequest]) -> Vec<GroupRequest> {
        let mut requests = self.request.groups.clone();
        for table in tables {
            match requests
                .iter_mut()
                .find(|request| request.is_same_group(table))
            {
                // The text is the same, but a problem with the group now points at the manifest.
                Some(request) => request.name = table.name.clone(),
                None => requests.push(GroupRequest::new(table.name.clone(), table.scope)),
            }
        }
        requests.sort_by(|a, b| a.name.value.cmp(&b.name.value));
        requests
    }
}

/// Why a group with these settings is a stub, if it is one.
fn reason_for_stub(
    settings: &Settings,
    features: &CargoFeatures<'_>,
    machine: &MachineSettings,
) -> Option<Stub> {
    for name in &settings.required_features {
        if !features.is_on(&name.value) {
            return Some(Stub::FeatureOff(name.value.clone()));
        }
    }
    machine.stub.map(Stub::Variable)
}

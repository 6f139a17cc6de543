//! Merging the settings of the manifest, the builder, the environment and the command line.
//!
//! Each of these is a layer. The layers are applied from the lowest precedence to the highest, so
//! that the last value wins.

use std::collections::BTreeSet;
use std::path::Path;

use super::cargo::features::CargoFeatures;
use super::cargo::manifest::Manifest;
use super::cargo::profiles::Profiles;
use super::conditions::Conditions;
use super::given::convert;
use super::given::problems::Problems;
use super::given::request::{GroupRequest, Request};
use super::given::scope::Scope;
use super::given::value::{Given, Item, SettingEntry, Value};
use super::groups::crate_features::CrateFeatures;
use super::groups::group::{GroupConfig, Stub};
use super::groups::resolution;
use super::groups::resolution::Surroundings;
use super::keys::settings::{KEYS, Settings};
use super::keys::targets;
use super::keys::targets::TargetSettings;
use super::machine::MachineSettings;
use super::ranks::ranked_tables::{ActiveEntries, RankedTables};
use crate::sys::Env;
use crate::target::Target;

/// The entries of each layer.
pub(super) struct Layers<'a> {
    request: &'a Request,
    env: &'a Env,
    conditions: Conditions<'a>,
    /// The features of the hip-build that is to use the output.
    crate_features: CrateFeatures,
    /// The entries of `[package.metadata.hip-build]`.
    metadata: ActiveEntries,
    /// The entries from the calls on the build.
    calls: ActiveEntries,
    /// The entries from environment variables, and then those from the flags of the command.
    overrides: Vec<SettingEntry>,
    /// The variable of `flags`. It is kept apart, since its arguments follow all others on the
    /// compiler's command line.
    flags_variable: Option<Item>,
}

impl<'a> Layers<'a> {
    /// Collects the entries of all layers.
    pub(super) fn gather(
        request: &'a Request,
        manifest: Option<&'a Manifest>,
        root: &Path,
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
        let conditions = Conditions {
            features: CargoFeatures::new(manifest, request.features.as_ref(), env, problems),
            profiles: Profiles::of_build(request, root, env, problems),
        };
        let crate_features = match manifest {
            Some(manifest) if request.is_for_storing => {
                CrateFeatures::of_build_script(manifest, &conditions.features)
            }
            _ => CrateFeatures::OWN,
        };
        Self {
            request,
            env,
            crate_features,
            metadata: conditions.select(metadata, Scope::Top, problems),
            calls: conditions.select(&request.entries, Scope::Top, problems),
            conditions,
            overrides,
            flags_variable,
        }
    }

    /// The strings that the manifest and then the builder give for a key of the top level.
    pub(super) fn strings_of(&self, key: &str, problems: &mut Problems) -> Vec<Given<String>> {
        let mut strings = Vec::new();
        for item in items_of(key, self.metadata.all().chain(self.calls.all())) {
            strings.extend(convert::to_strings(key, item, problems));
        }
        strings
    }

    /// Checks the `targets` of every layer, and returns those that matter.
    ///
    /// Those that are overridden are checked too, since they may count on another machine.
    pub(super) fn target_settings(&self, problems: &mut Problems) -> TargetSettings {
        let layers = [&self.metadata, &self.calls];
        let ranked = RankedTables::new(&layers, &self.conditions.features, problems);
        let mut settings = ranked.target_settings(problems);
        if items_of("targets", self.calls.all()).next().is_some() {
            settings.of_script.clone_from(&settings.highest);
        }
        let variables = self.strings_of("targets-env", problems);
        if let Some(item) = targets::first_set_variable(&variables, self.env, problems) {
            settings.set(&item, problems);
        }
        for item in items_of("targets", &self.overrides) {
            settings.set(item, problems);
        }
        settings
    }

    /// The targets that the manifest and the builder list, for this build or for another.
    pub(super) fn targets_of_author(&self) -> Vec<Target> {
        targets::named_in(self.metadata.all().chain(self.calls.all()))
    }

    /// The features that are on and the profile, by the names that tables for them would have. `default`
    /// and `release` go without saying.
    pub(super) fn all_conditions(&self) -> BTreeSet<String> {
        let Conditions { features, profiles } = &self.conditions;
        let mut names = BTreeSet::from([format!("profile.{}", profiles.own_name())]);
        names.extend(features.all_on().map(|name| format!("features.{name}")));
        names.retain(|name| name != "features.default" && name != "profile.release");
        names
    }

    /// Every group with its final settings, in the order of their names.
    pub(super) fn groups(
        &self,
        root: &Path,
        machine: &MachineSettings,
        problems: &mut Problems,
    ) -> Vec<GroupConfig> {
        // The top level is checked even if there is no group.
        Settings::default().apply(self.metadata.all(), Scope::Top, problems);
        let last_flags = match &self.flags_variable {
            Some(item) => convert::to_arguments("flags", item, problems),
            None => Vec::new(),
        };
        let tables = self.group_tables(problems);
        let requests = self.group_requests(&tables);
        resolution::check_names(&requests, problems);

        let mut groups = Vec::new();
        for request in &requests {
            let table = tables.iter().find(|table| table.is_same_group(request));
            let table_entries = table.map_or(&[][..], |table| &table.entries);
            let of_table = self
                .conditions
                .select(table_entries, request.scope, problems);
            let of_calls = self
                .conditions
                .select(&request.entries, request.scope, problems);

            let features = &self.conditions.features;
            let layers = [&self.metadata, &of_table, &self.calls, &of_calls];
            let mut ranked = RankedTables::new(&layers, features, problems);
            let conflicts = ranked.settle_group(&self.overrides, root);
            let mut settings = ranked.merged(problems);
            settings.apply(&self.overrides, Scope::Top, problems);

            features.check_names(&settings.required_features, problems);
            let stub = reason_for_stub(&settings, features, machine);
            // Nothing is stored for a stub, and the feature that it lacks may be what turns ours on.
            let may_lack_feature = stub.is_some() || self.request.allows_gaps;
            if !(self.request.is_for_storing && may_lack_feature) {
                self.crate_features.check(&settings, problems);
            }
            // A stub compiles nothing, so it builds with all features on, as on docs.rs.
            if stub.is_none() && !self.request.allows_gaps {
                problems.extend(conflicts);
            }
            let surroundings = Surroundings {
                root,
                ranked: &ranked,
                last_flags: &last_flags,
                stub,
                allows_gaps: self.request.allows_gaps,
                conditions: layers
                    .iter()
                    .flat_map(|layer| layer.tables.clone())
                    .collect(),
            };
            groups.push(resolution::resolve(
                request,
                settings,
                surroundings,
                problems,
            ));
        }
        groups
    }

    /// The groups of the manifest, each with the entries of its table.
    fn group_tables(&self, problems: &mut Problems) -> Vec<GroupRequest> {
        let mut tables = Vec::new();
        for entry in self.metadata.all() {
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

/// The values that these entries have for a key.
fn items_of<'e>(
    key: &str,
    entries: impl IntoIterator<Item = &'e SettingEntry>,
) -> impl Iterator<Item = &'e Item> {
    let matching = entries
        .into_iter()
        .filter(move |entry| entry.key.value == key);
    matching.map(|entry| &entry.item)
}

//! Laying the sources of settings over each other, lowest rank first.

use std::collections::BTreeSet;
use std::path::Path;

use super::group::{self, GroupConfig, Stub};
use super::machine::MachineSettings;
use super::manifest::Manifest;
use super::problems::Problems;
use super::request::{GroupRequest, Request};
use super::settings::{Scope, Settings};
use super::value::{Given, Origin, SettingEntry, Value, entry};
use super::{flags, targets};
use crate::sys::Env;
use crate::target::TargetList;

/// The keys that have a variable.
const VARIABLES: [(&str, &str); 4] = [
    ("targets", "HIPBUILD_TARGETS"),
    ("collapse", "HIPBUILD_COLLAPSE"),
    ("min-hip", "HIPBUILD_MIN_HIP"),
    ("wave-size", "HIPBUILD_WAVE_SIZE"),
];

/// The entries from each source of settings.
pub(super) struct Layers<'a> {
    request: &'a Request,
    manifest: Option<&'a Manifest>,
    env: &'a Env,
    metadata: &'a [SettingEntry],
    /// Variables, then command-line flags.
    highest: Vec<SettingEntry>,
}

impl<'a> Layers<'a> {
    pub(super) fn gather(
        request: &'a Request,
        manifest: Option<&'a Manifest>,
        env: &'a Env,
        problems: &mut Problems,
    ) -> Self {
        let metadata = manifest
            .filter(|_| request.reads_metadata)
            .map_or(&[][..], |it| it.settings(problems));
        let variable = |(key, name)| {
            Some(entry(
                key,
                Value::Text(env.get(name)?),
                Origin::Variable(name),
            ))
        };
        let highest = VARIABLES
            .into_iter()
            .filter_map(variable)
            .chain(request.overrides.iter().cloned())
            .collect();
        Self {
            request,
            manifest,
            env,
            metadata,
            highest,
        }
    }

    /// The highest-ranking target list. The others are checked too, since they count on another
    /// machine.
    pub(super) fn targets(
        &self,
        is_needed: bool,
        problems: &mut Problems,
    ) -> Option<Given<TargetList>> {
        let entries = self
            .metadata
            .iter()
            .chain(&self.request.entries)
            .chain(&self.highest);
        let lists: Vec<_> = entries
            .filter(|entry| entry.0.value == "targets")
            .map(|entry| &entry.1)
            .collect();
        for list in &lists {
            targets::parse("targets", list, problems);
        }
        is_needed
            .then(|| targets::resolve(lists.last().copied(), self.env, problems))
            .flatten()
    }

    pub(super) fn groups(
        &self,
        root: &Path,
        machine: &MachineSettings,
        problems: &mut Problems,
    ) -> Vec<GroupConfig> {
        let mut top = Settings::default();
        for entry in self.metadata {
            top.apply(entry, Scope::Top, problems);
        }
        let variable = Origin::Variable("HIPBUILD_FLAGS");
        let last_flags = self.env.get("HIPBUILD_FLAGS").map(|text| Given {
            value: Value::Text(text),
            origin: variable,
        });
        let last_flags = last_flags
            .map(|item| flags::arguments_in(&item, problems))
            .unwrap_or_default();
        let enabled = self.requested_features(problems);

        let tables = self.tables(problems);
        let mut requests = self.request.groups.clone();
        let is_same =
            |a: &GroupRequest, b: &GroupRequest| a.name.value == b.name.value && a.scope == b.scope;
        for table in &tables {
            match requests.iter_mut().find(|request| is_same(request, table)) {
                Some(request) => request.name = table.name.clone(),
                None => requests.push(GroupRequest {
                    entries: Vec::new(),
                    ..table.clone()
                }),
            }
        }
        requests.sort_by(|a, b| a.name.value.cmp(&b.name.value));
        group::check_names(&requests, problems);

        let resolve = |request: &GroupRequest| {
            let mut settings = top.clone();
            let table = tables
                .iter()
                .find(|table| is_same(request, table))
                .map_or(&[][..], |table| &table.entries);
            let (builder, highest) = (&self.request.entries[..], &self.highest[..]);
            for (entries, scope) in [
                (table, request.scope),
                (builder, Scope::Top),
                (&request.entries, request.scope),
                (highest, Scope::Top),
            ] {
                for entry in entries {
                    settings.apply(entry, scope, problems);
                }
            }
            let off = self.first_feature_off(&settings, enabled.as_ref(), problems);
            let stub = off
                .map(Stub::FeatureOff)
                .or(machine.stub.map(Stub::Variable));
            GroupConfig::new(request, settings, last_flags.clone(), stub, root, problems)
        };
        requests.iter().map(resolve).collect()
    }

    /// The groups of the manifest.
    fn tables(&self, problems: &mut Problems) -> Vec<GroupRequest> {
        let mut tables = Vec::new();
        for (key, groups) in self.metadata {
            let scope = match key.value.as_str() {
                "modules" => Scope::Module,
                "libraries" => Scope::Library,
                _ => continue,
            };
            let expected = format!(
                "a table for each group, as in `[package.metadata.hip-build.{}.NAME]`",
                key.value
            );
            if !matches!(groups.value, Value::Table(_)) {
                problems.mismatch::<()>(&key.value, groups, &expected);
            }
            for (name, table) in groups.entries() {
                if let Value::Table(entries) = &table.value {
                    let (name, entries) = (name.clone(), entries.clone());
                    tables.push(GroupRequest {
                        name,
                        scope,
                        entries,
                        file_flags: Vec::new(),
                    });
                } else {
                    problems.mismatch::<()>(
                        &format!("{}.{}", key.value, name.value),
                        table,
                        &expected,
                    );
                }
            }
        }
        tables
    }

    /// The Cargo features that the command line turns on. In a build script Cargo's variables tell
    /// instead.
    fn requested_features(&self, problems: &mut Problems) -> Option<BTreeSet<String>> {
        let (request, manifest) = self.request.features.as_ref().zip(self.manifest)?;
        self.check_features(&request.names, problems);
        let all = if request.all {
            manifest.feature_names()
        } else {
            Vec::new()
        };
        let wanted = request
            .names
            .iter()
            .map(|name| name.value.as_str())
            .chain(all);
        Some(
            manifest.features_enabled_by(
                wanted
                    .chain(request.default.then_some("default"))
                    .map(Into::into)
                    .collect(),
            ),
        )
    }

    fn first_feature_off(
        &self,
        settings: &Settings,
        enabled: Option<&BTreeSet<String>>,
        problems: &mut Problems,
    ) -> Option<String> {
        self.check_features(&settings.required_features, problems);
        let is_on = |name: &String| match enabled {
            Some(enabled) => enabled.contains(name),
            None => self
                .env
                .unwatched(&format!(
                    "CARGO_FEATURE_{}",
                    name.to_uppercase().replace('-', "_")
                ))
                .is_some(),
        };
        settings
            .required_features
            .iter()
            .map(|name| name.value.clone())
            .find(|name| !is_on(name))
    }

    /// A misspelt feature is never on, and would turn a group into a stub for good.
    fn check_features(&self, names: &[Given<String>], problems: &mut Problems) {
        let Some(known) = self.manifest.map(Manifest::feature_names) else {
            return;
        };
        for name in names
            .iter()
            .filter(|name| !known.contains(&name.value.as_str()))
        {
            problems.unknown("Cargo feature", name, &known);
        }
    }
}

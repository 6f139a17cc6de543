//! The package's Cargo features, on which `required-features` depends.

use std::collections::BTreeSet;

use super::manifest::Manifest;
use crate::config::given::problems::Problems;
use crate::config::given::request::FeatureRequest;
use crate::config::given::value::{Given, Item, SettingEntry, Value};
use crate::sys::Env;

/// Which Cargo features the package has, and which of them are on.
pub(in crate::config) struct CargoFeatures<'a> {
    manifest: Option<&'a Manifest>,
    /// The names of all features. Without a manifest they are not known.
    known: Option<Vec<&'a str>>,
    /// The features that the command line turns on. In a build script this is `None`, and Cargo's
    /// variables in `env` say which are on.
    requested: Option<BTreeSet<String>>,
    env: &'a Env,
}

impl<'a> CargoFeatures<'a> {
    /// Reads the manifest's features, and reports any in `request` that it does not have.
    pub(in crate::config) fn new(
        manifest: Option<&'a Manifest>,
        request: Option<&'a FeatureRequest>,
        env: &'a Env,
        problems: &mut Problems,
    ) -> Self {
        let mut features = Self {
            manifest,
            known: manifest.map(feature_names),
            requested: None,
            env,
        };
        if let Some(manifest) = manifest
            && let Some(request) = request
        {
            let names = request.names.iter();
            let own: Vec<_> = names
                .filter_map(|name| own_feature(name, manifest, problems))
                .collect();
            features.check_names(&own, problems);
            features.requested = Some(enabled_by(&own, request, manifest));
        }
        features
    }

    /// Reports each name that is not a feature of the package. A misspelt feature is never on, so
    /// it would make a group a stub in every build.
    pub(in crate::config) fn check_names(&self, names: &[Given<String>], problems: &mut Problems) {
        let Some(known) = &self.known else {
            return;
        };
        for name in names {
            if !known.contains(&name.value.as_str()) {
                problems.add_unknown_name("Cargo feature", name, known);
            }
        }
    }

    /// The features that this one's list in `[features]` turns on.
    pub(in crate::config) fn turned_on_by(&self, feature: &str) -> Vec<&'a str> {
        match self.manifest {
            Some(manifest) => turned_on_by(feature, manifest),
            None => Vec::new(),
        }
    }

    /// The names of those that are on.
    pub(in crate::config) fn all_on(&self) -> impl Iterator<Item = &'a str> {
        let known = self.known.iter().flatten().copied();
        known.filter(|name| self.is_on(name))
    }

    pub(in crate::config) fn is_on(&self, name: &str) -> bool {
        if let Some(requested) = &self.requested {
            return requested.contains(name);
        }
        let variable = format!("CARGO_FEATURE_{}", name.to_uppercase().replace('-', "_"));
        self.env.unwatched(&variable).is_some()
    }
}

/// The names that can be Cargo features: those of `[features]`, and optional dependencies.
fn feature_names(manifest: &Manifest) -> Vec<&str> {
    let mut names = Vec::new();
    // A dependency that some feature names as `dep:name` has no feature of its own.
    let mut named_with_dep = Vec::new();
    for feature in manifest.entries(&["features"]) {
        names.push(feature.key.value.as_str());
        for implied in feature.item.items().iter().filter_map(Item::as_text) {
            if let Some(dependency) = implied.strip_prefix("dep:") {
                named_with_dep.push(dependency);
            }
        }
    }
    for dependency in optional_dependencies(manifest) {
        if !named_with_dep.contains(&dependency) {
            names.push(dependency);
        }
    }
    names
}

fn all_dependencies(manifest: &Manifest) -> Vec<&SettingEntry> {
    let tables = ["dependencies", "build-dependencies"];
    tables.map(|table| manifest.dependencies(table)).concat()
}

/// The feature of the package that a name in `--features` turns on, if any. Reports a wrong name.
///
/// `PACKAGE/feature` is the package's own. `dependency/feature` turns that dependency on.
fn own_feature(
    name: &Given<String>,
    manifest: &Manifest,
    problems: &mut Problems,
) -> Option<Given<String>> {
    let Some((owner, feature)) = name.value.split_once('/') else {
        return Some(name.clone());
    };
    if Some(owner) == manifest.package_name() {
        return Some(name.with(feature.to_owned()));
    }
    let dependencies = [
        all_dependencies(manifest),
        manifest.dependencies("dev-dependencies"),
    ]
    .concat();
    let known: Vec<_> = dependencies
        .iter()
        .map(|entry| entry.key.value.as_str())
        .collect();
    let dependency = owner.trim_end_matches('?');
    if !known.contains(&dependency) {
        problems.add_unknown_name("dependency", &name.with(dependency.to_owned()), &known);
    }
    feature_names(manifest)
        .contains(&owner)
        .then(|| name.with(owner.to_owned()))
}

/// The names of the optional dependencies and build dependencies, for every platform.
fn optional_dependencies(manifest: &Manifest) -> Vec<&str> {
    let mut names = Vec::new();
    for dependency in all_dependencies(manifest) {
        if let Some(optional) = dependency.item.get("optional")
            && matches!(optional.value, Value::Bool(true))
        {
            names.push(dependency.key.value.as_str());
        }
    }
    names
}

/// The features that `names` and the rest of `request` turn on, with all those that they imply.
fn enabled_by(
    names: &[Given<String>],
    request: &FeatureRequest,
    manifest: &Manifest,
) -> BTreeSet<String> {
    let mut pending: Vec<_> = names.iter().map(|name| name.value.as_str()).collect();
    if request.all {
        pending.extend(feature_names(manifest));
    }
    if request.default {
        pending.push("default");
    }

    let mut enabled = BTreeSet::new();
    while let Some(feature) = pending.pop() {
        if enabled.insert(feature.to_owned()) {
            pending.extend(turned_on_by(feature, manifest));
        }
    }
    enabled
}

fn turned_on_by<'m>(feature: &str, manifest: &'m Manifest) -> Vec<&'m str> {
    let Some(list) = manifest.get(&["features", feature]) else {
        return Vec::new();
    };
    // `name/feature` turns `name` on. `dep:name` and `name?/feature` do not: what is left of them
    // is no feature's name.
    let implied = list.items().iter().filter_map(Item::as_text);
    implied
        .map(|name| name.split('/').next().unwrap_or(name))
        .collect()
}

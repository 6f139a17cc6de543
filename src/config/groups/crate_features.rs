//! The Cargo features of hip-build itself, which some settings need.

use crate::config::cargo::features::CargoFeatures;
use crate::config::cargo::manifest::Manifest;
use crate::config::given::problems::Problems;
use crate::config::given::value::{Item, Origin, SettingEntry, Value};
use crate::config::keys::settings::Settings;

/// Which of them are on.
#[derive(Clone, Copy, Debug)]
pub(in crate::config) struct CrateFeatures {
    zstd: bool,
    bindings: bool,
}

impl CrateFeatures {
    /// Those with which this code was compiled.
    pub(in crate::config) const OWN: Self = Self {
        zstd: cfg!(feature = "zstd"),
        bindings: cfg!(feature = "bindings"),
    };

    /// Those that a package turns on for its build script. Another package of a build may turn on
    /// more, but its users cannot count on that.
    pub(in crate::config) fn of_build_script(
        manifest: &Manifest,
        features: &CargoFeatures<'_>,
    ) -> Self {
        let mut uses_hip_build = false;
        let mut names = Vec::new();
        for dependency in manifest.dependencies("build-dependencies") {
            if let Some(of_dependency) = features_if_hip_build(dependency, manifest, features) {
                uses_hip_build = true;
                names.extend(of_dependency);
            }
        }
        let has = |name: &str| names.iter().any(|on| on == name || on == "cli");
        if !uses_hip_build {
            return Self::OWN;
        }
        Self {
            zstd: has("zstd"),
            bindings: has("bindings"),
        }
    }

    /// Reports each setting that needs a feature which is off.
    pub(in crate::config) fn check(self, settings: &Settings, problems: &mut Problems) {
        let mut report = |key: &str, origin: &Origin, feature: &str| {
            let cause = format!("`{key}` needs the Cargo feature `{feature}` of hip-build");
            let fix = format!(
                "turn it on: `hip-build = {{ version = \"…\", features = [\"{feature}\"] }}`"
            );
            problems.add(origin, &cause, &fix);
        };
        if let Some(compress) = &settings.compress
            && compress.value
            && !self.zstd
        {
            report("compress", &compress.origin, "zstd");
        }
        if self.bindings {
            return;
        }
        let tables = settings.files.iter();
        let mut of_files = tables.filter_map(|table| table.item.get("bindings"));
        if let Some(bindings) = &settings.bindings
            && bindings.value
        {
            report("bindings", &bindings.origin, "bindings");
        } else if let Some(item) = of_files.find(|item| matches!(item.value, Value::Bool(true))) {
            report("bindings", &item.origin, "bindings");
        } else if let Some(name) = settings.all_exports().next() {
            report("export", &name.origin, "bindings");
        }
    }
}

/// The features that the package turns on in a dependency, if that is hip-build.
fn features_if_hip_build(
    dependency: &SettingEntry,
    manifest: &Manifest,
    features: &CargoFeatures<'_>,
) -> Option<Vec<String>> {
    let key = &dependency.key.value;
    let tables = manifest.entries_if_package(dependency, "hip-build")?;

    let mut names = Vec::new();
    for list in tables.iter().filter_map(|table| table.get("features")) {
        names.extend(texts_in(list).map(str::to_owned));
    }
    for feature in manifest.entries(&["features"]) {
        if !features.is_on(&feature.key.value) {
            continue;
        }
        for (owner, name) in texts_in(&feature.item).filter_map(|text| text.split_once('/')) {
            if owner.trim_end_matches('?') == key {
                names.push(name.to_owned());
            }
        }
    }
    Some(names)
}

fn texts_in(list: &Item) -> impl Iterator<Item = &str> {
    list.items().iter().filter_map(Item::as_text)
}

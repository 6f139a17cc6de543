//! Reading `Cargo.toml`: our table, and the few package facts that bear on it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::problems::{Problems, nearest};
use super::value::{Given, Item, Origin, SettingEntry, Value};
use crate::error::{Error, ErrorKind, FileText, Problem, Result};
use crate::sys::fs;

/// A parsed manifest.
#[derive(Debug)]
pub(crate) struct Manifest {
    path: PathBuf,
    root: Item,
}

impl Manifest {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let bad = |problem| Error::new(ErrorKind::Config, problem);
        let text = std::fs::read_to_string(path).map_err(|cause| {
            bad(Problem::new(format!(
                "cannot read the manifest {}: {cause}",
                path.display()
            )))
        })?;
        let text = text.strip_prefix('\u{feff}').unwrap_or(&text).to_owned();
        let source = Arc::new(FileText {
            shown_path: fs::shown(path, &fs::absolute(".")),
            text,
        });
        let table = DeTable::parse(&source.text).map_err(|error| {
            let origin = Origin::Manifest(Arc::clone(&source), error.span().unwrap_or(0..0));
            bad(origin.problem(
                &format!("the manifest is not valid TOML: {}", error.message()),
                "fix this line",
            ))
        })?;
        let value = Value::Table(entries(table.get_ref(), &source));
        Ok(Self {
            path: path.to_owned(),
            root: Given {
                value,
                origin: Origin::Manifest(source, 0..0),
            },
        })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn get(&self, keys: &[&str]) -> Option<&Item> {
        keys.iter().try_fold(&self.root, |item, key| item.get(key))
    }

    /// Whether it has a table of ours, even one in a wrong place.
    #[cfg(feature = "cli")]
    pub(crate) fn has_settings(&self) -> bool {
        let mut problems = Problems::default();
        !self.settings(&mut problems).is_empty() || problems.count() > 0
    }

    /// The entries of `[package.metadata.hip-build]`.
    pub(super) fn settings(&self, problems: &mut Problems) -> &[SettingEntry] {
        if let Some(table) = self.get(&["package", "metadata", "hip-build"]) {
            if !matches!(table.value, Value::Table(_)) {
                problems.mismatch::<()>(
                    "hip-build",
                    table,
                    "a table, `[package.metadata.hip-build]`",
                );
            }
            return table.entries();
        }
        if let Some(table) = self.get(&["workspace", "metadata", "hip-build"]) {
            let fix = "move them to `[package.metadata.hip-build]`: `cargo package` drops \
                       workspace metadata";
            problems.add(
                &table.origin,
                "settings are not read from the workspace",
                fix,
            );
        }
        for (key, _) in self
            .get(&["package", "metadata"])
            .map_or(&[][..], Item::entries)
        {
            if key.value.to_lowercase().ends_with("build")
                && nearest(&key.value, &["hip-build"]).is_some()
            {
                problems.unknown("table", key, &["hip-build"]);
            }
        }
        &[]
    }

    /// The names that can be Cargo features: those of `[features]`, and optional dependencies.
    pub(super) fn feature_names(&self) -> Vec<&str> {
        let platforms = self
            .get(&["target"])
            .map_or(&[][..], Item::entries)
            .iter()
            .map(|entry| &entry.1);
        let tables = platforms
            .chain([&self.root])
            .flat_map(|it| [it.get("dependencies"), it.get("build-dependencies")]);
        let optional = tables.flatten().flat_map(Item::entries).filter(|entry| {
            entry
                .1
                .get("optional")
                .is_some_and(|it| matches!(it.value, Value::Bool(true)))
        });
        let features = self.get(&["features"]).map_or(&[][..], Item::entries);
        // A dependency that some feature names as `dep:name` has no feature of its own.
        let implied = features.iter().flat_map(|entry| entry.1.items());
        let hidden: Vec<_> = implied
            .filter_map(|it| it.as_text()?.strip_prefix("dep:"))
            .collect();
        let optional = optional.filter(|entry| !hidden.contains(&entry.0.value.as_str()));
        features
            .iter()
            .chain(optional)
            .map(|entry| entry.0.value.as_str())
            .collect()
    }

    /// The features that are on when `wanted` are.
    pub(super) fn features_enabled_by(&self, mut wanted: Vec<String>) -> BTreeSet<String> {
        let mut enabled = BTreeSet::new();
        while let Some(feature) = wanted.pop() {
            let implied = self
                .get(&["features", &feature])
                .map_or(&[][..], Item::items);
            if enabled.insert(feature) {
                // `name/feature` turns `name` on; `dep:name` and `name?/feature` match no feature's
                // name.
                wanted.extend(
                    implied
                        .iter()
                        .filter_map(|it| it.as_text()?.split('/').next().map(str::to_owned)),
                );
            }
        }
        enabled
    }

    /// A key of `[package]`, taken from the workspace where it is inherited.
    pub(super) fn package_key(&self, key: &str) -> Option<Item> {
        let item = self.get(&["package", key])?;
        if item.get("workspace").is_none() {
            return Some(item.clone());
        }
        let manifests = self
            .path
            .ancestors()
            .skip(1)
            .filter_map(|directory| Self::read(&directory.join("Cargo.toml")).ok());
        let workspace = manifests
            .into_iter()
            .find(|manifest| manifest.get(&["workspace"]).is_some())?;
        workspace.get(&["workspace", "package", key]).cloned()
    }
}

/// A table's entries in the order of the file.
fn entries(table: &DeTable<'_>, source: &Arc<FileText>) -> Vec<SettingEntry> {
    let mut entries: Vec<_> = table.iter().collect();
    entries.sort_by_key(|(key, _)| key.span().start);
    let convert = |(key, value): (&Spanned<toml::de::DeString<'_>>, _)| {
        let origin = Origin::Manifest(Arc::clone(source), key.span());
        (
            Given {
                value: key.get_ref().to_string(),
                origin,
            },
            item(value, source),
        )
    };
    entries.into_iter().map(convert).collect()
}

fn item(spanned: &Spanned<DeValue<'_>>, source: &Arc<FileText>) -> Item {
    let value = match spanned.get_ref() {
        DeValue::String(text) => Value::Text(text.to_string()),
        DeValue::Integer(number) => Value::Number(
            i128::from_str_radix(number.as_str(), number.radix())
                .map_or_else(|_| number.to_string(), |n| n.to_string()),
        ),
        DeValue::Float(number) => Value::Number(number.as_str().to_owned()),
        DeValue::Boolean(value) => Value::Bool(*value),
        DeValue::Datetime(_) => Value::Date,
        DeValue::Array(items) => Value::List(items.iter().map(|it| item(it, source)).collect()),
        DeValue::Table(table) => Value::Table(entries(table, source)),
    };
    Given {
        value,
        origin: Origin::Manifest(Arc::clone(source), spanned.span()),
    }
}

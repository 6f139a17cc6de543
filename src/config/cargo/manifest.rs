//! Reading `Cargo.toml`: our table, and the few package facts that bear on it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::config::given::problems::{Problems, in_key_spelling};
use crate::config::given::value::{Given, Item, Origin, SettingEntry, Value};
use crate::error::{Error, ErrorKind, FileText, Problem, Result};
use crate::path_text::PathText;
use crate::sys::fs;

const NOT_FROM_WORKSPACE: &str = "settings are not read from the workspace";
const MOVE_TO_PACKAGE: &str =
    "move them to `[package.metadata.hip-build]`: `cargo package` drops workspace metadata";

/// A parsed manifest.
#[derive(Debug)]
pub(crate) struct Manifest {
    path: PathBuf,
    /// The whole document, as one table.
    root: Item,
}

impl Manifest {
    /// Reads and parses the file. This does not check our settings in it.
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let text = std::fs::read_to_string(path).map_err(|cause| {
            let message = format!("cannot read the manifest {}: {cause}", path.native());
            Error::new(ErrorKind::Config, Problem::new(message))
        })?;
        let file = Arc::new(FileText {
            shown_path: fs::shown(path, &fs::absolute(".")),
            text: text.strip_prefix('\u{feff}').unwrap_or(&text).to_owned(),
        });
        let table = DeTable::parse(&file.text).map_err(|error| {
            let origin = Origin::Manifest(Arc::clone(&file), error.span().unwrap_or(0..0));
            let cause = format!("the manifest is not valid TOML: {}", error.message());
            Error::new(ErrorKind::Config, origin.problem(&cause, "fix this line"))
        })?;
        let root = Item {
            value: Value::Table(convert_table(table.get_ref(), &file)),
            origin: Origin::Manifest(Arc::clone(&file), 0..0),
        };
        Ok(Self {
            path: path.to_owned(),
            root,
        })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// The value at a path of keys, such as `["package", "name"]`.
    pub(in crate::config) fn get(&self, keys: &[&str]) -> Option<&Item> {
        let mut item = &self.root;
        for key in keys {
            item = item.get(key)?;
        }
        Some(item)
    }

    /// The entries of the table at a path of keys. There are none if no table is there.
    pub(in crate::config) fn entries(&self, keys: &[&str]) -> &[SettingEntry] {
        self.get(keys).map(Item::entries).unwrap_or_default()
    }

    pub(crate) fn package_name(&self) -> Option<&str> {
        self.get(&["package", "name"])?.as_text()
    }

    /// The version up to its first part that is not 0. One program can have two versions of a
    /// package only if they differ in this.
    pub(in crate::config) fn compatible_version(&self) -> String {
        let item = self.package_key("version");
        let version = item.and_then(|item| item.parse_word::<semver::Version>());
        match version {
            Some(version) if version.major > 0 => version.major.to_string(),
            Some(version) if version.minor > 0 => format!("0.{}", version.minor),
            // Cargo takes a missing version for 0.0.0.
            _ => format!("0.0.{}", version.map_or(0, |version| version.patch)),
        }
    }

    /// The warning for a table of ours in the workspace, where it has no effect.
    pub(in crate::config) fn workspace_warning(&self) -> Option<String> {
        let workspace = self.workspace_manifest()?;
        let table = workspace.get(&["workspace", "metadata", "hip-build"])?;
        Some(
            table
                .origin
                .problem(NOT_FROM_WORKSPACE, MOVE_TO_PACKAGE)
                .to_string(),
        )
    }

    /// Whether it has a table of ours, even one that is misplaced or misspelt.
    #[cfg(feature = "cli")]
    pub(crate) fn has_settings(&self) -> bool {
        let mut problems = Problems::default();
        !self.settings(&mut problems).is_empty() || problems.count() > 0
    }

    /// Whether it has `[package.metadata.hip-build]`.
    #[cfg(feature = "cli")]
    pub(crate) fn has_own_table(&self) -> bool {
        self.get(&["package", "metadata", "hip-build"]).is_some()
    }

    /// Whether it has `[workspace]`.
    pub(crate) fn is_workspace(&self) -> bool {
        self.get(&["workspace"]).is_some()
    }

    /// Whether this crate is among its build dependencies.
    #[cfg(feature = "cli")]
    pub(crate) fn depends_on_hip_build(&self) -> bool {
        self.dependencies("build-dependencies")
            .iter()
            .any(|dependency| {
                let renamed = dependency.item.get("package").and_then(Item::as_text);
                renamed.unwrap_or(&dependency.key.value) == "hip-build"
            })
    }

    /// The path of the build script, unless `build = false` turns it off.
    #[cfg(feature = "cli")]
    pub(crate) fn build_script(&self) -> Option<PathBuf> {
        let name = match self.get(&["package", "build"]).map(|item| &item.value) {
            Some(Value::Bool(false)) => return None,
            Some(Value::Text(name)) => name,
            _ => "build.rs",
        };
        Some(self.path.with_file_name(name))
    }

    /// The entries of the tables of dependencies that have this name, for every platform.
    pub(crate) fn dependencies(&self, table: &str) -> Vec<&SettingEntry> {
        let mut dependencies = Vec::from_iter(self.entries(&[table]));
        for platform in self.entries(&["target"]) {
            dependencies.extend(self.entries(&["target", &platform.key.value, table]));
        }
        dependencies
    }

    /// The entry of a dependency and the workspace's that it inherits, if it is on this package.
    pub(in crate::config) fn entries_if_package(
        &self,
        dependency: &SettingEntry,
        package: &str,
    ) -> Option<Vec<Item>> {
        let key = &dependency.key.value;
        let mut entries = vec![dependency.item.clone()];
        if dependency.item.get("workspace").is_some() {
            let workspace = self.workspace_manifest()?;
            entries.push(workspace.get(&["workspace", "dependencies", key])?.clone());
        }
        let renamed = entries.iter().find_map(|entry| entry.get("package"));
        let is_on_package = renamed.and_then(Item::as_text).unwrap_or(key) == package;
        is_on_package.then_some(entries)
    }

    /// The entries of `[package.metadata.hip-build]`.
    pub(in crate::config) fn settings(&self, problems: &mut Problems) -> &[SettingEntry] {
        let Some(table) = self.get(&["package", "metadata", "hip-build"]) else {
            self.report_stray_settings(problems);
            return &[];
        };
        if !matches!(table.value, Value::Table(_)) {
            problems.add_wrong_value(
                "hip-build",
                table,
                "a table, `[package.metadata.hip-build]`",
            );
        }
        table.entries()
    }

    /// Reports each table that seems to be meant for us, and is misplaced or misspelt.
    fn report_stray_settings(&self, problems: &mut Problems) {
        if let Some(workspace) = self.workspace_manifest()
            && let Some(table) = workspace.get(&["workspace", "metadata", "hip-build"])
        {
            problems.add(&table.origin, NOT_FROM_WORKSPACE, MOVE_TO_PACKAGE);
        }
        for entry in self.entries(&["package", "metadata"]) {
            if is_misspelling_of_our_table(&entry.key.value) {
                problems.add_unknown_name("table", &entry.key, &["hip-build"]);
            }
        }
    }

    /// The value of a key of `[package]`, taken from the workspace if it is inherited.
    pub(in crate::config) fn package_key(&self, key: &str) -> Option<Item> {
        let item = self.get(&["package", key])?;
        if item.get("workspace").is_none() {
            return Some(item.clone());
        }
        let workspace = self.workspace_manifest()?;
        workspace.get(&["workspace", "package", key]).cloned()
    }

    /// The nearest manifest with a `[workspace]`: this one, or one in a directory above it.
    pub(in crate::config) fn workspace_manifest(&self) -> Option<Self> {
        for directory in self.path.ancestors().skip(1) {
            if let Ok(manifest) = Self::read(&directory.join("Cargo.toml"))
                && manifest.is_workspace()
            {
                return Some(manifest);
            }
        }
        None
    }
}

/// Whether `[package.metadata.NAME]` is likely meant to be `[package.metadata.hip-build]`.
///
/// Such a table is an error, so only one edit is allowed. The limit of a suggestion would be too
/// wide: it takes in the tables of other tools, such as `rocm-build`.
fn is_misspelling_of_our_table(name: &str) -> bool {
    let name = in_key_spelling(name);
    name.ends_with("build") && strsim::osa_distance(&name, "hip-build") <= 1
}

/// The entries of a TOML table, in the order in which they stand in `file`.
fn convert_table(table: &DeTable<'_>, file: &Arc<FileText>) -> Vec<SettingEntry> {
    let mut in_file_order: Vec<_> = table.iter().collect();
    in_file_order.sort_by_key(|(key, _)| key.span().start);
    let mut entries = Vec::new();
    for (key, value) in in_file_order {
        entries.push(SettingEntry {
            key: Given {
                value: key.get_ref().to_string(),
                origin: Origin::Manifest(Arc::clone(file), key.span()),
            },
            item: convert_value(value, file),
        });
    }
    entries
}

/// A TOML value as an item that knows its place in `file`.
fn convert_value(spanned: &Spanned<DeValue<'_>>, file: &Arc<FileText>) -> Item {
    let value = match spanned.get_ref() {
        DeValue::String(text) => Value::Text(text.to_string()),
        // An integer becomes decimal, unless it is too large to be converted.
        DeValue::Integer(number) => match i128::from_str_radix(number.as_str(), number.radix()) {
            Ok(integer) => Value::Number(integer.to_string()),
            Err(_) => Value::Number(number.to_string()),
        },
        DeValue::Float(number) => Value::Number(number.as_str().to_owned()),
        DeValue::Boolean(value) => Value::Bool(*value),
        DeValue::Datetime(_) => Value::Date,
        DeValue::Array(array) => {
            let items = array.iter().map(|element| convert_value(element, file));
            Value::List(items.collect())
        }
        DeValue::Table(table) => Value::Table(convert_table(table, file)),
    };
    Item {
        value,
        origin: Origin::Manifest(Arc::clone(file), spanned.span()),
    }
}

#[cfg(test)]
mod tests {
    use super::is_misspelling_of_our_table;

    #[test]
    fn a_slip_in_the_name_of_our_table_is_noticed() {
        for name in [
            "hip_build",
            "hipbuild",
            "HIP-Build",
            "hpi-build",
            "hipp-build",
        ] {
            assert!(is_misspelling_of_our_table(name), "{name}");
        }
    }

    #[test]
    fn the_table_of_another_tool_is_left_alone() {
        for name in [
            "rocm-build",
            "cuda-build",
            "go-build",
            "build",
            "hip",
            "hip-builder",
        ] {
            assert!(!is_misspelling_of_our_table(name), "{name}");
        }
    }
}

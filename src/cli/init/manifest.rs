//! Adding to `Cargo.toml`, with its comments, order and line endings kept.

use std::fmt::Display;
use std::path::Path;

use toml_edit::{Array, DocumentMut, Item, Table, TableLike, Value, value};

use super::dependency::{CRATE_NAME, Dependency, LAUNCH_CRATE_NAME, entries_of, package_of};
use super::settings::InitialSettings;
use crate::cli::error::CommandError;
use crate::error::{Error, Problem};
use crate::path_text::PathText;
use crate::sys::fs;

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// The comment between the two tables of the new settings.
const NATIVE_FOR_DEV_BUILDS: &str = "
# For quicker edits, let builds without `--release` compile for this machine's GPUs only:
# [package.metadata.hip-build.profile.dev]
# targets = \"native\"

";

/// A package's `Cargo.toml`, changed in memory until it is saved.
pub(super) struct ManifestEditor<'a> {
    path: &'a Path,
    original_text: String,
    document: DocumentMut,
    is_changed: bool,
}

impl<'a> ManifestEditor<'a> {
    pub(super) fn read(path: &'a Path) -> Result<Self, CommandError> {
        let original_text = std::fs::read_to_string(path).map_err(|cause| {
            let fix = "make a package first, with `cargo new`";
            bad_manifest(path, Problem::new(cause.to_string()).with_help(fix))
        })?;
        let toml = original_text.trim_start_matches(BYTE_ORDER_MARK);
        let document: DocumentMut = toml.parse().map_err(|cause| bad_manifest(path, cause))?;
        if !document.get("package").is_some_and(Item::is_table_like) {
            let fix = "run `init` in a member of the workspace";
            let problem = Problem::new("it has no `[package]`").with_help(fix);
            return Err(bad_manifest(path, problem));
        }
        Ok(Self {
            path,
            original_text,
            document,
            is_changed: false,
        })
    }

    pub(super) fn path(&self) -> &Path {
        self.path
    }

    /// Whether anything was added since the file was read.
    pub(super) fn is_changed(&self) -> bool {
        self.is_changed
    }

    /// Whether it has `[package.metadata.hip-build]`.
    pub(super) fn has_settings(&self) -> bool {
        self.item_at(&["package", "metadata", CRATE_NAME]).is_some()
    }

    /// The names and entries of its build dependencies, for every platform.
    pub(super) fn build_dependencies(&self) -> Vec<(&str, &Item)> {
        let mut parents = vec![self.document.as_item()];
        if let Some(platforms) = self.item_at(&["target"]) {
            parents.extend(entries_of(platforms).map(|(_, platform)| platform));
        }
        let mut entries = Vec::new();
        for table in parents
            .into_iter()
            .filter_map(|parent| parent.get("build-dependencies"))
        {
            entries.extend(entries_of(table));
        }
        entries
    }

    /// The path of the build script, unless `build = false` turns it off.
    pub(super) fn build_script(&self) -> Option<&str> {
        let build = self.item_at(&["package", "build"]);
        if build.and_then(Item::as_bool) == Some(false) {
            return None;
        }
        Some(build.and_then(Item::as_str).unwrap_or("build.rs"))
    }

    pub(super) fn add_dependency(&mut self, entry: Value) -> Result<(), CommandError> {
        let dependencies = self.table_to_edit(&["build-dependencies"])?;
        dependencies.insert(CRATE_NAME, value(entry));
        Ok(())
    }

    /// Adds the dependency on hip-launch, unless it has one.
    pub(super) fn add_launch_dependency(
        &mut self,
        dependency: &Dependency,
    ) -> Result<(), CommandError> {
        let is_it = |(name, entry)| package_of(name, entry) == LAUNCH_CRATE_NAME;
        if self
            .item_at(&["dependencies"])
            .is_some_and(|table| entries_of(table).any(is_it))
        {
            return Ok(());
        }
        let entry = value(dependency.to_manifest_entry("", &[]));
        self.table_to_edit(&["dependencies"])?
            .insert(LAUNCH_CRATE_NAME, entry);
        Ok(())
    }

    /// Adds `[package.metadata.hip-build]`, with one group of modules for the directory `kernels`.
    pub(super) fn add_settings(
        &mut self,
        settings: &InitialSettings,
        has_bindings: bool,
        has_launch: bool,
    ) -> Result<(), CommandError> {
        let targets: Array = settings.targets.iter().map(ToString::to_string).collect();
        let table = self.table_to_edit(&["package", "metadata", CRATE_NAME])?;
        table.insert("targets", value(targets));
        table.insert("headers", value(settings.headers.to_string()));
        if has_launch {
            table.insert("launch", value(true));
        }

        let group =
            self.table_to_edit(&["package", "metadata", CRATE_NAME, "modules", "kernels"])?;
        group.insert("sources", value(Array::from_iter(["kernels"])));
        if has_bindings {
            group.insert("bindings", value(true));
        }
        // An inline table can hold no comment.
        let group = &mut self.document["package"]["metadata"][CRATE_NAME]["modules"]["kernels"];
        if let Some(group) = group.as_table_mut() {
            group.decor_mut().set_prefix(NATIVE_FOR_DEV_BUILDS);
        }
        Ok(())
    }

    /// Writes the file, with the line endings and the byte order mark that it had.
    pub(super) fn save(&self) -> Result<(), Error> {
        let mut text = self.document.to_string();
        if self.original_text.contains("\r\n") {
            text = text.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        if self.original_text.starts_with(BYTE_ORDER_MARK) {
            text.insert_str(0, BYTE_ORDER_MARK);
        }
        // `fs::write` puts a new file in the place of the old one. That must neither replace a
        // symlink nor change who may read the file.
        let path = fs::resolved(self.path);
        let metadata = path
            .metadata()
            .map_err(|cause| Error::io("write", &path, &cause))?;
        fs::write(&path, text.as_bytes())?;
        std::fs::set_permissions(&path, metadata.permissions())
            .map_err(|cause| Error::io("write", &path, &cause))
    }

    /// The item to which `keys` lead from the top of the document.
    fn item_at(&self, keys: &[&str]) -> Option<&Item> {
        let mut item = self.document.as_item();
        for key in keys {
            item = item.get(key)?;
        }
        Some(item)
    }

    /// The table at `keys`, which is made if it is missing. The manifest then counts as changed.
    fn table_to_edit(&mut self, keys: &[&str]) -> Result<&mut dyn TableLike, CommandError> {
        self.is_changed = true;
        let mut table: &mut dyn TableLike = self.document.as_table_mut();
        for key in keys {
            if !table.contains_key(key) {
                let mut new_table = Table::new();
                // An implicit table gets no header while it holds only other tables.
                new_table.set_implicit(true);
                table.insert(key, Item::Table(new_table));
            }
            let Some(inner) = table.get_mut(key).and_then(Item::as_table_like_mut) else {
                let problem = Problem::new(format!("`{key}` is not a table"))
                    .with_help("make it one, or remove it");
                return Err(bad_manifest(self.path, problem));
            };
            table = inner;
        }
        Ok(table)
    }
}

fn bad_manifest(path: &Path, cause: impl Display) -> CommandError {
    CommandError::bad_input(format!("{}: {cause}", path.native()))
}

//! Adding to `Cargo.toml`, with its comments, order and line endings kept.

use std::path::Path;

use toml_edit::{Array, DocumentMut, Item, Table, TableLike, value};

use super::choices::Choices;
use super::dependency::Dependency;
use crate::cli::failure::Failure;
use crate::error::{Error, Problem};
use crate::sys::fs;

const NAME: &str = "hip-build";
const BYTE_ORDER_MARK: &str = "\u{feff}";

pub(super) struct Manifest<'a> {
    path: &'a Path,
    original: String,
    document: DocumentMut,
    is_changed: bool,
}

impl<'a> Manifest<'a> {
    pub(super) fn read(path: &'a Path) -> Result<Self, Failure> {
        let bad = |cause: &dyn std::fmt::Display| {
            Failure::input(format_args!("{}: {cause}", path.display()))
        };
        let original = std::fs::read_to_string(path).map_err(|cause| {
            bad(&Problem::new(cause.to_string())
                .with_help("make a package first, with `cargo new`"))
        })?;
        let document: DocumentMut = original
            .trim_start_matches(BYTE_ORDER_MARK)
            .parse()
            .map_err(|it| bad(&it))?;
        if !document.get("package").is_some_and(Item::is_table_like) {
            return Err(bad(&Problem::new("it has no `[package]`")
                .with_help("run `init` in a member of the workspace")));
        }
        Ok(Self {
            path,
            original,
            document,
            is_changed: false,
        })
    }

    fn get(&self, keys: &[&str]) -> Option<&Item> {
        keys.iter()
            .try_fold(self.document.as_item(), |item, key| item.get(key))
    }

    pub(super) fn has_settings(&self) -> bool {
        self.get(&["package", "metadata", NAME]).is_some()
    }

    pub(super) fn dependency(&self) -> Option<Dependency> {
        self.get(&["build-dependencies", NAME])
            .map(Dependency::of_entry)
    }

    /// The path of the build script, unless `build = false` turns it off.
    pub(super) fn build_script(&self) -> Option<&str> {
        let build = self.get(&["package", "build"]);
        (build.and_then(Item::as_bool) != Some(false))
            .then(|| build.and_then(Item::as_str).unwrap_or("build.rs"))
    }

    pub(super) fn add_dependency(&mut self, dependency: &Dependency) -> Result<(), Failure> {
        if self.dependency().is_none() {
            self.table(&["build-dependencies"])?
                .insert(NAME, value(dependency.entry()));
        }
        Ok(())
    }

    pub(super) fn add_settings(&mut self, choices: &Choices) -> Result<(), Failure> {
        let settings = self.table(&["package", "metadata", NAME])?;
        settings.insert(
            "targets",
            value(
                choices
                    .targets
                    .iter()
                    .map(ToString::to_string)
                    .collect::<Array>(),
            ),
        );
        settings.insert("headers", value(choices.headers.to_string()));
        let group = self.table(&["package", "metadata", NAME, "modules", "kernels"])?;
        group.insert("sources", value(Array::from_iter(["kernels"])));
        Ok(())
    }

    /// The table at `keys`, which is made if it is missing.
    fn table(&mut self, keys: &[&str]) -> Result<&mut dyn TableLike, Failure> {
        self.is_changed = true;
        let path = self.path.display();
        let mut table: &mut dyn TableLike = self.document.as_table_mut();
        for key in keys {
            if !table.contains_key(key) {
                let mut new = Table::new();
                new.set_implicit(true);
                table.insert(key, Item::Table(new));
            }
            let wrong = || {
                Failure::input(
                    Problem::new(format!("{path}: `{key}` is not a table"))
                        .with_help("make it one, or remove it"),
                )
            };
            table = table
                .get_mut(key)
                .and_then(Item::as_table_like_mut)
                .ok_or_else(wrong)?;
        }
        Ok(table)
    }

    /// Writes the file if anything was added, and says whether.
    pub(super) fn save(&self) -> Result<bool, Error> {
        if self.is_changed {
            let mut text = self.document.to_string();
            if self.original.contains("\r\n") {
                text = text.replace("\r\n", "\n").replace('\n', "\r\n");
            }
            if self.original.starts_with(BYTE_ORDER_MARK) {
                text.insert_str(0, BYTE_ORDER_MARK);
            }
            // The file is replaced whole, which must neither cut a link nor change who may read it.
            let path = fs::resolved(self.path);
            let failed = |cause| Error::io("write", &path, &cause);
            let permissions = path.metadata().map_err(failed)?.permissions();
            fs::write(&path, text.as_bytes())?;
            std::fs::set_permissions(&path, permissions).map_err(failed)?;
        }
        Ok(self.is_changed)
    }
}

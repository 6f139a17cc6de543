//! The items of one generated Rust module, no two of which may have the same name.

use std::collections::BTreeMap;

use super::values::{constant_item, constant_item_by_image};
use crate::bindings::interface::Interface;
use crate::bindings::read::constant_name;
use crate::bindings::types::clash;
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::template::{fill, indented};

const MODULE: &str = include_str!("../../../templates/rust/bindings/module.rs.in");

/// The module of the common types in `hip_build.rs`.
pub(super) const TYPES_OF_BUILD: &str = "hip_build_types";

/// A Rust module that is being written.
#[derive(Debug, Default)]
pub(super) struct Scope {
    /// What each Rust name stands for, as messages name it.
    owners: BTreeMap<String, String>,
    items: String,
    problems: Vec<Problem>,
}

impl Scope {
    /// Adds the item of this Rust name. `owner` is what it stands for, as messages name it.
    pub(super) fn add(&mut self, name: &str, owner: String, item: &str) {
        if let Some(earlier) = self.owners.get(name) {
            self.problems.push(clash(name, earlier, &owner));
            return;
        }
        self.owners.insert(name.to_owned(), owner);
        self.items += item;
    }

    /// Adds the exported constants of an interface.
    pub(super) fn add_constants(&mut self, interface: &Interface) {
        let definitions = &interface.definitions;
        for (name, constant) in &interface.constants {
            let item = constant_item(name, constant, definitions);
            self.add_constant(name, format!("the constant `{name}`"), item);
        }
        for (name, values) in &interface.constants_by_image {
            let item = constant_item_by_image(name, values, definitions);
            self.add_constant(name, format!("`{name}` of `export-by-image`"), item);
        }
    }

    fn add_constant(&mut self, cxx_name: &str, owner: String, item: Result<String>) {
        match item {
            Ok(item) => self.add(&constant_name(cxx_name), owner, &item),
            Err(error) => self.add_error(error),
        }
    }

    /// Makes [`Self::finish`] fail, with this error's problems among its own.
    pub(super) fn add_error(&mut self, error: Error) {
        self.problems.extend(error.into_problems());
    }

    /// Adds text that defines no name, or whose names have been added already.
    pub(super) fn add_text(&mut self, text: &str) {
        self.items += text;
    }

    /// The module, to stand in that of a group. `declaration` is what comes before its braces, and
    /// `types` names the module of the common types.
    pub(super) fn finish(self, doc: String, declaration: String, types: &str) -> Result<String> {
        Error::if_any(ErrorKind::Check, self.problems)?;
        let values = [
            ("doc", doc),
            ("declaration", declaration),
            ("types", types.to_owned()),
            ("items", indented(&self.items, 1)),
        ];
        Ok(indented(&fill(MODULE, &values), 1))
    }
}

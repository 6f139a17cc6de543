//! The calls on one group of sources.

use std::path::Path;

use super::call::{given, list, path_value, setting};
use crate::config::{FileFlag, GroupRequest, Value};
use crate::sys::fs;
use crate::target::Feature;

/// The settings of a group, from [`Build::module`](crate::Build::module) or
/// [`Build::library`](crate::Build::library).
///
/// They outrank the same settings on the [`Build`](crate::Build), and lists add to its lists.
#[derive(Clone, Debug)]
pub struct Group {
    pub(super) request: GroupRequest,
}

impl Group {
    /// Adds a file, a directory of `.hip` and `.cu` files, or a glob to `sources`.
    #[track_caller]
    pub fn source(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.set("sources", path_value(path))
    }

    /// Adds a file, a directory or a glob to `exclude`.
    #[track_caller]
    pub fn exclude(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.set("exclude", path_value(path))
    }

    /// Adds one argument for one of the group's sources alone.
    #[track_caller]
    pub fn file_flag(&mut self, source: impl AsRef<Path>, flag: impl AsRef<str>) -> &mut Self {
        self.request.file_flags.push(FileFlag {
            source: fs::text(source.as_ref()),
            arguments: given(list([flag])),
        });
        self
    }

    /// Adds to `only`: the group is built for those of the targets that match one of these names.
    #[track_caller]
    pub fn only(&mut self, names: impl IntoIterator<Item: AsRef<str>>) -> &mut Self {
        self.set("only", list(names))
    }

    /// Adds to `requires`: the group is built for those of the targets that have this feature.
    #[track_caller]
    pub fn requires(&mut self, feature: Feature) -> &mut Self {
        self.set("requires", Value::Text(feature.to_string()))
    }

    /// Adds a Cargo feature to `required-features`. While it is off, the group is a stub.
    #[track_caller]
    pub fn required_feature(&mut self, feature: &str) -> &mut Self {
        self.set("required-features", Value::Text(feature.to_owned()))
    }

    /// Sets `rdc` on a library: whether device code can use functions and variables of other files.
    #[track_caller]
    pub fn rdc(&mut self, rdc: bool) -> &mut Self {
        self.set("rdc", Value::Bool(rdc))
    }

    /// Adds a further library to `link`, as rustc's `-l` takes it. Only a library has this setting.
    #[track_caller]
    pub fn link(&mut self, library: &str) -> &mut Self {
        self.set("link", Value::Text(library.to_owned()))
    }

    shared_settings!();
}

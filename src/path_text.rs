//! How a message writes a path.

use std::path::{MAIN_SEPARATOR_STR, Path};

/// Takes the place of `Path::display`, which clippy.toml forbids.
pub(crate) trait PathText {
    /// The path with this system's separator throughout. On Windows, manifests, variables and clang
    /// each give us parts with either separator.
    fn native(&self) -> String;
}

impl PathText for Path {
    fn native(&self) -> String {
        self.to_string_lossy().replace('/', MAIN_SEPARATOR_STR)
    }
}

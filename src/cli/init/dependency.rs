//! Where a package gets hip-build from.

use std::path::{Path, PathBuf};

use toml_edit::{InlineTable, Item, Value};

use crate::cli::error::CommandError;
use crate::error::Problem;
use crate::sys::fs;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// A package's dependency on hip-build.
#[derive(Debug, PartialEq)]
pub(super) enum Dependency {
    Registry,
    /// A directory. A relative path starts at the package.
    Path(PathBuf),
    /// The URL of a git repository.
    Git(String),
}

/// The field of a dependency's table that says where it is, such as `path = "../hip-build"`.
pub(super) struct LocationField {
    pub(super) key: &'static str,
    pub(super) value: Value,
}

impl Dependency {
    /// The dependency of the package in `root` on the directory that `--path` names.
    pub(super) fn in_directory(directory: &Path, root: &Path) -> Result<Self, CommandError> {
        if !directory.join("Cargo.toml").is_file() {
            let message = format!("--path: {} has no Cargo.toml", directory.display());
            let problem = Problem::new(message).with_help("name hip-build's directory");
            return Err(CommandError::bad_input(problem));
        }
        // The flag is relative to the working directory, and a path in the manifest is relative to
        // the package. So the path can stay as it was written only if the two are the same.
        if fs::resolved(Path::new(".")) == fs::resolved(root) {
            Ok(Self::Path(directory.to_owned()))
        } else {
            Ok(Self::Path(fs::resolved(&fs::absolute(directory))))
        }
    }

    /// Reads an entry of `[build-dependencies]`.
    pub(super) fn from_manifest_entry(entry: &Item) -> Self {
        if let Some(path) = entry.get("path").and_then(Item::as_str) {
            Self::Path(path.into())
        } else if let Some(url) = entry.get("git").and_then(Item::as_str) {
            Self::Git(url.to_owned())
        } else {
            Self::Registry
        }
    }

    /// Its entry in the package's `[build-dependencies]`, with these Cargo features.
    pub(super) fn to_manifest_entry(&self, features: &[&str]) -> Value {
        if *self == Self::Registry && features.is_empty() {
            return VERSION.into();
        }
        let LocationField { key, value } = self.location_field("");
        let mut table = InlineTable::new();
        table.insert(key, value);
        if !features.is_empty() {
            table.insert("features", features.iter().copied().collect());
        }
        table.into()
    }

    /// The field that says where it is, for a manifest from whose directory `path_to_package` leads
    /// to the package.
    pub(super) fn location_field(&self, path_to_package: &str) -> LocationField {
        match self {
            Self::Registry => LocationField {
                key: "version",
                value: VERSION.into(),
            },
            Self::Path(path) => LocationField {
                key: "path",
                value: fs::text(&Path::new(path_to_package).join(path)).into(),
            },
            Self::Git(url) => LocationField {
                key: "git",
                value: url.into(),
            },
        }
    }

    /// The shell command that installs the matching `cargo hip-build`.
    pub(super) fn install_command(&self) -> String {
        let source = match self {
            Self::Registry => format!("hip-build --version ^{VERSION}"),
            Self::Path(path) => format!("--path {}", shell_quoted(&fs::text(path))),
            Self::Git(url) => format!("hip-build --git {}", shell_quoted(url)),
        };
        format!("cargo install {source} --features cli")
    }
}

fn shell_quoted(word: &str) -> String {
    shlex::try_quote(word).unwrap_or_default().into_owned()
}

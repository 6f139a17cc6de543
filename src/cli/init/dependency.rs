//! Where a package gets hip-build from.

use std::path::{Path, PathBuf};

use toml_edit::{InlineTable, Item, TableLike, Value};

use super::repository::{relative_path, repository_of};
use crate::cli::error::CommandError;
use crate::error::Problem;
use crate::path_text::PathText;
use crate::sys::fs;

pub(super) const CRATE_NAME: &str = "hip-build";
pub(super) const LAUNCH_CRATE_NAME: &str = "hip-launch";

/// Both crates are released with this version.
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The keys that choose a commit of a git repository. `cargo install` has flags of the same names.
const GIT_REFERENCES: [&str; 3] = ["rev", "tag", "branch"];

/// A package's dependency on hip-build.
#[derive(Clone, Debug)]
pub(super) enum Dependency {
    Registry {
        version: String,
        /// The name of the registry, unless it is Cargo's default.
        registry: Option<String>,
    },
    /// A directory. A relative path starts at the package.
    Path(PathBuf),
    Git {
        url: String,
        /// One of [`GIT_REFERENCES`], and its value.
        reference: Option<(&'static str, String)>,
    },
}

impl Dependency {
    /// The dependency on this very release in Cargo's default registry.
    pub(super) fn on_this_release() -> Self {
        Self::Registry {
            version: VERSION.to_owned(),
            registry: None,
        }
    }

    /// The dependency of the package in `root` on the directory that `--path` names.
    pub(super) fn in_directory(directory: &Path, root: &Path) -> Result<Self, CommandError> {
        if !directory.join("Cargo.toml").is_file() {
            let message = format!("--path: {} has no Cargo.toml", directory.native());
            let problem = Problem::new(message).with_help("name hip-build's directory");
            return Err(CommandError::bad_input(problem));
        }
        // The flag is relative to the working directory, and a path in the manifest is relative to
        // the package. So the path can stay as it was written only if the two are the same.
        if fs::resolved(Path::new(".")) == fs::resolved(root) {
            return Ok(Self::Path(directory.to_owned()));
        }
        let directory = fs::resolved(&fs::absolute(directory));
        Ok(Self::Path(directory).portable(&fs::resolved(root)))
    }

    /// Reads an entry of a table of dependencies. `base` leads from the package to the directory of
    /// the manifest that has the table.
    pub(super) fn from_manifest_entry(entry: &Item, base: &Path) -> Self {
        let field = |key: &str| Some(entry.get(key)?.as_str()?.to_owned());
        if let Some(path) = field("path") {
            return Self::Path(base.join(path));
        }
        if let Some(url) = field("git") {
            let mut keys = GIT_REFERENCES.into_iter();
            let reference = keys.find_map(|key| Some((key, field(key)?)));
            return Self::Git { url, reference };
        }
        let version = entry.as_str().map(str::to_owned).or(field("version"));
        Self::Registry {
            version: version.unwrap_or_else(|| VERSION.to_owned()),
            registry: field("registry"),
        }
    }

    /// The dependency of the package in `root` on the hip-launch that goes with this hip-build.
    pub(super) fn on_launch_crate(&self, root: &Path) -> Self {
        let Self::Path(directory) = self else {
            return self.clone();
        };
        // A checkout has both crates, and the unpacked package of hip-build only that.
        let directory = directory.join(LAUNCH_CRATE_NAME);
        if root.join(&directory).is_dir() {
            return Self::Path(directory);
        }
        Self::on_this_release()
    }

    /// The key under `[patch]` of the table that can replace it.
    pub(super) fn key_in_patch(&self) -> Option<&str> {
        match self {
            Self::Registry { registry, .. } => Some(registry.as_deref().unwrap_or("crates-io")),
            Self::Git { url, .. } => Some(url),
            Self::Path(_) => None,
        }
    }

    /// Whether both name one directory or one repository, for the package in `root`.
    pub(super) fn is_in_same_place(&self, other: &Self, root: &Path) -> bool {
        match (self, other) {
            (Self::Path(one), Self::Path(other)) => {
                fs::resolved(&root.join(one)) == fs::resolved(&root.join(other))
            }
            (Self::Git { url: one, .. }, Self::Git { url: other, .. }) => one == other,
            _ => false,
        }
    }

    /// The same, with a relative path for a directory in the repository of the package in `root`.
    /// Other checkouts then find it too.
    pub(super) fn portable(self, root: &Path) -> Self {
        match &self {
            Self::Path(path) if path.is_absolute() && self.outside_repository(root).is_none() => {
                Self::Path(relative_path(root, &fs::normalized(path)))
            }
            _ => self,
        }
    }

    /// Its directory, if a checkout of the repository of the package in `root` does not have that.
    pub(super) fn outside_repository(&self, root: &Path) -> Option<&Path> {
        let Self::Path(path) = self else {
            return None;
        };
        let is_inside = fs::normalized(&root.join(path)).starts_with(repository_of(root));
        (!is_inside).then_some(path)
    }

    /// Its entry, with these Cargo features, in a manifest from whose directory `base` leads to the
    /// package.
    pub(super) fn to_manifest_entry(&self, base: &str, features: &[&str]) -> Value {
        let mut table = InlineTable::new();
        match self {
            Self::Registry {
                version,
                registry: None,
            } if features.is_empty() => return version.into(),
            Self::Registry { version, registry } => {
                table.insert("version", version.into());
                table.extend(registry.iter().map(|name| ("registry", name)));
            }
            Self::Path(path) => {
                table.insert("path", path_text(&Path::new(base).join(path)).into());
            }
            Self::Git { url, reference } => {
                table.insert("git", url.into());
                table.extend(reference.clone());
            }
        }
        with_features(table, features)
    }

    /// The shell command that installs the matching `cargo hip-build`.
    pub(super) fn install_command(&self) -> String {
        let flag = |name: &str, value: &str| {
            let value = shlex::try_quote(value).unwrap_or_default();
            format!("--{name} {value}")
        };
        let mut words = Vec::new();
        match self {
            Self::Registry { version, registry } => {
                // A bare number means `^` in a manifest, and `=` to `cargo install`.
                let is_bare = version.starts_with(|first: char| first.is_ascii_digit());
                let caret = if is_bare && !version.contains('*') {
                    "^"
                } else {
                    ""
                };
                words.push(CRATE_NAME.to_owned());
                words.push(flag("version", &format!("{caret}{version}")));
                words.extend(registry.iter().map(|name| flag("registry", name)));
            }
            Self::Path(path) => words.push(flag("path", &path_text(path))),
            Self::Git { url, reference } => {
                words.push(CRATE_NAME.to_owned());
                words.push(flag("git", url));
                words.extend(reference.iter().map(|(key, value)| flag(key, value)));
            }
        }
        format!("cargo install {} --features cli", words.join(" "))
    }
}

/// The names and entries in a table of dependencies.
pub(super) fn entries_of(table: &Item) -> impl Iterator<Item = (&str, &Item)> {
    table.as_table_like().into_iter().flat_map(TableLike::iter)
}

/// The package that the entry of this name is for.
pub(super) fn package_of<'a>(name: &'a str, entry: &'a Item) -> &'a str {
    entry.get("package").and_then(Item::as_str).unwrap_or(name)
}

/// Whether an entry has `workspace = true`.
pub(super) fn is_inherited(entry: &Item) -> bool {
    entry.get("workspace").and_then(Item::as_bool) == Some(true)
}

/// Whether an entry itself turns this Cargo feature on.
pub(super) fn has_feature(entry: &Item, feature: &str) -> bool {
    let features = entry.get("features").and_then(Item::as_array);
    let mut names = features.into_iter().flatten();
    names.any(|name| name.as_str() == Some(feature))
}

/// The entry that inherits the workspace's dependency, and adds these Cargo features.
pub(super) fn inheriting_entry(features: &[&str]) -> Value {
    with_features(InlineTable::from_iter([("workspace", true)]), features)
}

fn with_features(mut table: InlineTable, features: &[&str]) -> Value {
    if !features.is_empty() {
        table.insert("features", features.iter().copied().collect());
    }
    table.into()
}

/// A path with forward slashes, which every system takes.
fn path_text(path: &Path) -> String {
    fs::text(path).replace(std::path::MAIN_SEPARATOR, "/")
}

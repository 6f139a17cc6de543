//! Where a package gets hip-build from.

use std::path::{Path, PathBuf};

use toml_edit::{InlineTable, Item, Value};

use crate::cli::failure::Failure;
use crate::error::Problem;
use crate::sys::fs;

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Debug, PartialEq)]
pub(super) enum Dependency {
    Registry,
    /// A relative path starts at the package.
    Path(PathBuf),
    Git(String),
}

impl Dependency {
    /// The one that the flags name, for the package in `root`.
    pub(super) fn asked(
        path: Option<&Path>,
        git: Option<&str>,
        root: &Path,
    ) -> Result<Option<Self>, Failure> {
        let Some(path) = path else {
            return Ok(git.map(|url| Self::Git(url.to_owned())));
        };
        if !path.join("Cargo.toml").is_file() {
            let path = path.display();
            return Err(Failure::input(
                Problem::new(format!("--path: {path} has no Cargo.toml"))
                    .with_help("name hip-build's directory"),
            ));
        }
        let is_from_root = fs::resolved(Path::new(".")) == fs::resolved(root);
        Ok(Some(Self::Path(if is_from_root {
            path.to_owned()
        } else {
            fs::resolved(&fs::absolute(path))
        })))
    }

    /// The one in an entry of a manifest.
    pub(super) fn of_entry(entry: &Item) -> Self {
        let text = |key| entry.get(key).and_then(Item::as_str).map(str::to_owned);
        text("path")
            .map(|path| Self::Path(path.into()))
            .or(text("git").map(Self::Git))
            .unwrap_or(Self::Registry)
    }

    /// The key and value that say where it is, in a manifest from which `up` leads to the package.
    pub(super) fn source(&self, up: &str) -> (&'static str, Value) {
        match self {
            Self::Registry => ("version", VERSION.into()),
            Self::Path(path) => ("path", fs::text(&Path::new(up).join(path)).into()),
            Self::Git(url) => ("git", url.into()),
        }
    }

    /// Its entry in the package's manifest.
    pub(super) fn entry(&self) -> Value {
        match self {
            Self::Registry => VERSION.into(),
            _ => InlineTable::from_iter([self.source("")]).into(),
        }
    }

    /// The shell command that installs the matching `cargo hip-build`.
    pub(super) fn install_command(&self) -> String {
        let quoted = |text: &str| shlex::try_quote(text).unwrap_or_default().into_owned();
        let source = match self {
            Self::Registry => format!("hip-build --version ^{VERSION}"),
            Self::Path(path) => format!("--path {}", quoted(&fs::text(path))),
            Self::Git(url) => format!("hip-build --git {}", quoted(url)),
        };
        format!("cargo install {source} --features cli")
    }
}

//! The environment, read through one value that remembers what was asked.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::sync::Mutex;

use super::lock;

/// A copy of some environment variables.
#[derive(Debug)]
pub(crate) struct Env {
    variables: BTreeMap<OsString, OsString>,
    asked: Mutex<BTreeSet<String>>,
    is_process: bool,
}

impl Env {
    /// The environment of this process.
    #[expect(
        clippy::disallowed_methods,
        reason = "the one place that reads the environment"
    )]
    pub(crate) fn of_process() -> Self {
        Self {
            is_process: true,
            ..Self::new(std::env::vars_os())
        }
    }

    pub(crate) fn new(
        variables: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>,
    ) -> Self {
        let variables = variables
            .into_iter()
            .map(|(name, value)| (fold_case(name.into()), value.into()))
            .collect();
        Self {
            variables,
            asked: Mutex::default(),
            is_process: false,
        }
    }

    /// Whether the descriptors and output that the variables speak of are this process's own.
    pub(crate) fn is_process(&self) -> bool {
        self.is_process
    }

    /// A variable on which the build depends, even if it is empty.
    pub(crate) fn raw(&self, name: &str) -> Option<String> {
        lock(&self.asked).insert(name.to_owned());
        self.unwatched(name)
    }

    /// A variable on which the build depends. An empty one counts as unset.
    pub(crate) fn get(&self, name: &str) -> Option<String> {
        self.raw(name).filter(|value| !value.is_empty())
    }

    /// The absolute form of a path in a variable on which the build depends.
    pub(crate) fn path(&self, name: &str) -> Option<PathBuf> {
        self.get(name).map(super::fs::absolute)
    }

    /// The names and values of a C tool's variable in the spellings that `cc` reads for a target,
    /// least specific first.
    pub(crate) fn for_target(&self, name: &str, triple: &str) -> Vec<(String, String)> {
        let kind = if self.unwatched("HOST").is_none_or(|host| host == triple) {
            "HOST"
        } else {
            "TARGET"
        };
        let plain = triple.replace(['-', '.'], "_");
        let names = [
            name.to_owned(),
            format!("{kind}_{name}"),
            format!("{name}_{plain}"),
            format!("{name}_{triple}"),
        ];
        names
            .into_iter()
            .filter_map(|name| self.raw(&name).map(|value| (name, value)))
            .collect()
    }

    /// A variable that must not rerun a build script: one that Cargo sets, `PATH`, or one that
    /// alters no output.
    pub(crate) fn unwatched(&self, name: &str) -> Option<String> {
        self.variables
            .get(&fold_case(name.into()))
            .map(|value| value.to_string_lossy().into_owned())
    }

    /// A program given by name or by path.
    pub(crate) fn which(&self, program: impl AsRef<OsStr>) -> Option<PathBuf> {
        which::which_in(
            program,
            self.variables.get(OsStr::new("PATH")),
            super::fs::absolute("."),
        )
        .ok()
    }

    /// The directories on `PATH`.
    pub(crate) fn path_directories(&self) -> Vec<PathBuf> {
        self.variables
            .get(OsStr::new("PATH"))
            .map(|path| std::env::split_paths(path).collect())
            .unwrap_or_default()
    }

    /// Every variable, for a child process.
    pub(crate) fn all(&self) -> impl Iterator<Item = (&OsString, &OsString)> {
        self.variables.iter()
    }

    /// The variables on which the build has depended so far.
    pub(crate) fn asked(&self) -> BTreeSet<String> {
        lock(&self.asked).clone()
    }
}

/// Windows ignores the case of names, and spells `PATH` as `Path`.
fn fold_case(name: OsString) -> OsString {
    if cfg!(windows) {
        name.to_ascii_uppercase()
    } else {
        name
    }
}

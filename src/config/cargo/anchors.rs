//! The directories from which stored output names its files, since they lie elsewhere on each machine.
//!
//! A build script generates files in its `OUT_DIR`, and is told those of its dependencies by `DEP_*`
//! variables. Such a file is named after the variable, as in `<OUT_DIR>/gemm.hip`.

use std::path::{Path, PathBuf};

use super::build_script::is_build_script;
use crate::config::given::paths::join;
use crate::config::given::request::Request;
use crate::sys::{Env, fs};

/// The package's directory, and those of its build script.
#[derive(Clone, Debug)]
pub(crate) struct Anchors {
    root: PathBuf,
    /// Each with its name in angle brackets. The deepest comes first, since one may lie in another.
    of_script: Vec<(String, PathBuf)>,
}

impl Anchors {
    /// Those of the package in `root`.
    pub(in crate::config) fn new(root: &Path, request: &Request, env: &Env) -> Self {
        let mut of_script = Vec::new();
        let has_script = request.script.is_some() || is_build_script(env);
        for (name, value) in env.all().filter(|_| has_script) {
            let name = name.to_string_lossy();
            if name != "OUT_DIR" && !name.starts_with("DEP_") {
                continue;
            }
            for (index, directory) in std::env::split_paths(value).enumerate() {
                let directory = fs::simplified(directory.components().collect());
                // A directory that holds the package would take the package's files for its own.
                if directory.is_absolute() && !root.starts_with(&directory) {
                    let position = if index == 0 {
                        String::new()
                    } else {
                        format!(".{index}")
                    };
                    of_script.push((format!("<{name}{position}>"), directory));
                }
            }
        }
        of_script.sort_by_key(|(_, directory)| std::cmp::Reverse(directory.components().count()));
        Self {
            root: root.to_owned(),
            of_script,
        }
    }

    /// Whether a recorded path is that of a file of the package.
    pub(crate) fn is_in_package(recorded: &str) -> bool {
        !recorded.starts_with("<OUT_DIR>") && !recorded.starts_with("<DEP_")
    }

    /// The package's directory, and then the others.
    pub(crate) fn directories(&self) -> impl DoubleEndedIterator<Item = &PathBuf> {
        let of_script = self.of_script.iter().map(|(_, directory)| directory);
        [&self.root].into_iter().chain(of_script)
    }

    /// The recorded form of a path, if that was reached from one of the script's directories.
    pub(crate) fn of_script(&self, path: &Path) -> Option<String> {
        self.of_script.iter().find_map(|(name, directory)| {
            Some(match below(path, directory)?.as_str() {
                "." => name.clone(),
                rest => format!("{name}/{rest}"),
            })
        })
    }

    /// A path as a record has it: with forward slashes, and from the directory that it was reached from.
    pub(crate) fn recorded(&self, path: &Path) -> String {
        let anchored = self.of_script(path).or_else(|| below(path, &self.root));
        anchored.unwrap_or_else(|| fs::text(path))
    }

    /// The reverse of [`Self::recorded`]. A directory that this build lacks gives a path without a file.
    pub(crate) fn local(&self, recorded: &str) -> PathBuf {
        for (name, directory) in &self.of_script {
            match recorded.strip_prefix(name.as_str()) {
                Some("") => return directory.clone(),
                Some(rest) => return join(directory, rest.trim_start_matches('/')),
                None => {}
            }
        }
        join(&self.root, recorded)
    }
}

/// The rest of a path that starts with `directory`.
fn below(path: &Path, directory: &Path) -> Option<String> {
    let rest = path.strip_prefix(directory).ok()?;
    let is_same_place = fs::tidied(path) == fs::normalized(path);
    let rest = if is_same_place {
        &fs::normalized(rest)
    } else {
        rest
    };
    if rest.as_os_str().is_empty() {
        return Some(".".into());
    }
    Some(fs::portable(rest, Path::new("")))
}

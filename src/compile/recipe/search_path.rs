//! The directories in which a compile looks for headers.
//!
//! Their order is left to the compiler. No result depends on our idea of it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::toolchain_headers::ToolchainHeaders;
use crate::config::flags::{Flag, FlagKind};
use crate::config::join;
use crate::lists::distinct;
use crate::sys::{Digest, fs};

/// An include path.
#[derive(Clone, Debug)]
pub(crate) struct SearchPath {
    /// The directories that only `#include "name"` searches, after that of the including file.
    pub(crate) quoted: Vec<PathBuf>,
    /// The directories that both kinds of `#include` search.
    pub(crate) angled: Vec<PathBuf>,
    /// Those of them whose headers give no warnings.
    system: Vec<PathBuf>,
    toolchain: Arc<ToolchainHeaders>,
    /// The hash of the directories, by which work on one path is shared.
    pub(crate) id: Digest,
}

impl SearchPath {
    /// The path of a compiler that runs in `root`, and searches the `own` and the `system`
    /// directories besides those that its flags name.
    pub(super) fn new(
        own: Vec<PathBuf>,
        mut system: Vec<PathBuf>,
        flags: &[&Flag],
        root: &Path,
        toolchain: Arc<ToolchainHeaders>,
    ) -> Self {
        let mut quoted = Vec::new();
        let mut angled = [own, system.clone()].concat();
        for flag in flags {
            let directory = match flag.kind {
                FlagKind::QuoteDirectory => {
                    quoted.push(join(root, flag.value()));
                    continue;
                }
                FlagKind::IncludeDirectory => join(root, flag.value()),
                FlagKind::Installation => join(root, flag.value()).join("include"),
                _ => continue,
            };
            if !flag.arguments.iter().any(|word| word.starts_with("-I")) {
                system.push(directory.clone());
            }
            angled.push(directory);
        }
        let angled = distinct(angled);
        let id = hash_of_directories(&quoted).with(hash_of_directories(&angled));
        Self {
            quoted,
            angled,
            system,
            toolchain,
            id,
        }
    }

    /// Every directory that any `#include` may search.
    pub(crate) fn all(&self) -> impl Iterator<Item = &PathBuf> {
        self.quoted.iter().chain(&self.angled)
    }

    /// Every file on the path that has this name. An `#include` takes one of them.
    pub(crate) fn candidates(&self, name: &str, is_quoted: bool) -> Vec<PathBuf> {
        if is_quoted {
            files_named(name, self.all())
        } else {
            files_named(name, &self.angled)
        }
    }

    /// Whether a file may be found as a system header.
    pub(crate) fn is_in_system_directory(&self, path: &Path) -> bool {
        self.system
            .iter()
            .any(|directory| path.starts_with(directory))
    }

    /// The directories that hold the toolchain's headers.
    pub(crate) fn toolchain_directories(&self) -> impl Iterator<Item = &PathBuf> {
        self.toolchain.directories()
    }

    /// Whether a header is clang's, HIP's, the C or C++ library's, or one of the built-in ones.
    pub(crate) fn is_toolchain_header(&self, path: &Path) -> bool {
        self.toolchain.contains(path)
    }
}

/// The files of this name in these directories, each once.
pub(crate) fn files_named<'a>(
    name: &str,
    directories: impl IntoIterator<Item = &'a PathBuf>,
) -> Vec<PathBuf> {
    distinct(
        directories
            .into_iter()
            .map(|directory| join(directory, name))
            .filter(|path| path.is_file()),
    )
}

fn hash_of_directories(directories: &[PathBuf]) -> Digest {
    Digest::of_all(directories.iter().map(|directory| fs::text(directory)))
}

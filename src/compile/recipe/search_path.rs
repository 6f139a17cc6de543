//! The folders in which a compile looks for headers, and which of the headers are the toolchain's own.
//!
//! The order of the folders is left to the compiler. No result depends on our idea of it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::toolchain_headers::ToolchainHeaders;
use crate::config::flags::{Flag, Kind};
use crate::config::join;
use crate::lists::distinct;
use crate::sys::{Digest, fs};

/// An include path.
#[derive(Clone, Debug)]
pub(crate) struct SearchPath {
    /// The folders that only `#include "name"` searches, after that of the including file.
    pub(crate) quoted: Vec<PathBuf>,
    /// The folders that both kinds of `#include` search.
    pub(crate) angled: Vec<PathBuf>,
    toolchain: Arc<ToolchainHeaders>,
    pub(crate) id: Digest,
}

impl SearchPath {
    /// The path of a compiler that runs in `root`, and searches `folders` besides those that its flags name.
    pub(super) fn new(folders: Vec<PathBuf>, flags: &[&Flag], root: &Path, toolchain: Arc<ToolchainHeaders>) -> Self {
        let mut quoted = Vec::new();
        let mut angled = folders;
        for flag in flags {
            match flag.kind {
                Kind::QuoteFolder => quoted.push(join(root, flag.value())),
                Kind::IncludeFolder => angled.push(join(root, flag.value())),
                Kind::Installation => angled.push(join(root, flag.value()).join("include")),
                _ => {}
            }
        }
        let angled = distinct(angled);
        let id = hash_of_folders(&quoted).with(hash_of_folders(&angled));
        Self { quoted, angled, toolchain, id }
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &PathBuf> {
        self.quoted.iter().chain(&self.angled)
    }

    /// Every file on the path that has this name. An `#include` takes one of them.
    pub(crate) fn candidates(&self, name: &str, is_quoted: bool) -> Vec<PathBuf> {
        let quoted = self.quoted.iter().filter(|_| is_quoted);
        files_named(name, quoted.chain(&self.angled))
    }

    /// Whether a header is clang's, HIP's, the C or C++ library's, or one of the built-in ones.
    pub(crate) fn is_toolchain_header(&self, path: &Path) -> bool {
        self.toolchain.contains(path)
    }
}

/// The files of this name in these folders, each once.
pub(crate) fn files_named<'a>(name: &str, folders: impl IntoIterator<Item = &'a PathBuf>) -> Vec<PathBuf> {
    distinct(folders.into_iter().map(|folder| join(folder, name)).filter(|path| path.is_file()))
}

fn hash_of_folders(folders: &[PathBuf]) -> Digest {
    Digest::of_all(folders.iter().map(|folder| fs::text(folder)))
}

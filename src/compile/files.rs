//! The files that compiles read, each read and hashed once a run.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::text::{self, HeaderName, Line};
use crate::plan::{Roots, SearchPath};
use crate::sys::{Digest, Memo};

/// A file as this run first saw it.
#[derive(Debug)]
pub(crate) struct File {
    pub(crate) path: PathBuf,
    pub(super) portable: String,
    /// Absent if the file cannot be read.
    pub(super) digest: Option<Digest>,
    content: Vec<u8>,
    code: OnceLock<Vec<u8>>,
    outline: OnceLock<Vec<Line>>,
    names: Memo<String, Arc<[Name]>>,
    words: OnceLock<HashSet<Vec<u8>>>,
}

/// An identifier in a file, outside comments and literals.
#[derive(Clone, Debug)]
pub(super) struct Name {
    pub(super) text: String,
    /// Counted from 1.
    pub(super) line: usize,
}

impl File {
    pub(super) fn size(&self) -> usize {
        self.content.len()
    }

    pub(super) fn outline(&self) -> &[Line] {
        self.outline.get_or_init(|| text::outline(&self.content))
    }

    /// Whether it has this very identifier or number.
    pub(super) fn has_word(&self, word: &str) -> bool {
        let words = || {
            self.code()
                .split(|byte| !text::is_name_byte(*byte))
                .filter(|it| !it.is_empty())
                .map(<[u8]>::to_vec)
                .collect()
        };
        self.words.get_or_init(words).contains(word.as_bytes())
    }

    /// The words that contain `part`, in literals and comments too.
    pub(super) fn quoted_names_with(&self, part: &str) -> Vec<Name> {
        names_with(&self.content, part)
    }

    /// The text without comments and literals.
    pub(super) fn code(&self) -> &[u8] {
        self.code.get_or_init(|| text::blanked(&self.content, false))
    }

    /// The identifiers that contain `part`.
    pub(super) fn names_with(&self, part: &str) -> Arc<[Name]> {
        self.names.get(part, || {
            if text::find_all(&self.content, part).is_empty() {
                return Arc::default();
            }
            names_with(self.code(), part).into()
        })
    }
}

/// The identifiers that contain `part`, in text without comments and literals.
pub(super) fn names_with(code: &[u8], part: &str) -> Vec<Name> {
    let found = text::find_all(code, part);
    let line_ends = if found.is_empty() { Vec::new() } else { text::find_all(code, "\n") };
    let name = |at: usize| {
        let start = code[..at].iter().rposition(|byte| !text::is_name_byte(*byte)).map_or(0, |before| before + 1);
        let length = code[start..].iter().take_while(|byte| text::is_name_byte(**byte)).count();
        let text = String::from_utf8_lossy(&code[start..start + length]).into_owned();
        Name { text, line: line_ends.partition_point(|end| *end < at) + 1 }
    };
    found.into_iter().map(name).collect()
}

/// All files that this run has looked at.
#[derive(Debug)]
pub(super) struct Files<'a> {
    pub(super) roots: &'a Roots,
    by_portable: Memo<String, Arc<File>>,
    by_spelling: Memo<std::ffi::OsString, Arc<File>>,
}

impl<'a> Files<'a> {
    pub(super) fn new(roots: &'a Roots) -> Self {
        Self { roots, by_portable: Memo::default(), by_spelling: Memo::default() }
    }

    /// The file at a path that is absolute, or relative to the package.
    pub(super) fn at(&self, path: &Path) -> Arc<File> {
        let portable = || self.roots.portable(&crate::config::join(&self.roots.package, path));
        self.by_spelling.get(path.as_os_str(), || self.named(&portable()))
    }

    pub(super) fn named(&self, portable: &str) -> Arc<File> {
        self.by_portable.get(portable, || {
            let path = self.roots.local(portable);
            let content = path.is_file().then(|| std::fs::read(&path).ok()).flatten();
            Arc::new(File {
                path,
                portable: portable.to_owned(),
                digest: content.as_deref().map(Digest::of),
                content: content.unwrap_or_default(),
                code: OnceLock::new(),
                outline: OnceLock::new(),
                names: Memo::default(),
                words: OnceLock::new(),
            })
        })
    }

    /// The file that an `#include` in `from` gets, and the folder in which it is found.
    pub(super) fn resolve(
        &self,
        header: &HeaderName,
        from: &File,
        search: &SearchPath,
    ) -> Option<(Arc<File>, PathBuf)> {
        let near = from.path.parent().into_iter().chain(search.quoted.iter().map(PathBuf::as_path));
        let mut folders = near.filter(|_| header.is_quoted).chain(search.angled.iter().map(PathBuf::as_path));
        let folder = folders.find(|folder| folder.join(&header.name).is_file())?;
        Some((self.at(&folder.join(&header.name)), folder.to_owned()))
    }
}

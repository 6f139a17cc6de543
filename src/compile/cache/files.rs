//! The files that compiles read. Each is read, hashed and searched only once in a build.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::compile::recipe::CheckoutRoots;
use crate::config::join;
use crate::cxx::has_include::{self, HeaderTests};
use crate::cxx::inline_assembly::{self, Assembly};
use crate::cxx::outline::{self, HeaderName, Line};
use crate::cxx::{RawText, Word, diagnostic_pragmas};
use crate::sys::{Digest, ListedFiles, Memo};

/// Parts that many of the names which we look for share. One search for the part then serves all of
/// those.
const COMMON_PARTS: [&str; 3] = ["gfx", "amdgcn", "HIPBUILD_"];

/// A file as this build first saw it, with the results of the searches in it so far.
#[derive(Debug, Default)]
pub(crate) struct InputFile {
    pub(crate) path: PathBuf,
    /// The path with a name in place of the checkout's directory.
    pub(crate) portable: String,
    /// Absent if the file cannot be read.
    pub(crate) digest: Option<Digest>,
    pub(crate) text: RawText,
    words_by_part: Memo<String, Arc<[Word]>>,
    header_tests: OnceLock<HeaderTests>,
    assembly: OnceLock<Assembly>,
    unknown_diagnostic_pragma: OnceLock<Option<Word>>,
    outline: OnceLock<Vec<Line>>,
    likely_includes: OnceLock<Vec<HeaderName>>,
}

impl InputFile {
    /// Makes text from the command line searchable like a file. Such a file has an empty path.
    pub(super) fn of_flags(text: String) -> Self {
        Self {
            text: RawText::new(text.into()),
            ..Self::default()
        }
    }

    /// Whether it was made by [`Self::of_flags`].
    pub(crate) fn is_of_flags(&self) -> bool {
        self.portable.is_empty()
    }

    /// The path as a message has it. Verdicts are shared between checkouts, so this holds no
    /// checkout's directory.
    pub(crate) fn shown_path(&self) -> &str {
        self.portable.trim_start_matches("<package>/")
    }

    /// The words that contain `part`, in comments and literals too.
    pub(crate) fn words_with(&self, part: &str) -> Vec<Word> {
        let searched = COMMON_PARTS
            .into_iter()
            .find(|common| part.contains(common))
            .unwrap_or(part);
        let words = self
            .words_by_part
            .get(searched, || self.text.words_with(searched).into());
        words
            .iter()
            .filter(|word| word.text.contains(part))
            .cloned()
            .collect()
    }

    /// A guess at the headers that it includes, which is good enough to choose the order of work.
    pub(crate) fn likely_includes(&self) -> &[HeaderName] {
        self.likely_includes
            .get_or_init(|| self.outline().iter().filter_map(Line::included).collect())
    }

    /// A guess at its directives.
    pub(crate) fn outline(&self) -> &[Line] {
        self.outline
            .get_or_init(|| outline::outline(self.text.original()))
    }

    /// What it asks for with `__has_include`.
    pub(crate) fn header_tests(&self) -> &HeaderTests {
        self.header_tests
            .get_or_init(|| has_include::tests_in(self.text.bytes()))
    }

    /// The first place at which it may turn a warning of the optimiser on or off.
    pub(super) fn unknown_diagnostic_pragma(&self) -> Option<Word> {
        let find = || {
            let index = diagnostic_pragmas::first_unknown(self.text.bytes())?;
            let words = self.words_with(diagnostic_pragmas::KEYWORD);
            words.into_iter().nth(index)
        };
        self.unknown_diagnostic_pragma.get_or_init(find).clone()
    }

    /// The most that its inline assembly may do.
    pub(super) fn assembly(&self) -> Assembly {
        *self
            .assembly
            .get_or_init(|| inline_assembly::in_source(self.text.bytes()))
    }
}

/// All files that this build has looked at.
#[derive(Debug)]
pub(crate) struct InputFiles {
    pub(crate) roots: CheckoutRoots,
    pub(crate) listed: ListedFiles,
    by_portable: Memo<String, Arc<InputFile>>,
    /// The same files by the path that the compiler gave, which saves making that portable again.
    by_spelling: Memo<OsString, Arc<InputFile>>,
    /// The names in each directory, in lower case. Absent for a directory that cannot be listed.
    listings: Memo<OsString, Option<Arc<HashSet<OsString>>>>,
}

impl InputFiles {
    pub(super) fn new(roots: CheckoutRoots) -> Self {
        Self {
            listed: ListedFiles::new(&roots.package),
            roots,
            by_portable: Memo::default(),
            by_spelling: Memo::default(),
            listings: Memo::default(),
        }
    }

    /// The file at a path that is absolute, or relative to the package.
    pub(crate) fn at(&self, path: &Path) -> Arc<InputFile> {
        self.by_spelling.get(path.as_os_str(), || {
            self.named(&self.roots.portable(&join(&self.roots.package, path)))
        })
    }

    /// The file with this portable path.
    pub(super) fn named(&self, portable: &str) -> Arc<InputFile> {
        self.by_portable.get(portable, || {
            Arc::new(read(self.roots.local(portable), portable))
        })
    }

    /// The portable paths of the files in `directory` that have one of these names.
    ///
    /// Hundreds of names are tried in each directory, and few are there. So its listing is asked
    /// before the file system.
    pub(super) fn existing_in<'n>(
        &self,
        directory: &Path,
        names: impl Iterator<Item = &'n Path>,
    ) -> Vec<String> {
        let listing = self.listings.get(directory.as_os_str(), || list(directory));
        let mut found = Vec::new();
        for name in names {
            if let Some(listing) = &listing
                && let Some(Component::Normal(first)) = name.components().next()
                && !listing.contains(&first.to_ascii_lowercase())
            {
                continue;
            }
            let path = join(directory, name);
            if path.is_file() {
                found.push(self.roots.portable(&path));
            }
        }
        found
    }
}

/// Reads a file. One that cannot be read has no digest and no text.
fn read(path: PathBuf, portable: &str) -> InputFile {
    // To read a pipe or a device could take for ever.
    let content = if path.is_file() {
        std::fs::read(&path).ok()
    } else {
        None
    };
    InputFile {
        path,
        portable: portable.to_owned(),
        digest: content.as_deref().map(Digest::of),
        text: RawText::new(content.unwrap_or_default()),
        ..InputFile::default()
    }
}

/// The names in a directory. Some file systems ignore case, so they are in lower case.
fn list(directory: &Path) -> Option<Arc<HashSet<OsString>>> {
    let entries = std::fs::read_dir(directory).ok()?.flatten();
    Some(Arc::new(
        entries
            .map(|entry| entry.file_name().to_ascii_lowercase())
            .collect(),
    ))
}

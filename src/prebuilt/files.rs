//! The files that an entry was made from, and whether they are still the same.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use crate::account::{GroupInputs, HeaderSearch};
use crate::compile::own_header;
use crate::config::Anchors;
use crate::sys::{Digest, fs};

/// The inputs of an entry. Each path is as [`Anchors::recorded`] gives it.
#[derive(Clone, Debug, Default)]
pub(super) struct RecordedFiles {
    /// Each file of the package that was read.
    pub(super) inputs: BTreeMap<String, FileHash>,
    /// The hash of each of hip-build's own headers that was read, by its name.
    pub(super) own_headers: BTreeMap<String, String>,
    /// These three are the parts of a [`HeaderSearch`].
    pub(super) directories: BTreeSet<String>,
    pub(super) names: BTreeSet<String>,
    pub(super) tested_names: BTreeSet<String>,
    /// The files that this search found and that were not read. Any other that it finds is new.
    pub(super) unread: BTreeSet<String>,
}

/// The hash of a file's content.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum FileHash {
    /// It is C++, which means the same with either kind of line ending.
    OfText(String),
    /// It is data, in which every byte counts.
    OfBytes(String),
}

impl FileHash {
    fn fits(&self, content: &[u8]) -> bool {
        match self {
            Self::OfText(hash) => hash_of_text(content) == *hash,
            Self::OfBytes(hash) => Digest::of(content).to_string() == *hash,
        }
    }
}

impl RecordedFiles {
    /// The first way in which the files at `anchors` differ now, as a part of a sentence. The
    /// compiler would search the directories `of_variables` too.
    pub(super) fn first_change(
        &self,
        anchors: &Anchors,
        of_variables: &[PathBuf],
    ) -> Option<String> {
        for (path, hash) in &self.inputs {
            match std::fs::read(anchors.local(path)) {
                Err(_) => return Some(format!("{path} is gone")),
                Ok(content) if !hash.fits(&content) => return Some(format!("{path} changed")),
                Ok(_) => {}
            }
        }
        for (name, hash) in &self.own_headers {
            let now = own_header(name).map(|text| hash_of_text(text.as_bytes()));
            if now.as_ref() != Some(hash) {
                return Some(format!(
                    "hip-build's own header {name} is not that of the release which made it"
                ));
            }
        }
        let search = self.search(anchors);
        let found = search.existing_files().into_iter();
        // A file that lies below two of the anchors has two names.
        let known = self.inputs.keys().chain(&self.unread);
        let known: BTreeSet<_> = known.map(|path| fs::tidied(&anchors.local(path))).collect();
        let mut paths = found.chain(search.tested_files(of_variables));
        let new = paths.find(|path| !known.contains(&fs::tidied(path)))?;
        Some(format!("{} is new", anchors.recorded(&new)))
    }

    /// These without the files of a build script, which only that run of it can speak for.
    #[cfg(feature = "cli")]
    pub(super) fn within_package(&self) -> Self {
        let mut files = self.clone();
        files.inputs.retain(|path, _| Anchors::is_in_package(path));
        files
            .directories
            .retain(|path| Anchors::is_in_package(path));
        files
    }

    /// Adds all that [`Self::first_change`] looks at to the inputs of a group.
    pub(super) fn add_to(&self, inputs: &mut GroupInputs, anchors: &Anchors) {
        let mut search = self.search(anchors);
        for path in self.inputs.keys() {
            if anchors.local(path).exists() {
                inputs.consulted.push(anchors.local(path));
            } else if Anchors::is_in_package(path) {
                // Cargo runs a script every time if it is to watch a path that does not exist.
                search.names.insert(path.clone());
            }
        }
        inputs.search.add(search);
    }

    fn search(&self, anchors: &Anchors) -> HeaderSearch {
        let directories = self.directories.iter().map(|path| anchors.local(path));
        HeaderSearch {
            directories: directories.collect(),
            names: self.names.clone(),
            tested_names: self.tested_names.clone(),
        }
    }
}

/// The hash of a file's content. That of a text is the same with either kind of line ending, since
/// git may convert those.
pub(super) fn hash_of_text(content: &[u8]) -> String {
    // Git takes a file with a zero byte for binary too.
    if content.contains(&0) || !content.contains(&b'\r') {
        return Digest::of(content).to_string();
    }
    let mut normalized = Vec::with_capacity(content.len());
    for line in content.split_inclusive(|byte| *byte == b'\n') {
        match line.strip_suffix(b"\r\n") {
            Some(text) => normalized.extend([text, b"\n"].concat()),
            None => normalized.extend(line),
        }
    }
    Digest::of(&normalized).to_string()
}

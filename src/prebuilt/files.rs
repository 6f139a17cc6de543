//! The files that an entry was made from, and whether they are still the same.

use std::path::Path;

use crate::config::join;
use crate::sorted::{SortedMap, SortedSet};
use crate::sys::Digest;

/// Files of the package, by their paths from its directory, with forward slashes.
#[derive(Clone, Debug, Default)]
pub(super) struct PackageFiles {
    /// The hash of each file that was read.
    pub(super) read: SortedMap<String, String>,
    /// The places where a new file would be included in place of another, or answer a
    /// `__has_include`.
    pub(super) absent: SortedSet<String>,
}

impl PackageFiles {
    /// The first way in which the package at `root` differs now, as a part of a sentence.
    pub(super) fn first_change(&self, root: &Path) -> Option<String> {
        for (path, hash) in &self.read {
            match std::fs::read(join(root, path)) {
                Err(_) => return Some(format!("{path} is gone")),
                Ok(content) if hash_of(&content) != *hash => {
                    return Some(format!("{path} changed"));
                }
                Ok(_) => {}
            }
        }
        let new = self.absent.iter().find(|path| join(root, path).is_file())?;
        Some(format!("{new} is new"))
    }
}

/// The hash of a file's content. That of a text is the same with either kind of line ending, since
/// git may convert those.
pub(super) fn hash_of(content: &[u8]) -> String {
    // Git takes a file with a zero byte for binary too.
    if content.contains(&0) {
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

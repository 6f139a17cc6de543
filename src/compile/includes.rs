//! A guess at the files that a source includes, made without a compiler.
//!
//! It knows nothing of `#if` or of macros. So it serves for advice and for the order of work, and
//! never decides a result.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::config::join;
use crate::cxx::outline::HeaderName;
use crate::sys::fs;

/// Visits each of the `start` files, and each header that they seem to include, once.
///
/// `visit` returns the headers that a file names. Each is looked for beside that file, and then in
/// `directories`.
pub(crate) fn follow_includes(
    start: Vec<PathBuf>,
    directories: &[PathBuf],
    mut visit: impl FnMut(&Path) -> Vec<HeaderName>,
) {
    let mut waiting = start;
    let mut seen = BTreeSet::new();
    while let Some(path) = waiting.pop() {
        if !seen.insert(fs::resolved(&path)) {
            continue;
        }
        for header in visit(&path) {
            waiting.extend(find_header(&header, &path, directories));
        }
    }
}

/// The file that an `#include` most likely finds.
pub(super) fn find_header(
    header: &HeaderName,
    includer: &Path,
    directories: &[PathBuf],
) -> Option<PathBuf> {
    let beside = join(includer.parent()?, &header.name);
    if beside.is_file() {
        return Some(beside);
    }
    directories
        .iter()
        .map(|directory| join(directory, &header.name))
        .find(|path| path.is_file())
}

//! The directories that a build writes to, which Cargo must not be told to watch.

use std::path::{Path, PathBuf};

use crate::sys::fs;

/// The directories that a build writes to, with their links resolved.
pub(super) struct BuildOutput {
    out_dir: PathBuf,
    cache: Option<PathBuf>,
}

impl BuildOutput {
    pub(super) fn new(out_dir: &Path, cache: Option<&Path>) -> Self {
        Self {
            out_dir: fs::resolved(out_dir),
            cache: cache.map(fs::resolved),
        }
    }

    /// Cargo watches a directory with all below it. One that is missing, or that builds write to,
    /// reruns the script for ever.
    pub(super) fn can_watch(&self, directory: &Path) -> bool {
        let resolved = fs::resolved(directory);
        directory.is_dir()
            && !self.overlaps(&resolved)
            && !resolved.join("target/CACHEDIR.TAG").exists()
    }

    /// Whether a path without links holds one of these directories, or lies in the output
    /// directory.
    pub(super) fn overlaps(&self, resolved: &Path) -> bool {
        self.out_dir.starts_with(resolved)
            || resolved.starts_with(&self.out_dir)
            || self
                .cache
                .as_ref()
                .is_some_and(|cache| cache.starts_with(resolved))
    }
}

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

    /// Whether Cargo can be told to watch a directory.
    ///
    /// Cargo watches all that lies below it. If it is missing, or if builds write there, the script
    /// would run again in every build.
    pub(super) fn can_watch(&self, directory: &Path) -> bool {
        let resolved = fs::resolved(directory);
        directory.is_dir()
            && !self.overlaps(&resolved)
            && !resolved.join("target/CACHEDIR.TAG").exists()
    }

    /// Whether a path without symlinks holds one of these directories, or lies in the output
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

//! The directory for the files that flags such as `-save-temps` ask the compiler to write.
//!
//! Jobs with such flags are never cached. So each build starts with an empty directory, and fills
//! it again.

use std::path::{Path, PathBuf};

use super::definition::Job;
use crate::error::Result;
use crate::sys::fs;

/// No group's name has a dot, so no group's directory has this name.
const NAME: &str = "compiler.files";

/// The directory `compiler.files` in an output directory.
pub(crate) struct CompilerFiles(PathBuf);

impl CompilerFiles {
    pub(crate) fn in_output_directory(out_dir: &Path) -> Self {
        Self(out_dir.join(NAME))
    }

    /// Removes the files of the last build.
    pub(crate) fn clear(&self) {
        let _ = std::fs::remove_dir_all(&self.0);
    }

    /// Removes the directories of jobs that wrote nothing after all.
    pub(crate) fn remove_empty_directories(&self) {
        for entry in walkdir::WalkDir::new(&self.0)
            .contents_first(true)
            .into_iter()
            .flatten()
        {
            // This fails for a file, and for a directory that has one.
            let _ = std::fs::remove_dir(entry.path());
        }
    }

    /// Creates the directory for one image of a source, or of a device link.
    pub(crate) fn directory_for(&self, group: &str, source: &str, target: &str) -> Result<PathBuf> {
        // Windows has no colon in file names.
        let directory = self
            .0
            .join(group)
            .join(source)
            .join(target.replace(':', "_"));
        fs::create_directory(&directory)?;
        Ok(directory)
    }

    /// The path for the output of a job whose flags may make the compiler write files beside that
    /// output.
    ///
    /// Other jobs have none, and write into a scratch directory.
    pub(crate) fn output_of(&self, job: &Job<'_>) -> Result<Option<PathBuf>> {
        if job.is_for_comparison || !job.recipe.may_write_files() {
            return Ok(None);
        }
        let directory =
            self.directory_for(&job.setup.group.name, &job.source.name, &job.shown_target())?;
        Ok(Some(directory.join(format!("{}.o", job.source.name))))
    }
}

//! A guess at the user's files that a job will read. It may choose the order of work, and no result.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::definition::Job;
use crate::compile::cache::InputFile;
use crate::compile::context::Context;
use crate::compile::includes::follow_includes;

/// How many of the project's files are looked through.
const MAX_FILES: usize = 200;

/// The source, and the headers outside the toolchain that it seems to include.
pub(crate) fn likely_own_files(context: &Context<'_>, job: &Job<'_>) -> Vec<Arc<InputFile>> {
    likely_own_files_from(context, job, &job.source.path)
}

/// The same for one of the files that the job reads.
pub(crate) fn likely_own_files_from(
    context: &Context<'_>,
    job: &Job<'_>,
    start: &Path,
) -> Vec<Arc<InputFile>> {
    let search = &job.recipe.search_path;
    let directories: Vec<PathBuf> = search.all().cloned().collect();
    let mut files = Vec::new();
    follow_includes(vec![start.to_owned()], &directories, |path| {
        if files.len() == MAX_FILES || search.is_toolchain_header(path) {
            return Vec::new();
        }
        let file = context.tracker.files.at(path);
        let headers = file.likely_includes().to_vec();
        files.push(file);
        headers
    });
    files
}

//! A guess, before a source is compiled, at whether it asks for a chip. It changes the order of
//! work, and no result.

use std::sync::Arc;

use super::generic_job::GenericJob;
use crate::compile::cache::{InputFile, SourceText};
use crate::compile::context::Context;
use crate::compile::recipe::files_named;
use crate::cxx::outline::HeaderName;
use crate::target::Feature;

/// How many of the project's headers are looked through.
const MAX_FILES: usize = 200;

/// Whether to check the source before its compile for the generic is likely to save that compile.
pub(crate) fn likely_asks_for_chip(context: &Context<'_>, generic_job: &GenericJob<'_>) -> bool {
    let mut files = vec![context.tracker.files.at(&generic_job.job.source.path)];
    let mut next = 0;
    while let Some(file) = files.get(next).cloned() {
        next += 1;
        for header in file.likely_includes() {
            // This is the one header of HIP that is known to ask for such a chip.
            if header.name.ends_with("hip_fp8.h") && generic_job.generic.has(Feature::Fp8Ocp) {
                return true;
            }
            if let Some(found) = own_header(context, generic_job, header, &file)
                && files.len() < MAX_FILES
                && !files.iter().any(|seen| Arc::ptr_eq(seen, &found))
            {
                files.push(found);
            }
        }
    }
    let macros = generic_job.chip_macros();
    let mentions = SourceText::of_own_files(&generic_job.job.recipe, &files).in_own_text("gfx");
    mentions
        .iter()
        .any(|mention| macros.contains(&mention.word.text))
}

/// The file that `includer` likely gets for a header, unless that is the toolchain's.
fn own_header(
    context: &Context<'_>,
    generic_job: &GenericJob<'_>,
    header: &HeaderName,
    includer: &InputFile,
) -> Option<Arc<InputFile>> {
    let search = &generic_job.job.recipe.search_path;
    let beside = includer
        .path
        .parent()
        .filter(|_| header.is_quoted)
        .map(std::path::Path::to_owned);
    let path = files_named(&header.name, beside.iter().chain(search.all()))
        .into_iter()
        .next()?;
    (!search.is_toolchain_header(&path)).then(|| context.tracker.files.at(&path))
}

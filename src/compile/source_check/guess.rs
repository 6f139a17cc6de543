//! A guess, before a source is compiled, at whether it asks for a chip.
//!
//! If it does, the generic's compile would likely be thrown away, so the source check had better
//! come first. The guess changes only the order of work, and no result.

use super::generic_job::GenericJob;
use crate::compile::cache::SourceText;
use crate::compile::context::Context;
use crate::compile::job::likely_own_files;
use crate::target::Feature;

/// Whether the source, or a header that it seems to include, has the macro of a chip in the
/// generic's family.
pub(crate) fn likely_asks_for_chip(context: &Context<'_>, generic_job: &GenericJob<'_>) -> bool {
    let job = &generic_job.job;
    let files = likely_own_files(context, job);

    // The toolchain's headers are not searched. This is the only one that is known to ask for such
    // a chip.
    let mut headers = files.iter().flat_map(|file| file.likely_includes());
    if generic_job.generic.has(Feature::Fp8Ocp)
        && headers.any(|header| header.name.ends_with("hip_fp8.h"))
    {
        return true;
    }
    let macros = generic_job.chip_macros();
    let mentions = SourceText::of_own_files(&job.recipe, &files).in_own_text("gfx");
    mentions
        .iter()
        .any(|mention| macros.contains(&mention.word.text))
}

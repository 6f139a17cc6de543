//! Compiling a group that has none of the listed GPUs, only to learn its types.

use crate::compile::context::Context;
use crate::compile::device::{DeviceCode, TranslationUnit};
use crate::compile::job::{Hint, Job, JobList, errors};
use crate::compile::run::run_batch;
use crate::error::Result;
use crate::plan::Image;

/// The device code of sources that have no image, for a chip that their group could be built for.
///
/// None of it is shipped. It lets the Rust that uses a group compile whatever GPUs are listed.
pub(crate) fn stand_in_code<'a>(
    context: &'a Context<'a>,
    units: Vec<(&'a TranslationUnit<'a>, Image)>,
) -> Result<Vec<DeviceCode<'a>>> {
    let mut jobs = JobList::default();
    for (unit, image) in &units {
        let mut job = Job::device(unit.setup, unit.source, image);
        job.is_for_comparison = true;
        jobs.push(job);
    }
    let note = "none of the listed GPUs is left to this group, so its bindings come from this one";
    let results = run_batch(context, &jobs, |id, outcome| {
        outcome.map_err(|failure| errors::of_job(&jobs[id], &failure, Hint::note(note)))
    })?;
    let mut code = Vec::new();
    for ((unit, image), result) in units.into_iter().zip(results.into_values()) {
        code.push(DeviceCode {
            unit,
            images: vec![image],
            results: vec![result],
            inputs_of_check: Vec::new(),
            warnings: Vec::new(),
        });
    }
    Ok(code)
}

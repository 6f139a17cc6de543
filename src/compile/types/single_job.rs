//! The job that describes one image, for a caller who runs it in a way of its own.

use super::exports::{Subject, find_exports};
use super::job::{Side, View, nothing_wanted, types_job};
use crate::bindings::Wanted;
use crate::compile::context::Context;
use crate::compile::device::DeviceCode;
use crate::compile::job::Job;
use crate::error::Result;
use crate::plan::Image;

/// Such a job, with the names that it asks for.
pub(in crate::compile) struct TypesJob<'a> {
    pub(in crate::compile) job: Job<'a>,
    exports: Vec<String>,
}

/// The job for one image of a module, unless its group has neither bindings nor exports.
pub(in crate::compile) fn job_for_image<'a>(
    context: &'a Context<'a>,
    code: &DeviceCode<'a>,
    image: &Image,
) -> Result<Option<TypesJob<'a>>> {
    if !code.unit.setup.group.needs_types() {
        return Ok(None);
    }
    let found = find_exports(context, &[Subject::first_image_of(code)])?.into_iter();
    let exports: Vec<_> = found.flat_map(|exports| exports.names).collect();
    let view = View {
        side: Side::Device,
        image,
    };
    let job = types_job(context, code.unit.setup, code.unit.source, view, &exports)?;
    Ok(Some(TypesJob { job, exports }))
}

impl TypesJob<'_> {
    /// What is to be read from the job's result.
    pub(in crate::compile) fn wanted(&self) -> Wanted<'_> {
        Wanted {
            kernels: self.job.source.has_bindings,
            exports: &self.exports,
            // The result is compared between hosts, each of which has its own `c_char`.
            has_signed_char: None,
            ..nothing_wanted(self.job.setup)
        }
    }
}

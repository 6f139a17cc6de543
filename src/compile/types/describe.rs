//! Running the jobs that describe sources, and joining the results of each source.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::exports::find_exports;
use super::images::images_to_describe;
use super::job::{Side, View, audit_interface, interface_in, nothing_wanted, types_job};
use super::macros::ambiguous_macros;
use super::other_gpus::describe_for_other_gpus;
use crate::bindings::{self, ImageInterface, Interface, Wanted};
use crate::compile::cache::Inputs;
use crate::compile::context::Context;
use crate::compile::device::DeviceCode;
use crate::compile::job::{FailedRun, Hint, Job, JobList, errors};
use crate::compile::run::run_batch;
use crate::error::{Error, ErrorKind, Result};

/// What the compiler says of one source.
#[derive(Debug, Default)]
pub(crate) struct Description {
    pub(crate) interface: Interface,
    /// Each exported name that the source mentions but has as no constant, and the compiler's words.
    pub(crate) rejected_exports: Vec<(String, String)>,
    /// Each exported macro that has no one value, and the reason.
    pub(crate) ambiguous_macros: Vec<(String, String)>,
    /// The files that were read for it.
    pub(crate) inputs: Vec<Arc<Inputs>>,
}

/// What one job is to find out.
struct Task<'q> {
    /// The position of the source among those that are described. Its variants count as one.
    source: usize,
    view: View<'q>,
    wanted: Wanted<'q>,
}

/// Describes each source, whose variants must follow one another. All must have an image.
pub(crate) fn describe<'a>(
    context: &'a Context<'a>,
    sources: &[&DeviceCode<'a>],
) -> Result<Vec<Description>> {
    let by_source: Vec<_> = sources.chunk_by(|a, b| a.is_of_same_source(b)).collect();
    let mut descriptions: Vec<_> = by_source.iter().map(|_| Description::default()).collect();
    let exports = find_exports(context, sources)?;
    let mut exports = exports.iter();
    let mut jobs = JobList::default();
    let mut tasks = BTreeMap::new();
    for (source, variants) in by_source.iter().enumerate() {
        for (code, found) in variants.iter().zip(&mut exports) {
            descriptions[source]
                .rejected_exports
                .extend_from_slice(&found.rejected);
            for (view, wanted) in views_of(context, code, &found.names) {
                let job = types_job(
                    context,
                    code.unit.setup,
                    code.unit.source,
                    view,
                    wanted.exports,
                )?;
                tasks.insert(
                    jobs.push(job),
                    Task {
                        source,
                        view,
                        wanted,
                    },
                );
            }
        }
    }
    let answers = run_batch(context, &jobs, |id, outcome| {
        let (job, task) = (&jobs[id], &tasks[&id]);
        let result = outcome.map_err(|failure| error_of(job, task, &failure))?;
        let interface = interface_in(job, &result.bytes, task.wanted)?;
        audit_interface(context, job, &interface, task.wanted)?;
        let ambiguous = ambiguous_macros(context, job, &interface)?;
        Ok((interface, ambiguous, result.inputs))
    })?;

    let mut images = vec![Vec::new(); by_source.len()];
    for (id, (interface, ambiguous, inputs)) in answers {
        let Task { source, view, .. } = tasks[&id];
        let target = view.shown();
        images[source].push(ImageInterface { target, interface });
        descriptions[source].ambiguous_macros.extend(ambiguous);
        descriptions[source].inputs.push(inputs);
    }
    let mut problems = Vec::new();
    for (source, images) in images.into_iter().enumerate() {
        match bindings::merge_images(&images) {
            Ok(interface) => descriptions[source].interface = interface,
            Err(error) => {
                let path = by_source[source][0].unit.shown_source();
                problems.extend(error.about(&path).into_problems());
            }
        }
    }
    Error::if_any(ErrorKind::Check, problems)?;
    add_other_gpus(context, &by_source, &mut descriptions)?;
    Ok(descriptions)
}

/// Gives each description what its source defines only for GPUs that are not built.
fn add_other_gpus<'a>(
    context: &'a Context<'a>,
    by_source: &[&[&DeviceCode<'a>]],
    descriptions: &mut [Description],
) -> Result<()> {
    let mut descriptions = descriptions.iter_mut();
    for of_group in by_source.chunk_by(|a, b| a[0].is_of_same_group(b[0])) {
        let found = describe_for_other_gpus(context, of_group)?;
        for (others, description) in found.into_iter().zip(&mut descriptions) {
            for other in &others.interfaces {
                description.interface.add_from_other_gpu(other);
            }
            description.inputs.extend(others.inputs);
        }
    }
    Ok(())
}

/// The passes that describe a source, and what is read from each.
fn views_of<'q>(
    context: &Context<'_>,
    code: &'q DeviceCode<'q>,
    exports: &'q [String],
) -> Vec<(View<'q>, Wanted<'q>)> {
    let setup = code.unit.setup;
    let (has_bindings, is_library) = (code.unit.source.has_bindings, setup.group.kind.is_library());
    let mut views: Vec<(View<'_>, _)> = Vec::new();
    if !has_bindings && exports.is_empty() {
        return views;
    }
    for image in images_to_describe(context, code, exports) {
        let is_shipped = code.images.iter().any(|own| own.target == image.target);
        if !is_library || !exports.is_empty() {
            let wanted = Wanted {
                kernels: has_bindings && !is_library && is_shipped,
                exports,
                ..nothing_wanted(setup)
            };
            views.push((
                View {
                    side: Side::Device,
                    image,
                },
                wanted,
            ));
        }
        // Host code sees no more of an image than our macros.
        let is_known = views
            .iter()
            .any(|(view, _)| view.side == Side::Host && view.image.macros == image.macros);
        if is_library && is_shipped && !is_known {
            let wanted = Wanted {
                functions: has_bindings,
                exports,
                ..nothing_wanted(setup)
            };
            views.push((
                View {
                    side: Side::Host,
                    image,
                },
                wanted,
            ));
        }
    }
    views
}

/// The error for a job that failed, although the source compiles.
fn error_of(job: &Job<'_>, task: &Task<'_>, failure: &FailedRun) -> Error {
    let rejected = bindings::rejected_exports(&failure.finished.stderr, task.wanted.exports);
    let Some((name, words)) = rejected.first() else {
        let hint = Hint::note("this run of the compiler is for `bindings` and `export`");
        return errors::of_job(job, failure, hint);
    };
    let problem = bindings::missing_from_image(name, &task.view.shown(), words);
    Error::new(ErrorKind::Check, problem.about(&job.shown_source()))
}

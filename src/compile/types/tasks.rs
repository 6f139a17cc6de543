//! Running the jobs that describe images which are built, or which may have an exported constant.

use std::collections::BTreeMap;

use super::description::Description;
use super::exports::{SourceExports, Subject};
use super::job::{Side, View, audit_interface, interface_in, types_job};
use super::macros::ambiguous_macros;
use crate::bindings::{self, ImageInterface, Wanted};
use crate::compile::context::Context;
use crate::compile::job::{FailedRun, Hint, Job, JobList, errors};
use crate::compile::run::run_batch;
use crate::error::{Error, ErrorKind, Result};

/// What one job is to find out.
pub(super) struct Task<'q, 'a> {
    /// The position of the source's description. Its variants have the same.
    pub(super) source: usize,
    pub(super) subject: &'q Subject<'a>,
    pub(super) exports: &'q SourceExports,
    pub(super) side: Side,
    pub(super) wanted: Wanted<'q>,
}

impl Task<'_, '_> {
    fn view(&self) -> View<'_> {
        View {
            side: self.side,
            image: &self.subject.image,
        }
    }
}

/// The interface that each task gives, in their order. The descriptions gain all else that is learned.
pub(super) fn run_tasks<'a>(
    context: &'a Context<'a>,
    tasks: &[Task<'_, 'a>],
    descriptions: &mut [Description],
) -> Result<Vec<ImageInterface>> {
    let mut jobs = JobList::default();
    let mut by_job = BTreeMap::new();
    for task in tasks {
        let Subject { setup, source, .. } = task.subject;
        let job = types_job(context, setup, source, task.view(), task.wanted.exports)?;
        by_job.insert(jobs.push(job), task);
    }
    let answers = run_batch(context, &jobs, |id, outcome| {
        let (job, task) = (&jobs[id], by_job[&id]);
        let result = outcome.map_err(|failure| error_of(job, task, &failure))?;
        let interface = interface_in(job, &result.bytes, task.wanted)?;
        audit_interface(context, job, &interface, task.wanted)?;
        let ambiguous = ambiguous_macros(context, job, &interface)?;
        Ok((interface, ambiguous, result.inputs))
    })?;

    let mut interfaces = Vec::new();
    for (task, (mut interface, ambiguous, inputs)) in tasks.iter().zip(answers.into_values()) {
        descriptions[task.source].ambiguous_macros.extend(ambiguous);
        descriptions[task.source].inputs.push(inputs);
        task.exports.add_no_constants_to(&mut interface);
        let target = task.view().shown();
        interfaces.push(ImageInterface { target, interface });
    }
    Ok(interfaces)
}

/// The error for a job that failed, although the source compiles.
fn error_of(job: &Job<'_>, task: &Task<'_, '_>, failure: &FailedRun) -> Error {
    let rejected = bindings::rejected_exports(&failure.finished.stderr, task.wanted.exports);
    let Some((name, words)) = rejected.first() else {
        let hint = Hint::note("this run of the compiler is for `bindings` and `export`");
        return errors::of_job(job, failure, hint);
    };
    let problem = bindings::missing_from_image(name, &task.view().shown(), words);
    Error::new(ErrorKind::Check, problem.about(&job.shown_source()))
}

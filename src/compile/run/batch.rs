//! Running many jobs: the cache first, then precompiled headers, then the queue on all job slots.

use std::collections::BTreeMap;
use std::sync::Mutex;

use super::audit::audit;
use super::pending::PendingJobs;
use super::routes;
use crate::compile::cache::CacheMiss;
use crate::compile::context::Context;
use crate::compile::event::Event;
use crate::compile::job::{JobId, JobList, JobOutcome, fail_with_each_once};
use crate::error::{Error, ErrorKind, Result};
use crate::sys::{lock, on_workers};

/// Runs the jobs, and returns what `finish` makes of each one's outcome.
///
/// `finish` is called as soon as a job ends, on that job's thread. Its first error stops all jobs, unless
/// that is the compiler's and the user has asked to keep going.
pub(crate) fn run_batch<'a, T: Send>(
    context: &'a Context<'a>,
    jobs: &JobList<'a>,
    finish: impl Fn(JobId, JobOutcome) -> Result<T> + Sync,
) -> Result<BTreeMap<JobId, T>> {
    let batch = Batch {
        context,
        jobs,
        finish,
        finished: Mutex::default(),
        failed: Mutex::default(),
    };
    let misses = batch.finish_cached_jobs()?;
    let cached = lock(&batch.finished).len();
    context.report(Event::Queued {
        cached,
        jobs: misses.len(),
    });

    let workers = context.runner.workers().min(misses.len());
    let pending = PendingJobs::prepare(context, jobs, misses)?;
    on_workers(workers, &|| {
        if let Err(error) = batch.work_through(&pending) {
            context.runner.abort(error);
        }
    });
    context.runner.check_alive()?;
    batch.fail_if_any_job_did()?;
    pending.advise();
    Ok(std::mem::take(&mut *lock(&batch.finished)))
}

/// The arguments of one call of [`run_batch`], and what it will return.
struct Batch<'b, 'a, F, T> {
    context: &'a Context<'a>,
    jobs: &'b JobList<'a>,
    finish: F,
    finished: Mutex<BTreeMap<JobId, T>>,
    /// The errors that have not stopped the other jobs.
    failed: Mutex<BTreeMap<JobId, Error>>,
}

impl<F: Fn(JobId, JobOutcome) -> Result<T> + Sync, T: Send> Batch<'_, '_, F, T> {
    /// Finishes each job whose result is cached, and returns why each of the others must run.
    fn finish_cached_jobs(&self) -> Result<BTreeMap<JobId, CacheMiss>> {
        let ids: Vec<_> = self.jobs.ids().collect();
        let misses = Mutex::new(BTreeMap::new());
        self.context.try_in_parallel(&ids, |&id| {
            match routes::look_up(self.context, &self.jobs[id]) {
                Ok(result) => self.finish_job(id, Ok(result)),
                Err(miss) => {
                    lock(&misses).insert(id, miss);
                    Ok(())
                }
            }
        })?;
        Ok(std::mem::take(&mut *lock(&misses)))
    }

    /// The loop of one worker thread: it runs jobs until none is left or the build has failed.
    fn work_through(&self, pending: &PendingJobs<'_, '_>) -> Result<()> {
        loop {
            self.context.runner.check_alive()?;
            let Some(id) = pending.take_next() else {
                return Ok(());
            };
            self.finish_job(id, pending.run(id)?)?;
        }
    }

    /// Audits a job's result if the user asked for that, and hands its outcome to the caller.
    fn finish_job(&self, id: JobId, outcome: JobOutcome) -> Result<()> {
        if self.context.machine.audits
            && let Ok(result) = &outcome
        {
            audit(self.context, &self.jobs[id], result)?;
        }
        match (self.finish)(id, outcome) {
            Ok(value) => {
                lock(&self.finished).insert(id, value);
            }
            Err(error)
                if self.context.machine.keeps_going && error.kind() == ErrorKind::Compile =>
            {
                lock(&self.failed).insert(id, error);
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    fn fail_if_any_job_did(&self) -> Result<()> {
        let failed = std::mem::take(&mut *lock(&self.failed)).into_iter();
        let with_sources = failed.map(|(id, error)| (self.jobs[id].shown_source(), error));
        fail_with_each_once(with_sources.collect())
    }
}

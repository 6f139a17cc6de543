//! Running many jobs: the cache first, then precompiled headers, then the queue on all job slots.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use super::audit::audit;
use super::frontend::Frontend;
use super::last_run::LastRun;
use super::queue::Queue;
use super::routes::{self, PreparedShortcuts};
use crate::compile::cache::CacheMiss;
use crate::compile::context::Context;
use crate::compile::event::{Event, JobLabel, Route};
use crate::compile::job::{Job, JobId, JobList, JobOutcome, separate_fatal};
use crate::compile::pch::{self, Pch};
use crate::config::flags::{Flag, FlagKind, Shortcut};
use crate::error::Result;
use crate::lists::comma_separated;
use crate::sys::{Digest, lock, on_workers};

/// Runs the jobs, and returns what `finish` makes of each one's outcome.
///
/// `finish` is called as soon as a job ends, on that job's thread. Its first error stops all jobs.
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
    };
    let misses = batch.finish_cached_jobs()?;
    let cached = lock(&batch.finished).len();
    context.report(Event::Queued {
        cached,
        jobs: misses.len(),
    });

    let pending = PendingJobs::prepare(context, jobs, misses)?;
    let workers = context.runner.workers().min(pending.misses.len());
    on_workers(workers, || {
        if let Err(error) = batch.work_through(&pending) {
            context.runner.abort(error);
        }
    });
    context.runner.check_alive()?;
    Ok(std::mem::take(&mut *lock(&batch.finished)))
}

/// The arguments of one call of [`run_batch`], and what it will return.
struct Batch<'b, 'a, F, T> {
    context: &'a Context<'a>,
    jobs: &'b JobList<'a>,
    finish: F,
    finished: Mutex<BTreeMap<JobId, T>>,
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
    fn work_through(&self, pending: &PendingJobs<'_>) -> Result<()> {
        while let Some(id) = pending.next() {
            self.context.runner.check_alive()?;
            let outcome = pending.run(self.context, id, &self.jobs[id])?;
            self.finish_job(id, outcome)?;
        }
        Ok(())
    }

    /// Audits a job's result if the user asked for that, and hands its outcome to the caller.
    fn finish_job(&self, id: JobId, outcome: JobOutcome) -> Result<()> {
        if self.context.machine.audits
            && let Ok(result) = &outcome
        {
            audit(self.context, &self.jobs[id], result)?;
        }
        let value = (self.finish)(id, outcome)?;
        lock(&self.finished).insert(id, value);
        Ok(())
    }
}

/// The jobs that must run, and the shortcuts that have been prepared for them.
struct PendingJobs<'a> {
    misses: BTreeMap<JobId, CacheMiss>,
    pchs: BTreeMap<JobId, Arc<Pch>>,
    /// By the ID of the recipe.
    frontends: BTreeMap<Digest, Frontend>,
    queue: Mutex<Queue<'a, JobId>>,
}

impl<'a> PendingJobs<'a> {
    /// Queues the jobs that missed the cache, precompiles their headers, and asks the driver for
    /// their commands.
    fn prepare(
        context: &'a Context<'a>,
        jobs: &JobList<'a>,
        misses: BTreeMap<JobId, CacheMiss>,
    ) -> Result<Self> {
        let mut queue = Queue::default();
        for &id in misses.keys() {
            let job = &jobs[id];
            let source = context.tracker.files.at(&job.source.path);
            let last_duration = LastRun::of(context, job).map(|last| last.duration);
            queue.add(
                id,
                &job.source.path,
                source.text.original().len(),
                last_duration,
            );
            for flag in &job.recipe.flags {
                note_lost_shortcuts(context, flag);
            }
        }
        let pchs = pch::prepare(context, jobs, &misses.keys().copied().collect())?;
        let frontends = Frontend::for_recipes(context, misses.keys().map(|&id| &jobs[id]))?;
        Ok(Self {
            misses,
            pchs,
            frontends,
            queue: Mutex::new(queue),
        })
    }

    /// Takes the job that should start next.
    fn next(&self) -> Option<JobId> {
        lock(&self.queue).next()
    }

    /// Runs one job with its shortcuts, reports its start and its end, and records how long it
    /// took.
    fn run(&self, context: &Context<'_>, id: JobId, job: &Job<'_>) -> Result<JobOutcome> {
        let why = self.misses[&id].describe(context.roots());
        let label = JobLabel {
            source: &job.shown_source(),
            target: &job.shown_target(),
            why: &why,
        };
        context.report(Event::Started(label));

        let shortcuts = PreparedShortcuts {
            pch: self.pchs.get(&id).map(Arc::as_ref),
            frontend: self.frontends.get(&job.recipe.id),
        };
        let started = Instant::now();
        let outcome = separate_fatal(routes::compile(context, job, shortcuts))?;
        lock(&self.queue).record(&job.source.path, started.elapsed());

        match outcome {
            Ok(compiled) => {
                LastRun::record(context, job, started.elapsed());
                context.report(Event::Finished {
                    job: label,
                    route: compiled.route,
                    pch: &compiled.precompiled,
                });
                Ok(Ok(compiled.result))
            }
            Err(failure) => {
                context.report(Event::Finished {
                    job: label,
                    route: Route::Driver,
                    pch: &[],
                });
                Ok(Err(failure))
            }
        }
    }
}

/// Tells the user which shortcuts a flag turns off, if any.
fn note_lost_shortcuts(context: &Context<'_>, flag: &Flag) {
    let mut lost = Vec::new();
    for shortcut in Shortcut::ALL {
        if !flag.kind.allows(shortcut) {
            lost.push(shortcut.name());
        }
    }
    if lost.is_empty() {
        return;
    }
    let unknown = if flag.kind == FlagKind::Unknown {
        ", which hip-build does not know,"
    } else {
        ""
    };
    context.note(&format!(
        "the flag `{flag}` in {}{unknown} turns off {}",
        flag.origin,
        comma_separated(lost)
    ));
}

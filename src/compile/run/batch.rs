//! Running many jobs: the cache first, then precompiled headers, then the queue on all slots.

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
use crate::compile::job::{Job, JobOutcome, separate_fatal};
use crate::compile::pch::{self, Pch};
use crate::config::flags::{Flag, FlagKind, Shortcut};
use crate::error::Result;
use crate::lists::comma_separated;
use crate::sys::{Digest, lock, map_in_parallel, on_workers};

/// Runs the jobs, and hands each outcome with its job's index to `finish`, on the thread that got
/// it.
///
/// Returns what `finish` made of each, in the order of the jobs. Its first error ends all jobs.
pub(crate) fn run_batch<'a, T: Send>(
    context: &'a Context<'a>,
    jobs: &[Job<'a>],
    finish: impl Fn(usize, JobOutcome) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let runner = context.runner;
    let batch = Batch {
        context,
        jobs,
        finish,
        results: Mutex::default(),
    };
    let indices: Vec<_> = (0..jobs.len()).collect();
    let misses = map_in_parallel(runner.workers(), &indices, |index| {
        batch.take_from_cache(*index)
    });
    runner.check_alive()?;
    let misses: BTreeMap<_, _> = misses
        .into_iter()
        .enumerate()
        .filter_map(|(index, miss)| Some((index, miss?)))
        .collect();
    context.report(Event::Queued {
        cached: jobs.len() - misses.len(),
        jobs: misses.len(),
    });

    let pending = Pending::prepare(context, jobs, misses)?;
    on_workers(runner.workers().min(pending.misses.len()), || {
        while let Some(index) = pending.next().filter(|_| runner.check_alive().is_ok()) {
            batch.deliver(index, pending.run(context, &jobs[index], index));
        }
    });
    runner.check_alive()?;
    Ok(std::mem::take(&mut *lock(&batch.results))
        .into_values()
        .collect())
}

struct Batch<'a, F, T> {
    context: &'a Context<'a>,
    jobs: &'a [Job<'a>],
    finish: F,
    /// By the job's index.
    results: Mutex<BTreeMap<usize, T>>,
}

impl<F: Fn(usize, JobOutcome) -> Result<T>, T> Batch<'_, F, T> {
    /// Delivers the job's cached result, or else says why there is none.
    fn take_from_cache(&self, index: usize) -> Option<CacheMiss> {
        match routes::look_up(self.context, &self.jobs[index]) {
            Ok(built) => self.deliver(index, Ok(Ok(built))),
            Err(miss) => return Some(miss),
        }
        None
    }

    fn deliver(&self, index: usize, outcome: Result<JobOutcome>) {
        match outcome.and_then(|outcome| self.audit_and_finish(index, outcome)) {
            Ok(result) => drop(lock(&self.results).insert(index, result)),
            Err(error) => drop(self.context.runner.abort(error)),
        }
    }

    fn audit_and_finish(&self, index: usize, outcome: JobOutcome) -> Result<T> {
        if let (true, Ok(built)) = (self.context.machine.audits, &outcome) {
            audit(self.context, &self.jobs[index], built)?;
        }
        (self.finish)(index, outcome)
    }
}

/// The jobs that must run, and what has been prepared for them.
struct Pending<'a> {
    /// By the job's index, as are the PCHs.
    misses: BTreeMap<usize, CacheMiss>,
    pchs: BTreeMap<usize, Arc<Pch>>,
    /// By the recipe's ID.
    frontends: BTreeMap<Digest, Frontend>,
    queue: Mutex<Queue<'a>>,
}

impl<'a> Pending<'a> {
    fn prepare(
        context: &'a Context<'a>,
        jobs: &[Job<'a>],
        misses: BTreeMap<usize, CacheMiss>,
    ) -> Result<Self> {
        let mut queue = Queue::default();
        for index in misses.keys() {
            let job = &jobs[*index];
            let size = context
                .tracker
                .files
                .at(&job.source.path)
                .text
                .original()
                .len();
            queue.add(
                *index,
                &job.source.path,
                size,
                LastRun::of(context, job).map(|last| last.duration),
            );
            for note in job.recipe.flags.iter().filter_map(|flag| note_on(flag)) {
                context.note(&note);
            }
        }
        let pchs = pch::prepare(context, jobs, &misses.keys().copied().collect())?;
        let frontends = Frontend::for_recipes(context, misses.keys().map(|index| &jobs[*index]))?;
        Ok(Self {
            misses,
            pchs,
            frontends,
            queue: Mutex::new(queue),
        })
    }

    fn next(&self) -> Option<usize> {
        lock(&self.queue).next()
    }

    fn run(&self, context: &Context<'_>, job: &Job<'_>, index: usize) -> Result<JobOutcome> {
        let why = self.misses[&index].describe(context.roots());
        let label = JobLabel {
            source: &job.shown_source(),
            target: &job.shown_target(),
            why: &why,
        };
        context.report(Event::Started(label));

        let started = Instant::now();
        let shortcuts = PreparedShortcuts {
            pch: self.pchs.get(&index).map(Arc::as_ref),
            frontend: self.frontends.get(&job.recipe.id),
        };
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
                Ok(Ok(compiled.built))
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

/// What to tell users of a flag that turns shortcuts off.
fn note_on(flag: &Flag) -> Option<String> {
    let turned_off: Vec<_> = Shortcut::ALL
        .into_iter()
        .filter(|shortcut| !flag.kind.allows(*shortcut))
        .collect();
    if turned_off.is_empty() {
        return None;
    }
    let unknown = if flag.kind == FlagKind::Unknown {
        ", which hip-build does not know,"
    } else {
        ""
    };
    let names = comma_separated(turned_off.into_iter().map(Shortcut::name));
    Some(format!(
        "the flag `{flag}` in {}{unknown} turns off {names}",
        flag.origin
    ))
}

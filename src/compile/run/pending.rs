//! The jobs that missed the cache: preparing their shortcuts, and running them in the queue's order.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use super::forecast::Forecast;
use super::frontend::Frontend;
use super::last_run::LastRun;
use super::queue::Queue;
use super::routes::{self, PreparedShortcuts};
use crate::compile::cache::{CacheMiss, Inputs};
use crate::compile::context::Context;
use crate::compile::event::{Event, JobLabel, Route};
use crate::compile::job::{JobId, JobList, JobOutcome, separate_fatal};
use crate::compile::pch::{self, ChosenPch, PrecompiledJob};
use crate::compile::shortcut_policy::{Shortcuts, shortcuts_lost_to};
use crate::error::Result;
use crate::sys::{Digest, lock};

/// The jobs that must run, and the shortcuts that have been prepared for them.
pub(super) struct PendingJobs<'j, 'a> {
    context: &'a Context<'a>,
    jobs: &'j JobList<'a>,
    misses: BTreeMap<JobId, CacheMiss>,
    pchs: HashMap<JobId, ChosenPch>,
    /// What each job has read that has run with its PCH.
    read_with_pch: Mutex<BTreeMap<JobId, Arc<Inputs>>>,
    /// By the ID of the recipe.
    frontends: HashMap<Digest, Frontend>,
    forecast: Forecast<'a>,
    queue: Mutex<Queue<'a, JobId>>,
}

impl<'j, 'a> PendingJobs<'j, 'a> {
    /// Precompiles the headers of the jobs that missed the cache, asks the driver for their
    /// commands, and queues them.
    pub(super) fn prepare(
        context: &'a Context<'a>,
        jobs: &'j JobList<'a>,
        misses: BTreeMap<JobId, CacheMiss>,
    ) -> Result<Self> {
        for &id in misses.keys() {
            for flag in &jobs[id].recipe.flags {
                if let Some(note) = shortcuts_lost_to(flag) {
                    context.note(&note);
                }
            }
        }
        let pending = Self {
            context,
            jobs,
            pchs: pch::prepare(context, jobs, &misses.keys().copied().collect())?,
            frontends: Frontend::for_recipes(context, misses.keys().map(|&id| &jobs[id]))?,
            read_with_pch: Mutex::default(),
            forecast: Forecast::new(misses.keys().map(|&id| &jobs[id]), context.runner.workers()),
            misses,
            queue: Mutex::new(Queue::new()),
        };
        for &id in pending.misses.keys() {
            pending.add_to_queue(id);
        }
        Ok(pending)
    }

    fn add_to_queue(&self, id: JobId) {
        let job = &self.jobs[id];
        let source = self.context.tracker.files.at(&job.source.path);
        lock(&self.queue).add(
            id,
            &job.source.path,
            source.text.original().len(),
            LastRun::of(self.context, job).map(|last| last.duration),
        );
    }

    fn shortcuts_of(&self, id: JobId) -> PreparedShortcuts<'_> {
        let job = &self.jobs[id];
        // Jobs of different passes can have one recipe, and not all may take the front end.
        let frontend = self.frontends.get(&job.recipe.id);
        PreparedShortcuts {
            pch: self.pchs.get(&id).map(|chosen| chosen.pch.as_ref()),
            frontend: frontend.filter(|_| Shortcuts::of(job).frontend().is_ok()),
            tries_early_stop: self.forecast.grants_trial(job, &self.misses[&id]),
        }
    }

    /// Takes the next job, which the caller must [`run`](Self::run).
    pub(super) fn take_next(&self) -> Option<JobId> {
        lock(&self.queue).next()
    }

    /// Runs a job, reports its start and its end, and records how long it took.
    pub(super) fn run(&self, id: JobId) -> Result<JobOutcome> {
        let job = &self.jobs[id];
        let label = self.label_of(id);
        self.context.report(Event::Started(&label));
        let started = Instant::now();
        let outcome = separate_fatal(routes::compile(self.context, job, self.shortcuts_of(id)))?;
        let duration = started.elapsed();
        lock(&self.queue).record(&job.source.path, duration);

        let (route, pch, has_stopped_early) = match &outcome {
            Ok(compiled) => {
                self.forecast.record(job, compiled.is_trial_of_use);
                // The queue of a later build goes by the time of a whole compile.
                if !compiled.has_stopped_early {
                    LastRun::record(self.context, job, duration);
                }
                let pch = &compiled.precompiled[..];
                if !pch.is_empty() {
                    lock(&self.read_with_pch).insert(id, Arc::clone(&compiled.result.inputs));
                }
                (compiled.route, pch, compiled.has_stopped_early)
            }
            Err(_) => (Route::Driver, &[][..], false),
        };
        self.context.report(Event::Finished {
            job: &label,
            route,
            pch,
            has_stopped_early,
        });
        Ok(outcome.map(|compiled| compiled.result))
    }

    /// Once all jobs have run, says how longer PCHs would have sped them up.
    pub(super) fn advise(&self) {
        let mut jobs = Vec::new();
        for (id, inputs) in std::mem::take(&mut *lock(&self.read_with_pch)) {
            let (job, chosen) = (&self.jobs[id], &self.pchs[&id]);
            jobs.push(PrecompiledJob {
                job,
                chosen,
                inputs,
            });
        }
        pch::advise(self.context, &jobs);
    }

    fn label_of(&self, id: JobId) -> JobLabel {
        let job = &self.jobs[id];
        JobLabel {
            source: job.shown_source(),
            target: job.shown_target(),
            why: self.misses[&id].describe(self.context.roots()),
        }
    }
}

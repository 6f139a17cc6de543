//! For which jobs a [`Trial`](super::early_stop::Trial) of the front end alone is worth its time.
//! One that finds new IR is wasted. A wrong guess here changes no result.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Mutex;

use crate::compile::cache::{CacheMiss, InputChange};
use crate::compile::job::Job;
use crate::compile::shortcut_policy::Shortcuts;
use crate::sys::lock;

/// The images of a source mostly change together, so each job goes by the one before.
pub(super) struct Forecast<'a> {
    /// The sources that have more jobs than there are job slots.
    in_several_turns: HashSet<&'a Path>,
    /// For each source, whether a trial was of use for its latest job, or would have been.
    was_of_use: Mutex<HashMap<&'a Path, bool>>,
}

impl<'a> Forecast<'a> {
    pub(super) fn new<'j>(jobs: impl Iterator<Item = &'j Job<'a>>, slots: usize) -> Self
    where
        'a: 'j,
    {
        let mut counts = HashMap::<&Path, usize>::new();
        for job in jobs {
            *counts.entry(&job.source.path).or_default() += 1;
        }
        counts.retain(|_, count| *count > slots);
        Self {
            in_several_turns: counts.into_keys().collect(),
            was_of_use: Mutex::default(),
        }
    }

    /// Decides for a job that is about to run.
    pub(super) fn grants_trial(&self, job: &Job<'a>, miss: &CacheMiss) -> bool {
        let has_run_before = matches!(miss, CacheMiss::Inputs(_) | CacheMiss::Arguments);
        if !has_run_before || Shortcuts::of(job).early_stop().is_err() {
            return false;
        }
        // An edit of the source itself is much less often harmless than one of a header.
        let is_doubtful = matches!(miss, CacheMiss::Inputs(InputChange::Edited(path))
            if *path == job.setup.roots.portable(&job.source.path));
        if is_doubtful && !job.recipe.toolchain.compiler.dumps_ir {
            // Every image would need its trial, if only to learn its IR for the next build.
            return false;
        }

        let source = job.source.path.as_path();
        // A full compile tells for free whether the jobs that come after it should try.
        let can_wait_and_see = is_doubtful && self.in_several_turns.contains(source);
        let latest = lock(&self.was_of_use).get(source).copied();
        latest.unwrap_or(!can_wait_and_see)
    }

    /// Notes whether a trial was of use for this job, or would have been.
    pub(super) fn record(&self, job: &Job<'a>, is_of_use: bool) {
        lock(&self.was_of_use).insert(&job.source.path, is_of_use);
    }
}

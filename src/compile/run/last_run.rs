//! What is remembered of each job's last run. It explains cache misses and orders the queue.

use std::time::Duration;

use crate::compile::context::Context;
use crate::compile::job::Job;
use crate::sys::Digest;

/// The last run of a job with the same package, group, source and target.
pub(super) struct LastRun {
    pub(super) toolchain_id: Digest,
    pub(super) duration: Duration,
}

impl LastRun {
    /// The last run of a job, if one is on record.
    pub(super) fn of(context: &Context<'_>, job: &Job<'_>) -> Option<Self> {
        let [toolchain_id, millis] = context.local.store.get(key_of(job))?.try_into().ok()?;
        let millis = String::from_utf8(millis).ok()?.parse().ok()?;
        Some(Self {
            toolchain_id: Digest::from_bytes(&toolchain_id)?,
            duration: Duration::from_millis(millis),
        })
    }

    /// Remembers a run that succeeded.
    pub(super) fn record(context: &Context<'_>, job: &Job<'_>, duration: Duration) {
        let millis = duration.as_millis().to_string();
        let fields = [job.recipe.toolchain_id.as_ref(), millis.as_bytes()];
        context.warn_if_not_stored(context.local.store.put(key_of(job), fields));
    }
}

/// The key leaves out the job's arguments and toolchain, so that it is found after they have
/// changed.
fn key_of(job: &Job<'_>) -> Digest {
    Digest::of_all([
        "history",
        &job.setup.config.package,
        &job.setup.group.name,
        &job.source.name,
        &job.shown_target(),
    ])
}

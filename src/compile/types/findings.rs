//! Caching what was learned about a job beside its result, such as the reason why it fails.

use std::sync::Arc;

use crate::compile::cache::Inputs;
use crate::compile::context::Context;
use crate::compile::job::{Job, pasted_input};
use crate::compile::shortcut_policy::cache_for;

/// Some texts, and the files for which they hold.
pub(super) struct Finding {
    pub(super) texts: Vec<String>,
    pub(super) inputs: Arc<Inputs>,
}

/// What an earlier build has stored about a job under this `topic`, if its files are unchanged.
pub(super) fn cached(context: &Context<'_>, job: &Job<'_>, topic: &str) -> Option<Finding> {
    let hit = cache_for(context, job)?
        .get(job.key.with(topic), &job.recipe)
        .ok()?;
    let texts = hit
        .fields
        .iter()
        .map(|field| String::from_utf8_lossy(field).into_owned());
    Some(Finding {
        texts: texts.collect(),
        inputs: hit.inputs,
    })
}

/// Stores a finding, unless the job's own result could not be stored either.
pub(super) fn store(context: &Context<'_>, job: &Job<'_>, topic: &str, finding: &Finding) {
    let Some(cache) = cache_for(context, job) else {
        return;
    };
    if !matches!(pasted_input(context, job, &finding.inputs), Ok(None)) {
        return;
    }
    let fields: Vec<_> = finding.texts.iter().map(String::as_bytes).collect();
    let stored = cache.put(job.key.with(topic), &job.recipe, &finding.inputs, &fields);
    context.warn_if_not_stored(stored);
}

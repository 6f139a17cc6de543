//! Finding out which of a group's exported names each of its sources has as a constant.
//!
//! C++ cannot ask whether a name exists. So the probe asks for all that the source may have, and is
//! run again without those for which the compiler gives an error.

use std::sync::Arc;

use super::findings::{self, Finding};
use super::images::last_part;
use super::job::{Side, View, types_job};
use crate::bindings;
use crate::compile::cache::{Inputs, SourceText};
use crate::compile::context::Context;
use crate::compile::device::DeviceCode;
use crate::compile::job::{FailedRun, Hint, Job, JobList, errors};
use crate::compile::run::run_batch;
use crate::compile::shortcut_policy::cache_for;
use crate::error::Result;
use crate::lists::distinct;

/// The topic under which the rejections are cached.
const REJECTIONS: &str = "rejected exports";

/// What is known of one source's exports.
#[derive(Debug, Default)]
pub(super) struct SourceExports {
    /// The names that it has, as far as we know.
    pub(super) names: Vec<String>,
    /// Each name that the compiler has rejected, and its words.
    pub(super) rejected: Vec<(String, String)>,
}

/// The search for the exports of one source, in its first image.
struct Search<'c, 'a> {
    code: &'c DeviceCode<'a>,
    found: SourceExports,
    /// The job that asks for all names, with which the rejections are cached. It is absent once the
    /// search is over.
    first_job: Option<Job<'a>>,
}

/// The exports of each source.
pub(super) fn find_exports<'a>(
    context: &'a Context<'a>,
    sources: &[&DeviceCode<'a>],
) -> Result<Vec<SourceExports>> {
    let mut searches = Vec::new();
    for code in sources {
        searches.push(Search::start(context, code)?);
    }
    loop {
        let mut open: Vec<_> = searches
            .iter_mut()
            .filter(|search| search.first_job.is_some())
            .collect();
        if open.is_empty() {
            return Ok(searches.into_iter().map(|search| search.found).collect());
        }
        let mut jobs = JobList::default();
        for search in &open {
            jobs.push(search.job(context)?);
        }
        let outcomes = run_batch(context, &jobs, |_, outcome| {
            Ok(outcome.map(|result| result.inputs))
        })?;
        for (search, (id, outcome)) in open.iter_mut().zip(outcomes) {
            match outcome {
                Ok(inputs) => search.end(context, inputs),
                Err(failure) => search.drop_rejected(&jobs[id], &failure)?,
            }
        }
    }
}

impl<'c, 'a> Search<'c, 'a> {
    /// Starts with the names that the source may have, or with what an earlier build found.
    fn start(context: &Context<'_>, code: &'c DeviceCode<'a>) -> Result<Self> {
        let mut search = Self {
            code,
            found: SourceExports {
                names: possible_names(code),
                rejected: Vec::new(),
            },
            first_job: None,
        };
        if search.found.names.is_empty() {
            return Ok(search);
        }
        let job = search.job(context)?;
        if cache_for(context, &job).is_none() {
            return Ok(search);
        }
        let Some(finding) = findings::cached(context, &job, REJECTIONS) else {
            search.first_job = Some(job);
            return Ok(search);
        };
        for pair in finding.texts.chunks_exact(2) {
            search.found.reject(&pair[0], &pair[1]);
        }
        Ok(search)
    }

    /// The job that asks for the names which are left.
    fn job(&self, context: &Context<'_>) -> Result<Job<'a>> {
        let view = View {
            side: Side::Device,
            image: &self.code.images[0],
        };
        let unit = self.code.unit;
        types_job(context, unit.setup, unit.source, view, &self.found.names)
    }

    /// Ends the search after a job that succeeded. A failed job is not cached, so this caches what
    /// the failures have shown.
    fn end(&mut self, context: &Context<'_>, inputs: Arc<Inputs>) {
        let Some(job) = self.first_job.take() else {
            return;
        };
        let rejected = self.found.rejected.iter().cloned();
        let texts = rejected.flat_map(|(name, words)| [name, words]).collect();
        findings::store(context, &job, REJECTIONS, &Finding { texts, inputs });
    }

    /// Goes on without the names that a failed job has errors for. Any other failure is an error.
    fn drop_rejected(&mut self, job: &Job<'_>, failure: &FailedRun) -> Result<()> {
        let rejections = bindings::rejected_exports(&failure.finished.stderr, &self.found.names);
        if rejections.is_empty() {
            return Err(errors::of_job(job, failure, Hint::NONE));
        }
        for (name, words) in rejections {
            self.found.reject(&name, &words);
        }
        Ok(())
    }
}

impl SourceExports {
    fn reject(&mut self, name: &str, words: &str) {
        self.names.retain(|kept| kept != name);
        self.rejected.push((name.to_owned(), words.to_owned()));
    }
}

/// The group's exported names, without those that stand nowhere in the text of this source.
fn possible_names(code: &DeviceCode<'_>) -> Vec<String> {
    let unit = code.unit;
    let listed = &unit.setup.spec.settings.export;
    let mut names = distinct(listed.iter().map(|name| name.value.clone()));
    if names.is_empty() {
        return names;
    }
    let recipe = unit.setup.device_recipe(unit.source, &code.images[0]);
    let text = SourceText::new(&recipe, &code.results[0].inputs);
    names.retain(|name| {
        let word = last_part(name);
        let may_be_predefined = word.starts_with('_') || word.starts_with("HIPBUILD_");
        // Other letters have several spellings in C++.
        may_be_predefined
            || !word.is_ascii()
            || text.unseen().is_some()
            || text
                .anywhere(word)
                .iter()
                .any(|mention| mention.word.text == word)
            || text.piece_of(word).is_some()
    });
    names
}

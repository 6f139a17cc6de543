//! Finding out which of a group's exported names each of its sources has as a constant.
//!
//! C++ cannot ask whether a name exists. So the probe asks for all that the source may have, and is
//! run again without those for which the compiler gives an error.

use std::sync::Arc;

use super::findings::{self, Finding};
use super::images::last_part;
use super::job::{Side, View, types_job};
use crate::bindings::{self, Interface};
use crate::compile::cache::{Inputs, SourceText};
use crate::compile::context::Context;
use crate::compile::device::DeviceCode;
use crate::compile::job::{FailedRun, Hint, Job, JobList, errors};
use crate::compile::recipe::GroupSetup;
use crate::compile::run::run_batch;
use crate::config::Source;
use crate::error::Result;
use crate::lists::distinct;
use crate::plan::Image;

/// The topic under which the rejections are cached.
const REJECTIONS: &str = "rejected exports";

/// How the compiler's errors about a name that does not exist begin.
const UNDECLARED: [&str; 2] = ["use of undeclared identifier", "no member named"];

/// What is known of one source's exports.
#[derive(Debug, Default)]
pub(super) struct SourceExports {
    /// The names that it has, as far as we know.
    pub(super) names: Vec<String>,
    /// Each name that the compiler has rejected, and its words.
    pub(super) rejected: Vec<(String, String)>,
}

/// One image of a source, and the names to look for in it.
pub(super) struct Subject<'a> {
    pub(super) setup: &'a GroupSetup<'a>,
    pub(super) source: &'a Source,
    pub(super) image: Image,
    pub(super) names: Vec<String>,
}

impl<'a> Subject<'a> {
    /// Those of the `wanted` names that stand anywhere in the files which a compile has read.
    pub(super) fn new(
        setup: &'a GroupSetup<'a>,
        source: &'a Source,
        image: &Image,
        inputs: &Inputs,
        wanted: &[String],
    ) -> Self {
        let mut names = wanted.to_vec();
        if !names.is_empty() {
            let recipe = setup.device_recipe(source, image);
            let text = SourceText::new(&recipe, inputs);
            names.retain(|name| may_have(&text, last_part(name)));
        }
        Self {
            setup,
            source,
            image: image.clone(),
            names,
        }
    }

    /// All of its group's exported names, in the first image of a source.
    pub(super) fn first_image_of(code: &DeviceCode<'a>) -> Self {
        let (setup, source) = (code.unit.setup, code.unit.source);
        Self::new(
            setup,
            source,
            &code.images[0],
            &code.results[0].inputs,
            &exported_names(setup),
        )
    }

    /// The job that asks for these names.
    pub(super) fn job(&self, context: &Context<'_>, names: &[String]) -> Result<Job<'a>> {
        let view = View {
            side: Side::Device,
            image: &self.image,
        };
        types_job(context, self.setup, self.source, view, names)
    }
}

/// The names in a group's `export`.
pub(super) fn exported_names(setup: &GroupSetup<'_>) -> Vec<String> {
    distinct(
        setup
            .spec
            .settings
            .export
            .iter()
            .map(|name| name.value.clone()),
    )
}

/// The search for the exports of one subject.
struct Search<'s, 'a> {
    subject: &'s Subject<'a>,
    found: SourceExports,
    /// The job that asks for all names, with which the rejections are cached. It is absent once the
    /// search is over.
    first_job: Option<Job<'a>>,
}

/// The exports of each subject.
pub(super) fn find_exports<'a>(
    context: &'a Context<'a>,
    subjects: &[Subject<'a>],
) -> Result<Vec<SourceExports>> {
    let mut searches = Vec::new();
    for subject in subjects {
        searches.push(Search::start(context, subject)?);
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
            jobs.push(search.subject.job(context, &search.found.names)?);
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

impl<'s, 'a> Search<'s, 'a> {
    /// Starts with the subject's names, or with what an earlier build found.
    fn start(context: &Context<'_>, subject: &'s Subject<'a>) -> Result<Self> {
        let mut search = Self {
            subject,
            found: SourceExports {
                names: subject.names.clone(),
                rejected: Vec::new(),
            },
            first_job: None,
        };
        if subject.names.is_empty() {
            return Ok(search);
        }
        let job = subject.job(context, &subject.names)?;
        let Some(finding) = findings::cached(context, &job, REJECTIONS) else {
            search.first_job = Some(job);
            return Ok(search);
        };
        for pair in finding.texts.chunks_exact(2) {
            search.found.reject(&pair[0], &pair[1]);
        }
        Ok(search)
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
    /// Tells an interface of each rejected name that its source has as something else than a constant.
    pub(super) fn add_no_constants_to(&self, interface: &mut Interface) {
        for (name, words) in &self.rejected {
            if !UNDECLARED.iter().any(|start| words.starts_with(start)) {
                interface.add_no_constant(name);
            }
        }
    }

    fn reject(&mut self, name: &str, words: &str) {
        self.names.retain(|kept| kept != name);
        self.rejected.push((name.to_owned(), words.to_owned()));
    }
}

/// Whether a source may have a name, which it has not if the name stands nowhere in its text.
fn may_have(text: &SourceText<'_>, word: &str) -> bool {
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
}

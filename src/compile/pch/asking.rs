//! Which questions about the [continuation](super::continuation) of a prefix are worth their time.
//! A wrong choice here costs time, and changes no result.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use super::continuation::{Continuation, Question};
use super::header::Pch;
use super::prefix::{OpenFile, Prefix};
use crate::compile::context::Context;
use crate::compile::job::{Job, likely_own_files_from};
use crate::compile::shortcut_policy::precompilable_headers;
use crate::error::Result;
use crate::sys::Digest;

/// The innermost of a job's open files that seems to include a header which a PCH would speed up.
pub(super) fn file_to_ask_about<'f>(
    context: &Context<'_>,
    job: &Job<'_>,
    root: &Pch,
    plain: &Prefix,
    open_files: &'f [OpenFile],
) -> Option<&'f OpenFile> {
    let is_missing = |name: &str| {
        precompilable_headers::header_named(name).is_some_and(|header| {
            !plain.headers.contains(&header) && root.gains_by(context, &job.recipe, header)
        })
    };
    let mut known = open_files.iter().filter(|open| open.is_state_known);
    known.rfind(|open| {
        let files = likely_own_files_from(context, job, &open.path);
        let mut includes = files.iter().flat_map(|file| file.likely_includes());
        includes.any(|header| is_missing(&header.name))
    })
}

/// The questions of a batch, each once.
#[derive(Default)]
pub(super) struct Questions<'q> {
    /// Those of the jobs that have to run, by their keys.
    needed: BTreeMap<Digest, Question<'q>>,
    /// Those of cached jobs. They only shape the tree, which is not worth a run of the preprocessor.
    others: BTreeMap<Digest, Question<'q>>,
}

impl<'q> Questions<'q> {
    /// Adds a job's question, and returns its key.
    pub(super) fn add(&mut self, question: Question<'q>, is_pending: bool) -> Digest {
        let key = question.key();
        let questions = if is_pending {
            &mut self.needed
        } else {
            &mut self.others
        };
        questions.entry(key).or_insert(question);
        key
    }

    /// The answers that can be had, by the keys of their questions.
    ///
    /// A file mostly begins alike for all images. So it is asked about for one image first, and for
    /// the others only if that has gained something.
    pub(super) fn answer(&self, context: &Context<'_>) -> Result<HashMap<Digest, Continuation>> {
        let mut firsts = BTreeMap::<&Path, (Digest, &Question<'_>)>::new();
        for (key, question) in &self.needed {
            firsts
                .entry(&question.file.path)
                .or_insert((*key, question));
        }
        let firsts: Vec<_> = firsts.into_iter().collect();
        let of_firsts = context.try_in_parallel(&firsts, |(path, (key, question))| {
            Ok((*path, (*key, stored_or_new(question)?)))
        })?;
        let of_firsts: HashMap<_, _> = of_firsts.into_iter().collect();

        let needed: Vec<_> = self.needed.iter().collect();
        let mut answers = context.try_in_parallel(&needed, |(key, question)| {
            let (first_key, of_first) = &of_firsts[question.file.path.as_path()];
            let has_gained = of_first.as_ref().is_some_and(Continuation::has_headers);
            if has_gained && first_key != *key {
                return Ok((**key, stored_or_new(question)?));
            }
            Ok((**key, of_first.clone()))
        })?;
        for (key, question) in &self.others {
            if !self.needed.contains_key(key) {
                answers.push((*key, question.look_up()));
            }
        }
        Ok(answers
            .into_iter()
            .filter_map(|(key, answer)| Some((key, answer?)))
            .collect())
    }
}

fn stored_or_new(question: &Question<'_>) -> Result<Option<Continuation>> {
    match question.look_up() {
        Some(stored) => Ok(Some(stored)),
        None => question.ask(),
    }
}

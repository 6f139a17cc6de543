//! Reaching the verdict on one source and one generic, by comparing what the preprocessor makes of
//! it.

use std::path::Path;
use std::sync::Arc;

use super::chip_queries;
use super::generic_job::{GenericJob, macro_of};
use super::mentions::{mentions, only_ask_for_family};
use super::preprocess::{Preprocessed, preprocess};
use super::verdicts::{SourceVerdict, store_verdict};
use crate::compile::cache::{InputFile, Inputs, Mention, SourceText};
use crate::compile::context::Context;
use crate::compile::job::{FailedRun, Hint, errors, separate_fatal};
use crate::compile::shortcut_policy::may_check_members_together;
use crate::cxx::inline_assembly::{self, Assembly};
use crate::cxx::tokens::{self, Place};
use crate::error::{Error, Result};
use crate::plan::Verdict;
use crate::target::Processor;

/// Checks a source against a generic, and caches the verdict.
///
/// `compiled` has the inputs of its compile for the generic, if that has run. Otherwise the
/// preprocessor finds them.
pub(crate) fn check(
    context: &Context<'_>,
    generic_job: &GenericJob<'_>,
    compiled: Option<Arc<Inputs>>,
) -> Result<SourceVerdict> {
    let mut check = SourceCheck {
        context,
        generic_job,
        files: Vec::new(),
        was_rejected: false,
    };
    let mut of_generic = None;
    let inputs = if let Some(inputs) = compiled {
        check.files = inputs.files.to_vec();
        inputs
    } else {
        of_generic = Some(check.preprocess(generic_job.generic, None)?);
        check.inputs()
    };

    if let Some(mention) = mentions(context, generic_job, &inputs)?.first() {
        context.note(&format!(
            "{} is preprocessed for the chips of {}, because of {mention}",
            generic_job.job.shown_source(),
            generic_job.generic.name()
        ));
    } else if !check.was_rejected {
        // Nothing in these files can tell a member from the generic, so each member would read just
        // these files too.
        let found = SourceVerdict {
            verdict: Verdict::Same,
            inputs,
        };
        store_verdict(context, generic_job, &found);
        return Ok(found);
    }

    let of_generic = match of_generic {
        Some(preprocessed) => preprocessed,
        None => check.preprocess(generic_job.generic, None)?,
    };
    let verdict = check.compare_members_with(&of_generic)?;
    let found = SourceVerdict {
        verdict,
        inputs: check.inputs(),
    };
    // A rejected run does not tell which files it read. A verdict that rests on one is not cached,
    // since no edit to those files would undo it. A verdict for a macro rests only on runs that
    // succeeded.
    if !check.was_rejected || matches!(found.verdict, Verdict::Define(_)) {
        store_verdict(context, generic_job, &found);
    }
    Ok(found)
}

/// What the preprocessor makes of the source for one target.
enum PreprocessedSource {
    Text(Preprocessed),
    /// The preprocessor rejects the source, as it does at an `#error` that is meant for another
    /// chip.
    Rejected,
}

/// How two results of the preprocessor differ.
struct Mismatch {
    /// Absent unless they have different tokens.
    place: Option<Place>,
}

impl PreprocessedSource {
    /// How this differs from `other`, if it does.
    fn mismatch_with(&self, other: &Self) -> Option<Mismatch> {
        match (self, other) {
            (Self::Text(own), Self::Text(other)) => {
                let place = tokens::first_difference(&own.text, &other.text);
                let differs = place.is_some() || own.beyond_tokens != other.beyond_tokens;
                differs.then_some(Mismatch { place })
            }
            (Self::Rejected, Self::Rejected) => None,
            _ => Some(Mismatch { place: None }),
        }
    }
}

/// The preprocessor runs of one check.
struct SourceCheck<'a> {
    context: &'a Context<'a>,
    generic_job: &'a GenericJob<'a>,
    /// The files that any of them read.
    files: Vec<Arc<InputFile>>,
    /// Whether any of them rejected the source.
    was_rejected: bool,
}

impl SourceCheck<'_> {
    /// The inputs of all runs so far.
    fn inputs(&self) -> Arc<Inputs> {
        self.context
            .tracker
            .inputs(self.files.iter().cloned(), &self.generic_job.job.recipe)
    }

    /// Preprocesses the source for a member or for the generic. `define` is a member's macro to set
    /// as well.
    fn preprocess(
        &mut self,
        processor: &'static Processor,
        define: Option<String>,
    ) -> Result<PreprocessedSource> {
        let recipe = self.generic_job.recipe_for(processor, define);
        match separate_fatal(preprocess(self.context, &self.generic_job.job, &recipe))? {
            Ok(preprocessed) => {
                self.files.extend(preprocessed.inputs.files.iter().cloned());
                Ok(PreprocessedSource::Text(preprocessed))
            }
            Err(failure) if failure.is_about_source() => {
                self.was_rejected = true;
                Ok(PreprocessedSource::Rejected)
            }
            Err(failure) => Err(self.crash(processor, &failure)),
        }
    }

    /// A crash says nothing about the source, so it becomes an error and not a verdict.
    fn crash(&self, processor: &Processor, failure: &FailedRun) -> Error {
        let what = format!(
            "preprocess {} for {}",
            self.generic_job.job.shown_source(),
            processor.name()
        );
        errors::of_program(&what, failure, Hint::NONE)
    }

    /// Preprocesses the source for each member, and compares the members with each other and then
    /// with the generic.
    fn compare_members_with(&mut self, of_generic: &PreprocessedSource) -> Result<Verdict> {
        let generic_job = self.generic_job;
        let Some((first, others)) = generic_job.members.split_first() else {
            return Ok(Verdict::Same);
        };
        let of_members = self.preprocess(first, None)?;
        if self.speaks_for_all(first, &of_members)? {
            return Ok(match of_members.mismatch_with(of_generic) {
                None => Verdict::Same,
                Some(_) => Verdict::Define(macro_of(first)),
            });
        }
        for other in others {
            if let Some(mismatch) = of_members.mismatch_with(&self.preprocess(other, None)?) {
                return self.verdict_for_mismatch(
                    &mismatch,
                    &format!("gives {} and {} different code", first.name(), other.name()),
                );
            }
        }
        if let PreprocessedSource::Text(Preprocessed { text, .. }) = &of_members
            && let Some(reason) = self
                .chip_query(text)?
                .or_else(|| self.doubtful_assembly(text))
        {
            return Ok(Verdict::Differs(reason));
        }
        let Some(mismatch) = of_members.mismatch_with(of_generic) else {
            return Ok(Verdict::Same);
        };

        // The members agree, and only the generic differs. It may do as they do once it has a
        // member's macro.
        if matches!(of_members, PreprocessedSource::Text(_)) && !self.may_paste_chip_macro() {
            let name = macro_of(first);
            if of_members
                .mismatch_with(&self.preprocess(generic_job.generic, Some(name.clone()))?)
                .is_none()
            {
                return Ok(Verdict::Define(name));
            }
        }
        self.verdict_for_mismatch(
            &mismatch,
            &format!(
                "gives {} other code than {}",
                generic_job.generic.name(),
                first.name()
            ),
        )
    }

    /// Whether every member is sure to be preprocessed as this one has been, since the files that it
    /// and the generic have read only ask for the family.
    fn speaks_for_all(&self, member: &Processor, result: &PreprocessedSource) -> Result<bool> {
        let PreprocessedSource::Text(preprocessed) = result else {
            return Ok(false);
        };
        if preprocessed.is_only_for(member.name())
            || self.was_rejected
            || !may_check_members_together(self.context.machine)
        {
            return Ok(false);
        }
        let mentions = mentions(self.context, self.generic_job, &self.inputs())?;
        Ok(only_ask_for_family(self.generic_job, &mentions))
    }

    /// Whether the source may build a chip's macro with `##`. The generic is then not given one, to
    /// be safe.
    fn may_paste_chip_macro(&self) -> bool {
        let inputs = self.inputs();
        let text = SourceText::new(&self.generic_job.job.recipe, &inputs);
        self.generic_job
            .chip_macros()
            .iter()
            .any(|name| text.plausible_piece_of(name).is_some())
    }

    /// The reason to keep the chips apart, if the preprocessed text asks for the chip through a
    /// builtin.
    fn chip_query(&self, text: &str) -> Result<Option<String>> {
        let query = chip_queries::first_that_may_differ(self.context, self.generic_job, text)?;
        Ok(query.map(|query| {
            let place = self.shown_place(&query.place);
            format!("{place} asks for the chip through {}", query.name)
        }))
    }

    /// The reason to keep the chips apart, if inline assembly could ask the assembler for the chip.
    fn doubtful_assembly(&self, text: &str) -> Option<String> {
        let mention =
            SourceText::new(&self.generic_job.job.recipe, &self.inputs()).doubtful_assembly()?;
        let is_plain =
            inline_assembly::in_preprocessed(tokens::code_of(text).as_bytes()) == Assembly::Plain;
        (!is_plain).then(|| format!("{mention} may ask the assembler for the chip"))
    }

    /// The verdict against the generic. Its reason names the mention that most likely caused the
    /// mismatch, and ends with `what`.
    fn verdict_for_mismatch(&self, mismatch: &Mismatch, what: &str) -> Result<Verdict> {
        let inputs = self.inputs();
        let mentions = mentions(self.context, self.generic_job, &inputs)?;
        let nearest = mismatch
            .place
            .as_ref()
            .and_then(|place| self.last_mention_before(place, &mentions));
        let search = &self.generic_job.job.recipe.search_path;
        let first_own = mentions
            .iter()
            .find(|mention| !search.is_toolchain_header(&mention.file.path));
        let culprit = match (nearest.or(first_own).or(mentions.first()), &mismatch.place) {
            (Some(mention), _) => mention.to_string(),
            (None, Some(place)) => self.shown_place(place),
            (None, None) => self.generic_job.job.shown_source(),
        };
        Ok(Verdict::Differs(format!("{culprit} {what}")))
    }

    /// The nearest mention above a place in the same file. It is most likely the `#if` that chose
    /// that code.
    fn last_mention_before<'m>(
        &self,
        place: &Place,
        mentions: &'m [Mention],
    ) -> Option<&'m Mention> {
        let file = self.context.tracker.files.at(Path::new(&place.file));
        let before = mentions
            .iter()
            .filter(|mention| Arc::ptr_eq(&mention.file, &file) && mention.word.line <= place.line);
        before.max_by_key(|mention| mention.word.line)
    }

    /// A place in preprocessed text as `file:line`.
    fn shown_place(&self, place: &Place) -> String {
        format!(
            "{}:{}",
            self.context
                .tracker
                .files
                .at(Path::new(&place.file))
                .shown_path(),
            place.line
        )
    }
}

//! Reaching the verdict on one source and one generic.

use std::path::Path;
use std::sync::Arc;

use super::beyond_tokens;
use super::generic_job::{GenericJob, macro_of};
use super::mentions::{IS_INVOCABLE, LATE_QUESTIONS, PROCESSOR_IS, mentions};
use super::verdicts::{SourceVerdict, store_verdict};
use crate::compile::cache::{InputFile, Inputs, Mention, SourceText};
use crate::compile::context::Context;
use crate::compile::job::{FailedRun, Hint, Invocation, errors, separate_fatal};
use crate::cxx::inline_assembly::{self, Assembly};
use crate::cxx::tokens::{self, Place};
use crate::error::{Error, Result};
use crate::plan::Verdict;
use crate::target::Processor;

/// Checks a source. `compiled` are the inputs of its compile for the generic, if that has
/// succeeded.
pub(crate) fn check(
    context: &Context<'_>,
    generic_job: &GenericJob<'_>,
    compiled: Option<Arc<Inputs>>,
) -> Result<SourceVerdict> {
    let mut check = SourceCheck {
        context,
        generic_job,
        files: Vec::new(),
        has_failed: false,
    };
    let mut of_generic = None;
    let inputs = if let Some(inputs) = compiled {
        check.files.clone_from(&inputs.files);
        inputs
    } else {
        of_generic = Some(check.preprocess(generic_job.generic, None)?);
        check.inputs()
    };

    let first_mention = mentions(context, generic_job, &inputs)?.into_iter().next();
    if first_mention.is_none() && !check.has_failed {
        let checked = SourceVerdict {
            verdict: Verdict::Same,
            inputs,
        };
        store_verdict(context, generic_job, &checked);
        return Ok(checked);
    }
    if let Some(mention) = first_mention {
        let (source, generic) = (generic_job.job.shown_source(), generic_job.generic.name());
        context.note(&format!(
            "{source} is preprocessed for each chip of {generic}, because of {mention}"
        ));
    }

    let of_generic = match of_generic {
        Some(preprocessed) => preprocessed,
        None => check.preprocess(generic_job.generic, None)?,
    };
    let checked = SourceVerdict {
        verdict: check.compare_with(&of_generic)?,
        inputs: check.inputs(),
    };
    // A run that failed does not tell which files it read, so no edit to those would undo a verdict
    // against the generic. A verdict for a macro rests on runs that all succeeded.
    if !check.has_failed || matches!(checked.verdict, Verdict::Define(_)) {
        store_verdict(context, generic_job, &checked);
    }
    Ok(checked)
}

/// What the preprocessor makes of the source for one target.
enum PreprocessedSource {
    Text {
        text: String,
        /// What the source means or says besides.
        beyond_tokens: String,
    },
    /// It turns the source down, as with an `#error` for another chip.
    Rejected,
}

/// How two results of the preprocessor differ.
struct Mismatch {
    /// Absent unless they have different tokens.
    place: Option<Place>,
}

impl PreprocessedSource {
    fn difference_to(&self, other: &Self) -> Option<Mismatch> {
        match (self, other) {
            (
                Self::Text {
                    text,
                    beyond_tokens,
                },
                Self::Text {
                    text: other,
                    beyond_tokens: beyond_others,
                },
            ) => {
                let place = tokens::first_difference(text, other);
                (place.is_some() || beyond_tokens != beyond_others).then_some(Mismatch { place })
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
    has_failed: bool,
}

impl SourceCheck<'_> {
    fn inputs(&self) -> Arc<Inputs> {
        self.context
            .tracker
            .inputs(self.files.iter().cloned(), &self.generic_job.job.recipe)
    }

    fn preprocess(
        &mut self,
        processor: &'static Processor,
        define: Option<String>,
    ) -> Result<PreprocessedSource> {
        let job = &self.generic_job.job;
        let (recipe, arguments) = (
            self.generic_job.recipe_for(processor, define),
            job.preprocessing_arguments(),
        );
        match separate_fatal(Invocation::new(self.context, &recipe, &arguments).run())? {
            Ok(product) => {
                self.files.extend(product.inputs.files.iter().cloned());
                let beyond_tokens = match separate_fatal(beyond_tokens::describe(
                    self.context,
                    job,
                    &recipe,
                    &product,
                ))? {
                    Ok(description) => description,
                    Err(failure) if failure.is_about_source() => {
                        format!("unknown for {}", processor.name())
                    }
                    Err(failure) => return Err(self.crash(processor, &failure)),
                };
                Ok(PreprocessedSource::Text {
                    text: tokens::text_of(&product.bytes),
                    beyond_tokens,
                })
            }
            Err(failure) if failure.is_about_source() => {
                self.has_failed = true;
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

    /// Preprocesses the source for each member, and holds that against the generic's text.
    fn compare_with(&mut self, of_generic: &PreprocessedSource) -> Result<Verdict> {
        let generic_job = self.generic_job;
        let Some((first, others)) = generic_job.members.split_first() else {
            return Ok(Verdict::Same);
        };
        let of_members = self.preprocess(first, None)?;
        for other in others {
            if let Some(difference) = of_members.difference_to(&self.preprocess(other, None)?) {
                return self.blame(
                    &difference,
                    &format!("gives {} and {} different code", first.name(), other.name()),
                );
            }
        }
        if let PreprocessedSource::Text { text, .. } = &of_members
            && let Some(reason) = self
                .late_question(text)
                .or_else(|| self.doubtful_assembly(text))
        {
            return Ok(Verdict::Differs(reason));
        }
        let Some(difference) = of_members.difference_to(of_generic) else {
            return Ok(Verdict::Same);
        };

        if matches!(of_members, PreprocessedSource::Text { .. }) && !self.may_paste_chip_macro() {
            let name = macro_of(first);
            if of_members
                .difference_to(&self.preprocess(generic_job.generic, Some(name.clone()))?)
                .is_none()
            {
                return Ok(Verdict::Define(name));
            }
        }
        self.blame(
            &difference,
            &format!(
                "gives {} other code than {}",
                generic_job.generic.name(),
                first.name()
            ),
        )
    }

    fn may_paste_chip_macro(&self) -> bool {
        let inputs = self.inputs();
        let text = SourceText::new(&self.generic_job.job.recipe, &inputs);
        self.generic_job
            .chip_macros()
            .iter()
            .any(|name| text.plausible_piece_of(name).is_some())
    }

    /// A question whose answer the tokens do not show, and that a generic may answer otherwise than
    /// a member.
    fn late_question(&self, text: &str) -> Option<String> {
        for name in LATE_QUESTIONS {
            if name == IS_INVOCABLE && !self.generic_job.is_lossy() {
                continue;
            }
            for (rest, place) in tokens::uses_of(text, name) {
                if name != PROCESSOR_IS || !self.names_other_family(rest) {
                    return Some(format!(
                        "{} asks for the chip through {name}",
                        self.shown(&place)
                    ));
                }
            }
        }
        None
    }

    /// Whether these arguments name a processor that is neither the generic nor one of its members.
    fn names_other_family(&self, arguments: &str) -> bool {
        let Some(quoted) = arguments.trim_start_matches(['(', ' ']).strip_prefix('"') else {
            return false;
        };
        let Some((name, rest)) = quoted.split_once('"') else {
            return false;
        };
        let generic = self.generic_job.generic;
        rest.trim_start().starts_with(')')
            && name != generic.name()
            && generic.members().all(|member| member.name() != name)
    }

    /// Inline assembly through which the assembler could be asked for the chip.
    fn doubtful_assembly(&self, text: &str) -> Option<String> {
        let mention =
            SourceText::new(&self.generic_job.job.recipe, &self.inputs()).doubtful_assembly()?;
        let is_plain =
            inline_assembly::in_preprocessed(tokens::code_of(text).as_bytes()) == Assembly::Plain;
        (!is_plain).then(|| format!("{mention} may ask the assembler for the chip"))
    }

    /// The verdict for a difference, naming the mention that most likely caused it.
    fn blame(&self, difference: &Mismatch, what: &str) -> Result<Verdict> {
        let inputs = self.inputs();
        let mentions = mentions(self.context, self.generic_job, &inputs)?;
        let nearest = difference
            .place
            .as_ref()
            .and_then(|place| self.last_mention_before(place, &mentions));
        let search = &self.generic_job.job.recipe.search_path;
        let first_own = mentions
            .iter()
            .find(|mention| !search.is_toolchain_header(&mention.file.path));
        let culprit = match (
            nearest.or(first_own).or(mentions.first()),
            &difference.place,
        ) {
            (Some(mention), _) => mention.to_string(),
            (None, Some(place)) => self.shown(place),
            (None, None) => self.generic_job.job.shown_source(),
        };
        Ok(Verdict::Differs(format!("{culprit} {what}")))
    }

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

    fn shown(&self, place: &Place) -> String {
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

//! Reaching the verdict on one source and one generic.

use std::path::Path;
use std::sync::Arc;

use super::beyond_tokens;
use super::family::{Family, macro_of};
use super::mentions::{IS_INVOCABLE, LATE_QUESTIONS, PROCESSOR_IS, mentions};
use super::verdicts::{Checked, store_verdict};
use crate::compile::cache::{File, Inputs, Mention, SourceText};
use crate::compile::context::Context;
use crate::compile::job::{Failure, Hint, Invocation, errors, split_fatal};
use crate::cxx::inline_assembly::{self, Assembly};
use crate::cxx::tokens::{self, Place};
use crate::error::{Error, Result};
use crate::plan::Verdict;
use crate::target::Processor;

/// Checks a source. `compiled` are the inputs of its compile for the generic, if that has
/// succeeded.
pub(crate) fn check(
    context: &Context<'_>,
    family: &Family<'_>,
    compiled: Option<Arc<Inputs>>,
) -> Result<Checked> {
    let mut check = Check {
        context,
        family,
        files: Vec::new(),
        has_failed: false,
    };
    let mut of_generic = None;
    let inputs = if let Some(inputs) = compiled {
        check.files.clone_from(&inputs.files);
        inputs
    } else {
        of_generic = Some(check.preprocess(family.generic, None)?);
        check.inputs()
    };

    let first_mention = mentions(context, family, &inputs)?.into_iter().next();
    if first_mention.is_none() && !check.has_failed {
        let checked = Checked {
            verdict: Verdict::Same,
            inputs,
        };
        store_verdict(context, family, &checked);
        return Ok(checked);
    }
    if let Some(mention) = first_mention {
        let (source, generic) = (family.job.shown_source(), family.generic.name());
        context.note(&format!(
            "{source} is preprocessed for each chip of {generic}, because of {mention}"
        ));
    }

    let of_generic = match of_generic {
        Some(preprocessed) => preprocessed,
        None => check.preprocess(family.generic, None)?,
    };
    let checked = Checked {
        verdict: check.compare_with(&of_generic)?,
        inputs: check.inputs(),
    };
    // A run that failed does not tell which files it read, so no edit to those would undo a verdict
    // against the generic. A verdict for a macro rests on runs that all succeeded.
    if !check.has_failed || matches!(checked.verdict, Verdict::Define(_)) {
        store_verdict(context, family, &checked);
    }
    Ok(checked)
}

/// What the preprocessor makes of the source for one target.
enum Preprocessed {
    Text {
        text: String,
        /// What the source means or says besides.
        beyond_tokens: String,
    },
    /// It turns the source down, as with an `#error` for another chip.
    Rejected,
}

/// How two results of the preprocessor differ.
struct Difference {
    /// Absent unless they have different tokens.
    place: Option<Place>,
}

impl Preprocessed {
    fn difference_to(&self, other: &Self) -> Option<Difference> {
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
                (place.is_some() || beyond_tokens != beyond_others).then_some(Difference { place })
            }
            (Self::Rejected, Self::Rejected) => None,
            _ => Some(Difference { place: None }),
        }
    }
}

/// The preprocessor runs of one check.
struct Check<'a> {
    context: &'a Context<'a>,
    family: &'a Family<'a>,
    /// The files that any of them read.
    files: Vec<Arc<File>>,
    has_failed: bool,
}

impl Check<'_> {
    fn inputs(&self) -> Arc<Inputs> {
        self.context
            .tracker
            .inputs(self.files.iter().cloned(), &self.family.job.recipe)
    }

    fn preprocess(
        &mut self,
        processor: &'static Processor,
        define: Option<String>,
    ) -> Result<Preprocessed> {
        let job = &self.family.job;
        let (recipe, arguments) = (
            self.family.recipe_for(processor, define),
            job.preprocessing_arguments(),
        );
        match split_fatal(Invocation::new(self.context, &recipe, &arguments).run())? {
            Ok(product) => {
                self.files.extend(product.inputs.files.iter().cloned());
                let beyond_tokens = match split_fatal(beyond_tokens::describe(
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
                Ok(Preprocessed::Text {
                    text: tokens::text_of(&product.bytes),
                    beyond_tokens,
                })
            }
            Err(failure) if failure.is_about_source() => {
                self.has_failed = true;
                Ok(Preprocessed::Rejected)
            }
            Err(failure) => Err(self.crash(processor, &failure)),
        }
    }

    /// A crash says nothing about the source, so it becomes an error and not a verdict.
    fn crash(&self, processor: &Processor, failure: &Failure) -> Error {
        let what = format!(
            "preprocess {} for {}",
            self.family.job.shown_source(),
            processor.name()
        );
        errors::of_program(&what, failure, Hint::NONE)
    }

    /// Preprocesses the source for each member, and holds that against the generic's text.
    fn compare_with(&mut self, of_generic: &Preprocessed) -> Result<Verdict> {
        let family = self.family;
        let Some((first, others)) = family.members.split_first() else {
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
        if let Preprocessed::Text { text, .. } = &of_members
            && let Some(reason) = self
                .late_question(text)
                .or_else(|| self.doubtful_assembly(text))
        {
            return Ok(Verdict::Differs(reason));
        }
        let Some(difference) = of_members.difference_to(of_generic) else {
            return Ok(Verdict::Same);
        };

        if matches!(of_members, Preprocessed::Text { .. }) && !self.may_paste_chip_macro() {
            let name = macro_of(first);
            if of_members
                .difference_to(&self.preprocess(family.generic, Some(name.clone()))?)
                .is_none()
            {
                return Ok(Verdict::Define(name));
            }
        }
        self.blame(
            &difference,
            &format!(
                "gives {} other code than {}",
                family.generic.name(),
                first.name()
            ),
        )
    }

    fn may_paste_chip_macro(&self) -> bool {
        let inputs = self.inputs();
        let text = SourceText::new(&self.family.job.recipe, &inputs);
        self.family
            .chip_macros()
            .iter()
            .any(|name| text.plausible_piece_of(name).is_some())
    }

    /// A question whose answer the tokens do not show, and that a generic may answer otherwise than
    /// a member.
    fn late_question(&self, text: &str) -> Option<String> {
        for name in LATE_QUESTIONS {
            if name == IS_INVOCABLE && !self.family.is_lossy() {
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
        let generic = self.family.generic;
        rest.trim_start().starts_with(')')
            && name != generic.name()
            && generic.members().all(|member| member.name() != name)
    }

    /// Inline assembly through which the assembler could be asked for the chip.
    fn doubtful_assembly(&self, text: &str) -> Option<String> {
        let mention =
            SourceText::new(&self.family.job.recipe, &self.inputs()).doubtful_assembly()?;
        let is_plain =
            inline_assembly::in_preprocessed(tokens::code_of(text).as_bytes()) == Assembly::Plain;
        (!is_plain).then(|| format!("{mention} may ask the assembler for the chip"))
    }

    /// The verdict for a difference, naming the mention that most likely caused it.
    fn blame(&self, difference: &Difference, what: &str) -> Result<Verdict> {
        let inputs = self.inputs();
        let mentions = mentions(self.context, self.family, &inputs)?;
        let nearest = difference
            .place
            .as_ref()
            .and_then(|place| self.last_mention_before(place, &mentions));
        let search = &self.family.job.recipe.search_path;
        let first_own = mentions
            .iter()
            .find(|mention| !search.is_toolchain_header(&mention.file.path));
        let culprit = match (
            nearest.or(first_own).or(mentions.first()),
            &difference.place,
        ) {
            (Some(mention), _) => mention.to_string(),
            (None, Some(place)) => self.shown(place),
            (None, None) => self.family.job.shown_source(),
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

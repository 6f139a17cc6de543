//! One planned image of one source, on its way to the images that are built for it.

use std::sync::{Arc, Mutex};

use super::unit::{Goal, TranslationUnit};
use crate::compile::context::Context;
use crate::compile::job::{JobResult, FailedRun, Hint, Job, JobOutcome, errors};
use crate::compile::run::compile_plainly;
use crate::compile::source_check::{self, SourceVerdict, GenericJob};
use crate::error::Result;
use crate::plan::{Image, Verdict};
use crate::sys::lock;

/// A planned image of a unit. A chip's is built as planned, and a generic's as its verdict says.
pub(super) struct Slot<'a> {
    pub(super) unit: &'a TranslationUnit<'a>,
    pub(super) planned: &'a Image,
    /// Absent for a chip.
    family: Option<GenericJob<'a>>,
    checked: Mutex<Option<SourceVerdict>>,
    /// The outcome of each image that has been tried. An error counts only if its image is still
    /// wanted.
    tried: Mutex<Vec<(Image, Result<JobResult>)>>,
}

impl<'a> Slot<'a> {
    pub(super) fn new(unit: &'a TranslationUnit<'a>, planned: &'a Image) -> Self {
        let job = planned
            .target
            .is_generic()
            .then(|| Job::device(unit.setup, unit.source, planned));
        Self {
            unit,
            planned,
            family: job.and_then(GenericJob::of),
            checked: Mutex::default(),
            tried: Mutex::default(),
        }
    }

    /// The result of the source check, once there is one.
    pub(super) fn checked(&self) -> Option<SourceVerdict> {
        lock(&self.checked).clone()
    }

    /// The outcome for an image, if it has been tried.
    pub(super) fn outcome_of(&self, image: &Image) -> Option<Result<JobResult>> {
        let tried = lock(&self.tried);
        let (_, outcome) = tried
            .iter()
            .find(|(other, _)| other.target == image.target && other.define == image.define)?;
        Some(outcome.clone())
    }

    /// Gets the verdict before any compile if it is cached, if nothing will be compiled, or if that
    /// may save a compile.
    pub(super) fn check_early(&self, context: &Context<'_>, goal: Goal) -> Result<()> {
        let Some(family) = &self.family else {
            return Ok(());
        };
        let mut checked = source_check::cached_verdict(context, family);
        if checked.is_none() && (goal == Goal::Plan || source_check::likely_asks_for_chip(context, family)) {
            checked = Some(source_check::check(context, family, None)?);
        }
        *lock(&self.checked) = checked;
        Ok(())
    }

    /// Takes the outcome of a job. A generic's failure ends the build only if no other image takes
    /// its place.
    pub(super) fn finish(
        &self,
        context: &Context<'_>,
        job: &Job<'_>,
        image: &Image,
        outcome: JobOutcome,
    ) -> Result<()> {
        let family = self.family.as_ref().filter(|_| image.target.is_generic());
        let result = match (family, outcome) {
            (None, Ok(built)) => Ok(built),
            (Some(family), Ok(built)) => {
                if self.checked().is_none() {
                    let checked =
                        source_check::check(context, family, Some(Arc::clone(&built.inputs)))?;
                    *lock(&self.checked) = Some(checked);
                }
                Ok(built)
            }
            // A crash says nothing about the source, and must not become a verdict.
            (Some(family), Err(failure)) if failure.is_about_source() => {
                self.replace_generic(context, family, job, image, &failure)?;
                Err(errors::of_job(job, &failure, Hint::NONE))
            }
            (_, Err(failure)) => return Err(errors::of_job(job, &failure, Hint::NONE)),
        };
        lock(&self.tried).push((image.clone(), result));
        Ok(())
    }

    /// Finds the verdict that puts other images in the place of a generic that does not compile.
    fn replace_generic(
        &self,
        context: &Context<'_>,
        family: &GenericJob<'_>,
        job: &Job<'_>,
        image: &Image,
        failure: &FailedRun,
    ) -> Result<()> {
        let mut checked = match self.checked() {
            Some(checked) => checked,
            None => source_check::check(context, family, None)?,
        };
        if let Some(name) = &image.define {
            let reason = format!(
                "{} has code for {name} that {} cannot compile",
                job.shown_source(),
                image.target
            );
            checked.verdict = Verdict::Differs(reason);
            source_check::store_verdict(context, family, &checked);
        } else if checked.verdict == Verdict::Same {
            checked.verdict = verdict_after_failure(context, job, image, failure)?;
            source_check::store_verdict(context, family, &checked);
        } else if matches!(checked.verdict, Verdict::Differs(_)) && image.is_listed() {
            return Err(errors::of_job(job, failure, Hint::NONE));
        }
        *lock(&self.checked) = Some(checked);
        Ok(())
    }
}

/// What follows when a generic has its members' tokens, and yet does not compile.
fn verdict_after_failure(
    context: &Context<'_>,
    job: &Job<'_>,
    image: &Image,
    failure: &FailedRun,
) -> Result<Verdict> {
    let (lossy, lossless): (Vec<_>, Vec<_>) =
        image.exact.iter().partition(|chip| chip.loss().is_some());
    // The user chose to give up this chip's instructions, and needs one of them after all.
    if let Some(chip) = lossy
        .into_iter()
        .find(|chip| compiles_for(context, job, chip))
    {
        let note = format!(
            "collapsing caused this: the source compiles for {}, but not for {}, which stands in \
             for it",
            chip.target, image.target
        );
        let help = format!(
            "set `collapse = \"safe\"` for the group `{}`, or name the feature in its `requires`",
            job.setup.group.name
        );
        return Err(errors::of_job(
            job,
            failure,
            Hint {
                note: Some(&note),
                help: Some(&help),
            },
        ));
    }
    // The user did not ask for this generic, so a chip that compiles may replace it.
    if !image.is_listed()
        && let Some(chip) = lossless.first()
        && compiles_for(context, job, chip)
    {
        let source = job.shown_source();
        return Ok(Verdict::Differs(format!(
            "{source} compiles for {}, but not for {}",
            chip.target, image.target
        )));
    }
    Err(errors::of_job(job, failure, Hint::NONE))
}

fn compiles_for(context: &Context<'_>, job: &Job<'_>, chip: &Image) -> bool {
    let trial = Job {
        is_for_comparison: true,
        ..Job::device(job.setup, job.source, chip)
    };
    compile_plainly(context, &trial).is_ok()
}

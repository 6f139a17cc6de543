//! From planned images to the device code of each source.
//!
//! A generic is compiled first and checked after, since the compile tells for free which files the source reads, and
//! most sources ask for no chip. A verdict against the generic brings other jobs, so this goes in rounds.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use super::check::Checked;
use super::engine::{Engine, Failure};
use super::inputs::Inputs;
use super::job::{Built, Job};
use super::mentions::Family;
use super::{batch, diagnostics};
use crate::config::Source;
use crate::error::{Error, Result};
use crate::plan::{Cookbook, GroupPlan, Image, Verdict};
use crate::sys::{Digest, fs, lock, map_in_parallel};
use crate::target::Target;

/// How far to go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Goal {
    /// Know the images of each source, and compile no more than that takes.
    Plan,
    Build,
}

/// A source and those of its group's planned images that are wanted.
#[derive(Clone, Debug)]
pub(crate) struct Unit<'a> {
    pub(crate) cookbook: &'a Cookbook<'a>,
    pub(crate) plan: &'a GroupPlan,
    pub(crate) source: &'a Source,
    pub(crate) planned: Vec<&'a Image>,
}

/// What became of a unit.
#[derive(Clone, Debug)]
pub(crate) struct Settled {
    /// In the order of the bundle.
    pub(crate) images: Vec<Image>,
    /// For [`Goal::Build`], the result of each image.
    pub(crate) built: Vec<Built>,
    /// The files on which the verdicts rest.
    pub(crate) checked: Vec<Arc<Inputs>>,
    pub(crate) warnings: Vec<String>,
}

/// A planned image of a unit, by their numbers.
type Slot = (usize, usize);

/// An image of a unit: the unit's number, the target, and the macro of a member.
type Name = (usize, Target, Option<String>);

fn name(unit: usize, image: &Image) -> Name {
    (unit, image.target.clone(), image.define.clone())
}

struct Rounds<'a> {
    engine: &'a Engine<'a>,
    units: &'a [Unit<'a>],
    /// The job of each planned generic.
    generics: BTreeMap<Slot, Job<'a>>,
    verdicts: Mutex<BTreeMap<Slot, Checked>>,
    /// The errors of generics that other images were to replace.
    failed: Mutex<BTreeMap<Name, Error>>,
}

pub(crate) fn settle<'a>(engine: &'a Engine<'a>, units: &'a [Unit<'a>], goal: Goal) -> Result<Vec<Settled>> {
    let slots = units
        .iter()
        .enumerate()
        .flat_map(|(at, unit)| unit.planned.iter().enumerate().map(move |it| ((at, it.0), unit, *it.1)));
    let generics = slots
        .filter(|it| it.2.target.is_generic())
        .map(|(slot, unit, image)| (slot, Job::device(unit.cookbook, unit.source, image)));
    let (verdicts, failed) = Default::default();
    let rounds = Rounds { engine, units, generics: generics.collect(), verdicts, failed };

    let early = |(slot, job): &(&Slot, &Job<'a>)| {
        let Some(family) = Family::of(job) else { return };
        let is_due = || goal == Goal::Plan || family.is_suspect(engine);
        let checked = family.cached_verdict(engine).map(Ok).or_else(|| is_due().then(|| family.check(engine, None)));
        match checked {
            Some(Ok(checked)) => drop(lock(&rounds.verdicts).insert(**slot, checked)),
            Some(Err(error)) => drop(engine.runner.abort(error)),
            None => {}
        }
    };
    map_in_parallel(engine.runner.workers(), &rounds.generics.iter().collect::<Vec<_>>(), early);
    engine.runner.check_alive()?;

    let mut done = BTreeMap::<Name, Built>::new();
    loop {
        let mut wanted = rounds.images();
        // A plan needs the trial compile behind a macro, and no other.
        wanted.retain(|(slot, image)| {
            (goal == Goal::Build || image.define.is_some()) && !done.contains_key(&name(slot.0, image))
        });
        if wanted.is_empty() {
            break;
        }
        if let Some(error) = wanted.iter().find_map(|(slot, image)| lock(&rounds.failed).remove(&name(slot.0, image))) {
            return Err(error);
        }
        let jobs: Vec<_> = wanted
            .iter()
            .map(|(slot, image)| Job::device(units[slot.0].cookbook, units[slot.0].source, image))
            .collect();
        let results =
            batch::run(engine, &jobs, |index, outcome| rounds.finish(wanted[index].0, &jobs[index], outcome))?;
        done.extend(
            wanted.iter().zip(results).filter_map(|((slot, image), built)| Some((name(slot.0, image), built?))),
        );
    }

    let (for_all, verdicts) = (rounds.group_verdicts(), lock(&rounds.verdicts));
    let settled = |(at, unit): (usize, &Unit<'_>)| {
        let number = |image: &Image| unit.planned.iter().position(|planned| planned.target == image.target);
        let verdict_on = |image: &Image| rounds.verdict_on((at, number(image)?), &for_all, &verdicts);
        let images = unit.plan.images_given(verdict_on);
        let built = images.iter().filter_map(|image| done.get(&name(at, image)).cloned()).collect();
        let checked = || verdicts.range((at, 0)..(at + 1, 0));
        let warning = |(slot, checked): (&Slot, &Checked)| match (&checked.verdict, unit.planned[slot.1]) {
            (Verdict::Differs(reason), image) if image.is_listed() => Some(format!(
                "{} is built as listed, although {reason}; list its chips instead to keep their code",
                image.target
            )),
            _ => None,
        };
        Settled {
            images,
            built,
            checked: checked().map(|it| Arc::clone(&it.1.inputs)).collect(),
            warnings: checked().filter_map(warning).collect(),
        }
    };
    Ok(units.iter().enumerate().map(settled).collect())
}

impl Rounds<'_> {
    /// The images to build, by the verdicts so far.
    fn images(&self) -> Vec<(Slot, Image)> {
        let (for_all, verdicts) = (self.group_verdicts(), lock(&self.verdicts));
        let mut images = Vec::new();
        for (at, unit) in self.units.iter().enumerate() {
            for (number, planned) in unit.planned.iter().enumerate() {
                let given = planned.given(self.verdict_on((at, number), &for_all, &verdicts));
                images.extend(given.into_iter().map(|image| ((at, number), image)));
            }
        }
        images
    }

    /// Relocatable code is linked image by image, so one source's verdict against a generic holds for its whole group.
    fn group_verdicts(&self) -> BTreeMap<Digest, Verdict> {
        let verdicts = lock(&self.verdicts);
        let against = verdicts.iter().filter(|(slot, checked)| {
            let unit = &self.units[slot.0];
            // With no chip to take its place, the generic stays, and each source keeps the macro that it needs.
            let is_replaced = !unit.planned[slot.1].exact.is_empty() && matches!(checked.verdict, Verdict::Differs(_));
            unit.cookbook.group.settings.rdc && is_replaced
        });
        against.rev().map(|(slot, checked)| (self.group_key(*slot), checked.verdict.clone())).collect()
    }

    fn group_key(&self, (unit, number): Slot) -> Digest {
        Digest::of_all([self.units[unit].plan.name(), &self.units[unit].planned[number].target.to_string()])
    }

    fn verdict_on(
        &self,
        slot: Slot,
        for_all: &BTreeMap<Digest, Verdict>,
        verdicts: &BTreeMap<Slot, Checked>,
    ) -> Option<Verdict> {
        let of_group = (!for_all.is_empty()).then(|| for_all.get(&self.group_key(slot))).flatten();
        of_group.or(verdicts.get(&slot).map(|checked| &checked.verdict)).cloned()
    }

    /// Takes the outcome of a job. A generic's failure ends the build only if no other image takes its place.
    fn finish(&self, slot: Slot, job: &Job<'_>, outcome: Result<Built, Failure>) -> Result<Option<Built>> {
        let image = job.image.as_ref().filter(|image| image.target.is_generic());
        let Some((image, family)) = image.zip(self.generics.get(&slot).and_then(Family::of)) else {
            return outcome.map(Some).map_err(|failure| diagnostics::error_of(job, &failure, None));
        };
        // A crash says nothing about the source, and must not become a verdict.
        if let Some(failure) = outcome.as_ref().err().filter(|it| !diagnostics::is_about_source(it)) {
            return Err(diagnostics::error_of(job, failure, None));
        }
        let known = lock(&self.verdicts).get(&slot).cloned();
        let compiled = outcome.as_ref().ok().map(|built| Arc::clone(&built.inputs));
        let mut checked = known.map_or_else(|| family.check(self.engine, compiled), Ok)?;
        if let (Some(name), Err(_)) = (&image.define, &outcome) {
            let source = job.shown_source();
            checked.verdict =
                Verdict::Differs(format!("{source} has code for {name} that {} cannot compile", image.target));
            family.keep_verdict(self.engine, &checked);
        }
        if let (Verdict::Same, Err(failure)) = (&checked.verdict, &outcome) {
            checked.verdict = self.verdict_after(job, image, failure)?;
            family.keep_verdict(self.engine, &checked);
        }
        let is_final = matches!(checked.verdict, Verdict::Differs(_)) && image.is_listed() && image.define.is_none();
        lock(&self.verdicts).insert(slot, checked);
        match outcome.map_err(|failure| diagnostics::error_of(job, &failure, None)) {
            Ok(built) => Ok(Some(built)),
            Err(error) if is_final => Err(error),
            Err(error) => {
                lock(&self.failed).insert(name(slot.0, image), error);
                Ok(None)
            }
        }
    }

    /// What follows when a generic has its members' tokens, and yet does not compile.
    ///
    /// Chips that were promised no loss get their own images. Otherwise it is an error, which blames the collapse if
    /// a chip compiles.
    fn verdict_after(&self, job: &Job<'_>, image: &Image, failure: &Failure) -> Result<Verdict> {
        let compiles = |chip: &&Image| {
            let exact = Job::device(job.cookbook, job.source, chip);
            let args = [&exact.args[..], &[fs::text(&job.source.path)]].concat();
            matches!(self.engine.produce(&exact.recipe, &args, None), Ok(Ok(_)))
        };
        let (lossy, lossless): (Vec<_>, Vec<_>) =
            image.exact.iter().partition(|chip| chip.target.info().is_some_and(|info| info.loss().is_some()));
        let note = lossy.into_iter().find(compiles).map(|chip| {
            format!(
                "note: collapsing caused this: the source compiles for {}, but not for {}, which stands in for it\n\
                 help: set `collapse = \"safe\"` for the group `{}`, or name the feature in its `requires`",
                chip.target, image.target, job.cookbook.group.name
            )
        });
        let may_stay_exact = note.is_none() && !image.is_listed();
        match lossless.into_iter().take(usize::from(may_stay_exact)).find(compiles) {
            Some(chip) => Ok(Verdict::Differs(format!(
                "{} compiles for {}, but not for {}",
                job.shown_source(),
                chip.target,
                image.target
            ))),
            None => Err(diagnostics::error_of(job, failure, note)),
        }
    }
}

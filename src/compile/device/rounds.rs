//! Building the images of all sources, in rounds.
//!
//! A generic is compiled first and checked after, since the compile tells for free which files the
//! source reads, and most sources ask for no chip. A verdict against the generic brings other jobs,
//! which run in the next round.

use std::collections::BTreeMap;

use super::image_state::Slot;
use super::unit::{DeviceCode, Goal, TranslationUnit};
use crate::compile::context::Context;
use crate::compile::job::Job;
use crate::compile::run::run_batch;
use crate::error::Result;
use crate::plan::{Image, Verdict};
use crate::sys::map_in_parallel;
use crate::target::Target;

/// The device code of each unit.
pub(crate) fn build_device_code<'a>(
    context: &'a Context<'a>,
    units: &'a [TranslationUnit<'a>],
    goal: Goal,
) -> Result<Vec<DeviceCode>> {
    let mut slots_by_unit: Vec<Vec<Slot<'a>>> = Vec::new();
    for unit in units {
        slots_by_unit.push(
            unit.planned
                .iter()
                .map(|planned| Slot::new(unit, planned))
                .collect(),
        );
    }
    let slots: Vec<_> = slots_by_unit.iter().flatten().collect();
    map_in_parallel(context.runner.workers(), &slots, |slot| {
        slot.check_early(context, goal)
            .map_err(|error| context.runner.abort(error))
    });
    context.runner.check_alive()?;

    loop {
        let verdicts = Verdicts::of(&slots);
        let wanted = untried_images(&slots, &verdicts, goal)?;
        if wanted.is_empty() {
            return Ok(units
                .iter()
                .zip(&slots_by_unit)
                .map(|(unit, slots)| device_code_of(unit, slots, &verdicts))
                .collect());
        }
        let jobs: Vec<_> = wanted
            .iter()
            .map(|(slot, image)| Job::device(slot.unit.setup, slot.unit.source, image))
            .collect();
        run_batch(context, &jobs, |index, outcome| {
            let (slot, image) = &wanted[index];
            slot.finish(context, &jobs[index], image, outcome)
        })?;
    }
}

/// The images that the verdicts so far ask for, and that have not been tried. One that has failed
/// is an error.
fn untried_images<'s, 'a>(
    slots: &[&'s Slot<'a>],
    verdicts: &Verdicts<'_>,
    goal: Goal,
) -> Result<Vec<(&'s Slot<'a>, Image)>> {
    let mut untried = Vec::new();
    for slot in slots {
        for image in slot.planned.given(verdicts.on(slot)) {
            // A plan needs the trial compile behind a macro, and no other.
            if goal == Goal::Plan && image.define.is_none() {
                continue;
            }
            if slot.outcome_of(&image).transpose()?.is_none() {
                untried.push((*slot, image));
            }
        }
    }
    Ok(untried)
}

fn device_code_of(
    unit: &TranslationUnit<'_>,
    slots: &[Slot<'_>],
    verdicts: &Verdicts<'_>,
) -> DeviceCode {
    let images = unit.plan.images_given(|image| {
        verdicts.on(slots
            .iter()
            .find(|slot| slot.planned.target == image.target)?)
    });
    let mut code = DeviceCode {
        images,
        built: Vec::new(),
        checked: Vec::new(),
        warnings: Vec::new(),
    };
    for image in &code.images {
        code.built
            .extend(slots.iter().find_map(|slot| slot.outcome_of(image)?.ok()));
    }
    for slot in slots {
        let Some(checked) = slot.checked() else {
            continue;
        };
        if let Verdict::Differs(reason) = &checked.verdict
            && slot.planned.is_listed()
        {
            let target = &slot.planned.target;
            code.warnings.push(format!(
                "{target} is built as listed, although {reason}; list its chips instead to keep \
                 their code"
            ));
        }
        code.checked.push(checked.inputs);
    }
    code
}

/// The verdicts that hold in one round.
///
/// Relocatable code is linked image by image, so one source's verdict against a generic holds for
/// its whole group.
struct Verdicts<'a> {
    /// By the group's name and the generic.
    of_groups: BTreeMap<(&'a str, &'a Target), Verdict>,
}

impl<'a> Verdicts<'a> {
    fn of(slots: &[&Slot<'a>]) -> Self {
        let mut of_groups = BTreeMap::new();
        // With no chip to take its place, the generic stays, and each source keeps the macro that
        // it needs.
        for slot in slots
            .iter()
            .filter(|slot| slot.unit.setup.group.kind.has_rdc() && !slot.planned.exact.is_empty())
        {
            if let Some(verdict @ Verdict::Differs(_)) =
                slot.checked().map(|checked| checked.verdict)
            {
                of_groups
                    .entry((slot.unit.plan.name(), &slot.planned.target))
                    .or_insert(verdict);
            }
        }
        Self { of_groups }
    }

    fn on(&self, slot: &Slot<'_>) -> Option<Verdict> {
        match self
            .of_groups
            .get(&(slot.unit.plan.name(), &slot.planned.target))
        {
            Some(verdict) => Some(verdict.clone()),
            None => Some(slot.checked()?.verdict),
        }
    }
}

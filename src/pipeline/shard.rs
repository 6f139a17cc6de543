//! One part of a build, for one of several machines.

use std::collections::BTreeSet;

use crate::compile::TranslationUnit;

/// Part `number` of `count`, counted from 1.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shard {
    number: usize,
    count: usize,
}

impl std::str::FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text
            .split_once('/')
            .and_then(|(number, count)| number.parse().ok().zip(count.parse().ok()));
        let numbers = numbers.filter(|(number, count)| (1..=*count).contains(number));
        numbers
            .map(|(number, count)| Self { number, count })
            .ok_or("write K/N with K from 1 to N, such as 1/4".into())
    }
}

impl Shard {
    /// This shard's part of the units. All shards of one plan together have every job once.
    ///
    /// Modules are divided by image, so that a shard needs few precompiled headers and has a share
    /// of each slow source. A library's source stays whole, and relocatable code its whole group,
    /// so that its host pass is cached too.
    pub(super) fn select<'a>(self, units: &[TranslationUnit<'a>]) -> Vec<TranslationUnit<'a>> {
        let piece = |unit: &TranslationUnit<'a>, image: usize| match unit.setup.group {
            group if group.kind.has_rdc() => (unit.plan.name(), 0, ""),
            group if group.kind.is_library() => (unit.plan.name(), 0, unit.source.name.as_str()),
            _ => (unit.plan.name(), image, unit.source.name.as_str()),
        };
        let mut mine = BTreeSet::new();
        for group in units.chunk_by(|a, b| a.plan.name() == b.plan.name()) {
            let pieces: BTreeSet<_> = group
                .iter()
                .flat_map(|unit| (0..unit.planned.len().max(1)).map(|at| piece(unit, at)))
                .collect();
            let is_mine = |at: usize| {
                at as u128 * self.count as u128 / pieces.len() as u128 == self.number as u128 - 1
            };
            mine.extend(
                pieces
                    .iter()
                    .enumerate()
                    .filter(|(at, _)| is_mine(*at))
                    .map(|(_, piece)| *piece),
            );
        }
        let narrowed = |unit: &TranslationUnit<'a>| {
            let planned = unit
                .planned
                .iter()
                .enumerate()
                .filter(|(at, _)| mine.contains(&piece(unit, *at)));
            let planned: Vec<_> = planned.map(|(_, image)| *image).collect();
            (!planned.is_empty() || mine.contains(&piece(unit, 0))).then(|| TranslationUnit {
                planned,
                ..unit.clone()
            })
        };
        units.iter().filter_map(narrowed).collect()
    }
}

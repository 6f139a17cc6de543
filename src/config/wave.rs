//! The `wave-size` setting.

use std::collections::BTreeMap;

use super::problems::Problems;
use super::targets;
use super::value::{Given, Item, SettingEntry, Value};
use crate::lists::comma_separated;
use crate::target::{Processor, Target, WaveSize};

/// The wave sizes asked for. `None` stands for a chip's default.
#[derive(Clone, Debug)]
pub(crate) enum WaveRequest {
    All(Option<WaveSize>),
    /// By the name of a chip, or of a generic and its members.
    PerChip(BTreeMap<String, Option<WaveSize>>),
}

impl WaveRequest {
    pub(super) fn parse(item: &Item, problems: &mut Problems) -> Option<Self> {
        let entries = match &item.value {
            Value::Table(entries) => entries.clone(),
            Value::Text(text) if text.contains('=') => {
                let pairs =
                    text.split([',', ';'])
                        .flat_map(|part| match part.matches('=').count() {
                            0 | 1 => vec![part],
                            _ => part.split_whitespace().collect(),
                        });
                let entry = |pair: &str| {
                    let (chip, size) = pair.split_once('=').unwrap_or((pair, ""));
                    (
                        item.with(chip.to_owned()),
                        item.with(Value::Text(size.to_owned())),
                    )
                };
                pairs
                    .filter(|pair| !pair.trim().is_empty())
                    .map(entry)
                    .collect()
            }
            _ => return size(item, problems).ok().map(Self::All),
        };
        Some(Self::PerChip(per_chip(entries, problems)))
    }

    /// The size asked for this target, if any.
    fn size_for(&self, target: &Target) -> Option<WaveSize> {
        match self {
            Self::All(size) => *size,
            Self::PerChip(sizes) => {
                let named = |name: &str| sizes.get(name).copied();
                let generic = target.info().and_then(Processor::generic);
                named(target.processor())
                    .or_else(|| named(generic?.name()))
                    .flatten()
            }
        }
    }
}

/// How closely a key names a chip. The least wins, since the keys of a TOML table have no order
/// that could decide.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Distance {
    /// A chip's own name outranks a family, even one that has no other chip.
    is_through_family: bool,
    chips_in_key: usize,
}

/// The size that one key gives to one chip or generic.
struct Assignment {
    key: Given<String>,
    chip: String,
    size: Option<WaveSize>,
    distance: Distance,
}

fn per_chip(
    entries: Vec<SettingEntry>,
    problems: &mut Problems,
) -> BTreeMap<String, Option<WaveSize>> {
    let mut assignments = Vec::new();
    for (key, item) in entries {
        let chips = targets::parse_names(
            "wave-size",
            &key.with(Value::Text(key.value.clone())),
            problems,
        );
        let Ok(size) = size(&item, problems) else {
            continue;
        };
        for chip in &chips {
            let distance = Distance {
                is_through_family: !spells_out(&key.value, chip),
                chips_in_key: chips.len(),
            };
            assignments.push(Assignment {
                key: key.clone(),
                chip: chip.processor().to_owned(),
                size,
                distance,
            });
        }
    }
    assignments.sort_by_key(|assignment| assignment.distance);

    let mut closest = BTreeMap::new();
    for assignment in &assignments {
        let first = *closest.entry(&assignment.chip).or_insert(assignment);
        if first.distance == assignment.distance && first.size != assignment.size {
            let cause = format!("{} is given two wave sizes", assignment.chip);
            problems.add(
                &assignment.key.origin,
                &cause,
                "keep one: a chip has one size",
            );
        }
    }
    closest
        .into_iter()
        .map(|(chip, assignment)| (chip.clone(), assignment.size))
        .collect()
}

/// Whether one of the words of `key` is the name of `chip`. A family's name does not parse as a
/// target.
fn spells_out(key: &str, chip: &Target) -> bool {
    let mut words = key.split(|letter: char| letter.is_whitespace() || ",;\"'".contains(letter));
    words.any(|word| word.parse::<Target>().is_ok_and(|named| named == *chip))
}

fn size(item: &Item, problems: &mut Problems) -> Result<Option<WaveSize>, ()> {
    let lanes = item.as_word().and_then(|word| word.parse().ok());
    if lanes == Some(0) {
        return Ok(None);
    }
    let expected = "0 (each chip's default), 32, 64, or sizes per chip: `{ gfx1100 = 64 }` in \
                    TOML, `gfx1100=64` elsewhere";
    lanes
        .and_then(WaveSize::from_lanes)
        .or_else(|| problems.mismatch("wave-size", item, expected))
        .map(Some)
        .ok_or(())
}

/// The wave size of a target that runs the `allowed` sizes, of which the first is its default.
pub(crate) fn wave_size_of(
    target: &Target,
    allowed: &[WaveSize],
    request: Option<&Given<WaveRequest>>,
    problems: &mut Problems,
) -> WaveSize {
    let default = allowed.first().copied().unwrap_or(WaveSize::Wave64);
    let Some((request, size)) = request.and_then(|it| Some((it, it.value.size_for(target)?)))
    else {
        return default;
    };
    if !allowed.contains(&size) {
        let chip = target.processor();
        let cause = format!(
            "{chip} cannot run wave size {size}: it runs {} only",
            comma_separated(allowed)
        );
        let fix = format!(
            "give the size per chip, for those that run it: `wave-size = {{ gfx1100 = {size} }}` \
             in TOML, `gfx1100={size}` elsewhere"
        );
        problems.add(&request.origin, &cause, &fix);
    }
    size
}

//! One name for some chips, as a variant's file and a table under `gpus` have it.

use std::cmp::Reverse;

use super::id::Target;
use super::processor::Processor;
use super::table::APART_FROM_THEIR_GENERATION;
use super::{family, name};

/// The chips that a name stands for. Of two with the same chips, the later kind is the narrower.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum GpuSet {
    /// The chips with this major version, as in `gfx12`, except those that stand apart from it.
    Generation(u32),
    /// The generic of this name, and its members.
    Generic(String),
    /// The chips of one of AMD's families.
    Family(Vec<&'static str>),
    /// The chip of this name.
    Chip(String),
}

impl GpuSet {
    /// Reads a name. One that is of no other kind counts as a chip's, whether or not there is one.
    pub(crate) fn named(text: &str) -> Self {
        if let Some(chips) = family::chips(text) {
            return Self::Family(chips);
        }
        match text.strip_prefix("gfx").and_then(name::parse_major_version) {
            Some(major) => Self::Generation(major),
            None if name::is_generic(text) => Self::Generic(text.to_owned()),
            None => Self::Chip(text.to_owned()),
        }
    }

    /// Every name that stands for one of these targets, or for anything in our table.
    pub(crate) fn known_names(listed: &[Target]) -> Vec<String> {
        let mut targets = listed.to_vec();
        targets.extend(listed.iter().flat_map(Target::members));
        targets.extend(Processor::all().iter().map(Target::from));
        let mut names = Vec::new();
        for target in targets {
            names.push(target.processor().to_owned());
            names.extend(target.major_version().map(|major| format!("gfx{major}")));
        }
        for name in family::names() {
            let short = name.strip_suffix("-all").filter(|it| it.ends_with('X'));
            names.extend(short.into_iter().chain([name]).map(str::to_owned));
        }
        names
    }

    /// Whether it has this chip, or every member of this generic.
    pub(crate) fn contains(&self, target: &Target) -> bool {
        let members = target.members();
        if !members.is_empty() {
            return members.iter().all(|member| self.contains(member));
        }
        let processor = target.processor();
        match self {
            Self::Generation(major) => {
                target.major_version() == Some(*major) && !stands_apart(target)
            }
            Self::Generic(name) => {
                let generic = target.info().and_then(Processor::generic);
                processor == name || generic.is_some_and(|generic| generic.name() == name)
            }
            Self::Family(chips) => chips.contains(&processor),
            Self::Chip(name) => processor == name,
        }
    }

    /// Whether it is the generation that a target's name begins with, and yet does not contain it.
    pub(crate) fn passes_over(&self, target: &Target) -> bool {
        stands_apart(target) && Some(self) == target.major_version().map(Self::Generation).as_ref()
    }

    /// A key that puts each set after all that it is narrower than.
    pub(crate) fn sort_key(&self) -> impl Ord + use<> {
        let is_chip = matches!(self, Self::Chip(_));
        (is_chip, Reverse(self.known_chips().count()), self.clone())
    }

    /// Of two sets that each have a chip which the other lacks, neither is the narrower.
    pub(crate) fn is_narrower_than(&self, other: &Self) -> bool {
        self.known_chips().all(|chip| other.contains(&chip)) && self.sort_key() > other.sort_key()
    }

    fn known_chips(&self) -> impl Iterator<Item = Target> {
        let targets = Processor::all().iter().map(Target::from);
        targets.filter(|target| !target.is_generic() && self.contains(target))
    }
}

fn stands_apart(target: &Target) -> bool {
    let mut starts = APART_FROM_THEIR_GENERATION.iter();
    starts.any(|start| target.processor().starts_with(start))
}

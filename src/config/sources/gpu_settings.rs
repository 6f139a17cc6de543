//! The tables `gpus.NAME`: defines and flags for some of a group's GPUs.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use super::file_settings::{arguments_for, parse_own_flags};
use crate::config::flags::{GivenBy, UserFlags};
use crate::config::given::group_kind::GroupKind;
use crate::config::given::problems::Problems;
use crate::config::given::value::{Given, SettingEntry};
use crate::config::ranks::disputes::{self, OwnedStatement};
use crate::config::ranks::ranked_tables::RankedTables;
use crate::config::ranks::statements::{self, Statement};
use crate::target::{GpuSet, Processor, Target};

/// The keys that may differ between the GPUs of a group.
const GPU_KEYS: [&str; 2] = ["flags", "defines"];

/// One table under `gpus`.
#[derive(Clone, Debug)]
pub(crate) struct GpuTable {
    pub(crate) name: Given<String>,
    pub(crate) gpus: GpuSet,
    pub(crate) flags: UserFlags,
}

/// The tables whose settings an image gets, by their positions among those of its group.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct GpuTables(Vec<usize>);

impl GpuTables {
    /// Those of `all` that are for the whole of a target.
    pub(in crate::config) fn of(target: &Target, all: &[GpuTable]) -> Self {
        let positions = 0..all.len();
        Self(
            positions
                .filter(|&position| all[position].gpus.contains(target))
                .collect(),
        )
    }

    /// The tables themselves, in the order of the command line.
    pub(crate) fn among<'a>(&self, all: &'a [GpuTable]) -> Vec<&'a GpuTable> {
        self.0.iter().map(|&position| &all[position]).collect()
    }

    /// The name of a table that only one of the two has, as `gpus.NAME` in backticks.
    pub(crate) fn difference(&self, other: &Self, all: &[GpuTable]) -> Option<String> {
        let mut positions = self.0.iter().chain(&other.0);
        let position = positions.rfind(|it| self.0.contains(it) != other.0.contains(it))?;
        Some(format!("`gpus.{}`", all[*position].name.value))
    }
}

/// A table with what is needed to compare it with others.
struct RankedGpuTable {
    table: GpuTable,
    /// The position among the [`RankedTables`] of the table that it stands in.
    rank: usize,
    statements: Vec<Statement>,
}

/// Reports what is wrong with the keys of the tables under `gpus`.
pub(in crate::config) fn check(tables: &[SettingEntry], problems: &mut Problems) {
    for table in tables {
        arguments_for(table, "gpus", &GPU_KEYS, problems);
    }
}

/// All tables under `gpus` from the lowest rank to the highest, and within a rank from the widest to
/// the narrowest. A later flag overrides an earlier one, so that is the order of the command line.
pub(in crate::config) fn resolve(
    ranked: &RankedTables<'_>,
    kind: GroupKind,
    root: &Path,
    problems: &mut Problems,
) -> Vec<GpuTable> {
    let mut tables = Vec::new();
    for (rank, parent) in ranked.tables.iter().enumerate() {
        for entry in parent.own_settings().gpus {
            // `check` reports the problems of the keys, also for a stub.
            let arguments = arguments_for(&entry, "gpus", &GPU_KEYS, &mut Problems::default());
            tables.push(RankedGpuTable {
                rank,
                statements: statements::of_arguments(arguments.clone(), root),
                table: GpuTable {
                    gpus: GpuSet::named(&entry.key.value),
                    name: entry.key,
                    flags: parse_own_flags(arguments, GivenBy::GpuTable, kind, root, problems),
                },
            });
        }
    }
    tables.sort_by_cached_key(|it| (it.rank, it.table.gpus.sort_key()));
    check_disputes(&tables, ranked, problems);
    tables.into_iter().map(|it| it.table).collect()
}

/// Reports the tables of one chip that contradict each other, and of which neither wins.
fn check_disputes(tables: &[RankedGpuTable], ranked: &RankedTables<'_>, problems: &mut Problems) {
    let mut chips: Vec<_> = Processor::all().iter().map(Target::from).collect();
    chips.extend(
        tables
            .iter()
            .filter_map(|it| it.table.name.value.parse::<Target>().ok()),
    );
    let mut checked = BTreeSet::new();
    for chip in chips {
        let mut positions: Vec<_> = (0..tables.len()).collect();
        positions.retain(|&position| tables[position].table.gpus.contains(&chip));
        let own: Vec<_> = positions.iter().map(|&it| &tables[it]).collect();
        if !checked.insert(positions) {
            continue;
        }
        for of_one_rank in own.chunk_by(|a, b| a.rank == b.rank) {
            check_overlaps(of_one_rank, &chip, problems);
        }
        let by_feature = owned_statements(&own, |it| ranked.tables[it.rank].feature());
        let mut conflicts = Vec::new();
        disputes::judge_features(&by_feature, &ranked.feature_ranks, &mut conflicts);
        problems.extend(conflicts);
    }
}

fn check_overlaps(tables: &[&RankedGpuTable], chip: &Target, problems: &mut Problems) {
    let mut sets = HashMap::new();
    for RankedGpuTable { table, .. } in tables {
        sets.insert(table.name.value.clone(), &table.gpus);
    }
    let is_narrower = |one: &str, other: &str| sets[one].is_narrower_than(sets[other]);
    let by_name = owned_statements(tables, |it| Some(&it.table.name.value));
    for conflict in disputes::judge(&by_name, &is_narrower).conflicts {
        let cause = format!(
            "`gpus.{}` and `gpus.{}` both have {chip}, and give {} different values",
            conflict.first.value, conflict.second.value, conflict.subject
        );
        let fix = "neither is the narrower, so set it in a table for the chips that both have";
        problems.push(conflict.problem(&cause, fix));
    }
}

fn owned_statements<'a>(
    tables: &[&'a RankedGpuTable],
    owner_of: impl Fn(&'a RankedGpuTable) -> Option<&'a str>,
) -> Vec<OwnedStatement<'a>> {
    let mut all = Vec::new();
    for table in tables {
        let owner = owner_of(table);
        for statement in &table.statements {
            all.push(OwnedStatement { owner, statement });
        }
    }
    all
}

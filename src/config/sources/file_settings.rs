//! The tables `files.PATTERN`, and the builder's `file_flag`: settings for some sources of a group.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use super::file_matches::{FileMatches, SourceIndex};
use super::list::Source;
use crate::config::flags::{FlagKind, GivenBy, UserFlags};
use crate::config::given::convert;
use crate::config::given::group_kind::GroupKind;
use crate::config::given::paths::join;
use crate::config::given::problems::Problems;
use crate::config::given::request::FileFlag;
use crate::config::given::scope::Scope;
use crate::config::given::value::{Given, SettingEntry, Value};
use crate::config::keys::settings::Settings;
use crate::config::ranks::disputes::{self, OwnedStatement};
use crate::config::ranks::ranked_tables::RankedTables;
use crate::config::ranks::statements;
use crate::config::ranks::statements::Statement;
use crate::sys::fs;

/// The keys that may differ between the sources of a group.
const FILE_KEYS: [&str; 5] = ["flags", "defines", "force-include", "opt-level", "bindings"];

/// One table under `files`.
struct FileTable {
    /// The file, the directory or the pattern.
    name: String,
    /// The position among the [`RankedTables`] of the table that it stands in.
    rank: usize,
    matches: FileMatches,
    /// The flags that its sources are compiled with, and what it says of their `bindings`.
    statements: Vec<Statement>,
}

/// Reports what is wrong with the keys of the tables under `files`.
pub(in crate::config) fn check(tables: &[SettingEntry], problems: &mut Problems) {
    for table in tables {
        arguments_for(table, "files", &FILE_KEYS, problems);
    }
}

/// The compiler's arguments for the settings in one table under `parent`, which may have these `keys`.
/// They follow those of the group.
pub(super) fn arguments_for(
    table: &SettingEntry,
    parent: &str,
    keys: &[&str],
    problems: &mut Problems,
) -> Vec<Given<String>> {
    let mut settings = Settings::default();
    for entry in table.item.entries() {
        if keys.contains(&entry.key.value.as_str()) {
            settings.apply([entry], Scope::Module, problems);
        } else {
            problems.add_unknown_name(&format!("key for {parent}"), &entry.key, keys);
        }
    }

    let mut texts = Vec::new();
    if table.item.get("opt-level").is_some() {
        texts.push(settings.opt_flag());
    }
    for (name, value) in &settings.defines {
        // The group may define it too, and a second definition would draw a warning.
        let without_parameters = name.split('(').next().unwrap_or(name);
        texts.extend([
            format!("-U{without_parameters}"),
            format!("-D{name}={value}"),
        ]);
    }
    for header in &settings.force_include {
        texts.extend(["-include".to_owned(), header.value.clone()]);
    }
    let mut arguments: Vec<_> = texts.into_iter().map(|text| table.key.with(text)).collect();
    arguments.extend(settings.flags);
    arguments
}

/// What the tables under `files` say of one source.
#[derive(Clone, Default)]
struct FileSettings {
    arguments: Vec<Given<String>>,
    bindings: Option<bool>,
}

/// Gives each source what the tables under `files` and `file_flags` have for it. `has_bindings` is the
/// group's setting.
pub(in crate::config) fn apply(
    ranked: &RankedTables<'_>,
    file_flags: &[FileFlag],
    kind: GroupKind,
    has_bindings: bool,
    sources: &mut [Source],
    root: &Path,
    problems: &mut Problems,
) {
    let index = SourceIndex::new(sources);
    let tables = file_tables(ranked, &index, root, problems);
    let mut tables_by_source = vec![Vec::new(); sources.len()];
    for (number, table) in tables.iter().enumerate() {
        for &position in &table.matches.positions {
            tables_by_source[position].push(number);
        }
    }
    // Most sources have the same tables as many others, so each set of tables is merged once.
    let mut merged = BTreeMap::new();
    let mut arguments_by_source = Vec::new();
    for (source, indices) in sources.iter_mut().zip(tables_by_source) {
        let own: Vec<_> = indices.iter().map(|&index| &tables[index]).collect();
        let settings = merged.entry(indices).or_insert_with(|| {
            check_overlaps(&own, &fs::shown(&source.path, root), problems);
            merged_settings(&own, ranked, problems)
        });
        source.has_bindings = settings.bindings.unwrap_or(has_bindings);
        arguments_by_source.push(settings.arguments.clone());
    }
    // The variants of a module are one Rust module, so a table for one of them speaks for all.
    for variants in sources.chunk_by_mut(|a, b| a.name == b.name) {
        let is_overruled = variants
            .iter()
            .any(|file| file.has_bindings != has_bindings);
        for file in variants {
            file.has_bindings = has_bindings != is_overruled;
        }
    }
    for file_flag in file_flags {
        let path = fs::normalized(&join(root, &file_flag.source));
        let positions = index.positions(&path, |name| name == path);
        if positions.is_empty() {
            let cause = format!("`{}` is not a source of this group", file_flag.source);
            problems.add(&file_flag.arguments.origin, &cause, "add it first");
        }
        let arguments = convert::to_arguments("flags", &file_flag.arguments, problems);
        for index in positions {
            arguments_by_source[index].extend_from_slice(&arguments);
        }
    }

    for (source, arguments) in sources.iter_mut().zip(arguments_by_source) {
        source.flags = parse_own_flags(arguments, GivenBy::User, kind, root, problems);
    }
}

/// Parses and checks flags that only some of a group's compiles get.
pub(super) fn parse_own_flags(
    arguments: Vec<Given<String>>,
    given_by: GivenBy,
    kind: GroupKind,
    root: &Path,
    problems: &mut Problems,
) -> UserFlags {
    let mut flags = UserFlags::parse(arguments, given_by, root, problems);
    flags.check(kind.is_library(), problems);
    for flag in &mut flags.flags {
        // The compiler is asked for its defaults once for the whole group, so we do not learn what
        // such a flag changes.
        if flag.kind == FlagKind::Defaults {
            flag.kind = FlagKind::Unknown;
        }
    }
    flags
}

/// All tables under `files` from the lowest rank to the highest, and within a rank from the widest
/// to the narrowest.
fn file_tables(
    ranked: &RankedTables<'_>,
    sources: &SourceIndex,
    root: &Path,
    problems: &mut Problems,
) -> Vec<FileTable> {
    let mut tables = Vec::new();
    for (rank, parent) in ranked.tables.iter().enumerate() {
        for table in parent.own_settings().files {
            // `check` reports the problems of the keys, also for a stub.
            let arguments = arguments_for(&table, "files", &FILE_KEYS, &mut Problems::default());
            let mut statements = statements::of_arguments(arguments, root);
            let mut of_bindings = table.item.entries().to_vec();
            of_bindings.retain(|entry| entry.key.value == "bindings");
            statements.extend(statements::of_entries(&of_bindings, root));
            tables.push(FileTable {
                rank,
                matches: FileMatches::find(&table.key, sources, root, problems),
                statements,
                name: table.key.value,
            });
        }
    }
    tables.sort_by_key(|table| (table.rank, table.matches.sort_key()));
    tables
}

/// Reports the tables of a source that contradict each other, have the same rank, and of which
/// neither is the narrower.
fn check_overlaps(tables: &[&FileTable], source: &str, problems: &mut Problems) {
    for of_one_rank in tables.chunk_by(|a, b| a.rank == b.rank) {
        let mut all = Vec::new();
        let mut matches_by_name = HashMap::new();
        for table in of_one_rank {
            let owner = Some(table.name.as_str());
            matches_by_name.insert(table.name.clone(), &table.matches);
            for statement in &table.statements {
                all.push(OwnedStatement { owner, statement });
            }
        }
        let is_narrower = |one: &str, other: &str| {
            let both = matches_by_name.get(one).zip(matches_by_name.get(other));
            both.is_some_and(|(one, other)| one.is_narrower_than(other))
        };
        for conflict in disputes::judge(&all, &is_narrower).conflicts {
            let cause = format!(
                "`{}` and `{}` both match `{source}`, and give {} different values",
                conflict.first.value, conflict.second.value, conflict.subject
            );
            let fix = "neither is the narrower, so set it in a table for that file, or make the \
                       patterns match different files";
            problems.push(conflict.problem(&cause, fix));
        }
    }
}

/// The settings of a source with these tables, without those that a feature of a higher rank
/// contradicts.
fn merged_settings(
    tables: &[&FileTable],
    ranked: &RankedTables<'_>,
    problems: &mut Problems,
) -> FileSettings {
    let mut all = Vec::new();
    for table in tables {
        let owner = ranked.tables[table.rank].feature();
        for statement in &table.statements {
            all.push(OwnedStatement { owner, statement });
        }
    }
    let mut conflicts = Vec::new();
    let overruled = disputes::judge_features(&all, &ranked.feature_ranks, &mut conflicts);
    problems.extend(conflicts);

    let mut settings = FileSettings::default();
    for (position, OwnedStatement { statement, .. }) in all.iter().enumerate() {
        if overruled.contains(&position) {
            continue;
        }
        if statement.is_flag() {
            settings.arguments.extend(statement.arguments());
        } else if let Value::Bool(has_bindings) = statement.entry.item.value {
            settings.bindings = Some(has_bindings);
        }
    }
    settings
}

//! The tables `files.PATTERN`, and the builder's `file_flag`: settings for some sources of a group.

use std::path::Path;

use super::convert;
use super::flags::{FlagKind, GivenBy, UserFlags};
use super::group_kind::GroupKind;
use super::path_pattern::PathPattern;
use super::paths::join;
use super::problems::Problems;
use super::request::FileFlag;
use super::scope::Scope;
use super::settings::Settings;
use super::sources::Source;
use super::value::{Given, SettingEntry};
use super::variants::{Variant, default_file_of};
use crate::sys::fs;

/// The keys that may differ between the sources of a group.
const FILE_KEYS: [&str; 4] = ["flags", "defines", "force-include", "opt-level"];

/// A file, a directory or a pattern, and the arguments that its sources are compiled with.
#[derive(Clone, Debug)]
pub(super) struct FileSettings {
    pattern: Given<String>,
    arguments: Vec<Given<String>>,
}

/// Reads the tables under `files`, and reports what is wrong with them.
pub(super) fn read(tables: &[SettingEntry], problems: &mut Problems) -> Vec<FileSettings> {
    let read_one = |table: &SettingEntry| FileSettings {
        pattern: table.key.clone(),
        arguments: arguments_for(table, problems),
    };
    tables.iter().map(read_one).collect()
}

/// The compiler's arguments for the settings in one table. They follow those of the group.
fn arguments_for(table: &SettingEntry, problems: &mut Problems) -> Vec<Given<String>> {
    let mut settings = Settings::default();
    for entry in table.item.entries() {
        if FILE_KEYS.contains(&entry.key.value.as_str()) {
            settings.apply([entry], Scope::Module, problems);
        } else {
            problems.add_unknown_name("key for files", &entry.key, &FILE_KEYS);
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

/// Gives each source the flags that `tables` and `file_flags` have for it.
pub(super) fn apply(
    tables: &[FileSettings],
    file_flags: &[FileFlag],
    kind: GroupKind,
    sources: &mut [Source],
    root: &Path,
    problems: &mut Problems,
) {
    let mut arguments_by_source = vec![Vec::new(); sources.len()];
    for table in tables {
        for index in matching_sources(&table.pattern, sources, root, problems) {
            arguments_by_source[index].extend_from_slice(&table.arguments);
        }
    }
    for file_flag in file_flags {
        let path = fs::normalized(&join(root, &file_flag.source));
        let positions = positions_of(sources, |name| name == path);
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
        source.flags = UserFlags::parse(arguments, GivenBy::User, root, problems);
        source.flags.check(kind.is_library(), problems);
        for flag in &mut source.flags.flags {
            // The compiler is asked for its defaults once for the whole group, so we do not learn
            // what such a flag changes for one source.
            if flag.kind == FlagKind::Defaults {
                flag.kind = FlagKind::Unknown;
            }
        }
    }
}

/// The positions of the sources that a pattern matches. It is a problem if there are none.
fn matching_sources(
    given: &Given<String>,
    sources: &[Source],
    root: &Path,
    problems: &mut Problems,
) -> Vec<usize> {
    let Some(mut pattern) = PathPattern::parse(given, root, problems) else {
        return Vec::new();
    };
    pattern.start = fs::normalized(&pattern.start);
    let positions = positions_of(sources, |path| pattern.matches(path));
    if positions.is_empty() {
        let cause = format!("`{}` matches no source of this group", given.value);
        let fix = format!(
            "paths start at {}; for a source that a feature adds, use `features.NAME.files`",
            root.display()
        );
        problems.add(&given.origin, &cause, &fix);
    }
    positions
}

/// The positions of the sources whose path is `wanted`, and of their variants.
fn positions_of(sources: &[Source], wanted: impl Fn(&Path) -> bool) -> Vec<usize> {
    let mut positions = Vec::new();
    for (index, source) in sources.iter().enumerate() {
        let path = fs::normalized(&source.path);
        let is_variant = source.variant != Variant::Default;
        if wanted(&path) || (is_variant && wanted(&default_file_of(&path))) {
            positions.push(index);
        }
    }
    positions
}

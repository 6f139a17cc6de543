//! Finding the entry that stands in for a group's build, or the reason why there is none.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use super::coverage;
use super::entry::{BINDINGS, Entry, StoredCode};
use super::record::{self, RECORD};
use super::stored::{StoredBindings, StoredGroup};
use super::wanted::Wanted;
use crate::account::GroupInputs;
use crate::config::{GroupConfig, join};
use crate::error::{Problem, Result};
use crate::path_text::PathText;

/// A package's prebuilt directory.
#[derive(Debug)]
pub(crate) struct Prebuilt {
    pub(super) directory: PathBuf,
    pub(super) entries: Vec<Entry>,
}

/// What the directory has for one build of a group.
#[derive(Debug)]
pub(crate) enum Lookup {
    Found(Box<StoredGroup>),
    /// Nothing that is stored fits, for this reason, which is a part of a sentence.
    Missed(String),
    /// The author has stored only the bindings, and so means the user to compile.
    OnlyBindings,
}

impl Prebuilt {
    /// Reads the record in a directory.
    pub(crate) fn open(directory: &Path) -> Result<Self> {
        Ok(Self {
            directory: directory.to_owned(),
            entries: record::read(directory)?,
        })
    }

    /// The output of the first entry that serves the build, or else why the nearest one does not.
    pub(crate) fn look_up(&self, wanted: &Wanted<'_>) -> Result<Lookup> {
        let entries = self.nearest_first(wanted);
        let mut reasons = Vec::new();
        for entry in &entries {
            let Some(code) = &entry.code else {
                continue;
            };
            match check_fit(entry, code, wanted) {
                Ok(()) => {
                    let stored = StoredGroup::load(&self.directory, entry, code, wanted)?;
                    return Ok(Lookup::Found(Box::new(stored)));
                }
                Err(reason) => reasons.push(reason),
            }
        }
        if entries
            .first()
            .is_some_and(|nearest| nearest.code.is_none())
        {
            return Ok(Lookup::OnlyBindings);
        }
        let reason = reasons.first().map_or("there is none", String::as_str);
        Ok(Lookup::Missed(reason.to_owned()))
    }

    /// The bindings for a stub. It has no code that they could be wrong for, so those of the nearest
    /// entry will do, and keep the crate's own Rust compiling.
    pub(crate) fn last_bindings(&self, wanted: &Wanted<'_>) -> Result<Option<StoredBindings>> {
        let has_bindings = |entry: &&Entry| {
            entry.outputs.contains_key(BINDINGS)
                && entry.spec.code.get("kind") == wanted.spec.code.get("kind")
        };
        let entry = self.nearest_first(wanted).into_iter().find(has_bindings);
        entry
            .map(|entry| StoredBindings::load(&self.directory, entry, wanted))
            .transpose()
    }

    /// All whose change may alter the answers for this build.
    pub(crate) fn consulted_for(&self, wanted: &Wanted<'_>) -> GroupInputs {
        let mut inputs = GroupInputs::default();
        let mut stored = vec![self.directory.join(RECORD)];
        for entry in self.entries_of(wanted) {
            entry.files.add_to(&mut inputs, &wanted.config.anchors);
            let directory = self.directory.join(&entry.directory);
            stored.extend(entry.outputs.keys().map(|name| join(&directory, name)));
        }
        // Cargo runs a script every time if it is to watch a path that does not exist.
        stored.retain(|path| path.exists());
        inputs.consulted.extend(stored);
        inputs
    }

    pub(super) fn entries_of(&self, wanted: &Wanted<'_>) -> impl Iterator<Item = &Entry> {
        let all = self.entries.iter();
        all.filter(|entry| entry.group == wanted.group.name)
    }

    /// The entries of a group, starting with the one that was most likely meant for this build: the
    /// one with the fewest other settings, and among equals the one that `prebuild` would replace.
    pub(super) fn nearest_first(&self, wanted: &Wanted<'_>) -> Vec<&Entry> {
        let tables = wanted.tables();
        let installed = wanted.runtime.as_ref().map(|(_, major)| *major);
        let mut ranked = Vec::new();
        for entry in self.entries_of(wanted) {
            let distance = (
                wanted.spec.code.changes_since(&entry.spec.code).len(),
                wanted.features_apart(entry),
                entry.tables != tables,
                installed.is_some() && entry.hip_major() != installed,
                Reverse(entry.hip_major()),
            );
            ranked.push((distance, entry));
        }
        ranked.sort_by_key(|(distance, _)| *distance);
        ranked.into_iter().map(|(_, entry)| entry).collect()
    }
}

/// Fails with the reason, as a part of a sentence, unless the code of an entry serves a build.
pub(super) fn check_fit(
    entry: &Entry,
    code: &StoredCode,
    wanted: &Wanted<'_>,
) -> Result<(), String> {
    let changes = wanted.spec.code.changes_since(&entry.spec.code);
    if let Some(change) = changes.into_iter().next() {
        return Err(change);
    }
    coverage::check(entry, code, wanted)?;
    if let (Some(needed), Some((path, installed))) = (code.hip_major, &wanted.runtime)
        && needed != *installed
    {
        return Err(format!(
            "its host code is for HIP {needed}, and {} is of HIP {installed}",
            path.native()
        ));
    }
    let change = entry
        .files
        .first_change(&wanted.config.anchors, &wanted.of_variables);
    change.map_or(Ok(()), Err)
}

/// The problem of a group that no entry serves.
pub(crate) fn miss(group: &GroupConfig, reason: &str) -> Problem {
    let name = &group.name;
    let help = "the package's author can store it with `cargo hip-build prebuild`; \
                HIPBUILD_PREBUILT=0 always compiles";
    Problem::new(format!(
        "the group `{name}` cannot use prebuilt output: {reason}"
    ))
    .with_help(help)
}

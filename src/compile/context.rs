//! What all jobs of one build share.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::{Arc, Mutex};

use super::cache::{Cache, InputTracker};
use super::event::{Event, Observer};
use super::recipe::CheckoutRoots;
use crate::config::MachineSettings;
use crate::cxx::macros::MacroTable;
use crate::error::Result;
use crate::sys::{Digest, Memo, Runner, Store, lock, map_in_parallel};

/// The places where a build keeps its results.
#[derive(Clone, Copy)]
pub(crate) struct Stores<'a> {
    /// Holds nothing of this checkout or machine, so it can be shared.
    pub(crate) portable: &'a Store,
    /// Holds precompiled headers and what else is of use on this machine only.
    pub(crate) local: &'a Store,
    pub(crate) out_dir: &'a Path,
}

/// What all jobs of one build share: the processes, the caches, and the way to the user. It decides
/// nothing.
pub(crate) struct Context<'a> {
    pub(crate) runner: &'a Runner,
    pub(super) machine: &'a MachineSettings,
    pub(super) tracker: &'a InputTracker,
    /// Results that other checkouts and machines can use. The shortcut policy says which may.
    pub(super) portable: Cache<'a>,
    /// Results that are of use on this machine only.
    pub(super) local: Cache<'a>,
    pub(super) out_dir: &'a Path,
    /// The compiler's answers to `-E -dM`, by the hash of the question. Many sources ask the same
    /// one.
    pub(super) predefined: Memo<Digest, Result<Arc<MacroTable>>>,
    observer: Observer<'a>,
    warnings: Mutex<Vec<String>>,
    /// The notes that the observer has had, so that it gets none twice.
    notes: Mutex<BTreeSet<String>>,
    /// How each group could be built faster, by its name.
    advice: Mutex<BTreeMap<String, String>>,
}

impl<'a> Context<'a> {
    pub(crate) fn new(
        runner: &'a Runner,
        machine: &'a MachineSettings,
        tracker: &'a InputTracker,
        stores: Stores<'a>,
        observer: Observer<'a>,
    ) -> Self {
        Self {
            runner,
            machine,
            tracker,
            portable: Cache::new(stores.portable, tracker),
            local: Cache::new(stores.local, tracker),
            out_dir: stores.out_dir,
            predefined: Memo::default(),
            observer,
            warnings: Mutex::default(),
            notes: Mutex::default(),
            advice: Mutex::default(),
        }
    }

    /// The directories whose paths differ between checkouts.
    pub(super) fn roots(&self) -> &'a CheckoutRoots {
        &self.tracker.files.roots
    }

    /// Maps the items in parallel. The first error stops every running compiler, and is returned.
    pub(super) fn try_in_parallel<'i, T: Sync, R: Send>(
        &self,
        items: &'i [T],
        map: impl Fn(&'i T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let results = map_in_parallel(self.runner.workers(), items, |item| {
            map(item).map_err(|error| self.runner.abort(error))
        });
        results.into_iter().collect()
    }

    /// Tells the observer of a step of the build.
    pub(super) fn report(&self, event: Event<'_>) {
        (self.observer)(event);
    }

    /// Says why a shortcut is not taken. `build -v` shows each such note once.
    pub(super) fn note(&self, note: &str) {
        if lock(&self.notes).insert(note.to_owned()) {
            self.report(Event::Note(note));
        }
    }

    /// Says how a group could be built faster, unless that has been said.
    pub(super) fn advise(&self, group: &str, note: String) {
        lock(&self.advice).entry(group.to_owned()).or_insert(note);
    }

    /// Those notes, which every build shows at its end.
    pub(crate) fn advice(&self) -> Vec<String> {
        lock(&self.advice).values().cloned().collect()
    }

    /// The warnings about the build itself, as opposed to the compiler's.
    pub(crate) fn warnings(&self) -> Vec<String> {
        lock(&self.warnings).clone()
    }

    /// Adds a warning, unless there is one with the same first line.
    pub(super) fn warn(&self, warning: impl std::fmt::Display) {
        let warning = warning.to_string();
        let mut warnings = lock(&self.warnings);
        if !warnings
            .iter()
            .any(|old| old.lines().next() == warning.lines().next())
        {
            warnings.push(warning);
        }
    }

    /// Turns a failed write to a cache into a warning, since it only costs time in the next build.
    pub(super) fn warn_if_not_stored(&self, written: Result<()>) {
        if let Err(error) = written {
            self.warn(format!("results are not being cached\n{error}"));
        }
    }
}

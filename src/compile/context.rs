//! What all jobs of one build share.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, Mutex};

use super::cache::{Cache, InputTracker};
use super::event::{Event, Observer};
use super::recipe::CheckoutRoots;
use crate::config::MachineSettings;
use crate::error::Result;
use crate::sys::{Digest, Memo, Runner, Store, lock};

/// The places where a build keeps things.
#[derive(Clone, Copy)]
pub(crate) struct Stores<'a> {
    /// Holds nothing of this checkout or machine, so it can be shared.
    pub(crate) shared: &'a Store,
    /// Holds precompiled headers and what else is of use in this output directory only.
    pub(crate) local: &'a Store,
    pub(crate) out_dir: &'a Path,
}

/// The state of one build. It holds things, and decides nothing.
pub(crate) struct Context<'a> {
    pub(crate) runner: &'a Runner,
    pub(super) machine: &'a MachineSettings,
    pub(super) tracker: &'a InputTracker,
    pub(super) shared: Cache<'a>,
    pub(super) local: Cache<'a>,
    pub(super) out_dir: &'a Path,
    /// The macros that the compiler predefines, by the question asked.
    pub(super) predefined: Memo<Digest, Result<Arc<str>>>,
    observer: Observer<'a>,
    warnings: Mutex<Vec<String>>,
    notes: Mutex<BTreeSet<String>>,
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
            shared: Cache::new(stores.shared, tracker),
            local: Cache::new(stores.local, tracker),
            out_dir: stores.out_dir,
            predefined: Memo::default(),
            observer,
            warnings: Mutex::default(),
            notes: Mutex::default(),
        }
    }

    pub(super) fn roots(&self) -> &'a CheckoutRoots {
        &self.tracker.files.roots
    }

    pub(super) fn report(&self, event: Event<'_>) {
        (self.observer)(event);
    }

    /// Tells those who watch why a shortcut is not taken, unless they have been told just that.
    pub(super) fn note(&self, note: &str) {
        if lock(&self.notes).insert(note.to_owned()) {
            self.report(Event::Note(note));
        }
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

    /// Takes the outcome of writing to a cache. One that cannot be written costs time, and no more.
    pub(super) fn warn_if_not_stored(&self, written: Result<()>) {
        if let Err(error) = written {
            self.warn(format!("results are not being cached\n{error}"));
        }
    }
}

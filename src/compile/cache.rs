//! Results by the content of their inputs.
//!
//! A job's key holds what is known before it runs: toolchain, arguments and the name of its source. Under the key lies
//! a list of the [`Inputs`] that it has had. Under the key and one of those lies the result.

use std::sync::Arc;

use super::inputs::{Inputs, Tracker};
use crate::error::Result;
use crate::plan::SearchPath;
use crate::sys::{Digest, Memo, Store};

/// How many states of its inputs a job remembers, so that going back to a branch compiles nothing.
const STATES: usize = 16;

/// A stored result whose inputs are unchanged.
pub(super) struct Hit {
    pub(super) fields: Vec<Vec<u8>>,
    pub(super) inputs: Arc<Inputs>,
}

/// A store of results.
#[derive(Debug)]
pub(super) struct Cache<'a> {
    pub(super) store: &'a Store,
    /// By inputs and search path: the images of one source mostly share both.
    checked: Memo<(Digest, Digest), Result<Arc<Inputs>, String>>,
}

impl<'a> Cache<'a> {
    pub(super) fn new(store: &'a Store) -> Self {
        Self { store, checked: Memo::default() }
    }

    /// The result under `key`; or else why the latest one no longer holds, if there ever was one.
    pub(super) fn get(&self, key: Digest, search: &SearchPath, tracker: &Tracker<'_>) -> Result<Hit, Option<String>> {
        let lost = || "its cache entry is gone or damaged".to_owned();
        let mut why = None;
        for id in self.states(key) {
            let restore = || tracker.restore(&self.store.get(id).ok_or_else(lost)?, search);
            let hit = self
                .checked
                .get(&(id, search.id), restore)
                .and_then(|inputs| Ok(Hit { fields: self.store.get(key.with(id)).ok_or_else(lost)?, inputs }));
            match hit {
                Ok(hit) => return Ok(hit),
                Err(reason) => why = why.or(Some(reason)),
            }
        }
        Err(why)
    }

    /// Keeps a result, unless one of its inputs changed while it was made.
    pub(super) fn put(&self, key: Digest, inputs: &Inputs, fields: &[&[u8]], tracker: &Tracker<'_>) -> Result<()> {
        if !tracker.are_settled(inputs) {
            return Ok(());
        }
        if self.store.get(inputs.id).is_none() {
            self.store.put(inputs.id, inputs.fields())?;
        }
        self.store.put(key.with(inputs.id), fields)?;
        let earlier = self.states(key).into_iter().filter(|id| *id != inputs.id);
        self.store.put(key, [inputs.id].into_iter().chain(earlier).take(STATES))
    }

    fn states(&self, key: Digest) -> Vec<Digest> {
        self.store.get(key).unwrap_or_default().iter().filter_map(|id| Digest::from_bytes(id)).collect()
    }
}

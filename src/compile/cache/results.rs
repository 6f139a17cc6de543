//! Storing results by the content of their inputs.
//!
//! A job's key holds what is known before it runs: toolchain, arguments and the name of its source.
//! The store has four kinds of record:
//!
//! | Key | Record |
//! |---|---|
//! | the job's key | the IDs of the [`Inputs`] that the job has had, the latest first |
//! | an ID of inputs | the paths and hashes of those files |
//! | both together | the result |
//! | an alias | the key of such a result |

use std::sync::Arc;

use super::inputs::{InputChange, InputTracker, Inputs};
use super::untracked::Untracked;
use crate::compile::recipe::{CheckoutRoots, Recipe};
use crate::error::Result;
use crate::sys::{Digest, Memo, Store};

/// How many states of its inputs a job remembers, so that going back to a branch compiles nothing.
const STATES: usize = 16;

/// A stored result whose inputs are unchanged.
pub(crate) struct CacheHit {
    pub(crate) fields: Vec<Vec<u8>>,
    pub(crate) inputs: Arc<Inputs>,
}

/// The two fields that are stored for a compile or a link.
pub(crate) struct StoredOutput {
    pub(crate) bytes: Vec<u8>,
    pub(crate) stderr: String,
}

impl StoredOutput {
    /// The fields to store.
    pub(crate) fn fields<'f>(bytes: &'f [u8], stderr: &'f str) -> [&'f [u8]; 2] {
        [bytes, stderr.as_bytes()]
    }

    /// The reverse of [`Self::fields`]. It fails for a damaged record.
    pub(crate) fn from_fields(fields: Vec<Vec<u8>>) -> Option<Self> {
        let [bytes, stderr] = fields.try_into().ok()?;
        Some(Self {
            bytes,
            stderr: String::from_utf8(stderr).ok()?,
        })
    }
}

/// Why the cache has no result for a job.
#[derive(Clone, Debug)]
pub(crate) enum CacheMiss {
    /// It may not use the cache. The text says why, as the end of a sentence.
    NotAllowed(String),
    /// Nothing is stored under its key.
    New,
    /// It was last built with another toolchain.
    Toolchain,
    /// It was last built with the same toolchain, and yet nothing is stored under its key.
    Arguments,
    /// The same for a host pass, whose key holds its device code too.
    DeviceCode,
    /// Its key is known, and one of its inputs is not as it was.
    Inputs(InputChange),
}

impl CacheMiss {
    /// The miss for a record that cannot be read.
    pub(crate) const DAMAGED: Self = Self::Inputs(InputChange::Damaged);

    /// The reason as users read it.
    pub(crate) fn describe(&self, roots: &CheckoutRoots) -> String {
        match self {
            Self::NotAllowed(reason) => format!("it is not cached, since {reason}"),
            Self::New => "it has not been built before".into(),
            Self::Toolchain => "the toolchain changed".into(),
            Self::Arguments => "its arguments changed, or its result was not kept".into(),
            Self::DeviceCode => "its arguments or its device code changed".into(),
            Self::Inputs(InputChange::Edited(path)) => {
                format!("{} changed", roots.shown_text(path))
            }
            Self::Inputs(InputChange::Gone(path)) => format!("{} is gone", roots.shown_text(path)),
            Self::Inputs(InputChange::Shadowed(path)) => {
                format!("{} is new on the include path", roots.shown_text(path))
            }
            Self::Inputs(InputChange::OtherCheckout) => {
                "it names a checkout by its absolute path".into()
            }
            Self::Inputs(InputChange::Damaged) => "its cache entry is gone or damaged".into(),
        }
    }
}

/// A store in which a result is found only while its inputs are unchanged.
#[derive(Debug)]
pub(crate) struct Cache<'a> {
    pub(crate) store: &'a Store,
    tracker: &'a InputTracker,
    /// The inputs that have been checked, by their ID and that of the search path. The images of
    /// one source mostly share both.
    restored: Memo<Digest, Result<Arc<Inputs>, InputChange>>,
}

impl<'a> Cache<'a> {
    pub(crate) fn new(store: &'a Store, tracker: &'a InputTracker) -> Self {
        Self {
            store,
            tracker,
            restored: Memo::default(),
        }
    }

    /// The result under `key`, or else why the latest one no longer holds.
    pub(crate) fn get(&self, key: Digest, recipe: &Recipe<'_>) -> Result<CacheHit, CacheMiss> {
        let mut latest_change = None;
        for state in self.states(key) {
            match self.get_state(key, state, recipe) {
                Ok(hit) => return Ok(hit),
                Err(change) => latest_change = latest_change.or(Some(change)),
            }
        }
        Err(latest_change.map_or(CacheMiss::New, CacheMiss::Inputs))
    }

    /// The result for one of the states that a job has had, if its inputs are in that state now.
    fn get_state(
        &self,
        key: Digest,
        state: Digest,
        recipe: &Recipe<'_>,
    ) -> Result<CacheHit, InputChange> {
        let search = &recipe.search_path;
        let inputs = self.restored.get(&state.with(search.id), || {
            let record = self.store.get(state).ok_or(InputChange::Damaged)?;
            self.tracker.restore(&record, search)
        })?;
        let fields = self
            .store
            .get(key.with(state))
            .ok_or(InputChange::Damaged)?;
        Ok(CacheHit { fields, inputs })
    }

    /// Stores a result, unless the text of its inputs shows that it may have further ones, or one
    /// of them changed while it was made.
    ///
    /// Inline assembly can read files too. That takes a preprocessor run to judge, so a caller who
    /// stores compiled code must have done so.
    pub(crate) fn put(
        &self,
        key: Digest,
        recipe: &Recipe<'_>,
        inputs: &Inputs,
        fields: &[&[u8]],
    ) -> Result<()> {
        self.put_with_alias(key, None, recipe, inputs, fields)
    }

    /// Like [`Self::put`]. The result can then also be had under `alias`, whatever its inputs are.
    pub(crate) fn put_with_alias(
        &self,
        key: Digest,
        alias: Option<Digest>,
        recipe: &Recipe<'_>,
        inputs: &Inputs,
        fields: &[&[u8]],
    ) -> Result<()> {
        if Untracked::in_text(recipe, inputs).is_some() || !self.tracker.are_unchanged(inputs) {
            return Ok(());
        }
        if self.store.get(inputs.id).is_none() {
            self.store.put(inputs.id, inputs.to_record())?;
        }
        self.store.put(key.with(inputs.id), fields)?;
        if let Some(alias) = alias {
            self.store.put(alias, [key.with(inputs.id)])?;
        }
        let earlier = self
            .states(key)
            .into_iter()
            .filter(|state| *state != inputs.id);
        self.store
            .put(key, [inputs.id].into_iter().chain(earlier).take(STATES))
    }

    /// The output that was last stored with this alias.
    pub(crate) fn get_by_alias(&self, alias: Digest) -> Option<StoredOutput> {
        let key = Digest::from_bytes(self.store.get(alias)?.first()?)?;
        StoredOutput::from_fields(self.store.get(key)?)
    }

    /// The IDs of the inputs that the job has had, the latest first.
    fn states(&self, key: Digest) -> Vec<Digest> {
        self.store
            .get(key)
            .unwrap_or_default()
            .iter()
            .filter_map(|id| Digest::from_bytes(id))
            .collect()
    }
}

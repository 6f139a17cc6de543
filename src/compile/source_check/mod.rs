//! The source check: whether a generic target gives a source the code that its chips would.
//!
//! Clang's preprocessor decides that. It is spared only if the raw bytes of every file that the
//! generic's compile read hold no name through which the source could tell the generic from a chip.

mod beyond_tokens;
mod check;
mod family;
mod mentions;
mod predefined;
mod suspect;
mod verdicts;

pub(super) use check::check;
pub(super) use family::Family;
pub(super) use suspect::is_suspect;
pub(super) use verdicts::{Checked, cached_verdict, store_verdict};

//! The source check: whether a generic target gives a source the code that its chips would.
//!
//! Clang's preprocessor decides that, by preprocessing the source for the generic and for each of
//! its members. Those runs are skipped only if no file that the generic's compile read has a name
//! through which the source could tell the generic from a chip. If it is only ever asked for any
//! chip of the family, one member speaks for all.

mod check;
mod chip_queries;
mod generic_job;
mod guess;
mod mentions;
mod predefined;
mod preprocess;
mod verdicts;

pub(super) use check::check;
pub(super) use generic_job::GenericJob;
pub(super) use guess::likely_asks_for_chip;
pub(super) use verdicts::{SourceVerdict, cached_verdict, store_verdict};

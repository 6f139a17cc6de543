//! Precompiled headers (PCHs), which hold the toolchain's own headers and nothing else.
//!
//! Clang does not treat precompiled code quite as it treats text: it reorders initialisers, drops
//! some variables and forgets pragmas. So a PCH holds only headers from a short list, for which
//! tests show that this makes no difference. That list, and whether a job may have a PCH at all, are
//! decided in [`shortcut_policy`](super::shortcut_policy).
//!
//! [`prefix`] finds the headers with which a source begins, and [`continuation`] has the
//! preprocessor find more. [`tree`] decides which lists of them are worth a PCH, [`header`] makes
//! one, and [`prepare`] does all that for a batch of jobs. Every PCH begins with clang's [`wrapper`]
//! header. Where they hold too little, [`advice`] tells the user what to do.

mod advice;
mod asking;
mod continuation;
mod header;
mod likely_start;
mod names;
mod prefix;
mod prepare;
mod tree;
mod wrapper;

pub(super) use advice::{PrecompiledJob, advise};
pub(super) use header::Pch;
pub(super) use prepare::{ChosenPch, prepare};

//! Compiling several sources in one run of clang's front end.
//!
//! A quarter of a small kernel's compile is starting clang. Given several sources, the front end
//! compiles one after another, each with a new preprocessor, syntax tree and module. Little
//! outlives a source, and [`rules`] keeps that little from changing the next. [`output`] splits
//! what the process writes, and [`process`] runs it.

mod output;
mod process;
mod rules;

pub(super) use process::{SharedOutput, compile};
pub(super) use rules::key_of;

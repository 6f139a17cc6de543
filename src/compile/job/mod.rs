//! One job: what it is, how its compiler runs, how it fails, and what is read back from it.

mod blocks;
mod breakdown;
mod compiler_files;
mod definition;
pub(super) mod errors;
mod failure;
mod invocation;
mod narrowing;
mod old_macro;
mod readback;
mod result;
mod unused_flags;
mod warnings;

pub(super) use blocks::is_silent;
pub(crate) use compiler_files::CompilerFiles;
pub(super) use definition::{Job, Pass};
pub(super) use errors::Hint;
pub(super) use failure::{Failure, RunError, split_fatal};
pub(super) use invocation::{Invocation, Product};
pub(crate) use readback::Code;
pub(super) use readback::check_host_object;
pub(crate) use result::Built;
pub(super) use result::Outcome;
pub(crate) use warnings::Warnings;

//! One job: what it is, how its compiler runs, how it fails, and what is read back from it.

mod diagnostics;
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

pub(super) use diagnostics::is_silent;
pub(crate) use compiler_files::CompilerFiles;
pub(super) use definition::{Job, Pass};
pub(super) use errors::Hint;
pub(super) use failure::{FailedRun, RunError, separate_fatal};
pub(super) use invocation::{Invocation, CompilerOutput};
pub(crate) use readback::CompiledImage;
pub(super) use readback::check_host_object;
pub(crate) use result::JobResult;
pub(super) use result::JobOutcome;
pub(crate) use warnings::Warnings;

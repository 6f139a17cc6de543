//! One job: what it is, how its compiler runs, how it fails, and what is read back from it.

mod breakdown;
mod compiler_files;
mod definition;
mod diagnostics;
pub(super) mod errors;
mod failure;
mod invocation;
mod likely_files;
mod list;
mod narrowing;
mod old_macro;
mod pasted;
mod readback;
mod repeated_errors;
mod result;
mod unused_flags;
mod warnings;

pub(crate) use compiler_files::CompilerFiles;
pub(crate) use definition::BundleFile;
pub(super) use definition::{Job, Pass};
pub(super) use diagnostics::{is_silent, missing_warning, repeats_all_of};
pub(super) use errors::Hint;
pub(super) use failure::{FailedRun, RunError, separate_fatal};
pub(super) use invocation::{CompilerOutput, Invocation};
pub(super) use likely_files::{likely_own_files, likely_own_files_from};
pub(super) use list::{JobId, JobList};
pub(crate) use pasted::pasted_input;
pub(crate) use readback::CompiledImage;
pub(super) use readback::check_host_object;
pub(super) use repeated_errors::fail_with_each_once;
pub(super) use result::JobOutcome;
pub(crate) use result::JobResult;
pub(crate) use warnings::Warnings;

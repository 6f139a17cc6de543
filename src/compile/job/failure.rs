//! The two ways in which a run of the compiler can go wrong.

use std::sync::Arc;

use super::breakdown;
use crate::compile::cache::Inputs;
use crate::error::{Error, Result};
use crate::sys::{Command, ProcessOutput};

/// Why a run of the compiler has no output.
#[derive(Debug)]
pub(crate) enum RunError {
    /// The program ended with an error. Whether that ends the build is for the caller to say.
    Rejected(Box<FailedRun>),
    /// The build cannot go on.
    Fatal(Error),
}

impl From<Error> for RunError {
    fn from(error: Error) -> Self {
        Self::Fatal(error)
    }
}

/// A program that ended with an error.
#[derive(Clone, Debug)]
pub(crate) struct FailedRun {
    /// The command that users can run to see it again.
    pub(crate) command: Command,
    pub(crate) finished: ProcessOutput,
    /// The files that it read, if it was a compile and got far enough to list them.
    #[cfg_attr(not(feature = "bindings"), expect(dead_code))]
    pub(crate) inputs: Option<Arc<Inputs>>,
}

impl FailedRun {
    /// A run of which we do not know what it read.
    pub(crate) fn new(command: Command, finished: ProcessOutput) -> Self {
        Self {
            command,
            finished,
            inputs: None,
        }
    }

    /// Whether the compiler rejected the source, as opposed to being killed or running out of
    /// something.
    pub(crate) fn is_about_source(&self) -> bool {
        self.finished.stderr.contains("error: ") && !breakdown::has_broken_down(&self.finished)
    }
}

/// Lets `?` pass a fatal error on, and leaves a rejection for the caller to handle.
pub(crate) fn separate_fatal<T>(outcome: Result<T, RunError>) -> Result<Result<T, Box<FailedRun>>> {
    match outcome {
        Ok(product) => Ok(Ok(product)),
        Err(RunError::Rejected(failure)) => Ok(Err(failure)),
        Err(RunError::Fatal(error)) => Err(error),
    }
}

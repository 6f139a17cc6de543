//! How a command ends when not all is well.

use std::fmt::Display;

use super::output::Output;

const FAILED: i32 = 1;
const BAD_INPUT: i32 = 2;

/// An exit status, and the error to print with it.
#[derive(Debug)]
pub(super) struct Failure {
    status: i32,
    message: Option<String>,
}

impl Failure {
    /// The build or the check failed: status 1.
    pub(super) fn failed(message: impl Display) -> Self {
        Self { status: FAILED, message: Some(message.to_string()) }
    }

    /// Bad usage, configuration or input file: status 2.
    pub(super) fn input(message: impl Display) -> Self {
        Self { status: BAD_INPUT, message: Some(message.to_string()) }
    }

    /// Like [`input`](Self::input), when the errors are already printed.
    pub(super) fn input_reported() -> Self {
        Self { status: BAD_INPUT, message: None }
    }

    /// Prints the error and returns the status.
    pub(super) fn report(self, output: &Output) -> i32 {
        if let Some(message) = self.message {
            output.error(message);
        }
        self.status
    }
}

//! How a command ends when not all is well.

use std::fmt::Display;

use crate::cli::ui::output::Output;
use crate::error::{Error, ErrorKind};

const FAILED: i32 = 1;
const BAD_INPUT: i32 = 2;

/// An exit status, and the errors to print with it.
#[derive(Debug)]
pub(crate) struct Failure {
    status: i32,
    messages: Vec<String>,
}

impl Failure {
    /// The build or the check failed: status 1.
    pub(crate) fn failed(message: impl Display) -> Self {
        Self {
            status: FAILED,
            messages: vec![message.to_string()],
        }
    }

    /// Bad usage, configuration or input file: status 2.
    pub(crate) fn input(message: impl Display) -> Self {
        Self {
            status: BAD_INPUT,
            messages: vec![message.to_string()],
        }
    }

    /// Like [`input`](Self::input), when the errors are already printed.
    pub(crate) fn input_reported() -> Self {
        Self {
            status: BAD_INPUT,
            messages: Vec::new(),
        }
    }

    /// Prints the errors and returns the status.
    pub(crate) fn report(self, output: &Output) -> i32 {
        for message in self.messages {
            output.error(message);
        }
        self.status
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = if error.kind() == ErrorKind::Config {
            BAD_INPUT
        } else {
            FAILED
        };
        Self {
            status,
            messages: error.problems().map(str::to_owned).collect(),
        }
    }
}

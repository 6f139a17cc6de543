//! The error of every call.

use std::fmt;

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Why a call failed. Its message has the cause, and the cure where one is known.
#[derive(Clone)]
pub struct Error {
    pub(crate) kind: ErrorKind,
    pub(crate) message: String,
    pub(crate) status: Option<i32>,
}

/// What a program can tell errors apart by, as when it falls back on the CPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The machine has no HIP runtime of version 6.0 or later.
    NoRuntime,
    /// The runtime finds no GPU.
    NoDevice,
    /// The program lacks the module, the kernel or the variable for this GPU.
    NoCode,
    /// The call cannot work, and the runtime did not get it. A block that is too large is one case.
    InvalidInput,
    /// The runtime failed for another reason.
    Runtime,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: String) -> Self {
        Self {
            kind,
            message,
            status: None,
        }
    }

    /// The same error, now of this kind, with a further line.
    pub(crate) fn explained(mut self, kind: ErrorKind, line: impl fmt::Display) -> Self {
        self.kind = kind;
        self.message = format!("{}\n  {line}", self.message);
        self
    }

    /// What kind of failure it is.
    #[must_use]
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The `hipError_t`, if the runtime gave one.
    #[must_use]
    pub fn status(&self) -> Option<i32> {
        self.status
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

/// This is the message too, since `main` and `unwrap` print an error in this form.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

//! Why bytes could not be read or written as a bundle.

use std::fmt;

/// A file that cannot be read as device code, or images that cannot be bundled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BundleError {
    offset: Option<usize>,
    /// The ID of the entry from whose start the offset counts.
    entry: Option<String>,
    cause: String,
}

impl BundleError {
    /// An error that has no position in the input.
    pub(crate) fn new(cause: impl Into<String>) -> Self {
        Self {
            offset: None,
            entry: None,
            cause: cause.into(),
        }
    }

    /// An error at this offset in the input.
    pub(super) fn at(offset: usize, cause: impl Into<String>) -> Self {
        Self {
            offset: Some(offset),
            entry: None,
            cause: cause.into(),
        }
    }

    /// The same error for a larger input, in which the bytes that were read begin at `start`.
    pub(super) fn shifted(self, start: usize) -> Self {
        Self::at(start.saturating_add(self.offset.unwrap_or(0)), self.cause)
    }

    /// The same error, naming the part of the file that holds it.
    pub(super) fn within(self, place: impl fmt::Display) -> Self {
        Self {
            cause: format!("in {place}: {}", self.cause),
            ..self
        }
    }

    /// The same error, saying that its offset counts from the start of this entry.
    pub(super) fn of_entry(self, id: &str) -> Self {
        Self {
            entry: Some(id.to_owned()),
            ..self
        }
    }

    /// Where the problem is, in bytes from the start of the input. An error in writing has no
    /// offset.
    #[must_use]
    pub fn offset(&self) -> Option<usize> {
        self.offset
    }
}

impl fmt::Display for BundleError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.offset, &self.entry) {
            (Some(offset), Some(id)) => {
                write!(f, "at offset {offset:#x} of entry `{id}`: {}", self.cause)
            }
            (Some(offset), None) => write!(f, "at offset {offset:#x}: {}", self.cause),
            (None, _) => f.write_str(&self.cause),
        }
    }
}

impl std::error::Error for BundleError {}

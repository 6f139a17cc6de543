//! The error for text that names no target, feature or HIP version.

use std::fmt;

/// Why a target, a target list, a feature or a HIP version was refused. Displays as a line for each
/// problem, with its fix.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TargetError {
    message: String,
}

impl TargetError {
    /// An error that reads "`text` problem". Control characters in `text` are escaped, to keep it
    /// one line.
    pub(super) fn new(text: &str, problem: impl fmt::Display) -> Self {
        let message = format!("`{text}` {problem}");
        let escape = |c: char| {
            if c.is_control() {
                c.escape_default().to_string()
            } else {
                c.to_string()
            }
        };
        Self {
            message: message.chars().map(escape).collect(),
        }
    }

    /// One error with the lines of all these.
    pub(super) fn joined(errors: impl Iterator<Item = Self>) -> Self {
        Self {
            message: errors
                .map(|error| error.message)
                .collect::<Vec<_>>()
                .join("\n"),
        }
    }
}

impl fmt::Display for TargetError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for TargetError {}

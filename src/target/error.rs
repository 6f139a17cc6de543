//! The error for text that names no target, feature or HIP version.

use std::fmt;

/// Why a target, a target list, a feature or a HIP version was refused. Displays as a line for each
/// problem, with its fix.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TargetError {
    message: String,
}

impl TargetError {
    /// An error that quotes `text` and goes on with `problem`, such as "is not a GPU feature".
    /// Control characters are escaped, so that the message is one line.
    pub(super) fn new(text: &str, problem: impl fmt::Display) -> Self {
        let mut message = String::new();
        for character in format!("`{text}` {problem}").chars() {
            if character.is_control() {
                message.extend(character.escape_default());
            } else {
                message.push(character);
            }
        }
        Self { message }
    }

    /// One error that has a line for each of `errors`.
    pub(super) fn joined(errors: impl Iterator<Item = Self>) -> Self {
        let lines: Vec<String> = errors.map(|error| error.message).collect();
        Self {
            message: lines.join("\n"),
        }
    }
}

impl fmt::Display for TargetError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for TargetError {}

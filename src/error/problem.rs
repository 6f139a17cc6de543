//! One thing that is wrong, in the parts that every message has.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::snippet::Snippet;

/// The text of a file, kept so that a problem can show one of its lines.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct FileText {
    pub(crate) shown_path: String,
    pub(crate) text: String,
}

/// Where the user can find the cause of a problem.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    /// These bytes of a file.
    InFile(Arc<FileText>, Range<usize>),
    /// A place in words, such as "the environment variable `HIPBUILD_TARGETS`".
    Named(String),
}

/// An error or a warning: what is wrong, where, and how to fix it.
///
/// Only its `Display` knows how the parts are laid out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Problem {
    /// What is wrong. Further lines may quote a program's output.
    message: String,
    place: Option<Place>,
    notes: Vec<String>,
    help: Option<String>,
    /// A shell command that shows the problem again.
    command: Option<String>,
}

impl Problem {
    /// A problem that has only a message so far.
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            place: None,
            notes: Vec::new(),
            help: None,
            command: None,
        }
    }

    /// What is wrong, without the place and the advice.
    pub(crate) fn message(&self) -> &str {
        &self.message
    }

    /// The same place and advice for another message.
    pub(crate) fn with_message(self, message: String) -> Self {
        Self { message, ..self }
    }

    /// Says where the cause is.
    pub(crate) fn at(self, place: Place) -> Self {
        Self {
            place: Some(place),
            ..self
        }
    }

    /// Starts the message with the file or the group that it is about.
    #[cfg(feature = "bindings")]
    pub(crate) fn about(self, subject: &str) -> Self {
        Self {
            message: format!("{subject}: {}", self.message),
            ..self
        }
    }

    /// Adds a fact that helps to understand the problem.
    pub(crate) fn with_note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Says how to fix the problem.
    pub(crate) fn with_help(self, help: impl Into<String>) -> Self {
        Self {
            help: Some(help.into()),
            ..self
        }
    }

    /// Gives the shell command that shows the problem again.
    pub(crate) fn with_command(self, command: String) -> Self {
        Self {
            command: Some(command),
            ..self
        }
    }

    /// Writes the notes and the help, each on a line that starts with `prefix`.
    fn write_advice(&self, f: &mut fmt::Formatter<'_>, prefix: &str) -> fmt::Result {
        for note in &self.notes {
            write!(f, "\n{prefix}note: {note}")?;
        }
        if let Some(help) = &self.help {
            write!(f, "\n{prefix}help: {help}")?;
        }
        Ok(())
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.place {
            None => {
                f.write_str(&self.message)?;
                self.write_advice(f, "")?;
            }
            Some(Place::Named(place)) => {
                write!(f, "{}\n --> {place}", self.message)?;
                self.write_advice(f, "  = ")?;
            }
            Some(Place::InFile(file, span)) => {
                let Snippet { text, margin } = Snippet::new(&file.shown_path, &file.text, span);
                write!(f, "{}\n{text}", self.message)?;
                if !self.notes.is_empty() || self.help.is_some() {
                    write!(f, "\n{margin} |")?;
                }
                self.write_advice(f, &format!("{margin} = "))?;
            }
        }
        if let Some(command) = &self.command {
            write!(f, "\nto reproduce: {command}")?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::{Place, Problem};

    #[test]
    fn the_parts_come_in_a_fixed_order() {
        let problem = Problem::new("it failed")
            .with_command("clang a.hip".into())
            .with_help("fix it")
            .with_note("why");
        assert_eq!(
            problem.to_string(),
            "it failed\nnote: why\nhelp: fix it\nto reproduce: clang a.hip"
        );
    }

    #[test]
    fn a_named_place_follows_the_message() {
        let problem = Problem::new("it is wrong")
            .at(Place::Named("the flag --targets".into()))
            .with_help("fix it");
        assert_eq!(
            problem.to_string(),
            "it is wrong\n --> the flag --targets\n  = help: fix it"
        );
    }
}

//! What a Windows program has printed, and the demands on that.

use std::process::Command;

use crate::{Result, process};

/// A run that has ended with the expected status.
pub(super) struct Outcome {
    command: String,
    stdout: String,
    stderr: String,
}

impl Outcome {
    /// Runs a command that must succeed.
    pub(super) fn of(command: &mut Command) -> Result<Self> {
        Self::with_status(0, command)
    }

    /// Runs a command that must end with this status.
    pub(super) fn with_status(status: i32, command: &mut Command) -> Result<Self> {
        let output = command.output()?;
        let outcome = Self {
            command: process::show(command),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        };
        let has_status = output.status.code() == Some(status);
        outcome.demand(
            has_status,
            &format!("end with status {status}, not {}", output.status),
        )?;
        Ok(outcome)
    }

    /// Demands each of these texts on one of the two streams.
    pub(super) fn says(&self, parts: &[&str]) -> Result<&Self> {
        for part in parts {
            self.demand(self.has(part), &format!("say `{part}`"))?;
        }
        Ok(self)
    }

    pub(super) fn never_says(&self, part: &str) -> Result<&Self> {
        self.demand(!self.has(part), &format!("not say `{part}`"))
    }

    /// Demands that no path has `/`, as far as it can be told from other words.
    pub(super) fn has_only_backslashes(&self) -> Result<&Self> {
        let mut lines: Vec<_> = self.stdout.lines().chain(self.stderr.lines()).collect();
        // That line has the compiler's arguments as they were.
        lines.retain(|line| !line.starts_with("to reproduce:"));
        for word in lines.iter().flat_map(|line| line.split_whitespace()) {
            let is_path = word.contains('\\') || word.contains("C:") || word.contains(".hip");
            self.demand(
                !(is_path && word.contains('/')),
                &format!("have no `/` in {word}"),
            )?;
        }
        Ok(self)
    }

    /// Fails with all that was printed unless `is_met`. `what` completes the words "it should …".
    fn demand(&self, is_met: bool, what: &str) -> Result<&Self> {
        if is_met {
            return Ok(self);
        }
        let Self {
            command,
            stdout,
            stderr,
        } = self;
        Err(format!("`{command}` should {what}. It printed:\n{stdout}{stderr}").into())
    }

    fn has(&self, part: &str) -> bool {
        self.stdout.contains(part) || self.stderr.contains(part)
    }
}

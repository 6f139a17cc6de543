//! Prints each figure as soon as it is known, and whether it meets its goal.

use std::fmt::{self, Display};
use std::fs;
use std::path::PathBuf;

use crate::Result;

/// The limit that a figure should keep to.
#[derive(Clone, Copy)]
pub(super) enum Goal {
    AtLeast(f64),
    AtMost(f64),
}

impl Goal {
    fn is_met_by(self, value: f64) -> bool {
        match self {
            Self::AtLeast(limit) => value >= limit,
            Self::AtMost(limit) => value <= limit,
        }
    }
}

impl Display for Goal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::AtLeast(limit) => write!(f, "at least {limit}"),
            Self::AtMost(limit) => write!(f, "at most {limit}"),
        }
    }
}

/// Prints the benchmark's lines, and remembers which rows missed a goal.
#[derive(Default)]
pub(super) struct Report {
    current_row: &'static str,
    /// The row of each goal that was missed.
    missed: Vec<&'static str>,
}

impl Report {
    /// Makes the lines that follow belong to this row.
    pub(super) fn start_row(&mut self, row: &'static str) {
        self.current_row = row;
    }

    /// Prints a line that has no goal.
    pub(super) fn note(&self, text: &str) {
        self.print_line("", text);
    }

    /// Prints a line about a goal that the caller has checked, and which `text` must state.
    pub(super) fn check(&mut self, is_met: bool, text: &str) {
        if is_met {
            self.print_line("met", text);
        } else {
            self.miss(text);
        }
    }

    /// Checks a figure against its goal, and prints `context: value unit (goal: …)`.
    pub(super) fn figure(&mut self, context: &str, value: f64, unit: &str, goal: Goal) {
        let text = format!("{context}: {value:.2} {unit} (goal: {goal})");
        self.check(goal.is_met_by(value), &text);
    }

    /// Reports that the row could not be measured, which counts as a missed goal.
    pub(super) fn fail(&mut self, error: &dyn Display) {
        self.miss(&format!("error: {error}"));
    }

    /// Fails if any row missed a goal.
    pub(super) fn finish(mut self) -> Result {
        self.missed.dedup();
        if !self.missed.is_empty() {
            return Err(format!("goals missed in: {}", self.missed.join(", ")).into());
        }
        Ok(())
    }

    fn miss(&mut self, text: &str) {
        self.print_line("MISSED", text);
        self.missed.push(self.current_row);
    }

    fn print_line(&self, status: &str, text: &str) {
        println!("{:<12} {status:<6}  {text}", self.current_row);
    }
}

/// The size of these files together.
pub(super) fn megabytes(files: &[PathBuf]) -> Result<f64> {
    let mut bytes = 0;
    for file in files {
        bytes += fs::metadata(file)?.len();
    }
    Ok(f64::from(u32::try_from(bytes)?) / 1e6)
}

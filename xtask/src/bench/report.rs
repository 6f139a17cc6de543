//! Prints each figure as soon as it is known, and whether it meets its goal.

use std::fmt::Display;
use std::fs;
use std::path::PathBuf;

use crate::Result;

#[derive(Clone, Copy)]
pub(super) enum Goal {
    AtLeast(f64),
    AtMost(f64),
}

#[derive(Default)]
pub(super) struct Report {
    row: &'static str,
    missed: Vec<&'static str>,
}

impl Report {
    pub(super) fn start(&mut self, row: &'static str) {
        self.row = row;
    }

    /// A figure without a goal.
    pub(super) fn note(&self, text: impl Display) {
        println!("{:<12} {:<6}  {text}", self.row, "");
    }

    pub(super) fn check(&mut self, met: bool, text: impl Display) {
        println!(
            "{:<12} {:<6}  {text}",
            self.row,
            if met { "met" } else { "MISSED" }
        );
        self.missed.extend((!met).then_some(self.row));
    }

    /// Prints "`context`: `value` `unit`" and the goal.
    pub(super) fn figure(&mut self, context: impl Display, value: f64, unit: &str, goal: Goal) {
        let (met, side, limit) = match goal {
            Goal::AtLeast(limit) => (value >= limit, "least", limit),
            Goal::AtMost(limit) => (value <= limit, "most", limit),
        };
        self.check(
            met,
            format_args!("{context}: {value:.2} {unit} (goal: at {side} {limit})"),
        );
    }

    /// A row that could not be measured.
    pub(super) fn fail(&mut self, error: &dyn Display) {
        self.check(false, format_args!("error: {error}"));
    }

    pub(super) fn finish(mut self) -> Result {
        self.missed.dedup();
        if self.missed.is_empty() {
            Ok(())
        } else {
            Err(format!("goals missed in: {}", self.missed.join(", ")).into())
        }
    }
}

/// The size of these files together.
pub(super) fn megabytes(files: &[PathBuf]) -> Result<f64> {
    let bytes = files
        .iter()
        .map(|file| Ok(fs::metadata(file)?.len()))
        .sum::<Result<u64>>()?;
    Ok(f64::from(u32::try_from(bytes)?) / 1e6)
}

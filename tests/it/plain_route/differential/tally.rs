//! Counting the cases in which each shortcut really ran.

use std::fmt;

use super::package::Case;
use crate::plain_route::report::{HIP_HEADER, Report, WRAPPER_HEADER};

/// Numbers of cases.
#[derive(Default)]
pub(super) struct Tally {
    pub(super) cases: usize,
    any_pch: usize,
    hip_pch: usize,
    hip_pch_past_condition: usize,
    frontend: usize,
    early_stop: usize,
    collapsed_unseen: usize,
    collapsed_after_preprocessing: usize,
    kept_exact: usize,
}

impl Tally {
    pub(super) fn add(&mut self, report: &Report, after_edit: &Report, case: &Case) {
        let source = &case.name;
        self.cases += 1;
        self.any_pch += usize::from(report.had_precompiled(source, WRAPPER_HEADER));
        let had_hip = report.had_precompiled(source, HIP_HEADER);
        self.hip_pch += usize::from(had_hip);
        self.hip_pch_past_condition += usize::from(had_hip && case.has_conditional_includes);
        self.early_stop += usize::from(after_edit.stopped_early(source));
        self.frontend += usize::from(report.used_frontend(source));
        match (report.is_collapsed(source), report.was_preprocessed(source)) {
            (true, false) => self.collapsed_unseen += 1,
            (true, true) => self.collapsed_after_preprocessing += 1,
            (false, true) => self.kept_exact += 1,
            (false, false) => {}
        }
    }

    /// Demands about half of the share that each shortcut has in a long run.
    pub(super) fn assert_fair_shares(&self) {
        let shares = [
            ("a precompiled header", self.any_pch, 20),
            ("HIP's header precompiled", self.hip_pch, 8),
            ("that past a condition", self.hip_pch_past_condition, 2),
            ("the direct front end", self.frontend, 40),
            ("an early stop", self.early_stop, 25),
            ("a generic without preprocessing", self.collapsed_unseen, 20),
            (
                "a generic after preprocessing",
                self.collapsed_after_preprocessing,
                2,
            ),
            ("exact chips after preprocessing", self.kept_exact, 8),
        ];
        for (shortcut, count, percent) in shares {
            assert!(
                count * 100 >= self.cases * percent,
                "under {percent}% of the cases had {shortcut}: {self}"
            );
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{} cases agree with the plain route", self.cases)?;
        writeln!(
            out,
            "{:6} had a precompiled header, {} of them with HIP's, and {} of those past a condition",
            self.any_pch, self.hip_pch, self.hip_pch_past_condition
        )?;
        writeln!(out, "{:6} stopped early after an edit", self.early_stop)?;
        writeln!(out, "{:6} took the direct front end", self.frontend)?;
        writeln!(
            out,
            "{:6} were collapsed without preprocessing",
            self.collapsed_unseen
        )?;
        writeln!(
            out,
            "{:6} were collapsed after preprocessing",
            self.collapsed_after_preprocessing
        )?;
        write!(
            out,
            "{:6} were kept exact after preprocessing",
            self.kept_exact
        )
    }
}

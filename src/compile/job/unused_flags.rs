//! The warning for a flag that has no effect on a source.
//!
//! Clang reports the flags that one run leaves unused. That is normal for a device flag in the host
//! pass, or for an `-Xarch_` of another image. Only a flag that every pass leaves unused is worth a
//! warning.

use super::diagnostics::is_about_unused_flag;
use crate::config::flags::{Flag, FlagKind, GivenBy};
use crate::error::Problem;

/// What the compiler said in one pass over a source.
#[derive(Clone, Copy)]
pub(super) struct PassOutput<'a> {
    pub(super) is_host: bool,
    pub(super) stderr: &'a str,
}

/// One warning for each of the user's flags that none of these passes used.
pub(super) fn warnings<'a>(
    flags: impl Iterator<Item = &'a Flag>,
    passes: &[PassOutput<'_>],
) -> Vec<Problem> {
    let mut warnings = Vec::new();
    for flag in flags.filter(|flag| matches!(flag.given_by, GivenBy::User | GivenBy::Cxxflags)) {
        let given_to: Vec<_> = passes
            .iter()
            .filter(|pass| pass.is_host || flag.reaches_device())
            .collect();
        if given_to.is_empty()
            || !given_to
                .iter()
                .all(|pass| is_reported_unused(flag, pass.stderr))
        {
            continue;
        }
        warnings.push(
            Problem::new(format!(
                "the flag `{flag}` in {} has no effect: the compiler does not use it",
                flag.origin
            ))
            .with_help(fix_for(flag)),
        );
    }
    warnings
}

/// Whether the compiler warned in `stderr` that it did not use this flag.
fn is_reported_unused(flag: &Flag, stderr: &str) -> bool {
    // Clang puts spaces where it sees fit, as in `-u se_fast_math`.
    let spelling = flag.to_string().replace(' ', "");
    // An unknown flag may have a value, which we took for another flag.
    let closing_quote = if flag.kind == FlagKind::Unknown {
        ""
    } else {
        "'"
    };
    let (quoted, bare) = (
        format!("'{spelling}{closing_quote}"),
        format!("warning:{spelling}:"),
    );
    let mut reports = stderr
        .lines()
        .filter(|line| is_about_unused_flag(line))
        .map(|line| line.replace(' ', ""));
    reports.any(|report| report.contains(&quoted) || report.contains(&bare))
}

/// The help for a flag that has no effect.
fn fix_for(flag: &Flag) -> &'static str {
    if flag.target().is_some() {
        "after `-Xarch_`, write a listed target in full, with its xnack and sramecc settings"
    } else if flag.to_string() == "-use_fast_math" {
        "clang's flag for that is `-ffast-math`"
    } else {
        "remove it, or write it as clang does"
    }
}

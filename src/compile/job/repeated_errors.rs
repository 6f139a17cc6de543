//! Joining the errors of many jobs for `--keep-going`, so that each is shown once.
//!
//! Most errors are the same for every image of a source, and one in a header is the same for every
//! source that includes it.

use std::collections::BTreeSet;

use super::diagnostics::diagnostics_in;
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::lists::{comma_separated, distinct};

/// Fails with what is new in each error, if there is any. Each comes with its source as it is shown.
pub(crate) fn fail_with_each_once(failures: Vec<(String, Error)>) -> Result<()> {
    let mut shown = BTreeSet::new();
    let mut named = BTreeSet::new();
    let mut problems = Vec::new();
    let sources = distinct(failures.iter().map(|(source, _)| source.clone()));
    for (source, error) in failures {
        for problem in error.into_problems() {
            if let Some(message) = without_repeats(problem.message(), &mut shown) {
                named.insert(source.clone());
                problems.push(problem.with_message(message));
            }
        }
    }
    if sources.len() > 1 {
        let list = comma_separated(&sources);
        let mut summary =
            Problem::new(format!("{} sources did not compile: {list}", sources.len()));
        if named.len() < sources.len() {
            summary = summary.with_note("an error that several of them have is shown once");
        }
        problems.push(summary);
    }
    Error::if_any(ErrorKind::Compile, problems)
}

/// A message without the diagnostics that have been `shown`, unless that leaves none of its errors.
///
/// Its first line says what failed, and the rest is the compiler's.
fn without_repeats(message: &str, shown: &mut BTreeSet<String>) -> Option<String> {
    let (what, of_compiler) = message.split_once('\n').unwrap_or((message, ""));
    let mut diagnostics = diagnostics_in(of_compiler);
    let had_error = diagnostics.iter().any(|it| it.contains("error: "));
    diagnostics.retain(|diagnostic| shown.insert(diagnostic.headline().to_owned()));
    if had_error && !diagnostics.iter().any(|it| it.contains("error: ")) {
        return None;
    }
    let lines = diagnostics.iter().flat_map(|it| it.lines.iter().copied());
    let all: Vec<_> = [what].into_iter().chain(lines).collect();
    Some(all.join("\n"))
}

//! Numbers and lists as the command words them.

use std::fmt::Display;

use crate::lists::comma_separated;

/// How many sources are named above a table that holds for all of them.
pub(crate) const SOURCES_SHOWN: usize = 12;

/// A number with its noun, such as `1 bundle` or `2 bundles`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    if number == 1 {
        format!("1 {noun}")
    } else {
        format!("{number} {noun}s")
    }
}

/// Lists at most `limit` items and counts the rest, as in `a, b and 5 more`.
pub(crate) fn shortened_list(items: impl ExactSizeIterator<Item: Display>, limit: usize) -> String {
    let left_out = items.len().saturating_sub(limit);
    let shown = comma_separated(items.take(limit));
    if left_out == 0 {
        shown
    } else {
        format!("{shown} and {left_out} more")
    }
}

/// Each item as a string, for an array in a JSON report.
pub(crate) fn to_strings(items: &[impl Display]) -> Vec<String> {
    items.iter().map(ToString::to_string).collect()
}

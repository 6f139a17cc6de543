//! Where a PCH pays.
//!
//! The prefixes of the sources that share a recipe form a tree. Its root is clang's wrapper header,
//! which precedes every source. A PCH is made where the tree branches, on top of the one before it.

use std::collections::BTreeMap;

use super::known::{self, KnownHeader};

/// How many sources must share a PCH for it to pay.
pub(super) const MIN_JOBS: usize = 2;

/// The lists of headers to precompile after the root. Each comes after those that it starts with.
pub(super) fn branch_points(prefixes: &[&[KnownHeader]]) -> Vec<Vec<KnownHeader>> {
    let mut sharers = BTreeMap::<&[KnownHeader], usize>::new();
    for prefix in prefixes {
        for length in 1..=prefix.len() {
            *sharers.entry(&prefix[..length]).or_default() += 1;
        }
    }

    let mut points: Vec<Vec<KnownHeader>> = Vec::new();
    let mut sorted = sharers.into_iter().peekable();
    while let Some((headers, count)) = sorted.next() {
        let all_go_on = sorted
            .peek()
            .is_some_and(|(next, next_count)| next.starts_with(headers) && *next_count == count);
        if count < MIN_JOBS || all_go_on {
            continue;
        }
        let useful = without_cheap_end(headers);
        if !useful.is_empty() && !points.iter().any(|point| point == useful) {
            points.push(useful.to_vec());
        }
    }
    points.sort();
    points
}

fn without_cheap_end(headers: &[KnownHeader]) -> &[KnownHeader] {
    let length = headers
        .iter()
        .rposition(|header| !known::is_cheap(header))
        .map_or(0, |last| last + 1);
    &headers[..length]
}

/// The last of the branch points that `headers` starts with, or else the root, which is empty.
pub(super) fn longest_start_of<'a>(headers: &[KnownHeader], points: &'a [Vec<KnownHeader>]) -> &'a [KnownHeader] {
    points
        .iter()
        .rfind(|point| headers.starts_with(point))
        .map_or(&[], Vec::as_slice)
}

#[cfg(test)]
mod tests {
    use super::{branch_points, longest_start_of};

    #[test]
    fn a_pch_ends_where_its_sharers_part() {
        let points = branch_points(&[
            &["a", "b", "c"],
            &["a", "b", "c", "d"],
            &["a", "b", "e"],
            &["f"],
        ]);
        assert_eq!(points, [&["a", "b"][..], &["a", "b", "c"]]);
        assert_eq!(
            longest_start_of(&["a", "b", "c", "d"], &points),
            ["a", "b", "c"]
        );
        assert_eq!(longest_start_of(&["a", "b", "e"], &points), ["a", "b"]);
        assert!(longest_start_of(&["a"], &points).is_empty());
    }

    #[test]
    fn cheap_headers_get_no_pch_of_their_own() {
        let points = branch_points(&[
            &["a"],
            &["a", "stdint.h"],
            &["a", "stdint.h", "b"],
            &["a", "stdint.h", "b"],
        ]);
        assert_eq!(points, [&["a"][..], &["a", "stdint.h", "b"]]);
        assert_eq!(
            branch_points(&[&["a", "stdint.h"], &["a", "stdint.h"]]),
            [["a"]]
        );
    }
}

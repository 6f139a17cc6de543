//! Finds the "did you mean" for a message about an unknown name.

/// The candidate that is the fewest edits away from `text`, unless even that one is too different
/// for `text` to be a typo of it. Candidates are compared in lower case.
///
/// In a tie, a candidate that `text` starts with wins, and otherwise the first one.
pub(crate) fn nearest<'a>(
    text: &str,
    candidates: impl Iterator<Item = &'a str>,
) -> Option<&'a str> {
    let max_edits = text.len().div_ceil(3);
    let mut close_candidates = Vec::new();
    for name in candidates {
        if name.len().abs_diff(text.len()) > max_edits {
            continue;
        }
        let edits = strsim::osa_distance(text, &name.to_ascii_lowercase());
        if edits <= max_edits {
            close_candidates.push(CloseCandidate { name, edits });
        }
    }
    let best = close_candidates
        .iter()
        .min_by_key(|candidate| (candidate.edits, !text.starts_with(candidate.name)))?;
    Some(best.name)
}

struct CloseCandidate<'a> {
    name: &'a str,
    edits: usize,
}

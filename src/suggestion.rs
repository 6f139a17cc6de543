//! The "did you mean" of every message about an unknown name.

/// The candidate that is fewest edits away, unless that is too far for a slip. One that `text`
/// begins with wins a tie.
pub(crate) fn nearest<'a>(
    text: &str,
    candidates: impl Iterator<Item = &'a str>,
) -> Option<&'a str> {
    let limit = text.len().div_ceil(3);
    candidates
        .filter(|name| name.len().abs_diff(text.len()) <= limit)
        .map(|name| (strsim::osa_distance(text, &name.to_ascii_lowercase()), name))
        .filter(|&(distance, _)| distance <= limit)
        .min_by_key(|&(distance, name)| (distance, !text.starts_with(name)))
        .map(|(_, name)| name)
}

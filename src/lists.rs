//! Small operations on lists that are used throughout the crate.

use std::fmt;

/// The items without their repeats, in the order of first appearance.
pub(crate) fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}

/// The items in sets that have the same key, each with that key, in the order of first appearance.
#[cfg(feature = "cli")]
pub(crate) fn grouped_by<T, K: PartialEq>(
    items: impl IntoIterator<Item = T>,
    key_of: impl Fn(&T) -> K,
) -> Vec<(K, Vec<T>)> {
    let mut sets: Vec<(K, Vec<T>)> = Vec::new();
    for item in items {
        let key = key_of(&item);
        match sets.iter_mut().find(|(known, _)| *known == key) {
            Some((_, set)) => set.push(item),
            None => sets.push((key, vec![item])),
        }
    }
    sets
}

/// The items as a comma-separated list for a message.
pub(crate) fn comma_separated<T: fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    let texts: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    texts.join(", ")
}

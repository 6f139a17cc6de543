//! A set in a sorted vector.

use std::borrow::Borrow;

use super::order::Order;

/// A set whose methods do what those of `BTreeSet` do. An insertion moves all later items, so a
/// large set is best made with `collect`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SortedSet<T> {
    pub(super) items: Vec<T>,
}

impl<T> Default for SortedSet<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> SortedSet<T> {
    pub(crate) const fn new() -> Self {
        Self { items: Vec::new() }
    }

    pub(crate) fn len(&self) -> usize {
        self.items.len()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    pub(crate) fn iter(&self) -> std::slice::Iter<'_, T> {
        self.items.iter()
    }

    pub(crate) fn retain(&mut self, keep: impl FnMut(&T) -> bool) {
        self.items.retain(keep);
    }
}

impl<T: Ord> SortedSet<T> {
    /// The index of an item, or else the index at which it belongs.
    pub(super) fn search<Q: Ord + ?Sized>(&self, item: &Q) -> Result<usize, usize>
    where
        T: Borrow<Q>,
    {
        self.items.binary_search_by(|own| own.borrow().cmp(item))
    }

    pub(crate) fn contains<Q: Ord + ?Sized>(&self, item: &Q) -> bool
    where
        T: Borrow<Q>,
    {
        self.search(item).is_ok()
    }

    /// Adds an item, and returns whether it is new.
    pub(crate) fn insert(&mut self, item: T) -> bool {
        let Err(index) = self.search(&item) else {
            return false;
        };
        self.items.insert(index, item);
        true
    }

    /// The items that `other` lacks.
    pub(crate) fn difference<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a T> {
        self.iter().filter(|item| !other.contains(item))
    }
}

impl<T: Ord> FromIterator<T> for SortedSet<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut items = Vec::from_iter(items);
        items.order();
        items.dedup();
        Self { items }
    }
}

impl<T: Ord> Extend<T> for SortedSet<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        for item in items {
            self.insert(item);
        }
    }
}

impl<T> IntoIterator for SortedSet<T> {
    type Item = T;
    type IntoIter = std::vec::IntoIter<T>;

    fn into_iter(self) -> Self::IntoIter {
        self.items.into_iter()
    }
}

impl<'a, T> IntoIterator for &'a SortedSet<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

#[cfg(test)]
#[expect(clippy::disallowed_types, reason = "it defines what is right")]
mod tests {
    use std::collections::BTreeSet;

    use super::SortedSet;

    proptest::proptest! {
        #[test]
        fn it_agrees_with_the_set_of_std(collected: Vec<u8>, inserted: Vec<u8>) {
            let mut ours = SortedSet::from_iter(collected.clone());
            let mut of_std = BTreeSet::from_iter(collected);
            let (ours_before, of_std_before) = (ours.clone(), of_std.clone());
            for item in inserted {
                assert_eq!(ours.contains(&item), of_std.contains(&item));
                assert_eq!(ours.insert(item), of_std.insert(item));
            }
            assert!(ours.iter().eq(&of_std));
            assert!(ours.difference(&ours_before).eq(of_std.difference(&of_std_before)));
        }
    }
}

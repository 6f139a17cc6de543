//! A map in two vectors, in the order of its keys.

use std::borrow::Borrow;
use std::iter::Zip;
use std::ops::Index;
use std::{slice, vec};

use super::set::SortedSet;

/// A map whose methods do what those of `BTreeMap` do. An insertion moves all later entries.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SortedMap<K, V> {
    keys: SortedSet<K>,
    /// The value of each key, at the key's index.
    values: Vec<V>,
}

/// The place of a key in a map, which may have no value yet.
pub(crate) struct Entry<'a, K, V> {
    map: &'a mut SortedMap<K, V>,
    key: K,
}

impl<K, V> Default for SortedMap<K, V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K, V> SortedMap<K, V> {
    pub(crate) fn new() -> Self {
        Self {
            keys: SortedSet::new(),
            values: Vec::new(),
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.values.len()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    pub(crate) fn iter(&self) -> Zip<slice::Iter<'_, K>, slice::Iter<'_, V>> {
        self.keys.iter().zip(&self.values)
    }

    pub(crate) fn keys(&self) -> slice::Iter<'_, K> {
        self.keys.iter()
    }

    pub(crate) fn values(&self) -> slice::Iter<'_, V> {
        self.values.iter()
    }

    pub(crate) fn values_mut(&mut self) -> slice::IterMut<'_, V> {
        self.values.iter_mut()
    }

    pub(crate) fn into_values(self) -> vec::IntoIter<V> {
        self.values.into_iter()
    }

    pub(crate) fn into_keys(self) -> vec::IntoIter<K> {
        self.keys.into_iter()
    }

    pub(crate) fn entry(&mut self, key: K) -> Entry<'_, K, V> {
        Entry { map: self, key }
    }

    fn insert_at(&mut self, index: usize, key: K, value: V) {
        self.keys.items.insert(index, key);
        self.values.insert(index, value);
    }
}

impl<K: Ord, V> SortedMap<K, V> {
    pub(crate) fn contains_key<Q: Ord + ?Sized>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.keys.contains(key)
    }

    pub(crate) fn get<Q: Ord + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        Some(&self.values[self.keys.search(key).ok()?])
    }

    pub(crate) fn get_mut<Q: Ord + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
    {
        Some(&mut self.values[self.keys.search(key).ok()?])
    }

    /// Sets the value of a key, and returns the one that it had.
    pub(crate) fn insert(&mut self, key: K, value: V) -> Option<V> {
        match self.keys.search(&key) {
            Ok(index) => Some(std::mem::replace(&mut self.values[index], value)),
            Err(index) => {
                self.insert_at(index, key, value);
                None
            }
        }
    }

    pub(crate) fn remove<Q: Ord + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        let index = self.keys.search(key).ok()?;
        self.keys.items.remove(index);
        Some(self.values.remove(index))
    }
}

impl<'a, K: Ord, V> Entry<'a, K, V> {
    pub(crate) fn or_insert_with(self, make: impl FnOnce() -> V) -> &'a mut V {
        let index = match self.map.keys.search(&self.key) {
            Ok(index) => index,
            Err(index) => {
                self.map.insert_at(index, self.key, make());
                index
            }
        };
        &mut self.map.values[index]
    }

    pub(crate) fn or_insert(self, value: V) -> &'a mut V {
        self.or_insert_with(|| value)
    }

    pub(crate) fn or_default(self) -> &'a mut V
    where
        V: Default,
    {
        self.or_insert_with(V::default)
    }
}

impl<K: Ord + Borrow<Q>, Q: Ord + ?Sized, V> Index<&Q> for SortedMap<K, V> {
    type Output = V;

    fn index(&self, key: &Q) -> &V {
        self.get(key).expect("the map has this key")
    }
}

impl<K: Ord, V> FromIterator<(K, V)> for SortedMap<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        let mut map = Self::new();
        map.extend(entries);
        map
    }
}

impl<K: Ord, V> Extend<(K, V)> for SortedMap<K, V> {
    fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, entries: I) {
        for (key, value) in entries {
            self.insert(key, value);
        }
    }
}

impl<K, V> IntoIterator for SortedMap<K, V> {
    type Item = (K, V);
    type IntoIter = Zip<vec::IntoIter<K>, vec::IntoIter<V>>;

    fn into_iter(self) -> Self::IntoIter {
        self.keys.into_iter().zip(self.values)
    }
}

impl<'a, K, V> IntoIterator for &'a SortedMap<K, V> {
    type Item = (&'a K, &'a V);
    type IntoIter = Zip<slice::Iter<'a, K>, slice::Iter<'a, V>>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

#[cfg(test)]
#[expect(clippy::disallowed_types, reason = "it defines what is right")]
mod tests {
    use std::collections::BTreeMap;

    use super::SortedMap;

    proptest::proptest! {
        #[test]
        fn it_agrees_with_the_map_of_std(steps: Vec<(u8, u8)>) {
            let (mut ours, mut of_std) = (SortedMap::new(), BTreeMap::new());
            for (key, value) in steps {
                let key = key % 16;
                match value % 4 {
                    0 => assert_eq!(ours.insert(key, value), of_std.insert(key, value)),
                    1 => assert_eq!(ours.remove(&key), of_std.remove(&key)),
                    2 => assert_eq!(ours.get(&key), of_std.get(&key)),
                    _ => assert_eq!(
                        ours.entry(key).or_insert(value),
                        of_std.entry(key).or_insert(value)
                    ),
                }
            }
            assert!(ours.iter().eq(&of_std));
        }
    }
}

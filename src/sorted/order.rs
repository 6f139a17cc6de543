//! Sorting, with one copy of the algorithm for all types.

use std::cmp::Ordering;

/// The stable sorts of a slice, under other names.
pub(crate) trait Order<T> {
    /// Like `sort_by`.
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    /// Like `sort_by_key`.
    fn order_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.order_by(|a, b| key(a).cmp(&key(b)));
    }

    /// Like `sort`.
    fn order(&mut self)
    where
        T: Ord,
    {
        self.order_by(T::cmp);
    }
}

impl<T> Order<T> for [T] {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        for (a, b) in swaps_that_sort(self.len(), &|a, b| compare(&self[a], &self[b])) {
            self.swap(a, b);
        }
    }
}

/// The swaps that sort a list, given a comparison of the items at two indices.
fn swaps_that_sort(
    length: usize,
    compare: &dyn Fn(usize, usize) -> Ordering,
) -> Vec<(usize, usize)> {
    // For each place, the index of the item that belongs there.
    let mut wanted: Vec<usize> = (0..length).collect();
    #[expect(clippy::disallowed_methods, reason = "this is the one copy")]
    wanted.sort_by(|a, b| compare(*a, *b));

    // The item from `start` is passed along its cycle, and each swap fills one place for good.
    let mut swaps = Vec::new();
    for start in 0..length {
        let mut place = start;
        while wanted[place] != start {
            let from = std::mem::replace(&mut wanted[place], place);
            swaps.push((place, from));
            place = from;
        }
        wanted[place] = place;
    }
    swaps
}

#[cfg(test)]
#[expect(clippy::disallowed_methods, reason = "they define what is right")]
mod tests {
    use super::Order;

    proptest::proptest! {
        #[test]
        fn it_agrees_with_the_stable_sort_of_std(mut ours: Vec<(u8, u8)>) {
            let mut of_std = ours.clone();
            of_std.sort_by_key(|pair| pair.0 % 8);
            ours.order_by_key(|pair| pair.0 % 8);
            assert_eq!(ours, of_std);
        }
    }
}

//! The order of a bundle's entries.

use std::cmp::Ordering;

use crate::target::Target;

/// Orders the entries of a bundle: all chips, then all generics, each in the order of [`Target`].
///
/// Generics come last because older runtimes, such as HIP 6.4, take the first entry that fits a
/// GPU.
pub(crate) fn entry_order(a: &Target, b: &Target) -> Ordering {
    let generics_last = a.is_generic().cmp(&b.is_generic());
    generics_last.then_with(|| a.cmp(b))
}

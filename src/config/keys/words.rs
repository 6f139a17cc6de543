//! The words in which the table of settings gives each kind of value to a record.

use std::collections::BTreeMap;

use super::wave::WaveRequest;
use crate::config::given::value::Given;

/// One word for each item.
pub(in crate::config) fn of(items: impl IntoIterator<Item: ToString>) -> Vec<String> {
    items.into_iter().map(|item| item.to_string()).collect()
}

/// One word for each value, without the place that gave it.
pub(in crate::config) fn of_given<'a, T: ToString + 'a>(
    items: impl IntoIterator<Item = &'a Given<T>>,
) -> Vec<String> {
    of(items.into_iter().map(|given| given.value.to_string()))
}

pub(in crate::config) fn of_switch(is_on: bool) -> Vec<String> {
    of(is_on.then_some(true))
}

pub(in crate::config) fn unless_default<T: Default + PartialEq + ToString>(
    value: &T,
) -> Vec<String> {
    of((*value != T::default()).then(|| value.to_string()))
}

/// `NAME=VALUE` for each pair.
pub(in crate::config) fn of_pairs(pairs: &BTreeMap<String, String>) -> Vec<String> {
    of(pairs.iter().map(|(name, value)| format!("{name}={value}")))
}

/// Like [`of_pairs`], without the places that gave the values.
pub(in crate::config) fn of_given_pairs<T: std::fmt::Display>(
    pairs: &BTreeMap<String, Given<T>>,
) -> Vec<String> {
    of(pairs
        .iter()
        .map(|(name, given)| format!("{name}={}", given.value)))
}

pub(in crate::config) fn of_wave_size(request: Option<&Given<WaveRequest>>) -> Vec<String> {
    request.map(|given| given.value.words()).unwrap_or_default()
}

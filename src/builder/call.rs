//! Values that know which line of the user's code gave them.
//!
//! Every function between the user's call and these must have `#[track_caller]`. Otherwise an error
//! would name a line of this crate.

use std::panic::Location;
use std::path::Path;

use crate::config::{Given, Origin, SettingEntry, Value, entry};
use crate::sys::fs;

/// A value from the user's call.
#[track_caller]
pub(super) fn given<T>(value: T) -> Given<T> {
    Given {
        value,
        origin: Origin::Builder(Location::caller()),
    }
}

/// A key and its value from the user's call.
#[track_caller]
pub(super) fn setting(key: &str, value: Value) -> SettingEntry {
    entry(key, value, Origin::Builder(Location::caller()))
}

/// An array of strings from the user's call.
#[track_caller]
pub(super) fn list(texts: impl IntoIterator<Item: AsRef<str>>) -> Value {
    let mut items = Vec::new();
    for text in texts {
        items.push(given(Value::Text(text.as_ref().to_owned())));
    }
    Value::List(items)
}

/// A path as the string that a manifest would have for it.
pub(super) fn path_value(path: impl AsRef<Path>) -> Value {
    Value::Text(fs::text(path.as_ref()))
}

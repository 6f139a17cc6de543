//! Keys that hold a table for each name: `features`, `profile`, `files` and `gpus`.

use super::problems::Problems;
use super::value::{Item, SettingEntry, Value};

/// The tables `KEY.NAME` among `entries`, in the order of their names, so that a tool that
/// rewrites the manifest cannot change the order of their settings.
pub(in crate::config) fn tables_under<'e>(
    key: &str,
    entries: &'e [SettingEntry],
    problems: &mut Problems,
) -> Vec<&'e SettingEntry> {
    let expected = format!("a table of settings for each name, as in `{key}.NAME.flags = […]`");
    let mut tables = Vec::new();
    for entry in entries.iter().filter(|entry| entry.key.value == key) {
        let Value::Table(named) = &entry.item.value else {
            problems.add_wrong_value(key, &entry.item, &expected);
            continue;
        };
        for table in named {
            if matches!(table.item.value, Value::Table(_)) {
                tables.push(table);
            } else {
                let name = format!("{key}.{}", table.key.value);
                problems.add_wrong_value(&name, &table.item, &expected);
            }
        }
    }
    tables.sort_by_key(|table| &table.key.value);
    tables
}

/// The parser of the keys `files` and `gpus`.
pub(in crate::config) fn add_tables(
    field: &mut Vec<SettingEntry>,
    key: &str,
    item: &Item,
    problems: &mut Problems,
) {
    let entry = [SettingEntry::new(key, item.clone())];
    field.extend(tables_under(key, &entry, problems).into_iter().cloned());
}

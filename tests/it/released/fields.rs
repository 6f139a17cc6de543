//! Holds JSON reports against the lists in the folder `fields`.
//!
//! A line of a list has a field's path, in which `[]` stands for each item of an array, and then its types, with `|`
//! between them. The field must have one of those types wherever it can occur. It must also have the first type at
//! least once, since an empty array or a `null` would hide a change. A last word `unseen` waives that for a value that
//! the tests cannot bring about, such as this machine's GPUs. Fields that no line names are free to come.

use serde_json::Value;

use super::fixture;

/// Demands every field of `fields/NAME.txt` from these reports of one command.
#[track_caller]
pub(super) fn assert_has_fields(name: &str, reports: &[Value]) {
    let list = std::fs::read_to_string(fixture::path(&format!("fields/{name}.txt"))).unwrap();
    let mut problems = Vec::new();
    for line in list.lines() {
        let words = fixture::words(line);
        let path = words[0].replace("[]", ".[]");
        let steps: Vec<_> = path.split('.').collect();
        let allowed: Vec<_> = words[1].split('|').collect();

        let mut found = Vec::new();
        for report in reports {
            assert_eq!(report["schema"], 1);
            found.extend(types_at(report, &steps));
        }
        // A parent that may be null or absent has a line of its own, which decides whether that is right.
        if has_optional_parent(&list, words[0]) {
            found.retain(|type_name| *type_name != NO_PARENT);
        }
        let is_allowed = found.iter().all(|type_name| allowed.contains(type_name));
        let is_seen = found.contains(&allowed[0]) || words.last() == Some(&"unseen");
        if !is_allowed || !is_seen {
            problems.push(format!("{} should be {}, and is {found:?}", words[0], words[1]));
        }
    }
    assert!(problems.is_empty(), "in the report of `{name}`:\n{}", problems.join("\n"));
}

/// Stands for the type of a field whose object or array is not there.
const NO_PARENT: &str = "without its parent";

fn has_optional_parent(list: &str, path: &str) -> bool {
    for line in list.lines() {
        let other = fixture::words(line)[0];
        if path.starts_with(&format!("{other}.")) || path.starts_with(&format!("{other}[]")) {
            return true;
        }
    }
    false
}

/// The type of each value that these steps lead to.
fn types_at(value: &Value, steps: &[&str]) -> Vec<&'static str> {
    let Some((&step, rest)) = steps.split_first() else {
        return vec![type_of(value)];
    };
    match value {
        Value::Array(items) if step == "[]" => items.iter().flat_map(|item| types_at(item, rest)).collect(),
        Value::Object(fields) if fields.contains_key(step) => types_at(&fields[step], rest),
        Value::Object(_) if rest.is_empty() => vec!["absent"],
        _ => vec![NO_PARENT],
    }
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_u64() => "integer",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

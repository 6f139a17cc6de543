//! The `defines` setting.

use super::flags::setting_behind_macro;
use super::problems::{Problems, is_one_line};
use super::value::{Given, Item, Value};

/// The names and values of a table, or of a list of `NAME` and `NAME=VALUE`.
pub(super) fn parse(item: &Item, problems: &mut Problems) -> Vec<(String, String)> {
    let mut defines = Vec::new();
    if let Value::Table(entries) = &item.value {
        for (name, given) in entries {
            let value = match &given.value {
                Value::Text(text) if is_one_line(text) => Some(text.clone()),
                Value::Number(text) if text.parse::<i128>().is_ok() => Some(text.clone()),
                // One spelling for each value, since `cargo package` keeps the value alone.
                Value::Number(text) => (text
                    .parse()
                    .ok()
                    .filter(|it: &f64| it.is_finite())
                    .map(|it| format!("{it:?}")))
                .or_else(|| {
                    problems.mismatch(&name.value, given, "a finite number, or C++ in a string")
                }),
                Value::Bool(value) => Some(u8::from(*value).to_string()),
                _ => problems.mismatch(
                    &name.value,
                    given,
                    "a number, a boolean or a string of one line",
                ),
            };
            defines.extend(value.map(|value| (name.clone(), value)));
        }
    } else {
        for text in problems.texts("defines", item) {
            let (name, value) = text.value.split_once('=').unwrap_or((&text.value, "1"));
            defines.push((text.with(name.to_owned()), value.to_owned()));
        }
    }
    defines
        .into_iter()
        .filter(|(name, _)| is_valid(name, problems))
        .map(|(name, value)| (name.value, value))
        .collect()
}

fn is_valid(given: &Given<String>, problems: &mut Problems) -> bool {
    let (name, parameters) = given.value.split_once('(').unwrap_or((&given.value, ")"));
    let is_name = name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c == '_' || c.is_alphanumeric());
    if !is_name
        || !parameters.ends_with(')')
        || parameters.contains('=')
        || !is_one_line(parameters)
    {
        problems.add(
            &given.origin,
            &format!("{:?} is not a macro name", given.value),
            "use letters, digits and `_`",
        );
    } else if let Some(fix) = setting_behind_macro(name) {
        problems.add(
            &given.origin,
            &format!("`{name}` is defined for each image and cannot be set"),
            fix,
        );
    } else {
        return true;
    }
    false
}

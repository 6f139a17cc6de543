//! The keys that shape the bindings: `skip-kernels`, `kernel-sets` and `rust-types`.

use std::collections::BTreeMap;

use crate::config::given::convert;
use crate::config::given::problems::Problems;
use crate::config::given::value::{Given, Item, SettingEntry, Value};

/// A name or a glob for kernels.
#[derive(Clone, Debug)]
pub(crate) struct KernelPattern(glob::Pattern);

impl KernelPattern {
    /// Whether it fits a kernel's symbol, or its name in C++ with or without a template's arguments.
    #[cfg(feature = "bindings")]
    pub(crate) fn fits(&self, symbol: &str, cxx_name: &str) -> bool {
        let names = [symbol, cxx_name, before_arguments(cxx_name)];
        names
            .iter()
            .any(|name| self.0.matches(&without_spaces(name)))
    }

    /// Whether it may fit a kernel of which we know only the symbol and the name without arguments.
    pub(crate) fn may_fit(&self, symbol: &str, name: &str) -> bool {
        let template = glob::Pattern::new(before_arguments(self.0.as_str()));
        self.0.matches(symbol) || template.is_ok_and(|template| template.matches(name))
    }

    fn parse(key: &str, text: &Given<String>, problems: &mut Problems) -> Option<Given<Self>> {
        match glob::Pattern::new(&without_spaces(&text.value)) {
            Ok(pattern) => Some(text.with(Self(pattern))),
            Err(error) => {
                let cause = format!("`{key}` cannot take {:?}: {}", text.value, error.msg);
                let fix = "write a kernel's name, with `*` for any text and `?` for one character";
                problems.add(&text.origin, &cause, fix);
                None
            }
        }
    }
}

impl std::fmt::Display for KernelPattern {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

fn before_arguments(cxx_name: &str) -> &str {
    cxx_name.split('<').next().unwrap_or(cxx_name)
}

/// C++ names are compared in this form, since compilers and people space them differently.
pub(crate) fn without_spaces(cxx_name: &str) -> String {
    cxx_name.split_whitespace().collect()
}

pub(in crate::config) fn add_patterns(
    field: &mut Vec<Given<KernelPattern>>,
    key: &str,
    item: &Item,
    problems: &mut Problems,
) {
    for text in convert::to_strings(key, item, problems) {
        field.extend(KernelPattern::parse(key, &text, problems));
    }
}

pub(in crate::config) fn add_sets(
    field: &mut BTreeMap<String, Given<KernelPattern>>,
    key: &str,
    item: &Item,
    problems: &mut Problems,
) {
    for (name, text) in pairs(key, item, r#"{ Gemv = "gemv" }"#, problems) {
        if !is_name_of_type(&name.value) {
            let cause = format!("{:?} cannot be the name of a set of kernels", name.value);
            let fix = "it becomes a Rust type, so use ASCII letters, digits and `_`, and start with \
                       a capital";
            problems.add(&name.origin, &cause, fix);
        } else if let Some(pattern) = KernelPattern::parse(key, &text, problems) {
            field.insert(name.value, pattern);
        }
    }
}

fn is_name_of_type(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_uppercase())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && name != "Self"
}

pub(in crate::config) fn add_rust_types(
    field: &mut BTreeMap<String, Given<String>>,
    key: &str,
    item: &Item,
    problems: &mut Problems,
) {
    for (cxx_name, rust_type) in pairs(key, item, r#"{ __half = "half::f16" }"#, problems) {
        if let Some(fix) = fix_for_rust_type(&rust_type.value) {
            let cause = format!("`{key}` cannot take the type {:?}", rust_type.value);
            problems.add(&rust_type.origin, &cause, fix);
            continue;
        }
        let cxx_name = without_spaces(&cxx_name.value);
        field.insert(cxx_name.trim_start_matches("::").to_owned(), rust_type);
    }
}

/// What to change, unless a text can only be a type, and means the same in any module.
fn fix_for_rust_type(text: &str) -> Option<&'static str> {
    if !has_only_parts_of_a_type(text) {
        return Some(
            "write a path such as \"half::f16\", or a pointer or an array; give any other type a \
             name in Rust first",
        );
    }
    let is_in_path = |c: char| c.is_alphanumeric() || "_:#".contains(c);
    let is_relative = |path: &str| match path.split_once("::") {
        Some((first, _)) => first == "self" || first == "super",
        None => path.starts_with(char::is_uppercase) && path != "Option",
    };
    let fix = "write each path in full, from `crate::` or from the name of a crate";
    text.split(|c| !is_in_path(c))
        .any(is_relative)
        .then_some(fix)
}

/// Whether a text has only paths, numbers, `*` and matching brackets, so that it cannot end the item
/// that we write it into.
fn has_only_parts_of_a_type(text: &str) -> bool {
    let mut open = Vec::new();
    for c in text.replace("r#", "").chars() {
        let is_allowed = match c {
            '<' | '[' => {
                open.push(c);
                true
            }
            '>' => open.pop() == Some('<'),
            ']' => open.pop() == Some('['),
            ',' => open.last() == Some(&'<'),
            ';' => open.last() == Some(&'['),
            _ => c.is_alphanumeric() || "_:* ".contains(c),
        };
        if !is_allowed {
            return false;
        }
    }
    open.is_empty() && !text.trim().is_empty()
}

/// The keys of a table with their values, each of which must be one string.
fn pairs(
    key: &str,
    item: &Item,
    example: &str,
    problems: &mut Problems,
) -> Vec<(Given<String>, Given<String>)> {
    let Value::Table(entries) = &item.value else {
        problems.add_wrong_value(key, item, &format!("a table such as `{example}`"));
        return Vec::new();
    };
    let mut pairs = Vec::new();
    for SettingEntry { key: name, item } in entries {
        match item.as_text() {
            Some(text) if convert::is_one_line(text) && convert::is_one_line(&name.value) => {
                pairs.push((name.clone(), item.with(text.trim().to_owned())));
            }
            _ => problems.add_wrong_value(
                &format!("{key}.{}", name.value),
                item,
                "a string of one line",
            ),
        }
    }
    pairs
}

#[cfg(test)]
mod tests {
    use super::fix_for_rust_type;

    #[test]
    fn only_a_type_with_whole_paths_is_written_into_rust() {
        for text in [
            "u16",
            "half::f16",
            "::half::f16",
            "crate::r#type::Pair<f32, crate::Half>",
            "[[f32; 4]; 2]",
            "*mut core::ffi::c_void",
        ] {
            assert_eq!(fix_for_rust_type(text), None, "{text}");
        }
        for text in [
            "",
            "Params",
            "super::Params",
            "[Params; 2]",
            "u8; fn f() {}",
            "u8 // rest",
            "[u8; 2",
            "u8>",
            "m!()",
        ] {
            assert!(fix_for_rust_type(text).is_some(), "{text}");
        }
    }
}

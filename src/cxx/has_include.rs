//! The headers that a file asks for with `__has_include`.
//!
//! A dependency file lists what was found, and not what was looked for in vain. Yet creating such a
//! header changes the compile, so its name has to come from the text.

use super::{find_all, is_name_byte};

/// The operators that look for a file. `__has_include_next` starts like the first.
pub(crate) const OPERATORS: [&str; 2] = ["__has_include", "__has_embed"];

/// What may stand before an operator that is only tested for, or given a fallback.
const FEATURE_TESTS: [&str; 6] = [
    "defined(",
    "defined (",
    "defined",
    "ifdef",
    "ifndef",
    "define",
];

/// The questions in one text.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Questions {
    /// The names that stand in quotes or angle brackets.
    pub(crate) names: Vec<String>,
    /// The first use of an operator in another way, such as with a macro, so that it may ask for
    /// any name.
    pub(crate) first_unknown: Option<Use>,
}

/// One of the places at which a text has an operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Use {
    pub(crate) operator: &'static str,
    /// How many uses of that operator come before it.
    pub(crate) index: usize,
}

/// Finds the questions in a text without line splices.
pub(crate) fn questions_in(text: &[u8]) -> Questions {
    let mut questions = Questions::default();
    for operator in OPERATORS {
        for (index, offset) in find_all(text, operator).into_iter().enumerate() {
            let line_start = text[..offset]
                .iter()
                .rposition(is_line_end)
                .map_or(0, |end| end + 1);
            let line_end = text[offset..]
                .iter()
                .position(is_line_end)
                .map_or(text.len(), |length| offset + length);
            let before = String::from_utf8_lossy(&text[line_start..offset]);
            let after = String::from_utf8_lossy(&text[offset + operator.len()..line_end]);
            let name = literal_operand(&after);
            questions.names.extend(name.map(str::to_owned));
            // In the body of a macro, the words between angle brackets may be parameters.
            let is_literal = name.is_some() && (is_quoted(&after) || is_condition(&before));
            if !is_literal && !is_feature_test(&before) && !is_in_line_comment(&before) {
                questions
                    .first_unknown
                    .get_or_insert(Use { operator, index });
            }
        }
    }
    questions
}

#[expect(
    clippy::trivially_copy_pass_by_ref,
    reason = "it is a predicate over a slice's items"
)]
fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

fn literal_operand(after: &str) -> Option<&str> {
    let operand = after
        .strip_prefix("_next")
        .unwrap_or(after)
        .trim_start()
        .strip_prefix('(')?
        .trim_start();
    let closing = if operand.starts_with('"') { '"' } else { '>' };
    let (name, _) = operand.strip_prefix(['"', '<'])?.split_once(closing)?;
    Some(name)
}

fn is_quoted(after: &str) -> bool {
    after
        .split_once('(')
        .is_some_and(|(_, operand)| operand.trim_start().starts_with('"'))
}

/// Whether the line is an `#if` or an `#elif`.
fn is_condition(before: &str) -> bool {
    let Some(directive) = before.trim_start().strip_prefix('#') else {
        return false;
    };
    ["if", "elif"]
        .iter()
        .any(|name| directive.trim_start().starts_with(name))
}

fn is_feature_test(before: &str) -> bool {
    let before = before.trim_end();
    FEATURE_TESTS.iter().any(|test| {
        let rest = before.strip_suffix(test);
        rest.is_some_and(|rest| !rest.bytes().next_back().is_some_and(is_name_byte))
    })
}

/// Whether the line is a `//` comment from its start, or from an `#endif` or `#else` on.
fn is_in_line_comment(before: &str) -> bool {
    let Some((code, comment)) = before.split_once("//") else {
        return false;
    };
    let code = code.replace([' ', '\t'], "");
    // If the line lies in a block comment or a raw string, that may end within it.
    let may_end_something = comment.contains("*/") || comment.contains('"');
    ["", "#endif", "#else"].contains(&code.as_str()) && !may_end_something
}

#[cfg(test)]
mod tests {
    use super::questions_in;

    #[test]
    fn literal_names_and_feature_tests_are_known() {
        let text = "#if defined(__has_include) && __has_include(<a.h>) || __has_include_next ( \
                    \"b/c.h\" )\n#ifndef __has_embed\n#define __has_embed(x) 0\n#endif  // \
                    __has_embed\n// Uses __has_include.\n";
        let questions = questions_in(text.as_bytes());
        assert_eq!(questions.names, ["a.h", "b/c.h"]);
        assert_eq!(questions.first_unknown, None);
    }

    #[test]
    fn any_other_use_may_ask_for_anything() {
        for text in [
            "#if __has_include(TUNED)",
            "#define HAS __has_include",
            "#define HAS(name) __has_include(<name>)",
            "#define undefined __has_include",
            "#if __has_include(/* which */ <a.h>)",
            "#if /*\n// */ __has_include(TUNED)",
            "// a\r#if __has_include(TUNED)",
        ] {
            assert!(
                questions_in(text.as_bytes()).first_unknown.is_some(),
                "{text}"
            );
        }
    }
}

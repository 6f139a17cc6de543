//! A guess at the comments, literals and directives of a file.
//!
//! Clang reads some texts otherwise. So this serves for advice and for the order of work, and never
//! decides a result.

use super::is_name_byte;

/// The text with spaces in place of comments, and of string and character literals unless
/// `keeps_literals`. Every byte keeps its offset, and every line its number.
pub(crate) fn blanked(text: &[u8], keeps_literals: bool) -> Vec<u8> {
    let (mut code, mut at) = (text.to_vec(), 0);
    while at + 1 < text.len() {
        let (end, is_literal) = match (text[at], text[at + 1]) {
            (b'/', b'/') => (end_of_line(text, at), false),
            (b'/', b'*') => (after(text, at + 2, b"*/"), false),
            (b'"', _) if matches!(word_before(text, at), b"R" | b"LR" | b"uR" | b"UR" | b"u8R") => {
                let open = after(text, at, b"(");
                (
                    after(
                        text,
                        open,
                        &[b")", &text[at + 1..open.max(at + 2) - 1], b"\""].concat(),
                    ),
                    true,
                )
            }
            // Within a number, a quote separates digits.
            (b'\'', _)
                if word_before(text, at)
                    .first()
                    .is_some_and(u8::is_ascii_digit) =>
            {
                (at + 1, true)
            }
            (b'"' | b'\'', _) => (end_of_literal(text, at), true),
            _ => {
                at += 1;
                continue;
            }
        };
        while at < end {
            if text[at] != b'\n' && !(is_literal && keeps_literals) {
                code[at] = b' ';
            }
            at += 1;
        }
    }
    code
}

/// The name or the number that ends at `at`.
fn word_before(text: &[u8], at: usize) -> &[u8] {
    let mut start = at;
    while start > 0 && (is_name_byte(text[start - 1]) || (text[start - 1] == b'\'' && start < at)) {
        start -= 1;
    }
    &text[start..at]
}

fn after(text: &[u8], mut at: usize, closing: &[u8]) -> usize {
    while at < text.len() {
        if text[at] == closing[0] && text[at..].starts_with(closing) {
            return at + closing.len();
        }
        at += 1;
    }
    text.len()
}

/// The end of the line, where a backslash joins it to the next.
fn end_of_line(text: &[u8], mut at: usize) -> usize {
    while at < text.len()
        && (text[at] != b'\n'
            || text[..at].trim_ascii_end().ends_with(b"\\") && !text[..at].ends_with(b"\n"))
    {
        at += 1;
    }
    at
}

/// A literal that is not closed, as in `#error don't`, ends with its line.
fn end_of_literal(text: &[u8], start: usize) -> usize {
    let mut at = start + 1;
    while at < text.len() && text[at] != text[start] && text[at] != b'\n' {
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    text.len().min(at + 1)
}

/// The name of a header, as a directive spells it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct HeaderName {
    pub(crate) name: String,
    pub(crate) is_quoted: bool,
}

impl HeaderName {
    /// The `"name"` or `<name>` at the start of `text`, and what follows it.
    pub(crate) fn parse(text: &str) -> Option<(Self, &str)> {
        let is_quoted = text.starts_with('"');
        let (name, rest) =
            text.strip_prefix(['"', '<'])?
                .split_once(if is_quoted { '"' } else { '>' })?;
        Some((
            Self {
                name: name.to_owned(),
                is_quoted,
            },
            rest,
        ))
    }
}

/// A line of code: a directive with its operand, or with an empty `directive` anything else.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Line {
    pub(crate) directive: String,
    pub(crate) operand: String,
}

impl Line {
    /// The header of a plain `#include`.
    pub(crate) fn included(&self) -> Option<HeaderName> {
        let (name, rest) =
            HeaderName::parse(&self.operand).filter(|_| self.directive == "include")?;
        rest.is_empty().then_some(name)
    }
}

/// The directives of a file, with one other line for each stretch of code between them.
pub(crate) fn outline(text: &[u8]) -> Vec<Line> {
    let code = blanked(
        text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text),
        true,
    );
    let code = String::from_utf8_lossy(&code)
        .replace("\\\r\n", "")
        .replace("\\\n", "");
    let mut lines = Vec::<Line>::new();
    for line in code.lines().map(str::trim).filter(|line| !line.is_empty()) {
        if let Some(rest) = line.strip_prefix('#').map(str::trim_start) {
            let (directive, operand) =
                rest.split_at(rest.bytes().take_while(|byte| is_name_byte(*byte)).count());
            lines.push(Line {
                directive: directive.to_owned(),
                operand: operand.trim().to_owned(),
            });
        } else if lines.last().is_none_or(|last| !last.directive.is_empty()) {
            lines.push(Line {
                directive: String::new(),
                operand: String::new(),
            });
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    #[test]
    fn comments_and_literals_hide_names() {
        let text = "a // b \\\n c\nd /* e\n f */ g \"h \\\" // i\" j 1'000 k '\"' l R\"x(m )\" \
                    n)x\" o\n#error don't p\nq";
        let code = String::from_utf8(blanked(text.as_bytes(), false)).unwrap();
        assert_eq!(
            code.split_whitespace().collect::<Vec<_>>().join(" "),
            "a d g j 1 000 k l R o #error don q"
        );
        assert_eq!(
            (code.len(), code.lines().count()),
            (text.len(), text.lines().count())
        );
    }

    #[test]
    fn a_name_before_a_quote_changes_nothing() {
        for line in [
            "\"%\" PTR\"y\"",
            "case'\"':",
            "u8'\"'",
            "0xAB'CD'EF",
            "u8R\"(\")\"",
        ] {
            let code = blanked(format!("{line} seen // \"\nnext").as_bytes(), false);
            let code = String::from_utf8(code).unwrap();
            assert_eq!(
                code.split_whitespace().rev().take(2).collect::<Vec<_>>(),
                ["next", "seen"],
                "{line}"
            );
        }
    }

    #[test]
    fn an_outline_keeps_directives_only() {
        let lines = outline(
            "\u{feff}/* a */ #  include \\\n <x.h> // b\r\nint a;\nint b;\n#pragma once".as_bytes(),
        );
        let pairs: Vec<_> = lines
            .iter()
            .map(|line| (line.directive.as_str(), line.operand.as_str()))
            .collect();
        assert_eq!(pairs, [("include", "<x.h>"), ("", ""), ("pragma", "once")]);
    }

    proptest::proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

        #[test]
        fn any_text_can_be_outlined(text in "[/*\"'R()\\\\\n#a ]{0,40}") {
            proptest::prop_assert_eq!(blanked(text.as_bytes(), false).len(), text.len());
            proptest::prop_assert!(outline(text.as_bytes()).len() <= text.lines().count());
        }
    }
}

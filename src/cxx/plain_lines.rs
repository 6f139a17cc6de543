//! The lines at the start of a file, for as long as they have one of a few plain forms.
//!
//! These forms mean the same to every C++ compiler under every flag. A line of any other form is
//! not interpreted: it ends the reading, even if it is harmless.

use super::raw_text::{BYTE_ORDER_MARK, is_name_byte};

/// A directive in a plain form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Directive<'a> {
    /// `#include <name>` or `#include "name"`.
    Include { name: &'a str, is_quoted: bool },
    /// `#define NAME`, perhaps with parameters and a value.
    Define(&'a str),
    /// `#ifndef NAME` or `#if !defined(NAME)`.
    IfUndefined(&'a str),
    /// `#endif`.
    EndIf,
    /// `#pragma once`.
    PragmaOnce,
}

/// The plain directives with which a file starts.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct PlainStart<'a> {
    /// Each with the number of its line.
    pub(crate) directives: Vec<(usize, Directive<'a>)>,
    /// The first other line, unless the rest of the file is comments and blank lines.
    pub(crate) end: Option<OtherLine>,
}

/// A line that has no plain form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct OtherLine {
    pub(crate) number: usize,
    /// Whether it begins as code does, and not as a directive or a comment.
    pub(crate) is_code: bool,
}

/// Reads directives, blank lines and comments up to the first line that is anything else.
pub(crate) fn read(text: &[u8]) -> PlainStart<'_> {
    let text = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
    let mut directives = Vec::new();
    let mut is_in_comment = false;
    let mut number = 0;
    for line in text.split(|byte| *byte == b'\n') {
        number += 1;
        match read_line(line, is_in_comment) {
            Some(PlainLine::Nothing) => is_in_comment = false,
            Some(PlainLine::OpenComment) => is_in_comment = true,
            Some(PlainLine::Directive(directive)) => directives.push((number, directive)),
            None => {
                let first = line.trim_ascii_start().first();
                let is_code = !is_in_comment && first.copied().is_some_and(is_name_byte);
                let end = Some(OtherLine { number, is_code });
                return PlainStart { directives, end };
            }
        }
    }
    let is_code = false;
    let end = is_in_comment.then_some(OtherLine { number, is_code });
    PlainStart { directives, end }
}

enum PlainLine<'a> {
    /// A blank line, or a comment that ends with the line.
    Nothing,
    /// A part of a comment that goes on in the next line.
    OpenComment,
    Directive(Directive<'a>),
}

fn read_line(line: &[u8], is_in_comment: bool) -> Option<PlainLine<'_>> {
    let line = standalone_line(line)?;
    if is_in_comment || line.starts_with(b"/*") {
        let comment = if is_in_comment { line } else { &line[2..] };
        return match comment.windows(2).position(|pair| pair == b"*/") {
            None => Some(PlainLine::OpenComment),
            // Nothing may follow the comment in its line.
            Some(end) => (end + 2 == comment.len()).then_some(PlainLine::Nothing),
        };
    }
    if line.is_empty() || line.starts_with(b"//") {
        return Some(PlainLine::Nothing);
    }
    parse_directive(line).map(PlainLine::Directive)
}

/// The line without the whitespace around it, if every compiler takes it as exactly one line.
///
/// That rules out a line that is spliced to the next, and one with a stray CR or another control
/// character.
fn standalone_line(line: &[u8]) -> Option<&[u8]> {
    let line = line.strip_suffix(b"\r").unwrap_or(line);
    let has_control_character = line
        .iter()
        .any(|byte| byte.is_ascii_control() && *byte != b'\t');
    if has_control_character {
        return None;
    }
    let line = line.trim_ascii();
    // `??/` is the trigraph for a backslash.
    if line.ends_with(b"\\") || line.ends_with(b"??/") {
        return None;
    }
    Some(line)
}

/// Reads a line that is a plain directive, perhaps with a comment after it.
fn parse_directive(line: &[u8]) -> Option<Directive<'_>> {
    let line = std::str::from_utf8(line).ok()?;
    let (keyword, operand) = split_name(line.strip_prefix('#')?)?;
    match keyword {
        "include" => parse_include(operand),
        "define" => parse_define(operand),
        "ifndef" => parse_ifndef(operand),
        "if" => parse_if(operand),
        "endif" => is_blank_or_comment(operand).then_some(Directive::EndIf),
        "pragma" => parse_pragma(operand),
        _ => None,
    }
}

/// Accepts `"name"` and `<name>`, if the name has only the usual characters of a path.
fn parse_include(operand: &str) -> Option<Directive<'_>> {
    let operand = operand.trim_ascii_start();
    let is_quoted = operand.starts_with('"');
    let closing = if is_quoted { '"' } else { '>' };
    let (name, rest) = operand.strip_prefix(['"', '<'])?.split_once(closing)?;
    let is_plain_name = name
        .chars()
        .all(|letter| letter.is_alphanumeric() || "_-+./".contains(letter));
    if !is_plain_name || !is_blank_or_comment(rest) {
        return None;
    }
    Some(Directive::Include { name, is_quoted })
}

/// Accepts a name with any parameters and value that are sure to end with the line.
fn parse_define(operand: &str) -> Option<Directive<'_>> {
    let (name, value) = split_name(operand)?;
    // A quote could open a raw string, and `/*` a comment. Either may go on in the next line.
    if value.contains('"') || value.contains("/*") {
        return None;
    }
    // To the compiler, another character could be part of the name, as in `A$B`.
    let is_whole_name = value.is_empty() || value.starts_with([' ', '\t', '(']);
    is_whole_name.then_some(Directive::Define(name))
}

fn parse_ifndef(operand: &str) -> Option<Directive<'_>> {
    let (name, rest) = split_name(operand)?;
    is_blank_or_comment(rest).then_some(Directive::IfUndefined(name))
}

/// Accepts only the condition `!defined(NAME)`.
fn parse_if(condition: &str) -> Option<Directive<'_>> {
    let argument = condition.trim_ascii_start().strip_prefix("!defined(")?;
    let (name, rest) = split_name(argument)?;
    let rest = rest.strip_prefix(')')?;
    is_blank_or_comment(rest).then_some(Directive::IfUndefined(name))
}

/// Accepts only `once`.
fn parse_pragma(operand: &str) -> Option<Directive<'_>> {
    let rest = operand.trim_ascii_start().strip_prefix("once")?;
    is_blank_or_comment(rest).then_some(Directive::PragmaOnce)
}

/// Skips whitespace and reads a name. Returns the name and what follows it.
fn split_name(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_ascii_start();
    let length = text.bytes().take_while(|byte| is_name_byte(*byte)).count();
    if length == 0 {
        return None;
    }
    Some(text.split_at(length))
}

/// Whether the rest of a line is blank, or is one comment that ends with the line.
fn is_blank_or_comment(rest: &str) -> bool {
    let rest = rest.trim_ascii_start();
    if let Some(comment) = rest.strip_prefix("/*") {
        return comment
            .find("*/")
            .is_some_and(|end| end + 2 == comment.len());
    }
    rest.is_empty() || rest.starts_with("//")
}

#[cfg(test)]
mod tests {
    use super::Directive::{Define, EndIf, IfUndefined, Include, PragmaOnce};
    use super::read;

    #[test]
    fn plain_forms_are_read_with_either_line_end() {
        let text = "\u{feff}/* A licence,\n * \\brief and more */\n#pragma once\n#if \
                    !defined(A_H) // guard\n# define A_H\n\n#include <a/b.h> /* why */\n#include \
                    \"c.h\"\n#ifndef N\n#define N(x) x / 2\n#endif\n";
        let expected = [
            PragmaOnce,
            IfUndefined("A_H"),
            Define("A_H"),
            Include {
                name: "a/b.h",
                is_quoted: false,
            },
            Include {
                name: "c.h",
                is_quoted: true,
            },
            IfUndefined("N"),
            Define("N"),
            EndIf,
        ];
        for text in [text.to_owned(), text.replace('\n', "\r\n")] {
            let start = read(text.as_bytes());
            let (lines, directives): (Vec<_>, Vec<_>) = start.directives.into_iter().unzip();
            assert_eq!(directives, expected);
            assert_eq!(lines, [3, 4, 5, 7, 8, 9, 10, 11]);
            assert_eq!(start.end, None);
        }
    }

    #[test]
    fn any_other_line_ends_the_reading() {
        let others = [
            "// C:\\gpu\\\r",
            "// spliced \\ ",
            "// ??/",
            "// one\r#define TWO",
            "/* a */ #define B",
            "/*/ int a; */ int b;",
            "/* *\\\n/",
            "#define A /* on",
            "#define A R\"(",
            "#define A$B",
            "#include <a.h> /* on",
            "#include MACRO",
            "#ifdef A",
            "#if !defined(A) && B",
            "#else",
            "#undef A",
            "#pragma pack(1)",
            "#pragma once_more",
            "%:define A",
            "int a;",
        ];
        for other in others {
            let text = format!("#pragma once\n{other}\n#include <after.h>\n");
            let start = read(text.as_bytes());
            assert_eq!(start.directives, [(1, PragmaOnce)], "{other}");
            let end = start.end.unwrap();
            assert_eq!((end.number, end.is_code), (2, other == "int a;"), "{other}");
        }
    }
}

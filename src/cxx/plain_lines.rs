//! The lines at the start of a file, for as long as they have one of a few plain forms.
//!
//! These forms mean the same to every C++ compiler under every flag. A line of any other form is
//! not interpreted: it ends the reading, even if it is harmless.

/// A directive in a plain form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Directive<'a> {
    /// `#include <name>` or `#include "name"`.
    Include {
        name: &'a str,
        is_quoted: bool,
    },
    /// `#define NAME`, perhaps with parameters and a value.
    Define(&'a str),
    /// `#ifndef NAME` or `#if !defined(NAME)`.
    IfUndefined(&'a str),
    EndIf,
    PragmaOnce,
}

/// How a file starts.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct PlainStart<'a> {
    pub(crate) directives: Vec<Directive<'a>>,
    /// Whether nothing else follows them.
    pub(crate) is_whole_file: bool,
}

/// Reads directives, blank lines and comments up to the first line that is anything else.
pub(crate) fn read(text: &[u8]) -> PlainStart<'_> {
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let mut start = PlainStart {
        directives: Vec::new(),
        is_whole_file: false,
    };
    let mut is_in_comment = false;
    for line in text.split(|byte| *byte == b'\n') {
        let Some(line) = physical_line(line) else {
            return start;
        };
        if is_in_comment || line.starts_with(b"/*") {
            let comment = if is_in_comment { line } else { &line[2..] };
            match comment.windows(2).position(|pair| pair == b"*/") {
                None => is_in_comment = true,
                Some(end) if end + 2 == comment.len() => is_in_comment = false,
                Some(_) => return start,
            }
        } else if !line.is_empty() && !line.starts_with(b"//") {
            let Some(directive) = std::str::from_utf8(line).ok().and_then(directive) else {
                return start;
            };
            start.directives.push(directive);
        }
    }
    start.is_whole_file = !is_in_comment;
    start
}

/// The line without the blanks around it, if it is one line to any compiler: not spliced, and with
/// no stray CR.
fn physical_line(line: &[u8]) -> Option<&[u8]> {
    let line = line.strip_suffix(b"\r").unwrap_or(line);
    if line
        .iter()
        .any(|byte| byte.is_ascii_control() && *byte != b'\t')
    {
        return None;
    }
    let line = line.trim_ascii();
    let is_spliced = line.ends_with(b"\\") || line.ends_with(b"??/");
    (!is_spliced).then_some(line)
}

fn directive(line: &str) -> Option<Directive<'_>> {
    let (keyword, rest) = split_name(line.strip_prefix('#')?)?;
    let (directive, rest) = match keyword {
        "include" => include(rest)?,
        "define" => {
            let (name, value) = split_name(rest)?;
            // A quote could open a raw string, and `/*` a comment, either of which may go on in the
            // next line.
            let stays_in_line = !value.contains('"') && !value.contains("/*");
            let ends_name = value.is_empty() || value.starts_with([' ', '\t', '(']);
            return (stays_in_line && ends_name).then_some(Directive::Define(name));
        }
        "ifndef" => {
            let (name, rest) = split_name(rest)?;
            (Directive::IfUndefined(name), rest)
        }
        "if" => {
            let (name, rest) = split_name(rest.trim_ascii_start().strip_prefix("!defined(")?)?;
            (Directive::IfUndefined(name), rest.strip_prefix(')')?)
        }
        "endif" => (Directive::EndIf, rest),
        "pragma" => (
            Directive::PragmaOnce,
            rest.trim_ascii_start().strip_prefix("once")?,
        ),
        _ => return None,
    };
    is_blank_or_comment(rest).then_some(directive)
}

fn include(operand: &str) -> Option<(Directive<'_>, &str)> {
    let operand = operand.trim_ascii_start();
    let is_quoted = operand.starts_with('"');
    let (name, rest) =
        operand
            .strip_prefix(['"', '<'])?
            .split_once(if is_quoted { '"' } else { '>' })?;
    let is_plain = name
        .chars()
        .all(|letter| letter.is_alphanumeric() || "_-+./".contains(letter));
    is_plain.then_some((Directive::Include { name, is_quoted }, rest))
}

/// The name after any blanks, and what follows it.
fn split_name(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_ascii_start();
    let length = text
        .bytes()
        .take_while(|byte| super::is_name_byte(*byte))
        .count();
    (length > 0).then(|| text.split_at(length))
}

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
            assert_eq!(start.directives, expected);
            assert!(start.is_whole_file);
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
            assert_eq!(
                (start.directives, start.is_whole_file),
                (vec![PragmaOnce], false),
                "{other}"
            );
        }
    }
}

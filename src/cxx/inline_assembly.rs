//! What the `asm` statements of a text can do that the preprocessor does not see.
//!
//! The assembler can read files, which no dependency file lists, and it has symbols that tell which
//! chip the code is for. A statement is plain if its template stands in ordinary string literals,
//! and has none of the few words that do these things.

use super::raw_text::{find_all, is_name_byte};

const KEYWORDS: [&[u8]; 3] = [b"asm", b"__asm", b"__asm__"];

/// The words that may stand between the keyword and the opening parenthesis.
const QUALIFIERS: [&[u8]; 7] = [
    b"volatile",
    b"__volatile",
    b"__volatile__",
    b"inline",
    b"__inline",
    b"__inline__",
    b"goto",
];

/// What a statement may do, ordered from harmless to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Assembly {
    /// It reads no file and does not ask for the chip.
    Plain,
    /// It names a symbol that tells which chip the code is for.
    AsksForChip,
    /// Its template cannot be known, so it may do anything.
    Unknown,
    /// It has a directive that reads a file.
    ReadsFile,
}

/// The worst that any statement may do in a file as it was written, where a macro can stand for any
/// part of a statement.
pub(crate) fn in_source(text: &[u8]) -> Assembly {
    let mut worst = Assembly::Plain;
    for statement in after_keywords(text) {
        let assembly = match after_parenthesis(statement) {
            Some(arguments) => classify(arguments),
            None => Assembly::Unknown,
        };
        worst = worst.max(assembly);
    }
    worst
}

/// The worst that any statement may do in the preprocessor's output. Its line markers must have
/// been removed.
pub(crate) fn in_preprocessed(text: &[u8]) -> Assembly {
    let mut worst = Assembly::Plain;
    for statement in after_keywords(text) {
        // No macro is left, so a keyword without a parenthesis is only a word in a string.
        if let Some(arguments) = after_parenthesis(statement) {
            worst = worst.max(classify(arguments));
        }
    }
    worst
}

/// For each of the [`KEYWORDS`] in `text`, all the text that follows it.
fn after_keywords(text: &[u8]) -> Vec<&[u8]> {
    let mut statements = Vec::new();
    for offset in find_all(text, "asm") {
        let mut word_start = offset;
        while word_start > 0 && is_name_byte(text[word_start - 1]) {
            word_start -= 1;
        }
        let word = leading_word(&text[word_start..]);
        if KEYWORDS.contains(&word) {
            statements.push(&text[word_start + word.len()..]);
        }
    }
    statements
}

/// The letters, digits and underscores at the start of `text`.
fn leading_word(text: &[u8]) -> &[u8] {
    let length = text.iter().take_while(|byte| is_name_byte(**byte)).count();
    &text[..length]
}

/// Skips a statement's qualifiers and its opening parenthesis. Returns `None` if anything else
/// comes first.
fn after_parenthesis(mut text: &[u8]) -> Option<&[u8]> {
    loop {
        text = text.trim_ascii_start();
        let word = leading_word(text);
        if !QUALIFIERS.contains(&word) {
            return text.strip_prefix(b"(");
        }
        text = &text[word.len()..];
    }
}

/// Tells what a statement may do, from the text after its opening parenthesis.
fn classify(arguments: &[u8]) -> Assembly {
    let Some(template) = read_template(arguments) else {
        return Assembly::Unknown;
    };
    let template = String::from_utf8_lossy(&template).to_ascii_lowercase();
    if template.contains(".incbin") || template.contains(".include") {
        Assembly::ReadsFile
    } else if template.contains(".macro") || template.contains(".irp") {
        // The assembler's own macros can paste any directive together.
        Assembly::Unknown
    } else if template.contains("gfx_generation") || template.contains("machine_version") {
        Assembly::AsksForChip
    } else {
        Assembly::Plain
    }
}

/// Joins the string literals up to the operands or the closing parenthesis. Returns `None` if
/// anything else stands among them.
fn read_template(mut text: &[u8]) -> Option<Vec<u8>> {
    let mut template = Vec::new();
    loop {
        text = match text.trim_ascii_start() {
            [b':' | b')', ..] => return Some(template),
            [b'"', rest @ ..] => read_literal(rest, &mut template)?,
            [b'R', b'"', b'(', rest @ ..] => read_raw_literal(rest, &mut template)?,
            _ => return None,
        };
    }
}

/// Reads a string literal from just after its opening quote. Adds its content to `template`, and
/// returns what follows its closing quote.
fn read_literal<'a>(mut text: &'a [u8], template: &mut Vec<u8>) -> Option<&'a [u8]> {
    loop {
        match text {
            [b'"', rest @ ..] => return Some(rest),
            [b'\\', b'n' | b't' | b'r', rest @ ..] => {
                template.push(b' ');
                text = rest;
            }
            [b'\\', escaped @ (b'"' | b'\\' | b'\''), rest @ ..] => {
                template.push(*escaped);
                text = rest;
            }
            // Any other escape can stand for a letter, and a literal must end within its line.
            [] | [b'\\' | b'\n', ..] => return None,
            [byte, rest @ ..] => {
                template.push(*byte);
                text = rest;
            }
        }
    }
}

/// Reads a raw string literal from just after its `R"(`. Adds its content to `template`, and
/// returns what follows its `)"`.
fn read_raw_literal<'a>(text: &'a [u8], template: &mut Vec<u8>) -> Option<&'a [u8]> {
    let end = text.windows(2).position(|pair| pair == b")\"")?;
    template.extend_from_slice(&text[..end]);
    Some(&text[end + 2..])
}

#[cfg(test)]
mod tests {
    use super::Assembly::{AsksForChip, Plain, ReadsFile, Unknown};
    use super::{in_preprocessed, in_source};

    #[test]
    fn a_statement_is_judged_by_its_joined_literals() {
        for (text, expected) in [
            ("int plasma, asm_count;", Plain),
            (
                "__asm__ __volatile__ (\"s_nop 0\\n\\t\"\n \"v_mov_b32 %0, 1\" : \"=v\"(x));",
                Plain,
            ),
            ("asm(R\"(\n s_nop 0\n)\");", Plain),
            ("asm(\".amdgcn.gfx_gen\" \"eration_minor\");", AsksForChip),
            (
                "asm(\"s_nop 0\"); asm(\".inc\" \"BIN \\\"a\\\"\");",
                ReadsFile,
            ),
            ("asm(\".\\x69ncbin\");", Unknown),
            ("asm(\".macro m\");", Unknown),
            ("asm((text()));", Unknown),
            ("asm(\"cut", Unknown),
        ] {
            assert_eq!(in_source(text.as_bytes()), expected, "{text}");
            assert_eq!(in_preprocessed(text.as_bytes()), expected, "{text}");
        }
    }

    #[test]
    fn only_the_preprocessor_can_tell_that_a_keyword_starts_no_statement() {
        for text in ["#define ASM asm volatile\n", "puts(\"no asm here\");"] {
            assert_eq!(in_source(text.as_bytes()), Unknown);
            assert_eq!(in_preprocessed(text.as_bytes()), Plain);
        }
    }
}

//! What the `asm` statements of a text can do behind the preprocessor's back.
//!
//! The assembler can read files, which no dependency file lists, and has symbols that tell the
//! chip. A statement is plain if its text stands in ordinary string literals, and has none of the
//! few words through which that is done.

use super::{find_all, is_name_byte};

const KEYWORDS: [&[u8]; 3] = [b"asm", b"__asm", b"__asm__"];

const QUALIFIERS: [&[u8]; 7] = [
    b"volatile",
    b"__volatile",
    b"__volatile__",
    b"inline",
    b"__inline",
    b"__inline__",
    b"goto",
];

/// What a statement may do, from the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Assembly {
    Plain,
    /// It names a symbol that tells the chip.
    AsksForChip,
    /// Its text cannot be known, so it may do anything.
    Unknown,
    /// It has a directive that reads a file.
    ReadsFile,
}

/// The most that any statement may do in a file as it was written, where a macro can stand for any
/// part.
pub(crate) fn in_source(text: &[u8]) -> Assembly {
    let mut most = Assembly::Plain;
    for rest in after_keywords(text) {
        most = most.max(after_parenthesis(rest).map_or(Assembly::Unknown, classify));
    }
    most
}

/// The most that any statement may do in the preprocessor's output, without its line markers.
pub(crate) fn in_preprocessed(text: &[u8]) -> Assembly {
    // No macro is left, so a keyword without a parenthesis is only a word in a string.
    after_keywords(text)
        .into_iter()
        .filter_map(after_parenthesis)
        .map(classify)
        .max()
        .unwrap_or(Assembly::Plain)
}

/// The text after each keyword.
fn after_keywords(text: &[u8]) -> Vec<&[u8]> {
    let mut rests = Vec::new();
    for offset in find_all(text, "asm") {
        let before = text[..offset]
            .iter()
            .rev()
            .take_while(|byte| is_name_byte(**byte))
            .count();
        let (word, rest) = split_word(&text[offset - before..]);
        if KEYWORDS.contains(&word) {
            rests.push(rest);
        }
    }
    rests
}

fn split_word(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|byte| is_name_byte(**byte)).count())
}

/// The text after a statement's qualifiers and its opening parenthesis.
fn after_parenthesis(mut text: &[u8]) -> Option<&[u8]> {
    loop {
        text = text.trim_ascii_start();
        let (word, rest) = split_word(text);
        if !QUALIFIERS.contains(&word) {
            return text.strip_prefix(b"(");
        }
        text = rest;
    }
}

fn classify(statement: &[u8]) -> Assembly {
    let Some(template) = template_of(statement) else {
        return Assembly::Unknown;
    };
    let template = String::from_utf8_lossy(&template).to_ascii_lowercase();
    if template.contains(".incbin") || template.contains(".include") {
        Assembly::ReadsFile
    } else if [".macro", ".irp"]
        .iter()
        .any(|directive| template.contains(directive))
    {
        // The assembler's own macros can paste any directive together.
        Assembly::Unknown
    } else if template.contains("gfx_generation") || template.contains("machine_version") {
        Assembly::AsksForChip
    } else {
        Assembly::Plain
    }
}

/// The string literals up to the operands or the closing parenthesis, joined.
fn template_of(mut text: &[u8]) -> Option<Vec<u8>> {
    let mut template = Vec::new();
    loop {
        text = match text.trim_ascii_start() {
            [b':' | b')', ..] => return Some(template),
            [b'"', rest @ ..] => read_literal(rest, &mut template)?,
            [b'R', b'"', b'(', rest @ ..] => {
                let end = rest.windows(2).position(|pair| pair == b")\"")?;
                template.extend_from_slice(&rest[..end]);
                &rest[end + 2..]
            }
            _ => return None,
        };
    }
}

/// Adds a literal's content to `template`, and returns what follows its closing quote.
fn read_literal<'a>(mut text: &'a [u8], template: &mut Vec<u8>) -> Option<&'a [u8]> {
    loop {
        let (byte, rest) = match text {
            [b'"', rest @ ..] => return Some(rest),
            [b'\\', b'n' | b't' | b'r', rest @ ..] => (b' ', rest),
            [b'\\', byte @ (b'"' | b'\\' | b'\''), rest @ ..] => (*byte, rest),
            // Any other escape can stand for a letter.
            [] | [b'\\' | b'\n', ..] => return None,
            [byte, rest @ ..] => (*byte, rest),
        };
        template.push(byte);
        text = rest;
    }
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

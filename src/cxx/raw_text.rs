//! The bytes of a file, searched without any idea of comments, literals or `#if`.
//!
//! A name that is absent from these bytes is absent from the tokens too, unless the preprocessor
//! pastes it together. The only rule of C++ that this needs is the line splice, which can stand in
//! the middle of a name.
//!
//! This code runs unoptimised in build scripts, over megabytes of headers. So it leaves the
//! searching to `memchr`, which comes compiled with `std`.

use std::collections::HashSet;
use std::io::BufRead;
use std::sync::OnceLock;

/// Bytes in the order of their frequency in C++ headers, the most frequent first.
const BY_FREQUENCY: &[u8] = b"_ etanisrolcdpufmhgbvywkx";

/// How rare a byte that is not in [`BY_FREQUENCY`] is taken to be.
const RARITY_OF_OTHERS: usize = 22;

/// The content of a file.
#[derive(Debug, Default)]
pub(crate) struct RawText {
    original: Vec<u8>,
    joined: OnceLock<Option<Joined>>,
    words: OnceLock<HashSet<Vec<u8>>>,
}

/// A text without its line splices.
#[derive(Debug)]
struct Joined {
    bytes: Vec<u8>,
    /// Where in `bytes` each splice was.
    splices: Vec<usize>,
}

/// A run of letters, digits and underscores.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Word {
    pub(crate) text: String,
    /// Counted from 1.
    pub(crate) line: usize,
}

impl RawText {
    pub(crate) fn new(bytes: Vec<u8>) -> Self {
        Self {
            original: bytes,
            ..Self::default()
        }
    }

    /// The bytes as they are in the file.
    pub(crate) fn original(&self) -> &[u8] {
        &self.original
    }

    /// The bytes without line splices.
    pub(crate) fn bytes(&self) -> &[u8] {
        match self.joined() {
            Some(joined) => &joined.bytes,
            None => &self.original,
        }
    }

    /// Every word that contains `part`.
    pub(crate) fn words_with(&self, part: &str) -> Vec<Word> {
        let bytes = self.bytes();
        let offsets = find_all(bytes, part);
        if offsets.is_empty() {
            return Vec::new();
        }
        let mut line_ends = find_all(bytes, "\n");
        if let Some(joined) = self.joined() {
            line_ends.extend(&joined.splices);
            line_ends.sort_unstable();
        }
        let mut words = Vec::new();
        for offset in offsets {
            let text = String::from_utf8_lossy(word_around(bytes, offset)).into_owned();
            words.push(Word {
                text,
                line: line_ends.partition_point(|end| *end <= offset) + 1,
            });
        }
        words
    }

    /// Whether this is one of its words.
    pub(crate) fn has_word(&self, word: &str) -> bool {
        self.words
            .get_or_init(|| self.all_words())
            .contains(word.as_bytes())
    }

    /// Whether `??/` makes a splice depends on the flags, so the words on both sides of a splice
    /// count as well.
    fn all_words(&self) -> HashSet<Vec<u8>> {
        let mut words = HashSet::new();
        let joined = self.joined().map(|joined| &joined.bytes);
        for bytes in [&self.original].into_iter().chain(joined) {
            words.extend(
                bytes
                    .split(|byte| !is_name_byte(*byte))
                    .filter(|word| !word.is_empty())
                    .map(<[u8]>::to_vec),
            );
        }
        words
    }

    fn joined(&self) -> Option<&Joined> {
        self.joined
            .get_or_init(|| join_lines(&self.original))
            .as_ref()
    }
}

/// The text without its splices, if it has any.
fn join_lines(text: &[u8]) -> Option<Joined> {
    let mut backslashes = Vec::new();
    for spelling in ["\\", "??/"] {
        backslashes.extend(
            find_all(text, spelling)
                .into_iter()
                .map(|start| start..start + spelling.len()),
        );
    }
    backslashes.sort_by_key(|backslash| backslash.start);

    let mut joined = Joined {
        bytes: Vec::new(),
        splices: Vec::new(),
    };
    let mut copied = 0;
    for backslash in backslashes {
        let Some(length) = length_of_line_end(&text[backslash.end..]) else {
            continue;
        };
        joined
            .bytes
            .extend_from_slice(&text[copied..backslash.start]);
        joined.splices.push(joined.bytes.len());
        copied = backslash.end + length;
    }
    if joined.splices.is_empty() {
        return None;
    }
    joined.bytes.extend_from_slice(&text[copied..]);
    Some(joined)
}

/// The length of the blanks and the line end with which `text` starts. Clang takes either order of
/// CR and LF as one.
fn length_of_line_end(text: &[u8]) -> Option<usize> {
    let blanks = text
        .iter()
        .take_while(|byte| matches!(byte, b' ' | b'\t' | 0x0b | 0x0c))
        .count();
    match text[blanks..] {
        [b'\r', b'\n', ..] | [b'\n', b'\r', ..] => Some(blanks + 2),
        [b'\r' | b'\n', ..] => Some(blanks + 1),
        _ => None,
    }
}

fn word_around(text: &[u8], offset: usize) -> &[u8] {
    let before = text[..offset]
        .iter()
        .rev()
        .take_while(|byte| is_name_byte(**byte))
        .count();
    let after = text[offset..]
        .iter()
        .take_while(|byte| is_name_byte(**byte))
        .count();
    &text[offset - before..offset + after]
}

pub(crate) fn is_name_byte(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_')
}

/// Every offset at which `needle` starts in `text`.
pub(crate) fn find_all(text: &[u8], needle: &str) -> Vec<usize> {
    let needle = needle.as_bytes();
    // Stopping at the needle's rarest byte keeps the unoptimised part of this loop short.
    let Some(anchor) = (0..needle.len()).max_by_key(|index| rarity(needle[*index])) else {
        return Vec::new();
    };
    let mut found = Vec::new();
    let mut rest = text;
    while rest
        .skip_until(needle[anchor])
        .is_ok_and(|skipped| skipped > 0)
    {
        let after_anchor = text.len() - rest.len();
        if after_anchor > anchor && text[after_anchor - 1 - anchor..].starts_with(needle) {
            found.push(after_anchor - 1 - anchor);
        }
    }
    found
}

fn rarity(byte: u8) -> usize {
    BY_FREQUENCY
        .iter()
        .position(|listed| *listed == byte)
        .unwrap_or(RARITY_OF_OTHERS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn needles_are_found_at_both_ends() {
        assert_eq!(find_all(b"gfx x fx gfgfx", "gfx"), [0, 11]);
        assert_eq!(find_all(b"x", "gfx"), [0; 0]);
    }

    #[test]
    fn no_splice_hides_a_name() {
        for splice in [
            "\\\n", "\\\r\n", "\\\r", "\\\n\r", "\\ \t\n", "??/\n", "\\\n\\\n",
        ] {
            let text =
                RawText::new(format!("// a \\ b\n#ifdef __g{splice}fx1030__\n").into_bytes());
            assert_eq!(
                text.words_with("gfx"),
                [Word {
                    text: "__gfx1030__".into(),
                    line: 2
                }],
                "{splice:?}"
            );
            assert!(
                text.has_word("__gfx1030__") && text.has_word("fx1030__"),
                "{splice:?}"
            );
        }
    }

    #[test]
    fn comments_hide_nothing_and_lines_count_as_in_the_file() {
        let text = RawText::new(b"#define A \\\n 1\n/* gfx1 */ \"gfx2\"".to_vec());
        let found: Vec<_> = text
            .words_with("gfx")
            .into_iter()
            .map(|word| (word.text, word.line))
            .collect();
        assert_eq!(found, [("gfx1".to_owned(), 3), ("gfx2".to_owned(), 3)]);
    }
}

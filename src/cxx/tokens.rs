//! Reading and comparing preprocessed text, which is the output of `clang -E`.

use super::raw_text::find_all;

/// A line of a source or a header.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub(crate) file: String,
    pub(crate) line: usize,
}

/// Code that makes the layout of a text part of its meaning: raw strings, and the builtins that
/// give their own position.
const LAYOUT_SENSITIVE: [&str; 5] = [
    "R\"",
    "__builtin_LINE",
    "__builtin_COLUMN",
    "__builtin_FILE",
    "__builtin_source_location",
];

/// Finds the first line at which two preprocessed texts have different tokens.
///
/// The place is the one in `first`, unless `first` has ended by then. Tokens that are only laid out
/// differently may count as different.
pub(crate) fn first_difference(first: &str, second: &str) -> Option<Place> {
    if first == second {
        return None;
    }
    let layout_matters = LAYOUT_SENSITIVE.iter().any(|code| contains(first, code));
    let mut second_lines = CodeLines::new(second);
    for line in CodeLines::new(first) {
        let Some(other) = second_lines.next() else {
            return Some(line.unescaped_place());
        };
        let is_same = line == other || (!layout_matters && have_same_tokens(line.code, other.code));
        if !is_same {
            return Some(line.unescaped_place());
        }
    }
    let extra_line = second_lines.next()?;
    Some(extra_line.unescaped_place())
}

/// Whether two lines differ at most in whitespace that has no meaning.
fn have_same_tokens(first: &str, second: &str) -> bool {
    if first.trim_ascii() == second.trim_ascii() {
        return true;
    }
    // Whitespace inside a literal is part of the token.
    let has_literal = first.contains(['"', '\'']);
    !has_literal && first.split_whitespace().eq(second.split_whitespace())
}

/// Finds each use of `name` in preprocessed text. Yields its place, and the text after it up to the
/// next use or the end of the line.
pub(crate) fn uses_of<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = (&'a str, Place)> {
    // This runs unoptimised in build scripts, where to split each of many thousand lines is slow.
    // The first two tests are searches in the compiled part of `std`.
    let searched = if contains(text, name) { text } else { "" };
    let first_byte = name.bytes().next().unwrap_or_default();
    let lines =
        CodeLines::new(searched).filter(move |line| line.code.as_bytes().contains(&first_byte));
    lines.flat_map(move |line| {
        let after_each_use = line.code.split(name).skip(1);
        after_each_use.map(move |after| (after, line.place()))
    })
}

/// Like `str::contains`, which is far slower in a build script.
pub(crate) fn contains(text: &str, part: &str) -> bool {
    !find_all(text.as_bytes(), part).is_empty()
}

/// Preprocessed text without its line markers and blank lines.
pub(crate) fn code_of(text: &str) -> String {
    let lines: Vec<&str> = CodeLines::new(text).map(|line| line.code).collect();
    lines.join("\n")
}

/// Turns the preprocessor's output into text. Bytes that are not UTF-8 are escaped and not
/// replaced, so that different bytes stay different.
pub(crate) fn text_of(bytes: &[u8]) -> String {
    if let Ok(text) = std::str::from_utf8(bytes) {
        return text.to_owned();
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    text
}

/// A line of preprocessed text that has code, and where the line markers say that it came from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct CodeLine<'a> {
    pub(super) code: &'a str,
    /// The file's name as the line marker spells it, with each backslash doubled.
    pub(super) file: &'a str,
    number: usize,
}

impl CodeLine<'_> {
    /// The line's place, with the file's name as the line marker spells it.
    fn place(&self) -> Place {
        Place {
            file: self.file.to_owned(),
            line: self.number,
        }
    }

    /// The line's place, with single backslashes in the file's name.
    pub(super) fn unescaped_place(&self) -> Place {
        Place {
            file: self.file.replace("\\\\", "\\"),
            line: self.number,
        }
    }
}

/// Iterates over the lines of preprocessed text that are neither blank nor line markers.
pub(super) struct CodeLines<'a> {
    lines: std::str::Lines<'a>,
    /// The file that the last line marker named.
    file: &'a str,
    /// The number that the next line has in that file.
    next_number: usize,
}

impl<'a> CodeLines<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self {
            lines: text.lines(),
            file: "",
            next_number: 0,
        }
    }
}

impl<'a> Iterator for CodeLines<'a> {
    type Item = CodeLine<'a>;

    fn next(&mut self) -> Option<CodeLine<'a>> {
        loop {
            let line = self.lines.next()?;
            if let Some(marker) = LineMarker::parse(line) {
                self.file = marker.file;
                self.next_number = marker.next_number;
                continue;
            }
            let number = self.next_number;
            self.next_number += 1;
            if !line.trim_ascii().is_empty() {
                return Some(CodeLine {
                    code: line,
                    file: self.file,
                    number,
                });
            }
        }
    }
}

/// A line such as `# 7 "b.h" 1`, which says that the next line is line 7 of `b.h`.
struct LineMarker<'a> {
    file: &'a str,
    next_number: usize,
}

impl<'a> LineMarker<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let (number, rest) = line.strip_prefix("# ")?.split_once(" \"")?;
        let next_number = number.parse().ok()?;
        let file = match rest.rsplit_once('"') {
            Some((file, _flags)) => file,
            None => rest,
        };
        Some(Self { file, next_number })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn in_header(line: usize) -> Place {
        Place {
            file: "b.h".into(),
            line,
        }
    }

    #[test]
    fn only_tokens_count() {
        let a = "# 1 \"a.hip\"\nint  x;\n\n# 7 \"b.h\" 1\nf(\"a b\");\nint y;\n";
        assert_eq!(
            first_difference(a, "# 3 \"c.hip\"\n  int x;\nf(\"a b\");\n\n\nint y;"),
            None
        );
        assert_eq!(
            first_difference(a, "int x;\nf(\"a  b\");\nint y;"),
            Some(in_header(7))
        );
        assert_eq!(
            first_difference(a, "int x;\nf(\"a b\");"),
            Some(in_header(8))
        );
        assert_eq!(
            first_difference("int x;\nf(\"a b\");", a),
            Some(in_header(8))
        );
    }

    #[test]
    fn layout_counts_where_code_can_see_it() {
        assert!(first_difference("f(R\"(\n a\n)\");", "f(R\"(\na\n)\");").is_some());
        assert!(first_difference("f(__builtin_LINE());", "\nf(__builtin_LINE());").is_some());
    }
}

//! The macro definitions that `-E -dD` prints among the tokens.

use std::ops::Range;

use super::raw_text::find_all;

/// The most characters that the delimiter of a raw string may have.
const MAX_DELIMITER: usize = 16;

/// The lines of preprocessed text that are directives and no line markers.
pub(crate) fn directive_lines(text: &str) -> Vec<&str> {
    let lines = directive_ranges(text).into_iter();
    lines.map(|line| &text[line]).collect()
}

/// The text that `-E` alone would give, but for blank lines and line markers.
///
/// There is no answer if a raw string goes on past its line, since a line of it could look like a
/// definition.
pub(crate) fn tokens_only(text: &str) -> Option<String> {
    if has_raw_string_of_several_lines(text) {
        return None;
    }
    let mut tokens = String::with_capacity(text.len());
    let mut copied_up_to = 0;
    for line in directive_ranges(text) {
        if is_definition(&text[line.clone()]) {
            tokens.push_str(&text[copied_up_to..line.start]);
            copied_up_to = line.end;
        }
    }
    tokens.push_str(&text[copied_up_to..]);
    Some(tokens)
}

/// Whether the line defines a macro or removes one. Clang never lets a token `#` begin a line.
pub(crate) fn is_definition(line: &str) -> bool {
    line.starts_with("#define ") || line.starts_with("#undef ")
}

/// Whether anything looks like the start of a raw string that does not end in its line.
fn has_raw_string_of_several_lines(text: &str) -> bool {
    for start in find_all(text.as_bytes(), "R\"") {
        let rest = rest_of_line(text, start + 2);
        if let Some((delimiter, content)) = rest.split_once('(')
            && delimiter.len() <= MAX_DELIMITER
            && !delimiter.contains([' ', ')', '\\'])
            && !content.contains(&format!("){delimiter}\""))
        {
            return true;
        }
    }
    false
}

/// Where the directives are, each without its line end.
fn directive_ranges(text: &str) -> Vec<Range<usize>> {
    // This runs unoptimised in build scripts, where to visit every line is slow.
    let mut ranges = Vec::new();
    for hash in find_all(text.as_bytes(), "#") {
        let before = text[..hash].trim_end_matches(' ');
        let begins_line = before.is_empty() || before.ends_with('\n');
        if begins_line && !text[hash..].starts_with("# ") {
            ranges.push(before.len()..hash + rest_of_line(text, hash).len());
        }
    }
    ranges
}

fn rest_of_line(text: &str, start: usize) -> &str {
    text[start..].lines().next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::{directive_lines, tokens_only};

    #[test]
    fn definitions_go_and_every_line_keeps_its_number() {
        let text = "# 1 \"a\"\n#define A(x) #x\nint a;\n#undef A\r\n #pragma unroll\n #define B\n";
        assert_eq!(
            tokens_only(text).unwrap(),
            "# 1 \"a\"\n\nint a;\n\r\n #pragma unroll\n #define B\n"
        );
        assert_eq!(
            directive_lines(text),
            [
                "#define A(x) #x",
                "#undef A",
                " #pragma unroll",
                " #define B"
            ]
        );
    }

    #[test]
    fn a_raw_string_could_hold_what_looks_like_a_definition() {
        assert_eq!(tokens_only("f(R\"x(a)\"\n#define A 1\n)x\");"), None);
        assert!(tokens_only("f(R\"x(a)x\", \"ERROR\", g(1));\n").is_some());
    }
}

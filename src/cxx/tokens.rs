//! Comparing two outputs of the preprocessor.

/// A line of a source or a header.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub(crate) file: String,
    pub(crate) line: usize,
}

/// What makes the layout of a text part of its meaning: raw strings, and the builtins that give
/// their own position.
const READS_LAYOUT: [&str; 5] = [
    "R\"",
    "__builtin_LINE",
    "__builtin_COLUMN",
    "__builtin_FILE",
    "__builtin_source_location",
];

/// The lines of code in an output of `-E`, each with the file and the number that its line markers
/// give.
fn lines(text: &str) -> impl Iterator<Item = (&str, &str, usize)> {
    let (mut file, mut number) = ("", 0);
    text.lines().filter_map(move |line| {
        let marker = line
            .strip_prefix("# ")
            .and_then(|rest| rest.split_once(" \""));
        if let Some((next, rest)) = marker.and_then(|(next, rest)| Some((next.parse().ok()?, rest)))
        {
            (file, number) = (rest.rsplit_once('"').map_or(rest, |(name, _)| name), next);
            return None;
        }
        number += 1;
        (!line.trim_ascii().is_empty()).then_some((line, file, number - 1))
    })
}

/// Where `a` first has other tokens than `b`. Tokens that are only laid out differently may count
/// as different.
pub(crate) fn first_difference(a: &str, b: &str) -> Option<Place> {
    if a == b {
        return None;
    }
    let reads_layout = READS_LAYOUT.iter().any(|name| a.contains(name));
    let has_same_tokens = |a: &str, b: &str| {
        a.trim_ascii() == b.trim_ascii()
            || (!a.contains(['"', '\'']) && a.split_whitespace().eq(b.split_whitespace()))
    };
    let place = |(_, file, line): (&str, &str, usize)| {
        Some(Place {
            file: file.replace("\\\\", "\\"),
            line,
        })
    };
    let mut others = lines(b);
    let differing = lines(a).find(|line| {
        !others.next().is_some_and(|other| {
            *line == other || (!reads_layout && has_same_tokens(line.0, other.0))
        })
    });
    differing.or_else(|| others.next()).and_then(place)
}

/// Each use of `name` in an output of `-E`: the text after it, and its place.
pub(crate) fn uses_of<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = (&'a str, Place)> {
    lines(text).flat_map(move |(code, file, line)| {
        code.split(name).skip(1).map(move |rest| {
            (
                rest,
                Place {
                    file: file.into(),
                    line,
                },
            )
        })
    })
}

/// An output of `-E` without its line markers and blank lines.
pub(crate) fn code_of(text: &str) -> String {
    lines(text)
        .map(|(code, _, _)| code)
        .collect::<Vec<_>>()
        .join("\n")
}

/// An output of `-E` as text, in which different bytes stay different even if they are not UTF-8.
pub(crate) fn text_of(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_tokens_count() {
        let a = "# 1 \"a.hip\"\nint  x;\n\n# 7 \"b.h\" 1\nf(\"a b\");\nint y;\n";
        let place = |line| {
            Some(Place {
                file: "b.h".into(),
                line,
            })
        };
        assert_eq!(
            first_difference(a, "# 3 \"c.hip\"\n  int x;\nf(\"a b\");\n\n\nint y;"),
            None
        );
        assert_eq!(
            first_difference(a, "int x;\nf(\"a  b\");\nint y;"),
            place(7)
        );
        assert_eq!(first_difference(a, "int x;\nf(\"a b\");"), place(8));
        assert_eq!(first_difference("int x;\nf(\"a b\");", a), place(8));
    }

    #[test]
    fn layout_counts_where_code_can_see_it() {
        assert!(first_difference("f(R\"(\n a\n)\");", "f(R\"(\na\n)\");").is_some());
        assert!(first_difference("f(__builtin_LINE());", "\nf(__builtin_LINE());").is_some());
    }
}

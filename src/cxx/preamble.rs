//! What the preprocessor has done by the time it reaches a project's first code.
//!
//! This reads the output of `-E -dD -dI`, which has each `#define` and `#include` in its place.

use std::collections::HashMap;

use super::definitions::is_definition;
use super::macros::leading_name;
use super::tokens::{CodeLine, CodeLines, Place};

/// How `-dI` ends the line of an `#include`.
const END_OF_INCLUDE: &str = " /* clang -E -dI */";

/// The start of a translation unit, while all its code comes from wanted headers of the toolchain.
pub(crate) struct Preamble<'a> {
    /// The wanted headers that the project's files include in it, in their order.
    pub(crate) headers: Vec<&'a str>,
    /// The project's line that ends it, unless it is the whole text.
    pub(crate) end: Option<Place>,
    code: Vec<CodeLine<'a>>,
    /// The `#define` line of each macro that there is at its end. Its place counts too, since a
    /// system header's macro gives no warnings.
    macros: HashMap<String, CodeLine<'a>>,
}

impl<'a> Preamble<'a> {
    /// `is_own` tells the project's files from all others, and `is_wanted` accepts names of headers.
    pub(crate) fn read(
        text: &'a str,
        is_own: impl Fn(&str) -> bool,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Self {
        let mut preamble = Self {
            headers: Vec::new(),
            end: None,
            code: Vec::new(),
            macros: HashMap::new(),
        };
        // The project's latest `#include`, if it is not of a wanted header. Macros may come from it.
        let mut other_include = None;
        let (mut file, mut is_in_own_file) = ("", false);
        for line in CodeLines::new(text) {
            if line.file != file {
                file = line.file;
                is_in_own_file = is_own(&line.unescaped_place().file);
            }
            if is_definition(line.code) {
                preamble.follow_definition(line);
            } else if let Some(name) = included_name(line.code) {
                if is_in_own_file && is_wanted(name) {
                    preamble.headers.push(name);
                    other_include = None;
                } else if is_in_own_file {
                    other_include = Some(line);
                }
            } else {
                preamble.code.push(line);
                let end = if is_in_own_file {
                    Some(line)
                } else {
                    other_include
                };
                if let Some(end) = end {
                    preamble.end = Some(end.unescaped_place());
                    break;
                }
            }
        }
        preamble
    }

    /// Whether the compiler has seen the same code and has the same macros at the end of both.
    pub(crate) fn ends_in_same_state_as(&self, other: &Self) -> bool {
        self.end == other.end && self.code == other.code && self.macros == other.macros
    }

    fn follow_definition(&mut self, line: CodeLine<'a>) {
        if let Some(rest) = line.code.strip_prefix("#define ") {
            self.macros.insert(leading_name(rest.as_bytes()), line);
        } else if let Some(rest) = line.code.strip_prefix("#undef ") {
            self.macros.remove(&leading_name(rest.as_bytes()));
        }
    }
}

/// The name in a line that `-dI` has printed for an `#include`.
fn included_name(line: &str) -> Option<&str> {
    let (_directive, name) = line
        .strip_prefix('#')?
        .strip_suffix(END_OF_INCLUDE)?
        .split_once(' ')?;
    Some(name.trim_matches(['<', '>', '"']))
}

#[cfg(test)]
mod tests {
    use super::Preamble;

    /// The output for an own file with these lines. `<NAME>:TEXT` stands for a header's `#include`
    /// and its text.
    fn output(lines: &[&str]) -> String {
        let mut pieces = vec!["# 1 \"own\"".to_owned()];
        for (index, line) in lines.iter().enumerate() {
            pieces.push(match line.split_once(':') {
                Some((name, text)) => format!(
                    "#include {name} /* clang -E -dI */\n# 1 \"{name}\" 1\n{text}\n# {} \"own\" 2",
                    index + 2
                ),
                None => (*line).to_owned(),
            });
        }
        pieces.join("\n")
    }

    fn read(text: &str) -> Preamble<'_> {
        Preamble::read(text, |file| file == "own", |name| name != "other")
    }

    #[test]
    fn it_ends_at_the_first_code_that_is_not_from_a_wanted_header() {
        let start = [
            "#define A 1",
            "<a>:int a;",
            "<other>:#define B",
            "<b>:int b;",
        ];
        for end in ["int own;", "#pragma pack(1)", "<other>:int other;"] {
            let text = output(&[&start[..], &[end, "<c>:int c;"]].concat());
            let preamble = read(&text);
            assert_eq!(preamble.headers, ["a", "b"], "{end}");
            assert_eq!(preamble.end.unwrap().line, 5, "{end}");
        }
    }

    #[test]
    fn the_order_of_a_macro_and_a_header_counts_only_if_it_changes_something() {
        let is_same = |text: &str| {
            let (own, header) = ("# 1 \"own\"\n#define A 1", &format!("# 1 \"a\"\n{text}"));
            let (first, second) = (format!("{own}\n{header}"), format!("{header}\n{own}"));
            read(&first).ends_in_same_state_as(&read(&second))
        };
        assert!(is_same("int a;\n#define B 2"));
        for text in ["#define A 2", "#define A 1", "#undef A"] {
            assert!(!is_same(text), "{text}");
        }
    }
}

//! The macros that pragmas use.
//!
//! The compiler expands the macro in `#pragma pack(ALIGNMENT)`, but `-E` prints the line as it is
//! written. So two outputs of `-E` can be equal and yet mean different code. To tell them apart,
//! the definitions of those macros have to be compared too, and `-E -dD` prints them.

use std::collections::BTreeSet;

use super::definitions::directive_lines;
use super::raw_text::is_name_byte;
use super::tokens;

/// Collects the names in the arguments of the pragmas in an output of `-E`. Only pragmas from files
/// that `is_wanted` accepts count.
pub(crate) fn names_in_arguments(text: &str, is_wanted: impl Fn(&str) -> bool) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for (pragma, place) in tokens::uses_of(text, "#pragma ") {
        // The first word names the pragma, and is never expanded.
        let arguments: Vec<_> = names_in(pragma).skip(1).map(str::to_owned).collect();
        if !arguments.is_empty() && is_wanted(&place.file) {
            names.extend(arguments);
        }
    }
    names
}

/// Picks the lines of an output of `-E -dD` that decide what `names` expand to in its pragmas.
///
/// These are the pragmas themselves, and each `#define` and `#undef` of those names and of the
/// macros that their definitions use, directly or through other macros.
pub(crate) fn lines_behind<'a>(names: &BTreeSet<String>, text: &'a str) -> Vec<&'a str> {
    let mut macros: BTreeSet<&str> = names.iter().map(String::as_str).collect();
    let directives = directive_lines(text);
    // Each round adds the names that the definitions found so far use, until there are no new ones.
    loop {
        let mut lines = directives.clone();
        lines.retain(|line| is_relevant(line, &macros));
        if lines.iter().any(|line| line.contains("##")) {
            // Token pasting can lead to any macro, even to those that name the chip.
            return directives;
        }
        let count_before = macros.len();
        for line in &lines {
            if let Some(definition) = line.strip_prefix("#define ") {
                macros.extend(names_in(definition));
            }
        }
        if macros.len() == count_before {
            return lines;
        }
    }
}

/// Whether the line is a pragma, or defines or undefines one of `macros`.
fn is_relevant(line: &str, macros: &BTreeSet<&str>) -> bool {
    let operand = line
        .strip_prefix("#define ")
        .or_else(|| line.strip_prefix("#undef "));
    let Some(operand) = operand else {
        return line.trim_start().starts_with("#pragma ");
    };
    let name = names_in(operand).next();
    name.is_some_and(|name| macros.contains(name))
}

/// The words of a line that are not numbers.
fn names_in(line: &str) -> impl Iterator<Item = &str> {
    line.split(separates_words)
        .filter(|word| word.starts_with(|first: char| !first.is_ascii_digit()))
}

/// Whether a character cannot be part of a name. Clang allows `$` in names, and characters outside
/// ASCII.
fn separates_words(character: char) -> bool {
    character.is_ascii() && character != '$' && !is_name_byte(character as u8)
}

#[cfg(test)]
mod tests {
    use super::{lines_behind, names_in_arguments};

    #[test]
    fn only_names_in_wanted_files_count() {
        let text =
            "# 1 \"a\"\n#pragma unroll 4\n#pragma pack(push, N)\n# 1 \"b\"\n#pragma unroll M\n";
        assert_eq!(
            Vec::from_iter(names_in_arguments(text, |file| file == "a")),
            ["N", "push"]
        );
    }

    #[test]
    fn definitions_are_followed_through_other_macros() {
        let names = ["N".to_owned()].into_iter().collect();
        let text =
            "#define OTHER 1\n#define M 2\n#define N (M * 2)\nint x;\n#pragma unroll N\n#undef M\n";
        assert_eq!(
            lines_behind(&names, text),
            [
                "#define M 2",
                "#define N (M * 2)",
                "#pragma unroll N",
                "#undef M"
            ]
        );
        assert_eq!(
            lines_behind(&names, "#define AB 1\n#define N A##B\n"),
            ["#define AB 1", "#define N A##B"]
        );
    }
}

//! The macros behind pragmas.
//!
//! The compiler expands the macro in `#pragma pack(ALIGNMENT)`, but `-E` prints the line as it is
//! written. So two outputs of `-E` can be equal and yet mean different code. Their macro
//! definitions tell.

use std::collections::BTreeSet;

use super::{is_name_byte, tokens};

/// The names among the arguments of the pragmas in an output of `-E`, in those files that
/// `is_wanted` accepts.
pub(crate) fn names_in_arguments(text: &str, is_wanted: impl Fn(&str) -> bool) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for (rest, place) in tokens::uses_of(text, "#pragma ") {
        // The first word names the pragma, and is never expanded.
        let arguments: Vec<_> = names_in(rest).skip(1).map(str::to_owned).collect();
        if !arguments.is_empty() && is_wanted(&place.file) {
            names.extend(arguments);
        }
    }
    names
}

/// The lines of an output of `-E -dD` that decide what `names` expand to in its pragmas, with those
/// pragmas.
pub(crate) fn lines_behind<'a>(names: &BTreeSet<String>, text: &'a str) -> Vec<&'a str> {
    let mut reached: BTreeSet<&str> = names.iter().map(String::as_str).collect();
    loop {
        let lines: Vec<_> = text
            .lines()
            .filter(|line| bears_on(line, &reached))
            .collect();
        if lines.iter().any(|line| line.contains("##")) {
            // Pasting can lead to any macro.
            return all_directives(text);
        }
        let count = reached.len();
        for line in lines.iter().filter(|line| line.starts_with("#define ")) {
            reached.extend(names_in(line).skip(1));
        }
        if reached.len() == count {
            return lines;
        }
    }
}

/// Every definition and pragma in an output of `-E -dD`. These include the macros that name the
/// chip.
pub(crate) fn all_directives(text: &str) -> Vec<&str> {
    text.lines()
        .filter(|line| line.starts_with('#') && !line.starts_with("# "))
        .collect()
}

/// Whether the line is a pragma, or defines or removes one of these macros.
fn bears_on(line: &str, macros: &BTreeSet<&str>) -> bool {
    match line
        .strip_prefix("#define ")
        .or_else(|| line.strip_prefix("#undef "))
    {
        Some(rest) => names_in(rest)
            .next()
            .is_some_and(|name| macros.contains(name)),
        None => line.trim_start().starts_with("#pragma "),
    }
}

/// The words of a line that are not numbers.
fn names_in(line: &str) -> impl Iterator<Item = &str> {
    let words = line
        .split(|letter: char| letter.is_ascii() && letter != '$' && !is_name_byte(letter as u8));
    words.filter(|word| word.starts_with(|letter: char| !letter.is_ascii_digit()))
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
        let names = ["N".to_owned()].into();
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

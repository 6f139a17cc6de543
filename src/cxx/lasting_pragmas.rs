//! Whether the pragmas of a file can reach the next source in the same run of clang.
//!
//! Clang keeps the state of its diagnostics from one source to the next. The pragmas on the list
//! below change only the preprocessor or the syntax tree, which each source has anew.

use super::raw_text::{find_all, is_name_byte};

/// What `#pragma`, `_Pragma` and `__pragma` have in common.
pub(crate) const PRAGMA_PART: &str = "ragma";

/// The first words of the pragmas whose effect ends with their source.
const LOCAL_PRAGMAS: [&str; 9] = [
    "once",
    "unroll",
    "nounroll",
    "pack",
    "clang loop",
    "clang fp",
    "STDC",
    "push_macro",
    "pop_macro",
];

/// What the pragmas of one file may leave behind.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pragmas {
    /// The index of the first [`PRAGMA_PART`] that is not followed by a pragma on the list. One in
    /// a comment counts too.
    pub(crate) first_unknown: Option<usize>,
    /// Whether it has as many diagnostic pops as pushes.
    pub(crate) pops_each_push: bool,
}

impl Pragmas {
    /// Searches a text that has no line splices.
    pub(crate) fn in_text(text: &[u8]) -> Self {
        let starts = find_all(text, PRAGMA_PART);
        let count = |words| find_all(text, words).len();
        Self {
            first_unknown: starts
                .iter()
                .position(|&start| !is_local(&text[..start], &text[start + PRAGMA_PART.len()..])),
            pops_each_push: count("diagnostic push") == count("diagnostic pop"),
        }
    }
}

/// Whether the text around a [`PRAGMA_PART`] is `#pragma` or `_Pragma` with a pragma on the list.
fn is_local(before: &[u8], after: &[u8]) -> bool {
    // The operator's operand may be a macro, so only its form with a literal is known.
    let separator: &[u8] = if before.ends_with(b"P") { b"(\"" } else { b" " };
    let Some(rest) = after.strip_prefix(separator) else {
        return false;
    };
    LOCAL_PRAGMAS.iter().any(|words| {
        let after = rest.strip_prefix(words.as_bytes());
        after.is_some_and(|after| !after.first().copied().is_some_and(is_name_byte))
    })
}

#[cfg(test)]
mod tests {
    use super::Pragmas;

    #[test]
    fn only_the_listed_forms_are_known() {
        let known = "#pragma once\n#pragma unroll 4\n_Pragma(\"unroll\")\n#pragma once";
        assert_eq!(Pragmas::in_text(known.as_bytes()).first_unknown, None);
        for unknown in [
            "#pragma clang diagnostic ignored \"-Wall\"",
            "#pragma /* once */ GCC diagnostic push",
            "#pragma onceover",
            "_Pragma(TEXT)",
            "_Pragma pack",
            "__pragma(warning(disable: 1))",
            "#pragma",
        ] {
            let text = format!("#pragma once\n{unknown}");
            let pragmas = Pragmas::in_text(text.as_bytes());
            assert_eq!(pragmas.first_unknown, Some(1), "{unknown}");
        }
    }
}

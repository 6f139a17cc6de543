//! The pragmas that turn warnings on and off, as far as they are sure to leave the optimiser's alone.
//!
//! A pragma can hide a warning of the optimiser or the assembler, or make it an error, and LLVM IR
//! does not show that.

use super::raw_text::{find_all, is_name_byte};

/// The word that every such pragma has, however it is written.
pub(crate) const KEYWORD: &str = "diagnostic";

const ACTIONS: [&str; 4] = ["ignored", "warning", "error", "fatal"];

/// How the names of some warnings begin that only the front end gives.
const OF_FRONT_END: &str = "\
    array-bounds c++ c11- c23- c99- cast- class-memaccess conversion deprecated double-promotion \
    extra-semi float- format gnu implicit- maybe-uninitialized missing- nested-anon-types \
    old-style-cast overlength-strings padded pedantic pragmas reserved- return-type shadow \
    shorten-64-to-32 sign- strict-aliasing switch tautological- type-limits undef uninitialized \
    unknown- unreachable-code unused zero-";

/// The index of the first use of [`KEYWORD`] in a text without line splices that is not of a form
/// on our list. The index counts the longer words that contain it too.
pub(crate) fn first_unknown(text: &[u8]) -> Option<usize> {
    find_all(text, KEYWORD).into_iter().position(|start| {
        let (before, rest) = text.split_at(start);
        let after = &rest[KEYWORD.len()..];
        let neighbours = [before.last(), after.first()];
        let is_whole_word = !neighbours.into_iter().flatten().copied().any(is_name_byte);
        is_whole_word && !ends_in_line_comment(before) && !is_harmless(after)
    })
}

/// Whether the last line has `//`, and nothing by which that could be part of a literal or of
/// another comment.
fn ends_in_line_comment(text: &[u8]) -> bool {
    let mut lines = text.rsplit(|byte| matches!(byte, b'\n' | b'\r'));
    let line = String::from_utf8_lossy(lines.next().unwrap_or_default());
    line.contains("//") && !line.contains('"') && !line.contains("*/")
}

/// Whether the text after the keyword saves or restores the state, or names a listed warning.
fn is_harmless(after: &[u8]) -> bool {
    let after = after.trim_ascii_start();
    let length = after.iter().take_while(|byte| is_name_byte(**byte)).count();
    let (action, rest) = after.split_at(length);
    if action == b"push" || action == b"pop" {
        return true;
    }
    // Within `_Pragma("…")`, the quote has a backslash.
    let rest = rest.trim_ascii_start();
    let Some(name) = rest
        .strip_prefix(b"\\")
        .unwrap_or(rest)
        .strip_prefix(b"\"-W")
    else {
        return false;
    };
    let mut listed = OF_FRONT_END.split_whitespace();
    ACTIONS.iter().any(|known| known.as_bytes() == action)
        && listed.any(|start| name.starts_with(start.as_bytes()))
}

#[cfg(test)]
mod tests {
    use super::first_unknown;

    #[test]
    fn only_listed_forms_are_known() {
        let known = "#pragma GCC diagnostic push\n_Pragma(\"clang diagnostic ignored \
                     \\\"-Wunused-value\\\"\")\nint diagnostics; // a diagnostic aid\n#pragma clang \
                     diagnostic error \"-Wshadow\"\n#pragma GCC diagnostic pop\n";
        assert_eq!(first_unknown(known.as_bytes()), None);
        for unknown in [
            "#pragma clang diagnostic ignored \"-Wpass-failed\"",
            "#pragma clang diagnostic error \"-Weverything\"",
            "#pragma clang diagnostic /* why */ ignored \"-Wunused\"",
            "PRAGMA(clang diagnostic ignored NAME)",
            "PRAGMA(clang diagnostic pushed)",
            "/* // */ PRAGMA(clang diagnostic X)",
            "f(\"//\"); PRAGMA(clang diagnostic X)",
        ] {
            let text = format!("{known}{unknown}");
            assert_eq!(first_unknown(text.as_bytes()), Some(6), "{unknown}");
        }
    }
}

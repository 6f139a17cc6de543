//! Reading the dependency file that clang writes, in Make's syntax.
//!
//! A fuzz target includes this file by its path, so it may use only `std`.

use std::path::PathBuf;

use crate::path_text::PathText;

/// Returns the prerequisites of the file's one rule, which are the files that the compile read.
pub(crate) fn parse(text: &[u8]) -> Result<Vec<PathBuf>, String> {
    let is_utf_8 = std::str::from_utf8(text).is_ok();
    let text = String::from_utf8_lossy(text);
    let Some((_target, prerequisites)) = text.split_once(':') else {
        return Err("it has no rule".into());
    };
    let paths = split_paths(prerequisites.as_bytes());
    if paths.is_empty() {
        return Err("it names no file".into());
    }
    // Neither Cargo nor our records can hold such a name, so a change of the file would go unseen.
    let is_mangled = |path: &&PathBuf| path.to_string_lossy().contains(char::REPLACEMENT_CHARACTER);
    if !is_utf_8 && let Some(path) = paths.iter().find(is_mangled) {
        return Err(format!(
            "the name {} is not UTF-8, so the file cannot be watched; rename it",
            path.native()
        ));
    }
    Ok(paths)
}

/// Splits a list of file names at spaces and line ends, and undoes clang's escapes.
///
/// Clang writes `$` as `$$` and `#` as `\#`. It puts one backslash before a space in a name, and
/// doubles any backslashes that come right before that space. Any other backslash is part of the
/// name. Outside Windows none is left, since clang turns them into `/`: see `sys::ListedFiles`.
fn split_paths(list: &[u8]) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    let mut name = Vec::new();
    let mut at = 0;
    while at < list.len() {
        // Each round reads a run of backslashes, which may be empty, and the byte after it.
        let mut backslashes = 0_usize;
        while at < list.len() && list[at] == b'\\' {
            backslashes += 1;
            at += 1;
        }
        let byte = if at < list.len() { list[at] } else { b'\n' };
        at += 1;

        let is_separator = match byte {
            b' ' => backslashes % 2 != 1,
            b'\n' | b'\r' => true,
            _ => false,
        };
        let literal_backslashes = match byte {
            b' ' => backslashes / 2,
            // The last backslash continues the line, or escapes the `#`.
            b'\n' | b'\r' | b'#' => backslashes.saturating_sub(1),
            _ => backslashes,
        };
        if literal_backslashes > 0 {
            name.resize(name.len() + literal_backslashes, b'\\');
        }
        if byte == b'$' && list.get(at) == Some(&b'$') {
            at += 1;
        }
        if !is_separator {
            name.push(byte);
        }
        if (is_separator || at >= list.len()) && !name.is_empty() {
            paths.push(PathBuf::from(String::from_utf8_lossy(&name).as_ref()));
            name.clear();
        }
    }
    paths
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn escapes_are_undone() {
        let text =
            "x: a.hip my\\ dir/b\\#1.h \\\r\n  cost$$.h C:\\inc\\é.h back\\\\\\ slash \\\n last";
        let expected = [
            "a.hip",
            "my dir/b#1.h",
            "cost$.h",
            "C:\\inc\\é.h",
            "back\\ slash",
            "last",
        ];
        assert_eq!(
            parse(text.as_bytes()).unwrap(),
            expected.map(std::path::PathBuf::from)
        );
    }

    #[test]
    fn a_file_without_inputs_is_an_error() {
        for text in ["", "x", "x:", "x: \\\n"] {
            assert!(parse(text.as_bytes()).is_err(), "{text:?}");
        }
    }
}

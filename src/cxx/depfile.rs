//! Reading the dependency file that clang writes, in Make's syntax.

use std::path::PathBuf;

/// The prerequisites of the file's one rule.
///
/// Clang writes `$` as `$$` and `#` as `\#`, and a space behind one backslash, with those before it
/// doubled. Any other backslash is part of the name.
pub(crate) fn parse(text: &[u8]) -> Result<Vec<PathBuf>, String> {
    // A name that is not UTF-8 comes out as that of a file which cannot be read, and callers allow
    // for those.
    let text = String::from_utf8_lossy(text);
    let (_, list) = text.split_once(':').ok_or("it has no rule")?;
    let (bytes, mut at) = (list.as_bytes(), 0);
    let (mut paths, mut name) = (Vec::new(), Vec::new());
    while at < bytes.len() {
        let mut backslashes = 0;
        while at < bytes.len() && bytes[at] == b'\\' {
            backslashes += 1;
            at += 1;
        }
        let byte = if at < bytes.len() { bytes[at] } else { b'\n' };
        at += 1;
        let (kept, is_separator) = match byte {
            b' ' => (backslashes / 2, backslashes % 2 == 0),
            b'\n' | b'\r' => (backslashes.max(1) - 1, true),
            b'#' => (backslashes.max(1) - 1, false),
            _ => (backslashes, false),
        };
        if kept > 0 {
            name.resize(name.len() + kept, b'\\');
        }
        if byte == b'$' && bytes.get(at) == Some(&b'$') {
            at += 1;
        }
        if !is_separator {
            name.push(byte);
        }
        if (is_separator || at >= bytes.len()) && !name.is_empty() {
            paths.push(PathBuf::from(String::from_utf8_lossy(&name).as_ref()));
            name.clear();
        }
    }
    if paths.is_empty() {
        Err("it names no file".into())
    } else {
        Ok(paths)
    }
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

//! Conditions that ask for any chip of a family, and so cannot tell its members apart.

use super::raw_text::{find_all, is_name_byte};

/// Whether a text without line splices has these macros only in lines of one form, each of which
/// names them all:
///
/// ```c
/// #if defined(A) || defined(B) || defined(OTHER) // A comment.
/// ```
///
/// Such a condition holds whichever of the macros is defined. If the line is no directive, but part
/// of a comment or a string, it makes no difference either.
pub(crate) fn only_asks_for_any_of(text: &[u8], macros: &[String]) -> bool {
    let is_line_end = |byte: &u8| matches!(byte, b'\n' | b'\r');
    for offset in macros.iter().flat_map(|name| find_all(text, name)) {
        let (before, after) = text.split_at(offset);
        let start = before
            .iter()
            .rposition(is_line_end)
            .map_or(0, |end| end + 1);
        let end = offset + after.iter().position(is_line_end).unwrap_or(after.len());
        let line = String::from_utf8_lossy(&text[start..end]);
        let Some(tested) = alternatives_in(&line) else {
            return false;
        };
        if !macros.iter().all(|name| tested.contains(&name.as_str())) {
            return false;
        }
    }
    true
}

/// The macros that a line of that form tests.
fn alternatives_in(line: &str) -> Option<Vec<&str>> {
    let code = line.split_once("//").map_or(line, |(code, _comment)| code);
    let directive = code.trim_ascii().strip_prefix('#')?.trim_ascii_start();
    let condition = directive
        .strip_prefix("if ")
        .or(directive.strip_prefix("elif "))?;
    let condition = in_parentheses(condition).unwrap_or(condition);

    let mut names = Vec::new();
    for alternative in condition.split("||") {
        let operand = alternative.trim_ascii().strip_prefix("defined")?;
        let name = in_parentheses(operand)
            .or(operand.strip_prefix(' '))?
            .trim_ascii();
        if name.is_empty() || !name.bytes().all(is_name_byte) {
            return None;
        }
        names.push(name);
    }
    Some(names)
}

fn in_parentheses(text: &str) -> Option<&str> {
    text.trim_ascii().strip_prefix('(')?.strip_suffix(')')
}

#[cfg(test)]
mod tests {
    use super::only_asks_for_any_of;

    fn is_accepted(line: &str) -> bool {
        let text = format!("#if defined(A) || defined(B)\r\n#endif\n{line}\nint x;");
        only_asks_for_any_of(text.as_bytes(), &["A".into(), "B".into()])
    }

    #[test]
    fn each_line_must_be_a_plain_choice_of_all() {
        for line in [
            "# elif defined (B) || defined C || defined( A ) // Any.",
            "#if (defined(A) || defined(B))",
            "#ifdef C",
        ] {
            assert!(is_accepted(line), "{line}");
        }
        for line in [
            "#if defined(A)",
            "#if defined(A) // || defined(B)",
            "#if defined(A) /* || defined(B) || defined(C) */",
            "#if defined(A) || defined(B) && defined(C)",
            "#if !defined(A) || defined(B)",
            "#if (defined(A)) && (defined(C) || defined(B))",
            "#if defined(A) || defined(BB)",
            "#if definedA || defined(B)",
            "#if A || B",
            "#define X defined(A) || defined(B)",
            "// A",
        ] {
            assert!(!is_accepted(line), "{line}");
        }
    }
}

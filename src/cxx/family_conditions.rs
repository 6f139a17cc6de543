//! Conditions that ask for any chip of a family, and so cannot tell its members apart.

use super::raw_text::{find_all, is_name_byte};

/// Whether a text without line splices has these macros only in lines of the following forms, where
/// each chain of `||` names them all:
///
/// ```c
/// #if defined(A) || defined(B) || defined(OTHER)
/// #elif (defined(A) || defined(B)) && OTHER
/// #endif // A comment that names A.
/// ```
///
/// Such a chain holds whichever of the macros is defined.
pub(crate) fn only_asks_for_any_of(text: &[u8], macros: &[String]) -> bool {
    let is_line_end = |byte: &u8| matches!(byte, b'\n' | b'\r');
    for offset in macros.iter().flat_map(|name| find_all(text, name)) {
        let (before, after) = text.split_at(offset);
        let start = before
            .iter()
            .rposition(is_line_end)
            .map_or(0, |end| end + 1);
        let end = offset + after.iter().position(is_line_end).unwrap_or(after.len());
        if !is_alike_for(&String::from_utf8_lossy(&text[start..end]), macros) {
            return false;
        }
    }
    true
}

/// Whether a line has one of those forms.
fn is_alike_for(line: &str, macros: &[String]) -> bool {
    // The line may be part of a comment or of a raw string. That changes nothing unless it ends here.
    if line.contains("*/") || line.contains('"') {
        return false;
    }
    let code = line.split_once("//").map_or(line, |(code, _comment)| code);
    let code = code.trim_ascii();
    let Some(directive) = code.strip_prefix('#').map(str::trim_ascii_start) else {
        return code.is_empty();
    };
    let condition = directive
        .strip_prefix("if ")
        .or(directive.strip_prefix("elif "));
    let Some(condition) = condition else {
        return ["else", "endif"].contains(&directive);
    };

    let (chain, rest) = match condition.split_once("&&") {
        Some((first, rest)) => (in_parentheses(first), rest),
        None => (in_parentheses(condition).or(Some(condition)), ""),
    };
    let tested = chain.and_then(alternatives_in).unwrap_or_default();
    macros
        .iter()
        .all(|name| tested.contains(&name.as_str()) && !rest.contains(name))
}

/// The macros that a chain of `||` tests, if it does nothing else.
fn alternatives_in(chain: &str) -> Option<Vec<&str>> {
    let mut names = Vec::new();
    for alternative in chain.split("||") {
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
            "#if (defined(A) || defined(B)) && C",
            "#endif // defined(A)",
            "// A",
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
            "#if (defined(A) || defined(B)) && defined(A)",
            "#if defined(A) || defined(B) // */ int a = A;",
            "// )\"; int a = A;",
            "int a = A; // A comment.",
        ] {
            assert!(!is_accepted(line), "{line}");
        }
    }
}

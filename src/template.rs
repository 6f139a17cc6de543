//! Filling the files in `templates/`.

/// Puts each value in place of `@name@`. Any other `@` stays as it is.
///
/// This takes one pass over the template, so a value that looks like a placeholder is not replaced
/// in turn.
pub(crate) fn fill(template: &str, values: &[(&str, String)]) -> String {
    let mut filled = String::new();
    let mut rest = template;
    while let Some((before, after)) = rest.split_once('@') {
        filled.push_str(before);
        if let Some((name, after_placeholder)) = after.split_once('@')
            && let Some((_, value)) = values.iter().find(|(known, _)| *known == name)
        {
            filled.push_str(value);
            rest = after_placeholder;
        } else {
            filled.push('@');
            rest = after;
        }
    }
    filled + rest
}

/// The lines of a text, each moved right by this many levels.
pub(crate) fn indented(text: &str, levels: usize) -> String {
    let mut moved = String::new();
    for line in text.lines() {
        if !line.is_empty() {
            moved += &"    ".repeat(levels);
        }
        moved += line;
        moved.push('\n');
    }
    moved
}

#[cfg(test)]
mod tests {
    use super::fill;

    #[test]
    fn only_placeholders_in_the_template_are_replaced() {
        let values = [("a", "@b@".to_owned()), ("b", "2".to_owned())];
        assert_eq!(
            fill("checkout@v4 @a@ @b@ @", &values),
            "checkout@v4 @b@ 2 @"
        );
    }
}

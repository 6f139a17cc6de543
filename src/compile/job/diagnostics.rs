//! Splitting the compiler's text into its diagnostics.

use std::collections::HashSet;

/// How many lines of one diagnostic are shown, and how much of each line.
const MAX_LINES: usize = 60;
const MAX_WIDTH: usize = 500;

/// The lines of one error, warning or remark, with its include stack, its source excerpt and its
/// notes.
#[derive(Debug, Default)]
pub(super) struct Diagnostic<'a> {
    pub(super) lines: Vec<&'a str>,
}

impl<'a> Diagnostic<'a> {
    /// The line with the message.
    pub(super) fn headline(&self) -> &'a str {
        let headline = self.lines.iter().find(|line| is_headline(line));
        headline.or(self.lines.first()).copied().unwrap_or_default()
    }

    /// Whether it is a report that a flag such as `-Rpass` asked for.
    pub(super) fn is_remark(&self) -> bool {
        severity_of(self.headline()) == Some("remark: ")
    }

    /// Whether any of its lines has this text.
    pub(super) fn contains(&self, text: &str) -> bool {
        self.lines.iter().any(|line| line.contains(text))
    }
}

/// The diagnostics in a compiler's standard error.
pub(super) fn diagnostics_in(stderr: &str) -> Vec<Diagnostic<'_>> {
    let mut diagnostics = Vec::<Diagnostic<'_>>::new();
    // An include stack stands before its diagnostic, so it waits for the next other line.
    let mut waiting = Vec::new();
    for line in stderr
        .lines()
        .filter(|line| !line.trim().is_empty() && !is_noise(line))
    {
        waiting.push(line);
        if line.starts_with("In file included from ") {
            continue;
        }
        match diagnostics.last_mut() {
            Some(diagnostic) if !is_headline(line) => diagnostic.lines.append(&mut waiting),
            _ => diagnostics.push(Diagnostic {
                lines: std::mem::take(&mut waiting),
            }),
        }
    }
    diagnostics
}

/// Whether the compiler said nothing, or only that a flag was unused.
pub(crate) fn is_silent(stderr: &str) -> bool {
    diagnostics_in(stderr)
        .iter()
        .all(|diagnostic| is_about_unused_flag(diagnostic.headline()))
}

/// The headline of the first warning in `expected` that `actual` lacks, of those that a pragma can
/// turn off.
pub(crate) fn missing_warning<'a>(expected: &'a str, actual: &str) -> Option<&'a str> {
    let diagnostics = diagnostics_in(expected);
    let mut headlines = diagnostics.iter().map(Diagnostic::headline);
    headlines
        .find(|line| line.contains(" [-W") && !is_about_unused_flag(line) && !actual.contains(line))
}

/// Whether `later` says all that `earlier` does, though perhaps of other lines.
pub(crate) fn repeats_all_of(later: &str, earlier: &str) -> bool {
    let said: HashSet<_> = messages_in(later).collect();
    messages_in(earlier).all(|message| said.contains(message))
}

/// Each line of a compiler's text without its place, but for those that only show a place.
///
/// LLVM also writes lines that have no label, and those count as a whole.
fn messages_in(stderr: &str) -> impl Iterator<Item = &str> {
    let shows_place =
        |line: &str| line.starts_with(' ') || line.starts_with("In file included from ");
    let lines = stderr
        .lines()
        .filter(move |line| !line.is_empty() && !shows_place(line) && !is_noise(line));
    lines.map(|line| {
        let label = severity_of(line).unwrap_or("note: ");
        &line[line.find(label).unwrap_or(0)..]
    })
}

/// Whether the line is clang's warning that it did not use a flag.
pub(super) fn is_about_unused_flag(line: &str) -> bool {
    line.ends_with("[-Wunused-command-line-argument]")
}

/// The lines as one text of a size that users can read.
pub(super) fn shortened(lines: &[&str]) -> String {
    let mut shown: Vec<_> = lines
        .iter()
        .take(MAX_LINES)
        .map(|line| format!("{line:.MAX_WIDTH$}"))
        .collect();
    if lines.len() > MAX_LINES {
        shown.push("… and more, which the compiler prints when run by itself".to_owned());
    }
    shown.join("\n")
}

/// Whether a line starts a diagnostic.
///
/// A report of several lines, such as a kernel's resource usage, comes as one remark a line. Those
/// after the first are indented, and belong to it.
fn is_headline(line: &str) -> bool {
    severity_of(line).is_some() && !line.contains("remark:   ")
}

/// The first severity label in a line. An indented line quotes source text, and has none.
fn severity_of(line: &str) -> Option<&'static str> {
    if line.starts_with(' ') {
        return None;
    }
    let labels = ["warning: ", "error: ", "remark: "].into_iter();
    labels
        .filter(|label| line.contains(label))
        .min_by_key(|label| line.find(label))
}

/// Whether a line tells the user nothing.
fn is_noise(line: &str) -> bool {
    // Clang 19 says this of every generic target, and has no flag to stop it.
    line.ends_with(
        "code object v6 is still in development and not ready for production use yet; use at your \
         own risk",
    ) || is_count(line)
}

/// Whether the line is like "2 warnings and 1 error generated when compiling for gfx90a."
fn is_count(line: &str) -> bool {
    let Some((counts, ending)) = line.split_once(" generated") else {
        return false;
    };
    // A diagnostic starts with a path, which may look like a count. It always has a colon and a
    // space after that.
    if ending.contains(": ") {
        return false;
    }
    counts.split(' ').all(|word| {
        word.parse::<u32>().is_ok()
            || ["warning", "warnings", "error", "errors", "and"].contains(&word)
    })
}

#[cfg(test)]
mod tests {
    use super::diagnostics_in;

    #[test]
    fn only_the_count_of_diagnostics_is_dropped() {
        let stderr = "2d/a.hip:1:2: warning: no code is generated\n    1 | int a;\n2 warnings and \
                      1 error generated when compiling for gfx90a.\n";
        let diagnostics = diagnostics_in(stderr);
        assert_eq!(diagnostics.len(), 1);
        assert_eq!(
            diagnostics[0].lines,
            [
                "2d/a.hip:1:2: warning: no code is generated",
                "    1 | int a;"
            ]
        );
    }

    #[test]
    fn indented_remarks_belong_to_the_one_before() {
        let report = "In file included from a.hip:1:\nb.h:1:1: remark: Function Name: k\nb.h:1:1: \
                      remark:     VGPRs: 2\n";
        let stderr = report.repeat(2);
        let diagnostics = diagnostics_in(&stderr);
        assert_eq!(
            diagnostics
                .iter()
                .map(|diagnostic| diagnostic.lines.len())
                .collect::<Vec<_>>(),
            [3, 3]
        );
        assert!(diagnostics[0].is_remark());
    }
}

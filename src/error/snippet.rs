//! Showing a place in a file as rustc does: its line, with marks below the part that is meant.

use std::ops::Range;

/// How many characters of a long line are shown before the marks, and from their start on.
const MAX_BEFORE: usize = 60;
const MAX_FROM_START: usize = 80;

/// The lines that show a place.
pub(super) struct Snippet {
    pub(super) text: String,
    /// The spaces that stand in place of the line's number in the other lines.
    pub(super) margin: String,
}

impl Snippet {
    /// Shows the bytes `span` of a file's text. Of a span over several lines, the first is shown.
    pub(super) fn new(path: &str, file: &str, span: &Range<usize>) -> Self {
        let (head, tail) = file.split_at_checked(span.start).unwrap_or((file, ""));
        let before = head.rsplit('\n').next().unwrap_or_default();
        let before = before.trim_start_matches('\u{feff}');
        let rest = tail.lines().next().unwrap_or_default();
        let marked = rest.get(..span.len()).unwrap_or(rest);

        let line = head.matches('\n').count() + 1;
        let column = before.chars().count() + 1;
        let margin = " ".repeat(line.to_string().len());

        let mut before = visible(before);
        if let Some((start, _)) = before.char_indices().nth_back(MAX_BEFORE) {
            before = format!("...{}", &before[start..]);
        }
        let mut rest = visible(rest);
        if let Some((end, _)) = rest.char_indices().nth(MAX_FROM_START) {
            rest = format!("{}...", &rest[..end]);
        }
        let indent = " ".repeat(before.chars().count());
        let marks = "^".repeat(visible(marked).chars().count().clamp(1, MAX_FROM_START));
        let text = format!(
            "{margin}--> {path}:{line}:{column}\n\
             {margin} |\n\
             {line} | {before}{rest}\n\
             {margin} | {indent}{marks}"
        );
        Self { text, margin }
    }
}

/// The text with spaces for its tabs, and without other characters that would steer a terminal.
fn visible(text: &str) -> String {
    text.replace('\t', "    ")
        .replace(char::is_control, "\u{fffd}")
}

#[cfg(test)]
mod tests {
    use super::Snippet;

    /// The place, the line and the marks for the first `part` of a file.
    fn shown(file: &str, part: &str) -> [String; 3] {
        let start = file.find(part).unwrap();
        let text = Snippet::new("f", file, &(start..start + part.len())).text;
        let lines: Vec<_> = text.lines().collect();
        [lines[0], lines[2], lines[3]].map(String::from)
    }

    #[test]
    fn the_marks_stand_below_the_part_however_the_file_is_written() {
        let expected = [" --> f:1:5", "1 | é = 12", "  |     ^^"];
        assert_eq!(shown("\u{feff}é = 12\r\nb = 3", "12"), expected);
        let expected = [" --> f:2:6", "2 |     a = [", "  |         ^"];
        assert_eq!(shown("\n\ta = [\r\n1]", "[\r\n1]"), expected);
    }

    #[test]
    fn a_long_line_is_cut_around_the_part() {
        let [_, line, marks] = shown(&format!("{0}here{0}", "é".repeat(500)), "here");
        assert!(line.chars().count() < 160, "{line}");
        let column = marks.find("^^^^").unwrap();
        assert_eq!(
            line.chars().skip(column).take(4).collect::<String>(),
            "here"
        );
    }

    #[test]
    fn the_end_of_a_file_can_be_marked() {
        for span in [3..3, 3..9, 9..9] {
            let text = Snippet::new("f", "a =", &span).text;
            assert!(text.ends_with("1 | a =\n  |    ^"), "{text}");
        }
    }
}

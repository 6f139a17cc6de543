//! The code in the pages of the manual.

use super::repository;

/// The text of a file of the repository.
pub(crate) fn read(path: &str) -> String {
    std::fs::read_to_string(repository().join(path)).unwrap()
}

/// The code blocks of one language in a page.
pub(crate) fn blocks(page: &str, language: &str) -> Vec<String> {
    let text = read(page);
    let parts = text
        .split("```")
        .filter_map(|part| part.strip_prefix(language)?.strip_prefix('\n'));
    parts.map(str::to_owned).collect()
}

/// Demands that the lines of a snippet stand in this order in a file, at any indentation.
#[track_caller]
pub(crate) fn assert_is_from(snippet: &str, path: &str) {
    let text = read(path);
    let mut lines = text.lines().map(str::trim);
    for line in snippet
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
    {
        assert!(lines.any(|other| other == line), "{path} lacks: {line}");
    }
}

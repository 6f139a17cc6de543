//! Reading the commands that clang prints under `-###`.
//!
//! There, every word stands in double quotes, with a backslash before each `"`, `\` and `$`. Under
//! `-v` clang quotes only some words and leaves an apostrophe bare, so that output cannot be split
//! and is never read for commands.

use std::path::{Path, PathBuf};

/// The commands in the output of `-###`, each as its program and arguments. No command is empty.
pub(crate) fn commands_in(printed: &str) -> Vec<Vec<String>> {
    let mut commands = Vec::new();
    let mut rest = printed;
    loop {
        if let Some((words, after)) = leading_command(rest) {
            commands.push(words);
            rest = after;
        }
        let Some((_, next_line)) = rest.split_once('\n') else {
            return commands;
        };
        rest = next_line;
    }
}

/// Splits `text` into the command at its start and the text after it. A line is a command only if
/// it has nothing but quoted words.
fn leading_command(text: &str) -> Option<(Vec<String>, &str)> {
    let mut words = Vec::new();
    let mut rest = text;
    while let Some(quoted) = rest.strip_prefix(" \"") {
        let (word, after) = up_to_closing_quote(quoted)?;
        words.push(word);
        rest = after;
    }
    let is_at_line_end = rest.is_empty() || rest.starts_with(['\r', '\n']);
    if words.is_empty() || !is_at_line_end {
        return None;
    }
    Some((words, rest))
}

/// Splits the text after an opening quote into the word, without its escapes, and the text after
/// the closing quote. The word may hold line breaks.
fn up_to_closing_quote(text: &str) -> Option<(String, &str)> {
    let mut word = String::new();
    let mut characters = text.chars();
    loop {
        match characters.next()? {
            '"' => return Some((word, characters.as_str())),
            '\\' => word.push(characters.next()?),
            character => word.push(character),
        }
    }
}

/// Whether a command runs lld.
pub(crate) fn is_lld(words: &[String]) -> bool {
    let Some(program) = words.first() else {
        return false;
    };
    Path::new(program)
        .file_name()
        .is_some_and(|name| name.to_string_lossy().contains("lld"))
}

/// The file of a program that a command names. On Windows, clang prints `lld` for `lld.exe`.
pub(super) fn program_file(printed: &str) -> Option<PathBuf> {
    let plain = PathBuf::from(printed);
    let with_suffix = PathBuf::from(format!("{printed}.exe"));
    [plain, with_suffix].into_iter().find(|file| file.is_file())
}

#[cfg(test)]
mod tests {
    use super::{commands_in, program_file};

    #[test]
    fn quoted_words_come_back_as_they_were() {
        let printed = concat!(
            "clang version 22\r\n (in-process)\r\n",
            r#" "C:\\o'brien\\clang" "-DA=\"\$b\"" "" "two"#,
            "\nlines\"\r\n \"lld\""
        );
        assert_eq!(
            commands_in(printed),
            [
                &[r"C:\o'brien\clang", r#"-DA="$b""#, "", "two\nlines"][..],
                &["lld"]
            ]
        );
    }

    #[test]
    fn a_verbose_or_cut_off_line_is_no_command() {
        assert_eq!(
            commands_in(" \"clang\" -cc1 /o'brien/a.hip\n \"lld\" \"-o\"\n \"clang\" \"-c"),
            [["lld", "-o"]]
        );
    }

    #[test]
    fn a_program_is_found_without_its_suffix() {
        let directory = tempfile::tempdir().unwrap();
        let printed = format!("{}/ld.lld", directory.path().to_string_lossy());
        assert_eq!(program_file(&printed), None);
        std::fs::write(directory.path().join("ld.lld.exe"), "").unwrap();
        assert_eq!(
            program_file(&printed),
            Some(directory.path().join("ld.lld.exe"))
        );
    }
}

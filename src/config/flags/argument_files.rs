//! Response files and configuration files: arguments in a file, in clang's own syntax.

use std::path::{Path, PathBuf};

use crate::config::given::paths::join;
use crate::config::given::problems::Problems;
use crate::config::given::value::Given;
use crate::path_text::PathText;
use crate::sys::fs;

/// Which of clang's two syntaxes a file has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Syntax {
    /// Only arguments, with quotes and backslashes.
    Response,
    /// With comments, continued lines and `<CFGDIR>`, and with each `@file` relative to the file
    /// that names it.
    Configuration,
}

/// Puts the content of each `@file` in its place.
pub(super) struct Expander<'a> {
    syntax: Syntax,
    problems: &'a mut Problems,
    /// The files that are being expanded, outermost first.
    open: Vec<PathBuf>,
    /// The arguments so far, with the files expanded.
    pub(super) arguments: Vec<Given<String>>,
    /// Every file that has been read.
    pub(super) files: Vec<PathBuf>,
}

impl<'a> Expander<'a> {
    pub(super) fn new(syntax: Syntax, problems: &'a mut Problems) -> Self {
        Self {
            syntax,
            problems,
            open: Vec::new(),
            arguments: Vec::new(),
            files: Vec::new(),
        }
    }

    /// Adds an argument, or those of the file that it names. A relative name starts at `directory`.
    pub(super) fn add(&mut self, argument: Given<String>, directory: &Path) {
        let Some(name) = argument.value.strip_prefix('@') else {
            self.arguments.push(argument);
            return;
        };
        let path = join(directory, name);
        if self.open.contains(&fs::resolved(&path)) {
            let cause = format!("the response file {} includes itself", path.native());
            let fix = "take that `@` argument out of it";
            self.problems.add(&argument.origin, &cause, fix);
            return;
        }
        let bytes = match std::fs::read(&path) {
            Ok(bytes) => bytes,
            Err(error) => {
                let cause = format!("cannot read the response file {}: {error}", path.native());
                let fix = format!("paths start at {}", directory.native());
                self.problems.add(&argument.origin, &cause, &fix);
                return;
            }
        };
        self.files.push(path.clone());
        let Ok(text) = String::from_utf8(bytes) else {
            // Clang reads UTF-16 too. It gets the argument as it is, and we count that as an
            // unknown flag.
            self.arguments.push(argument);
            return;
        };

        let text = text.strip_prefix('\u{feff}').unwrap_or(&text);
        // The directory at which the `@file` arguments in this file start.
        let inner_directory = match self.syntax {
            Syntax::Response => directory,
            Syntax::Configuration => path.parent().unwrap_or(directory),
        };
        let words = match self.syntax {
            Syntax::Response => split(text),
            Syntax::Configuration => split_configuration(text, inner_directory),
        };
        self.open.push(fs::resolved(&path));
        for word in words {
            self.add(argument.with(word), inner_directory);
        }
        self.open.pop();
    }
}

/// Splits as clang does: white space separates arguments, quotes group, and a backslash always
/// escapes the next character.
fn split(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut word = String::new();
    let mut open_quote = None;
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        match (character, open_quote) {
            ('\\', _) => word.push(characters.next().unwrap_or('\\')),
            ('"' | '\'', None) => open_quote = Some(character),
            _ if Some(character) == open_quote => open_quote = None,
            (' ' | '\t' | '\r' | '\n', None) => words.push(std::mem::take(&mut word)),
            _ => word.push(character),
        }
    }
    words.push(word);
    words.retain(|word| !word.is_empty());
    words
}

/// Splits the text of a configuration file that lies in `directory`.
///
/// A line that starts with `#` is a comment, and one that ends in an unescaped backslash continues
/// on the next line.
fn split_configuration(text: &str, directory: &Path) -> Vec<String> {
    let mut words = Vec::new();
    let mut joined_line = String::new();
    // The added empty line ends a line that is still continued at the end of the file.
    for line in text.lines().chain([""]) {
        if joined_line.is_empty() && line.trim_start().starts_with('#') {
            continue;
        }
        let backslashes = line.len() - line.trim_end_matches('\\').len();
        if backslashes % 2 == 1 {
            joined_line.push_str(&line[..line.len() - 1]);
            continue;
        }
        joined_line.push_str(line);
        for word in split(&joined_line) {
            words.push(word.replace("<CFGDIR>", &fs::text(directory)));
        }
        joined_line.clear();
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_group_and_a_backslash_escapes_even_within_them() {
        let text = "-DA=\"b c\"\r\n\t'-DB=\\'' -Ia\\ b #no-comment \"\" -DC=\\\"d\\\" -Ilast\\";
        assert_eq!(
            split(text),
            [
                "-DA=b c",
                "-DB='",
                "-Ia b",
                "#no-comment",
                "-DC=\"d\"",
                "-Ilast\\"
            ]
        );
    }

    #[test]
    fn a_configuration_file_has_comments_continued_lines_and_its_directory() {
        let text = "# -DNO \\\n-DA=\\\r\n1 -I'<CFGDIR>/x'\n  # -DNO\n-DB\\";
        assert_eq!(
            split_configuration(text, Path::new("/c f")),
            ["-DA=1", "-I/c f/x", "-DB"]
        );
    }
}

//! Response files and configuration files: arguments in a file, in clang's own syntax.

use std::path::{Path, PathBuf};

use crate::config::problems::Problems;
use crate::config::sources::join;
use crate::config::value::Given;
use crate::sys::fs;

/// Which of clang's two syntaxes a file has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Syntax {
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
    pub(super) arguments: Vec<Given<String>>,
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
            let cause = format!("the response file {} includes itself", path.display());
            self.problems
                .add(&argument.origin, &cause, "take that `@` argument out of it");
            return;
        }
        let bytes = match std::fs::read(&path) {
            Ok(bytes) => bytes,
            Err(cause) => {
                let cause = format!("cannot read the response file {}: {cause}", path.display());
                self.problems.add(
                    &argument.origin,
                    &cause,
                    &format!("paths start at {}", directory.display()),
                );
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
        let own_directory = path.parent().unwrap_or(directory);
        let (words, directory) = match self.syntax {
            Syntax::Response => (split(text), directory),
            Syntax::Configuration => (split_configuration(text, own_directory), own_directory),
        };
        self.open.push(fs::resolved(&path));
        for word in words {
            self.add(argument.with(word), directory);
        }
        self.open.pop();
    }
}

/// Splits as clang does: white space parts arguments, quotes group, and a backslash always escapes
/// the next letter.
fn split(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut word = String::new();
    let mut open_quote = None;
    let mut letters = text.chars();
    while let Some(letter) = letters.next() {
        match (letter, open_quote) {
            ('\\', _) => word.push(letters.next().unwrap_or('\\')),
            ('"' | '\'', None) => open_quote = Some(letter),
            _ if Some(letter) == open_quote => open_quote = None,
            (' ' | '\t' | '\r' | '\n', None) => words.push(std::mem::take(&mut word)),
            _ => word.push(letter),
        }
    }
    words.push(word);
    words.retain(|word| !word.is_empty());
    words
}

fn split_configuration(text: &str, directory: &Path) -> Vec<String> {
    let mut words = Vec::new();
    let mut continued = String::new();
    // The empty line ends one that is continued at the end of the file.
    for line in text.lines().chain([""]) {
        if continued.is_empty() && line.trim_start().starts_with('#') {
            continue;
        }
        let backslashes = line.len() - line.trim_end_matches('\\').len();
        if backslashes % 2 == 1 {
            continued.push_str(&line[..line.len() - 1]);
            continue;
        }
        continued.push_str(line);
        words.extend(
            split(&continued)
                .iter()
                .map(|word| word.replace("<CFGDIR>", &fs::text(directory))),
        );
        continued.clear();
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

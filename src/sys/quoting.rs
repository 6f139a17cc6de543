//! Quoting arguments, for a line that a user pastes into a shell and for a response file.

/// The characters besides letters and digits that neither `cmd.exe` nor a program treats specially.
const PLAIN_IN_CMD: &str = r"\/:._-+=@#";

/// A kind of shell.
#[derive(Clone, Copy)]
pub(super) enum Shell {
    Posix,
    /// Windows' `cmd.exe`.
    Cmd,
}

impl Shell {
    pub(super) const OF_THIS_SYSTEM: Self = if cfg!(windows) {
        Self::Cmd
    } else {
        Self::Posix
    };

    /// The command that goes to a directory, on whichever drive that is.
    pub(super) fn change_directory(self) -> &'static str {
        match self {
            Self::Posix => "cd",
            Self::Cmd => "cd /d",
        }
    }

    /// The text that gives a program this word as one argument. A word that cannot be quoted is
    /// left as it is.
    pub(super) fn quoted(self, word: &str) -> String {
        match self {
            Self::Posix => shlex::try_quote(word).unwrap_or(word.into()).into_owned(),
            Self::Cmd => quoted_for_cmd(word),
        }
    }
}

/// Two readers see the result: first `cmd.exe`, and then the program, which splits its own command
/// line.
fn quoted_for_cmd(word: &str) -> String {
    let is_plain = word
        .chars()
        .all(|letter| letter.is_alphanumeric() || PLAIN_IN_CMD.contains(letter));
    if is_plain && !word.is_empty() {
        return word.to_owned();
    }
    let mut text = String::from('"');
    for letter in word.chars() {
        match letter {
            // With `\"`, `cmd.exe` would take the rest of the word to be outside the quotes.
            '"' => {
                push_quote(&mut text);
                text.push('"');
            }
            // `cmd.exe` expands `%NAME%` even within quotes.
            '%' => {
                push_quote(&mut text);
                text.push_str("^%\"");
            }
            _ => text.push(letter),
        }
    }
    push_quote(&mut text);
    text
}

/// Adds a quote, and doubles the backslashes before it so that they do not escape it.
fn push_quote(text: &mut String) {
    let backslashes = text.len() - text.trim_end_matches('\\').len();
    text.push_str(&"\\".repeat(backslashes));
    text.push('"');
}

/// The arguments, one a line, with the quoting that clang reads in response files on every system.
pub(super) fn response_file_text(args: &[String]) -> String {
    let mut text = String::new();
    for arg in args {
        text.push('"');
        text.push_str(&arg.replace('\\', "\\\\").replace('"', "\\\""));
        text.push_str("\"\n");
    }
    text
}

#[cfg(test)]
mod tests {
    use super::Shell;

    #[test]
    fn a_word_stays_one_argument_in_cmd() {
        for (word, quoted) in [
            (r"-IC:\rocm\include", r"-IC:\rocm\include"),
            ("", r#""""#),
            (r"C:\a b\", r#""C:\a b\\""#),
            ("-DA=b&c|d", r#""-DA=b&c|d""#),
            (r#"-DA="\" & b""#, r#""-DA=""\\"" & b""""#),
            ("-DA=%PATH%;", r#""-DA="^%"PATH"^%";""#),
        ] {
            assert_eq!(Shell::Cmd.quoted(word), quoted);
        }
    }
}

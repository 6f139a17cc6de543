//! The text format of our records: lines of words, quoted as a shell would quote them.

/// A text that is being written.
#[derive(Debug, Default)]
pub(crate) struct WordLines(String);

impl WordLines {
    /// Adds a line that starts with `key`.
    pub(crate) fn add(&mut self, key: &str, words: impl IntoIterator<Item: ToString>) {
        self.0 += key;
        for word in words {
            let word = on_one_line(&word.to_string());
            self.0.push(' ');
            self.0 += &shlex::try_quote(&word).unwrap_or_default();
        }
        self.0.push('\n');
    }

    pub(crate) fn into_text(self) -> String {
        self.0
    }
}

/// A word as it is written and read back: with an escape in place of each control character.
pub(crate) fn on_one_line(word: &str) -> String {
    let mut escaped = String::new();
    for letter in word.chars() {
        if letter.is_control() {
            escaped.extend(letter.escape_default());
        } else {
            escaped.push(letter);
        }
    }
    escaped
}

/// The key and the other words of each line, without the comments. There is no answer if a quote is
/// not closed.
pub(crate) fn read(text: &str) -> Option<Vec<(String, Vec<String>)>> {
    let mut lines = Vec::new();
    for line in text.lines() {
        let mut words = shlex::split(line)?.into_iter();
        if let Some(key) = words.next() {
            lines.push((key, words.collect()));
        }
    }
    Some(lines)
}

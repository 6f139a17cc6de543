//! Collecting every problem of a configuration, and the type checks that all settings share.

use super::value::{Given, Item, Origin, Value};
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::lists::comma_separated;

/// The problems found so far.
#[derive(Debug, Default)]
pub(crate) struct Problems(Vec<Problem>);

impl Problems {
    pub(crate) fn add(&mut self, origin: &Origin, cause: &str, fix: &str) {
        self.0.push(origin.problem(cause, fix));
    }

    /// Adds a problem that no setting is the place of.
    pub(crate) fn push(&mut self, problem: Problem) {
        self.0.push(problem);
    }

    pub(crate) fn count(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn finish(self) -> Result<()> {
        Error::if_any(ErrorKind::Config, self.0)
    }

    /// Reports that `key` takes what `expected` says, and not this item.
    pub(super) fn mismatch<T>(&mut self, key: &str, item: &Item, expected: &str) -> Option<T> {
        let fix = if item.get("workspace").is_some() {
            format!(
                "write {expected} here: `cargo package` drops workspace metadata, so it cannot be \
                 inherited"
            )
        } else {
            format!("write {expected}")
        };
        self.add(
            &item.origin,
            &format!("`{key}` cannot be {}", item.describe()),
            &fix,
        );
        None
    }

    /// Reports a name that is none of the `known` ones. `what` is a noun such as "key".
    pub(super) fn unknown(&mut self, what: &str, name: &Given<String>, known: &[&str]) {
        let fix = match nearest(&name.value, known) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None if known.is_empty() => "remove it: there is none to choose from".into(),
            None => format!("use one of: {}", comma_separated(known)),
        };
        self.add(
            &name.origin,
            &format!("unknown {what} `{}`", name.value),
            &fix,
        );
    }

    pub(super) fn boolean(&mut self, key: &str, item: &Item) -> Option<Given<bool>> {
        match item.value {
            Value::Bool(value) => Some(item.with(value)),
            _ => self.mismatch(key, item, "`true` or `false`"),
        }
    }

    /// The value for one of the words in `choices`.
    pub(super) fn choice<T: Copy>(
        &mut self,
        key: &str,
        item: &Item,
        choices: &[(&str, T)],
    ) -> Option<T> {
        let words: Vec<_> = choices.iter().map(|choice| choice.0).collect();
        let Some(word) = item.as_word() else {
            return self.mismatch(key, item, &format!("one of: {}", comma_separated(words)));
        };
        let found = choices
            .iter()
            .find(|choice| choice.0.eq_ignore_ascii_case(word));
        if found.is_none() {
            self.unknown(
                &format!("`{key}` value"),
                &item.with(word.to_owned()),
                &words,
            );
        }
        found.map(|choice| choice.1)
    }

    /// The strings of an array, or one string. Each can be an argument and a line of a Cargo
    /// directive.
    pub(super) fn texts(&mut self, key: &str, item: &Item) -> Vec<Given<String>> {
        let text = |item: &Item| match item.as_text() {
            Some(text) if !text.is_empty() && is_one_line(text) => Some(item.with(text.to_owned())),
            Some(_) => self.mismatch(key, item, "a string of one line that is not empty"),
            None => self.mismatch(key, item, "a string or an array of strings"),
        };
        item.items().iter().filter_map(text).collect()
    }
}

pub(super) fn is_one_line(text: &str) -> bool {
    !text.contains(['\n', '\r', '\0'])
}

/// The known name that `name` was likely meant to be.
pub(super) fn nearest<'a>(name: &str, known: &[&'a str]) -> Option<&'a str> {
    let name = name.to_lowercase().replace('_', "-");
    let scored = known
        .iter()
        .map(|known| (strsim::jaro_winkler(&name, known), *known));
    scored
        .filter(|(score, _)| *score > 0.82)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, known)| known)
}

//! Where the command prints: reports go to standard output, and diagnostics to standard error.

use std::borrow::Cow;
use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::sync::OnceLock;

use anstream::{AutoStream, ColorChoice};
use clap::ValueEnum;
use serde_json::{Map, Value};

use super::style::{BAD, NOTE, WARNING, paint};
use crate::sys::Env;

/// The version of the JSON reports. Raise it when a field is removed or changes its meaning.
const SCHEMA: u32 = 1;

/// When to use colour.
#[derive(Clone, Copy, Debug, ValueEnum)]
pub(crate) enum Color {
    Auto,
    Always,
    Never,
}

impl Color {
    /// The choice of `--color`, or else of `CARGO_TERM_COLOR`. It is read before the command line
    /// is parsed, so that the help obeys it too.
    pub(crate) fn requested(words: &[OsString]) -> Self {
        let choice =
            value_of_color_flag(words).or_else(|| Env::of_process().unwatched("CARGO_TERM_COLOR"));
        let Some(choice) = choice else {
            return Self::Auto;
        };
        let ignore_case = true;
        Self::from_str(&choice, ignore_case).unwrap_or(Self::Auto)
    }
}

/// The value of the first `--color WHEN` or `--color=WHEN` that comes before any `--`.
fn value_of_color_flag(words: &[OsString]) -> Option<String> {
    let mut words = words
        .iter()
        .map(|word| word.to_string_lossy())
        .take_while(|word| word != "--");
    while let Some(word) = words.next() {
        if word == "--color" {
            return words.next().map(Cow::into_owned);
        }
        if let Some(value) = word.strip_prefix("--color=") {
            return Some(value.to_owned());
        }
    }
    None
}

/// Standard output and standard error. Text may hold styles, which are removed where colour is off.
///
/// No write fails or panics. If the reader of a pipe has gone, the command still runs to its end,
/// so that its exit status is right.
#[derive(Debug)]
pub(crate) struct Console {
    color: ColorChoice,
    /// The first error in writing to standard output, after which nothing more is written there.
    stdout_error: OnceLock<io::Error>,
}

impl Console {
    pub(crate) fn new(color: Color) -> Self {
        let color = match color {
            // `ColorChoice::Auto` obeys `NO_COLOR` and looks for a terminal.
            Color::Auto => ColorChoice::Auto,
            Color::Always => ColorChoice::Always,
            Color::Never => ColorChoice::Never,
        };
        Self {
            color,
            stdout_error: OnceLock::new(),
        }
    }

    /// Writes `text` and a newline to standard output.
    pub(crate) fn print(&self, text: impl Display) {
        if self.stdout_error.get().is_some() {
            return;
        }
        let mut stream = AutoStream::new(io::stdout().lock(), self.color);
        if let Err(error) = stream.write_all(format!("{text}\n").as_bytes()) {
            self.stdout_error.get_or_init(|| error);
        }
    }

    /// Writes the object `report` to standard output, with `schema` added as its first field.
    pub(crate) fn print_json(&self, report: Value) {
        let mut document = Map::new();
        document.insert("schema".to_owned(), SCHEMA.into());
        if let Value::Object(fields) = report {
            document.extend(fields);
        }
        self.print(format_args!("{:#}", Value::Object(document)));
    }

    /// Writes `text` and a newline to standard error.
    pub(crate) fn eprint(&self, text: impl Display) {
        let mut stream = AutoStream::new(io::stderr().lock(), self.color);
        // There is nowhere left to report a failure of this stream.
        let _ = stream.write_all(format!("{text}\n").as_bytes());
    }

    pub(crate) fn error(&self, message: impl Display) {
        self.eprint(format_args!("{}: {message}", paint(BAD, "error")));
    }

    pub(crate) fn warning(&self, message: impl Display) {
        self.eprint(format_args!("{}: {message}", paint(WARNING, "warning")));
    }

    pub(crate) fn note(&self, message: impl Display) {
        self.eprint(format_args!("{}: {message}", paint(NOTE, "note")));
    }

    /// The error that kept the report from being written. A reader that stopped early, as `head`
    /// does, is not an error.
    pub(crate) fn stdout_error(&self) -> Option<&io::Error> {
        self.stdout_error
            .get()
            .filter(|error| error.kind() != ErrorKind::BrokenPipe)
    }
}

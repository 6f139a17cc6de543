//! Everything that the command prints: reports to standard output, diagnostics to standard error.

use std::ffi::OsString;
use std::fmt::Display;
use std::io::{ErrorKind, Write};
use std::sync::OnceLock;

use anstream::{AutoStream, ColorChoice};
use clap::ValueEnum;
use clap::builder::styling::{AnsiColor, Style, Styles};
use serde_json::{Value, json};

pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const GOOD: Style = AnsiColor::Green.on_default().bold();
pub(crate) const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub(crate) const BAD: Style = AnsiColor::Red.on_default().bold();
pub(crate) const NOTE: Style = AnsiColor::Cyan.on_default().bold();
/// Cargo's own look.
pub(crate) const HELP_STYLES: Styles = Styles::styled()
    .header(GOOD)
    .usage(GOOD)
    .literal(NOTE)
    .placeholder(AnsiColor::Cyan.on_default())
    .error(BAD);

/// Raised when a JSON field is removed or changes its meaning.
const SCHEMA: u32 = 1;

#[derive(Clone, Copy, Debug, ValueEnum)]
pub(crate) enum Color {
    Auto,
    Always,
    Never,
}

impl Color {
    /// The choice of `--color`, or else of `CARGO_TERM_COLOR`. It is read ahead of parsing so that
    /// help obeys it too.
    pub(crate) fn requested(words: &[OsString]) -> Self {
        let words: Vec<_> = words
            .iter()
            .map(|word| word.to_string_lossy())
            .take_while(|word| word != "--")
            .collect();
        let flag = words.iter().enumerate().find_map(|(index, word)| {
            match word.strip_prefix("--color")? {
                "" => words.get(index + 1).map(ToString::to_string),
                joined => joined.strip_prefix('=').map(str::to_owned),
            }
        });
        let choice = flag.or_else(|| crate::sys::Env::of_process().unwatched("CARGO_TERM_COLOR"));
        choice
            .and_then(|choice| Self::from_str(&choice, true).ok())
            .unwrap_or(Self::Auto)
    }
}

/// The two streams. Text may hold styles, which are taken out where colour is off.
///
/// No write fails or panics. Once a reader has gone the command still runs to its end, so its
/// status stays true.
#[derive(Debug)]
pub(crate) struct Output {
    color: ColorChoice,
    write_error: OnceLock<std::io::Error>,
}

impl Output {
    pub(crate) fn new(color: Color) -> Self {
        let color = match color {
            // This one obeys `NO_COLOR` and looks for a terminal.
            Color::Auto => ColorChoice::Auto,
            Color::Always => ColorChoice::Always,
            Color::Never => ColorChoice::Never,
        };
        Self {
            color,
            write_error: OnceLock::new(),
        }
    }

    /// Writes `text` and a newline to standard output.
    pub(crate) fn print(&self, text: impl Display) {
        if self.write_error.get().is_none() {
            let mut stream = AutoStream::new(std::io::stdout().lock(), self.color);
            if let Err(error) = stream.write_all(format!("{text}\n").as_bytes()) {
                self.write_error.get_or_init(|| error);
            }
        }
    }

    /// Writes the fields of the object `report` to standard output, after the schema's number.
    pub(crate) fn json(&self, report: Value) {
        let mut document = json!({ "schema": SCHEMA });
        if let (Value::Object(document), Value::Object(fields)) = (&mut document, report) {
            document.extend(fields);
        }
        self.print(format_args!("{document:#}"));
    }

    /// Writes `text` and a newline to standard error.
    pub(crate) fn eprint(&self, text: impl Display) {
        // There is nowhere left to report a failure of this stream.
        let _ = AutoStream::new(std::io::stderr().lock(), self.color)
            .write_all(format!("{text}\n").as_bytes());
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

    /// The error that lost the report, unless that is only because its reader stopped.
    pub(crate) fn write_error(&self) -> Option<&std::io::Error> {
        self.write_error
            .get()
            .filter(|error| error.kind() != ErrorKind::BrokenPipe)
    }
}

pub(crate) fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

/// `1 bundle`, `2 bundles`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The first `most` items with commas between, and how many more there are.
pub(crate) fn list(items: impl IntoIterator<Item: Display>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown = items
        .by_ref()
        .take(most)
        .map(|item| item.to_string())
        .collect::<Vec<_>>()
        .join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

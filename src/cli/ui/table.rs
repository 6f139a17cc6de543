//! Text in aligned columns.

use std::fmt;

use anstream::adapter::strip_str;

use super::output::{BOLD, paint};

/// Rows under a header. A cell may be styled, and a column of numbers is aligned to the right.
#[derive(Debug)]
pub(crate) struct Table {
    rows: Vec<Vec<String>>,
    indent: usize,
}

impl Table {
    pub(crate) fn new(header: impl IntoIterator<Item: fmt::Display>) -> Self {
        Self {
            rows: vec![header.into_iter().map(|title| paint(BOLD, title)).collect()],
            indent: 0,
        }
    }

    pub(crate) fn indented(self, indent: usize) -> Self {
        Self { indent, ..self }
    }

    pub(crate) fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.rows.push(cells.into_iter().collect());
    }

    /// The width of a column, and whether it holds numbers.
    fn shape(&self, column: usize) -> (usize, bool) {
        let cells = || self.rows.iter().filter_map(|row| row.get(column));
        let is_number =
            |cell: &String| cell == "-" || visible(cell).all(|letter| letter.is_ascii_digit());
        (
            cells().map(|cell| visible(cell).count()).max().unwrap_or(0),
            cells().skip(1).all(is_number),
        )
    }
}

/// The lines, with no newline after the last.
impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shapes: Vec<_> = (0..self.rows[0].len())
            .map(|column| self.shape(column))
            .collect();
        for (index, row) in self.rows.iter().enumerate() {
            let mut line = " ".repeat(self.indent);
            for (cell, &(width, is_numeric)) in row.iter().zip(&shapes) {
                let padding = " ".repeat(width - visible(cell).count());
                line.extend(if is_numeric {
                    [&padding, cell.as_str(), "  "]
                } else {
                    [cell, padding.as_str(), "  "]
                });
            }
            write!(
                f,
                "{}{}",
                if index == 0 { "" } else { "\n" },
                line.trim_end()
            )?;
        }
        Ok(())
    }
}

fn visible(cell: &str) -> impl Iterator<Item = char> {
    strip_str(cell).flat_map(str::chars)
}

/// A cell for a value that may be missing.
pub(crate) fn or_dash(value: Option<impl fmt::Display>) -> String {
    value.map_or_else(|| "-".to_owned(), |value| value.to_string())
}

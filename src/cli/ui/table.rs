//! Text in aligned columns.

use std::fmt;

use anstream::adapter::strip_str;

use super::style::{BOLD, paint};
use super::text::to_strings;

/// The cell for a value that is missing.
pub(crate) const EMPTY_CELL: &str = "-";

/// Rows under a header. A cell may be styled, and a column of numbers is aligned to the right.
///
/// It displays as its lines, with no newline after the last.
#[derive(Debug)]
pub(crate) struct TextTable {
    header: Vec<String>,
    rows: Vec<Vec<String>>,
    indent: usize,
}

/// How the cells of one column are padded.
struct ColumnLayout {
    width: usize,
    is_numeric: bool,
}

impl TextTable {
    pub(crate) fn new(titles: impl IntoIterator<Item: fmt::Display>) -> Self {
        Self {
            header: titles.into_iter().map(|title| paint(BOLD, title)).collect(),
            rows: Vec::new(),
            indent: 0,
        }
    }

    /// Starts each line with this many spaces.
    pub(crate) fn indented(self, indent: usize) -> Self {
        Self { indent, ..self }
    }

    pub(crate) fn add_row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.rows.push(cells.into_iter().collect());
    }

    fn layout_of(&self, column: usize) -> ColumnLayout {
        let mut width = visible_width(&self.header[column]);
        let mut is_numeric = true;
        for cell in self.rows.iter().filter_map(|row| row.get(column)) {
            width = width.max(visible_width(cell));
            is_numeric &= cell == EMPTY_CELL || is_number(cell);
        }
        ColumnLayout { width, is_numeric }
    }

    /// One line of the table, with two spaces between its cells.
    fn format_row(&self, cells: &[String], layouts: &[ColumnLayout]) -> String {
        let mut line = " ".repeat(self.indent);
        for (cell, layout) in cells.iter().zip(layouts) {
            let padding = " ".repeat(layout.width - visible_width(cell));
            if layout.is_numeric {
                line.push_str(&padding);
                line.push_str(cell);
            } else {
                line.push_str(cell);
                line.push_str(&padding);
            }
            line.push_str("  ");
        }
        line.trim_end().to_owned()
    }
}

impl fmt::Display for TextTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let layouts: Vec<_> = (0..self.header.len())
            .map(|column| self.layout_of(column))
            .collect();
        f.write_str(&self.format_row(&self.header, &layouts))?;
        for row in &self.rows {
            write!(f, "\n{}", self.format_row(row, &layouts))?;
        }
        Ok(())
    }
}

/// The characters of a cell without the escape codes of its style.
fn visible_characters(cell: &str) -> impl Iterator<Item = char> {
    strip_str(cell).flat_map(str::chars)
}

fn visible_width(cell: &str) -> usize {
    visible_characters(cell).count()
}

fn is_number(cell: &str) -> bool {
    visible_characters(cell).all(|character| character.is_ascii_digit())
}

/// A cell for a value that may be missing.
pub(crate) fn optional_cell(value: Option<impl fmt::Display>) -> String {
    match value {
        Some(value) => value.to_string(),
        None => EMPTY_CELL.to_owned(),
    }
}

/// A cell for a list that may be empty.
pub(crate) fn list_cell(items: &[impl fmt::Display], separator: &str) -> String {
    if items.is_empty() {
        return EMPTY_CELL.to_owned();
    }
    to_strings(items).join(separator)
}

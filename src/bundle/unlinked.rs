//! The containers in which clang's offload driver keeps device code until the device link.

use super::cursor::{Cursor, c_string, printable, span};
use super::entry::Record;
use super::plain::{MAX_ENTRIES, MAX_ID_LENGTH};
use super::{Bundle, BundleError, Format};

pub(super) const MAGIC: &[u8] = &[0x10, 0xff, 0x10, 0xad];
const FIELD: &str = "an offload container";
const ENTRY_SIZE: u64 = 40;
/// An entry has a triple, an architecture and perhaps a few more strings.
const MAX_STRINGS: u64 = 64;

/// Reads a run of containers, which together are one object's device code.
pub(super) fn read(bytes: &[u8]) -> Result<Bundle<'_>, BundleError> {
    let mut records = Vec::new();
    let mut end = 0;
    while let Some(padding) = bytes[end..].iter().position(|&byte| byte != 0) {
        let start = end + padding;
        end = start
            + read_container(&bytes[start..], start, &mut records)
                .map_err(|error| error.shifted(start))?;
    }
    Ok(Bundle::new(Format::Unlinked, bytes.into(), records, end))
}

/// Adds the entries of the container at `base`, and returns its size.
fn read_container(
    bytes: &[u8],
    base: usize,
    records: &mut Vec<Record>,
) -> Result<usize, BundleError> {
    let mut cursor = Cursor::new(bytes, 0);
    if cursor.take(4, FIELD)? != MAGIC {
        return Err(BundleError::at(0, "no offload container starts here"));
    }
    let version = cursor.number(4, FIELD)?;
    let size = cursor.number(8, FIELD)?;
    let first_entry = cursor.number(8, FIELD)?;
    // Version 1 has one entry, and its size in this field.
    let count = cursor
        .number(8, FIELD)
        .map(|field| if version == 1 { 1 } else { field })?;
    if !(1..=3).contains(&version) {
        return Err(BundleError::at(
            4,
            format!("offload container version {version} is unknown; 1 to 3 are read"),
        ));
    }
    if version == 3 && ![0, size].contains(&cursor.number(8, FIELD)?) {
        return Err(BundleError::at(
            32,
            "compressed unlinked code cannot be read; inspect the linked file instead",
        ));
    }
    let damaged = |what| {
        BundleError::at(
            0,
            format!("an offload container's {what} is out of range; it is damaged"),
        )
    };
    let whole = span(bytes, 0, size)
        .filter(|whole| whole.end >= cursor.position())
        .ok_or_else(|| damaged("size"))?;
    let bytes = &bytes[whole];
    let table =
        span(bytes, first_entry, count.saturating_mul(ENTRY_SIZE)).filter(|_| count <= MAX_ENTRIES);
    let mut cursor = Cursor::new(bytes, table.ok_or_else(|| damaged("entry table"))?.start);
    for _ in 0..count {
        cursor.take(8, FIELD)?;
        let (strings, string_count) = (cursor.number(8, FIELD)?, cursor.number(8, FIELD)?);
        let id =
            id(bytes, version, strings, string_count).ok_or_else(|| damaged("string table"))?;
        let image = span(bytes, cursor.number(8, FIELD)?, cursor.number(8, FIELD)?)
            .ok_or_else(|| damaged("image"))?;
        records.push(Record::new(id, base + image.start..base + image.end));
    }
    Ok(bytes.len())
}

/// An ID in a bundle's manner, from an entry's table of keys and values.
fn id(container: &[u8], version: u64, table: u64, count: u64) -> Option<String> {
    let mut cursor = Cursor::new(
        container,
        usize::try_from(table)
            .ok()
            .filter(|_| count <= MAX_STRINGS)?,
    );
    let limit = usize::try_from(MAX_ID_LENGTH).ok()?;
    let (mut triple, mut arch) = ("", "");
    for _ in 0..count {
        let key = c_string(container, cursor.number(8, FIELD).ok()?, limit)?;
        let value = c_string(container, cursor.number(8, FIELD).ok()?, limit);
        if version > 1 {
            cursor.take(8, FIELD).ok()?;
        }
        match key {
            "triple" => triple = value?,
            "arch" => arch = value?,
            _ => {}
        }
    }
    Some(printable(format!("hip-{triple}--{arch}").as_bytes()))
}

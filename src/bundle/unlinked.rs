//! The containers in which clang's offload driver keeps device code until the device link.
//!
//! A container has a header and a table of entries. Each entry points at an image, and at a table
//! of keys and values that describe the image. All offsets count from the start of the container.

use super::container::{Bundle, Format};
use super::cursor::{Cursor, c_string, checked_range, printable};
use super::entry::EntryRecord;
use super::error::BundleError;
use super::plain::{MAX_ENTRIES, MAX_ID_LENGTH};

pub(super) const MAGIC: &[u8] = &[0x10, 0xff, 0x10, 0xad];
/// What the error for truncated data calls any field of a container.
const FIELD: &str = "an offload container";
const ENTRY_SIZE: u64 = 40;
/// The most keys that are read for one entry. A real one has a triple, an architecture and perhaps
/// a few more.
const MAX_STRINGS: u64 = 64;

// These are the offsets of fields in the header, which errors point at.
const VERSION_OFFSET: usize = 4;
const UNPACKED_SIZE_OFFSET: usize = 32;

/// Reads a run of containers, which together are one object's device code. There may be zeros
/// between them.
pub(super) fn read(bytes: &[u8]) -> Result<Bundle<'_>, BundleError> {
    let mut records = Vec::new();
    let mut end = 0;
    while let Some(padding) = bytes[end..].iter().position(|&byte| byte != 0) {
        let start = end + padding;
        let container =
            OffloadContainer::parse(&bytes[start..]).map_err(|error| error.shifted(start))?;
        records.extend(
            container
                .records(start)
                .map_err(|error| error.shifted(start))?,
        );
        end = start + container.bytes.len();
    }
    Ok(Bundle::new(Format::Unlinked, bytes.into(), records, end))
}

/// One container whose header has been checked.
struct OffloadContainer<'a> {
    /// The whole container, and nothing that follows it.
    bytes: &'a [u8],
    version: u64,
    entry_table_offset: u64,
    entry_count: u64,
}

impl<'a> OffloadContainer<'a> {
    /// Reads the header of the container that `bytes` starts with.
    fn parse(bytes: &'a [u8]) -> Result<Self, BundleError> {
        let mut cursor = Cursor::new(bytes, 0);
        if cursor.take(4, FIELD)? != MAGIC {
            return Err(BundleError::at(0, "no offload container starts here"));
        }
        let version = cursor.number(4, FIELD)?;
        let size = cursor.number(8, FIELD)?;
        let entry_table_offset = cursor.number(8, FIELD)?;
        let count_field = cursor.number(8, FIELD)?;
        // Version 1 always has one entry, and has the entry's size in this field.
        let entry_count = if version == 1 { 1 } else { count_field };
        if !(1..=3).contains(&version) {
            let cause = format!("offload container version {version} is unknown; 1 to 3 are read");
            return Err(BundleError::at(VERSION_OFFSET, cause));
        }
        if version == 3 {
            let unpacked_size = cursor.number(8, FIELD)?;
            if unpacked_size != 0 && unpacked_size != size {
                let cause =
                    "compressed unlinked code cannot be read; inspect the linked file instead";
                return Err(BundleError::at(UNPACKED_SIZE_OFFSET, cause));
            }
        }
        let header_size = cursor.position();
        match checked_range(bytes, 0, size) {
            Some(range) if range.end >= header_size => Ok(Self {
                bytes: &bytes[range],
                version,
                entry_table_offset,
                entry_count,
            }),
            _ => Err(out_of_range("size")),
        }
    }

    /// A record for each entry, for a bundle in which this container starts at `base`.
    fn records(&self, base: usize) -> Result<Vec<EntryRecord>, BundleError> {
        if self.entry_count > MAX_ENTRIES {
            return Err(out_of_range("entry table"));
        }
        let table = checked_range(
            self.bytes,
            self.entry_table_offset,
            self.entry_count * ENTRY_SIZE,
        )
        .ok_or_else(|| out_of_range("entry table"))?;
        let mut cursor = Cursor::new(self.bytes, table.start);
        let mut records = Vec::new();
        for _ in 0..self.entry_count {
            let _kinds_and_flags = cursor.take(8, FIELD)?;
            let string_table_offset = cursor.number(8, FIELD)?;
            let string_count = cursor.number(8, FIELD)?;
            let image_offset = cursor.number(8, FIELD)?;
            let image_size = cursor.number(8, FIELD)?;
            let id = self
                .entry_id(string_table_offset, string_count)
                .ok_or_else(|| out_of_range("string table"))?;
            let image = checked_range(self.bytes, image_offset, image_size)
                .ok_or_else(|| out_of_range("image"))?;
            records.push(EntryRecord::new(id, base + image.start..base + image.end));
        }
        Ok(records)
    }

    /// The ID that a bundle would give an entry, from the entry's table of keys and values. `None`
    /// if that table is damaged.
    fn entry_id(&self, table_offset: u64, count: u64) -> Option<String> {
        if count > MAX_STRINGS {
            return None;
        }
        let mut cursor = Cursor::new(self.bytes, usize::try_from(table_offset).ok()?);
        let mut triple = "";
        let mut arch = "";
        for _ in 0..count {
            let key_offset = cursor.number(8, FIELD).ok()?;
            let value_offset = cursor.number(8, FIELD).ok()?;
            if self.version > 1 {
                let _value_size = cursor.number(8, FIELD).ok()?;
            }
            match self.string_at(key_offset)? {
                "triple" => triple = self.string_at(value_offset)?,
                "arch" => arch = self.string_at(value_offset)?,
                _ => {}
            }
        }
        Some(printable(format!("hip-{triple}--{arch}").as_bytes()))
    }

    fn string_at(&self, offset: u64) -> Option<&'a str> {
        c_string(self.bytes, offset, usize::try_from(MAX_ID_LENGTH).ok()?)
    }
}

fn out_of_range(what: &str) -> BundleError {
    BundleError::at(
        0,
        format!("an offload container's {what} is out of range; it is damaged"),
    )
}

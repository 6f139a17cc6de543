//! The fields of a record in an object file, whose offsets and sizes cannot be trusted.

use std::ffi::CStr;

use crate::bundle::cursor::checked_range;

/// What is wrong with a file, as the end of a sentence.
pub(crate) type Damage = &'static str;

/// Some bytes of a file, with the order in which it writes numbers.
#[derive(Clone, Copy)]
pub(super) struct Fields<'a> {
    pub(super) bytes: &'a [u8],
    pub(super) is_big_endian: bool,
}

impl<'a> Fields<'a> {
    pub(super) fn little_endian(bytes: &'a [u8]) -> Self {
        Self {
            bytes,
            is_big_endian: false,
        }
    }

    /// The `length` bytes from `start`, if all of them are there.
    pub(super) fn part(self, start: u64, length: u64) -> Option<Self> {
        let bytes = &self.bytes[checked_range(self.bytes, start, length)?];
        Some(Self { bytes, ..self })
    }

    /// The `count` records of `size` bytes each from `start`, if all of them are there.
    pub(super) fn table(self, start: u64, count: u64, size: usize) -> Option<Vec<Self>> {
        let table = self.part(start, count.checked_mul(size as u64)?)?;
        Some(table.records(size))
    }

    /// All whole records of `size` bytes.
    pub(super) fn records(self, size: usize) -> Vec<Self> {
        let mut records = Vec::new();
        for bytes in self.bytes.chunks_exact(size) {
            records.push(Self { bytes, ..self });
        }
        records
    }

    /// The unsigned number of `width` bytes, at most eight. The record must be long enough for it.
    pub(super) fn number(self, offset: usize, width: usize) -> u64 {
        let mut bytes = [0; 8];
        let field = &self.bytes[offset..offset + width];
        if self.is_big_endian {
            bytes[8 - width..].copy_from_slice(field);
            u64::from_be_bytes(bytes)
        } else {
            bytes[..width].copy_from_slice(field);
            u64::from_le_bytes(bytes)
        }
    }

    /// The same for a signed number.
    pub(super) fn signed_number(self, offset: usize, width: usize) -> i64 {
        let unused_bits = 64 - 8 * width;
        (self.number(offset, width) << unused_bits).cast_signed() >> unused_bits
    }
}

/// A name that ends at its first NUL, or else with these bytes.
///
/// Its end is sought only when it is read, since all names of a crafted file can be one long text.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Name<'a>(pub(super) &'a [u8]);

impl<'a> Name<'a> {
    /// The name at this offset of a table of names.
    pub(super) fn in_table(table: &'a [u8], offset: u64) -> Option<Self> {
        table.get(usize::try_from(offset).ok()?..).map(Self)
    }

    /// The name, cut to at most `limit` bytes.
    pub(crate) fn at_most(self, limit: usize) -> &'a [u8] {
        let bytes = &self.0[..self.0.len().min(limit)];
        CStr::from_bytes_until_nul(bytes).map_or(bytes, CStr::to_bytes)
    }

    pub(crate) fn bytes(self) -> &'a [u8] {
        self.at_most(usize::MAX)
    }

    /// The name as text, which is empty if the name is not UTF-8.
    pub(crate) fn text(self) -> &'a str {
        std::str::from_utf8(self.bytes()).unwrap_or_default()
    }
}

/// The index of an item in a list of `length` items, if it lies within the list.
pub(super) fn index_within(index: u64, length: usize) -> Option<usize> {
    usize::try_from(index).ok().filter(|index| *index < length)
}

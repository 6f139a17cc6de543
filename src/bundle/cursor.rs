//! Reads little-endian fields from bytes whose sizes and offsets cannot be trusted.

use std::ffi::CStr;
use std::ops::Range;

use super::error::BundleError;

/// A position in some bytes. Each read names its field, for the error that a short input gives.
pub(super) struct Cursor<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(bytes: &'a [u8], position: usize) -> Self {
        Self { bytes, position }
    }

    pub(super) fn position(&self) -> usize {
        self.position
    }

    /// Reads the next `length` bytes.
    pub(super) fn take(&mut self, length: u64, field: &str) -> Result<&'a [u8], BundleError> {
        let Some(range) = checked_range(self.bytes, self.position as u64, length) else {
            let offset = self.position.min(self.bytes.len());
            let cause = format!("the data ends inside {field}; it is truncated");
            return Err(BundleError::at(offset, cause));
        };
        self.position = range.end;
        Ok(&self.bytes[range])
    }

    /// Reads an unsigned number of `width` bytes, at most eight.
    pub(super) fn number(&mut self, width: u64, field: &str) -> Result<u64, BundleError> {
        let mut number = 0;
        for &byte in self.take(width, field)?.iter().rev() {
            number = number << 8 | u64::from(byte);
        }
        Ok(number)
    }
}

/// The range of `length` bytes from `start`, if all of it lies within `bytes`.
pub(super) fn checked_range(bytes: &[u8], start: u64, length: u64) -> Option<Range<usize>> {
    let end = usize::try_from(start.checked_add(length)?).ok()?;
    if end > bytes.len() {
        return None;
    }
    Some(usize::try_from(start).ok()?..end)
}

/// The text from `start` to the next NUL, if that comes within `limit` bytes and the text is UTF-8.
pub(super) fn c_string(bytes: &[u8], start: u64, limit: usize) -> Option<&str> {
    let rest = bytes.get(usize::try_from(start).ok()?..)?;
    let within_limit = &rest[..rest.len().min(limit)];
    CStr::from_bytes_until_nul(within_limit).ok()?.to_str().ok()
}

/// A name from a file, made safe to show on a terminal.
pub(super) fn printable(name: &[u8]) -> String {
    String::from_utf8_lossy(name).replace(char::is_control, "\u{fffd}")
}

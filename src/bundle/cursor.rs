//! Reading little-endian fields from bytes that may lie about their sizes.

use std::ops::Range;

use super::BundleError;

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

    pub(super) fn take(&mut self, length: u64, field: &str) -> Result<&'a [u8], BundleError> {
        let range = span(self.bytes, self.position as u64, length).ok_or_else(|| {
            BundleError::at(
                self.position.min(self.bytes.len()),
                format!("the data ends inside {field}; it is truncated"),
            )
        })?;
        self.position = range.end;
        Ok(&self.bytes[range])
    }

    /// An unsigned number of `width` bytes, at most eight.
    pub(super) fn number(&mut self, width: u64, field: &str) -> Result<u64, BundleError> {
        Ok(self
            .take(width, field)?
            .iter()
            .rev()
            .fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }
}

/// The `length` bytes from `start`, if `bytes` has them all.
pub(super) fn span(bytes: &[u8], start: u64, length: u64) -> Option<Range<usize>> {
    let end = usize::try_from(start.checked_add(length)?).ok()?;
    (end <= bytes.len()).then_some(usize::try_from(start).ok()?..end)
}

/// The text before the first NUL, if that comes within `limit` bytes of `start`.
pub(super) fn c_string(bytes: &[u8], start: u64, limit: usize) -> Option<&str> {
    let rest = bytes.get(usize::try_from(start).ok()?..)?;
    std::ffi::CStr::from_bytes_until_nul(&rest[..rest.len().min(limit)])
        .ok()?
        .to_str()
        .ok()
}

/// A name from a file, made safe to show on a terminal.
pub(super) fn printable(name: &[u8]) -> String {
    String::from_utf8_lossy(name).replace(char::is_control, "\u{fffd}")
}

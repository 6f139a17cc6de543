//! One entry of a bundle: its ID, its bytes, and what they are.

use std::fmt;
use std::ops::Range;

use super::code_object::{self, CodeObject};
use super::entry_id::target_in;
use super::error::BundleError;
use crate::target::Target;

/// What a bundle keeps about an entry: all but the payload.
#[derive(Clone, Debug)]
pub(super) struct EntryRecord {
    id: String,
    target: Option<Target>,
    /// Where the payload lies in the bundle's uncompressed bytes.
    range: Range<usize>,
}

impl EntryRecord {
    pub(super) fn new(id: String, range: Range<usize>) -> Self {
        Self {
            target: target_in(&id),
            id,
            range,
        }
    }

    pub(super) fn range(&self) -> Range<usize> {
        self.range.clone()
    }
}

/// What an entry holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EntryKind {
    /// The host's placeholder, which is empty in a fat binary.
    Host,
    /// Machine code that the runtime can load.
    CodeObject,
    /// Bitcode or a relocatable object, as `-fgpu-rdc` leaves it until the device link.
    Unlinked,
    /// SPIR-V, which the runtime compiles for the GPU that it finds.
    SpirV,
    /// Anything else, such as assembly text or another vendor's code.
    Other,
}

/// An entry of a [`Bundle`](super::Bundle).
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    record: &'a EntryRecord,
    bytes: &'a [u8],
}

impl<'a> Entry<'a> {
    pub(super) fn new(record: &'a EntryRecord, bundle: &'a [u8]) -> Self {
        Self {
            record,
            bytes: &bundle[record.range()],
        }
    }

    /// The ID in the bundle's table, such as `hipv4-amdgcn-amd-amdhsa--gfx1100`, with control
    /// characters replaced.
    ///
    /// Where the format has no table, it is the ID that a bundle would give this entry.
    #[must_use]
    pub fn id(&self) -> &'a str {
        &self.record.id
    }

    /// The target that the ID names, by which the runtime chooses. [`CodeObject::target`] is what
    /// the code is for.
    #[must_use]
    pub fn target(&self) -> Option<&'a Target> {
        self.record.target.as_ref()
    }

    /// The payload, uncompressed.
    #[must_use]
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// What the payload is, judged by the ID and its first bytes.
    #[must_use]
    pub fn kind(&self) -> EntryKind {
        const BITCODE_MAGIC: &[u8] = b"BC\xc0\xde";
        if self.id().starts_with("host-") {
            EntryKind::Host
        } else if self.bytes.starts_with(BITCODE_MAGIC) || code_object::is_relocatable(self.bytes) {
            EntryKind::Unlinked
        } else if code_object::is_for_amdgpu(self.bytes) {
            EntryKind::CodeObject
        } else if self.id().ends_with("-amdgcnspirv") {
            EntryKind::SpirV
        } else {
            EntryKind::Other
        }
    }

    /// Reads the payload as a code object.
    ///
    /// # Errors
    ///
    /// If it is damaged or is something else. The offset counts from the start of the payload.
    pub fn code_object(&self) -> Result<CodeObject, BundleError> {
        CodeObject::parse(self.bytes).map_err(|error| error.of_entry(self.id()))
    }
}

impl fmt::Debug for Entry<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Entry")
            .field("id", &self.id())
            .field("size", &self.bytes.len())
            .finish_non_exhaustive()
    }
}

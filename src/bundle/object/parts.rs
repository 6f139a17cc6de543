//! Sections, symbols and relocations, in the terms that ELF and COFF have in common.

use super::fields::Name;
use crate::bundle::cursor::checked_range;

/// The processor that a file is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Machine {
    X86_64,
    Aarch64,
    /// Any other, by its number in the file's format.
    Other(u64),
}

/// What a section holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SectionKind {
    Code,
    /// Writable data that has its first values in the file.
    Data,
    ReadOnlyData,
    /// Read-only data that is marked as strings.
    Strings,
    /// A table of symbols, names or relocations, or directions for the linker.
    ForLinker,
    Other,
}

/// A section of a file.
#[derive(Debug)]
pub(crate) struct Section<'a> {
    pub(crate) name: Name<'a>,
    pub(crate) kind: SectionKind,
    pub(crate) address: u64,
    pub(crate) size: u64,
    /// Where its bytes claim to start in the file. A section of zeros has none there.
    pub(crate) offset: Option<u64>,
    /// Its bytes. There are none if they do not lie within the file.
    pub(crate) bytes: &'a [u8],
    /// These are read only for an [`ObjectFile`](super::ObjectFile).
    pub(crate) relocations: Vec<Relocation>,
}

impl<'a> Section<'a> {
    /// The `size` bytes at an address, if the section has them in the file.
    pub(crate) fn bytes_at(&self, address: u64, size: u64) -> Option<&'a [u8]> {
        let start = address.checked_sub(self.address)?;
        Some(&self.bytes[checked_range(self.bytes, start, size)?])
    }

    pub(crate) fn is_read_only_data(&self) -> bool {
        matches!(self.kind, SectionKind::ReadOnlyData | SectionKind::Strings)
    }
}

/// What a symbol names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SymbolKind {
    Function,
    Variable,
    Section,
    Other,
}

/// A symbol of a file.
#[derive(Debug)]
pub(crate) struct Symbol<'a> {
    pub(crate) name: Name<'a>,
    pub(crate) kind: SymbolKind,
    /// The index of the section that defines it.
    pub(crate) section: Option<usize>,
    pub(crate) address: u64,
    /// COFF does not record it, and has 0 here.
    pub(crate) size: u64,
    pub(crate) is_global: bool,
    pub(crate) is_undefined: bool,
}

/// A place in a section that the linker fills with an address.
#[derive(Debug)]
pub(crate) struct Relocation {
    pub(crate) offset: u64,
    /// The index of its symbol.
    pub(crate) symbol: Option<usize>,
    /// Its type, by its number for the file's format and machine.
    pub(crate) kind: u64,
    /// It is 0 where the format keeps it in the bytes that are filled, as COFF does.
    pub(crate) addend: i64,
}

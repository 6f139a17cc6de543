//! Telling the formats apart, and reading a file of any of them.

use super::archive;
use super::coff::{self, Coff};
use super::elf::{self, Elf};
use super::fields::Damage;
use super::parts::{Machine, Section, Symbol};

/// A format that we read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileKind {
    Archive,
    Elf,
    /// A Windows object, library or executable.
    Coff,
}

impl FileKind {
    /// The format that a file starts as. The rest of it may be damaged.
    pub(crate) fn of(bytes: &[u8]) -> Option<Self> {
        if bytes.starts_with(archive::MAGIC) || bytes.starts_with(archive::THIN_MAGIC) {
            Some(Self::Archive)
        } else if bytes.starts_with(elf::MAGIC) {
            Some(Self::Elf)
        } else {
            coff::layout_of(bytes).map(|_| Self::Coff)
        }
    }
}

/// Whether this is code for Windows, or an archive that starts with such code.
#[cfg(feature = "cli")]
pub(crate) fn is_for_windows(bytes: &[u8]) -> bool {
    let mut code = bytes;
    if FileKind::of(bytes) == Some(FileKind::Archive)
        && let Some(first) = archive::Archive::read(bytes).members.first()
    {
        code = &bytes[first.range.clone()];
    }
    FileKind::of(code) == Some(FileKind::Coff)
}

/// The sections of a file, without their relocations. A file of no format with sections has none.
pub(crate) fn sections_of(bytes: &[u8]) -> Result<Vec<Section<'_>>, Damage> {
    match FileKind::of(bytes) {
        Some(FileKind::Elf) => Elf::parse(bytes)?.sections(),
        Some(FileKind::Coff) => Ok(Coff::parse(bytes)?.sections()),
        Some(FileKind::Archive) | None => Ok(Vec::new()),
    }
}

/// An ELF or COFF file with its symbols and relocations. Every index in it is within its list.
pub(crate) struct ObjectFile<'a> {
    pub(crate) is_coff: bool,
    pub(crate) machine: Machine,
    pub(crate) sections: Vec<Section<'a>>,
    pub(crate) symbols: Vec<Symbol<'a>>,
}

impl<'a> ObjectFile<'a> {
    pub(crate) fn parse(bytes: &'a [u8]) -> Result<Self, Damage> {
        let kind = FileKind::of(bytes);
        let (machine, sections, symbols) = match kind {
            Some(FileKind::Elf) => {
                let elf = Elf::parse(bytes)?;
                let mut sections = elf.sections()?;
                let symbols = elf.symbols()?;
                elf.add_relocations(&mut sections, symbols.len())?;
                (elf.machine(), sections, symbols)
            }
            Some(FileKind::Coff) => {
                let coff = Coff::parse(bytes)?;
                let mut sections = coff.sections();
                let (symbols, index_of_record) = coff.symbols()?;
                coff.add_relocations(&mut sections, &index_of_record)?;
                (coff.machine, sections, symbols)
            }
            Some(FileKind::Archive) | None => return Err("it is neither an ELF nor a COFF file"),
        };
        Ok(Self {
            is_coff: kind == Some(FileKind::Coff),
            machine,
            sections,
            symbols,
        })
    }

    /// The section that defines a symbol.
    pub(crate) fn section_of(&self, symbol: &Symbol<'_>) -> Option<&Section<'a>> {
        Some(&self.sections[symbol.section?])
    }
}

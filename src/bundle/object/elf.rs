//! ELF files of either width and byte order.

use super::elf_relocations::{self, TYPE_CREL, TYPE_REL, TYPE_RELA};
use super::fields::{Damage, Fields, Name, index_within};
use super::parts::{Machine, Section, SectionKind, Symbol, SymbolKind};

pub(super) const MAGIC: &[u8] = b"\x7fELF";

// These are the types of sections.
const TYPE_PROGRAM: u64 = 1;
const TYPE_SYMBOLS: u64 = 2;
const TYPE_NOTES: u64 = 7;
const TYPE_ZEROS: u64 = 8;
const TYPE_DYNAMIC_SYMBOLS: u64 = 11;
const TYPE_SECTION_INDICES: u64 = 18;
/// The further types that only a linker or loader reads: nothing, names, a hash table, the dynamic
/// table, a group, and packed relocations.
const OTHER_LINKER_TYPES: [u64; 6] = [0, 3, 5, 6, 17, 19];

// These are the flags of sections.
const WRITABLE: u64 = 0x1;
const LOADED: u64 = 0x2;
const EXECUTABLE: u64 = 0x4;
const STRINGS: u64 = 0x20;
const THREAD_LOCAL: u64 = 0x400;

/// Section indices from this one on have special meanings.
const FIRST_RESERVED_INDEX: u64 = 0xff00;
/// The index that stands for a larger one, which is kept in another place.
const EXTENDED_INDEX: u64 = 0xffff;

const SEGMENT_OF_NOTES: u64 = 4;
const NOTE_OF_BUILD_ID: u64 = 3;

/// An ELF file whose section headers have been read.
pub(crate) struct Elf<'a> {
    header: Header<'a>,
    sections: Vec<SectionHeader>,
}

/// The header of the file.
#[derive(Clone, Copy)]
struct Header<'a> {
    /// The whole file, which is long enough for the header.
    file: Fields<'a>,
    /// The width of an address in bytes. The offsets of most fields follow from it.
    word: usize,
}

/// The fields of a section header, under their names in the standard.
struct SectionHeader {
    name: u64,
    kind: u64,
    flags: u64,
    address: u64,
    offset: u64,
    size: u64,
    link: u64,
    info: u64,
    alignment: u64,
}

/// An entry of a section or segment of notes.
pub(crate) struct Note<'a> {
    pub(crate) owner: &'a [u8],
    pub(crate) kind: u64,
    pub(crate) content: &'a [u8],
}

impl<'a> Header<'a> {
    fn parse(bytes: &'a [u8]) -> Result<Self, Damage> {
        let Some([class @ (1 | 2), order @ (1 | 2), 1, ..]) = bytes.strip_prefix(MAGIC) else {
            return Err("its ELF header is not of a known kind");
        };
        let word = 4 * usize::from(*class);
        if bytes.len() < 40 + 3 * word {
            return Err("it ends inside its ELF header");
        }
        let is_big_endian = *order == 2;
        let file = Fields {
            bytes,
            is_big_endian,
        };
        Ok(Self { file, word })
    }

    /// The offset of the section headers, the size of one, and their number.
    fn section_table(self) -> (u64, u64, u64) {
        let Self { file, word } = self;
        let offset = file.number(24 + 2 * word, word);
        let size = file.number(34 + 3 * word, 2);
        (offset, size, file.number(36 + 3 * word, 2))
    }

    fn section_headers(self) -> Option<Vec<SectionHeader>> {
        let (offset, stated_size, mut count) = self.section_table();
        if offset == 0 {
            return Some(Vec::new());
        }
        let size = 16 + 6 * self.word;
        if stated_size != size as u64 {
            return None;
        }
        // A number that is too large for its field stands in the first section's header.
        if count == 0 {
            count = self
                .section_header(self.file.part(offset, stated_size)?)
                .size;
        }
        let mut headers = Vec::new();
        for record in self.file.table(offset, count, size)? {
            headers.push(self.section_header(record));
        }
        Some(headers)
    }

    fn section_header(self, record: Fields<'_>) -> SectionHeader {
        let word = self.word;
        SectionHeader {
            name: record.number(0, 4),
            kind: record.number(4, 4),
            flags: record.number(8, word),
            address: record.number(8 + word, word),
            offset: record.number(8 + 2 * word, word),
            size: record.number(8 + 3 * word, word),
            link: record.number(8 + 4 * word, 4),
            info: record.number(12 + 4 * word, 4),
            alignment: record.number(16 + 4 * word, word),
        }
    }
}

impl SectionHeader {
    fn section_kind(&self) -> SectionKind {
        let has = |flag| self.flags & flag != 0;
        match self.kind {
            TYPE_PROGRAM if !has(LOADED) => SectionKind::Other,
            TYPE_PROGRAM if has(EXECUTABLE) => SectionKind::Code,
            TYPE_PROGRAM if has(THREAD_LOCAL) => SectionKind::Other,
            TYPE_PROGRAM if has(WRITABLE) => SectionKind::Data,
            TYPE_PROGRAM if has(STRINGS) => SectionKind::Strings,
            TYPE_PROGRAM => SectionKind::ReadOnlyData,
            TYPE_SYMBOLS | TYPE_DYNAMIC_SYMBOLS | TYPE_SECTION_INDICES | TYPE_REL | TYPE_RELA
            | TYPE_CREL => SectionKind::ForLinker,
            kind if OTHER_LINKER_TYPES.contains(&kind) => SectionKind::ForLinker,
            _ => SectionKind::Other,
        }
    }
}

impl<'a> Elf<'a> {
    pub(crate) fn parse(bytes: &'a [u8]) -> Result<Self, Damage> {
        let header = Header::parse(bytes)?;
        let sections = header
            .section_headers()
            .ok_or("its section headers are cut off or have a wrong size")?;
        Ok(Self { header, sections })
    }

    /// Whether it has 64 bits and is little-endian, as every code object is.
    pub(crate) fn is_64_bit_little_endian(&self) -> bool {
        self.header.word == 8 && !self.header.file.is_big_endian
    }

    pub(super) fn machine(&self) -> Machine {
        match (self.header.file.number(18, 2), self.header.word) {
            (62, 8) => Machine::X86_64,
            (183, 8) => Machine::Aarch64,
            (number, _) => Machine::Other(number),
        }
    }

    /// The bytes of a section.
    fn content(&self, section: &SectionHeader) -> Result<Fields<'a>, Damage> {
        let content = self.header.file.part(section.offset, section.size);
        content.ok_or("a section lies outside it")
    }

    /// The bytes of the table of names that has this index.
    fn names(&self, index: u64) -> Result<&'a [u8], Damage> {
        let index = index_within(index, self.sections.len()).ok_or("it lacks a table of names")?;
        Ok(self.content(&self.sections[index])?.bytes)
    }

    /// All sections, each at its index.
    pub(super) fn sections(&self) -> Result<Vec<Section<'a>>, Damage> {
        let Some(first) = self.sections.first() else {
            return Ok(Vec::new());
        };
        let names = match self.header.file.number(38 + 3 * self.header.word, 2) {
            EXTENDED_INDEX => self.names(first.link)?,
            index => self.names(index)?,
        };
        let mut sections = Vec::new();
        for (index, header) in self.sections.iter().enumerate() {
            // The first header describes no section.
            let is_in_file = index > 0 && header.kind != TYPE_ZEROS;
            let content = self.content(header).ok().filter(|_| is_in_file);
            sections.push(Section {
                name: Name::in_table(names, header.name).unwrap_or_default(),
                kind: header.section_kind(),
                address: header.address,
                size: header.size,
                offset: is_in_file.then_some(header.offset),
                bytes: content.map_or(&[], |content| content.bytes),
                relocations: Vec::new(),
            });
        }
        Ok(sections)
    }

    /// The symbols for the linker.
    pub(super) fn symbols(&self) -> Result<Vec<Symbol<'a>>, Damage> {
        self.symbols_of_table(TYPE_SYMBOLS)
    }

    /// The symbols for the loader.
    pub(crate) fn dynamic_symbols(&self) -> Result<Vec<Symbol<'a>>, Damage> {
        self.symbols_of_table(TYPE_DYNAMIC_SYMBOLS)
    }

    /// The symbols of a table, without the empty one with which it starts.
    fn symbols_of_table(&self, kind: u64) -> Result<Vec<Symbol<'a>>, Damage> {
        let Some(index) = self.sections.iter().position(|table| table.kind == kind) else {
            return Ok(Vec::new());
        };
        let table = &self.sections[index];
        let names = self.names(table.link)?;
        let mut extended_indices = Vec::new();
        let is_of_table = |other: &&SectionHeader| {
            other.kind == TYPE_SECTION_INDICES && other.link == index as u64
        };
        if let Some(indices) = self.sections.iter().find(is_of_table) {
            extended_indices = self.content(indices)?.records(4);
        }

        let records = self.content(table)?.records(8 + 2 * self.header.word);
        let mut symbols = Vec::new();
        for (index, record) in records.into_iter().enumerate().skip(1) {
            let extended_index = extended_indices.get(index).map(|field| field.number(0, 4));
            symbols.push(self.symbol(record, names, extended_index)?);
        }
        Ok(symbols)
    }

    fn symbol(
        &self,
        record: Fields<'_>,
        names: &'a [u8],
        extended_index: Option<u64>,
    ) -> Result<Symbol<'a>, Damage> {
        let word = self.header.word;
        // The two widths have these fields in another order.
        let (info_at, address_at) = if word == 8 { (4, 8) } else { (12, 4) };
        let info = record.number(info_at, 1);
        let stated_index = record.number(info_at + 2, 2);
        let section = match stated_index {
            EXTENDED_INDEX => extended_index,
            1..FIRST_RESERVED_INDEX => Some(stated_index),
            _ => None,
        };
        Ok(Symbol {
            name: Name::in_table(names, record.number(0, 4)).ok_or("a symbol has no name")?,
            kind: match info & 0xf {
                // The second of each pair is a common variable, or an indirect function.
                1 | 5 => SymbolKind::Variable,
                2 | 10 => SymbolKind::Function,
                3 => SymbolKind::Section,
                _ => SymbolKind::Other,
            },
            section: section.and_then(|index| index_within(index, self.sections.len())),
            address: record.number(address_at, word),
            size: record.number(address_at + word, word),
            is_global: info >> 4 != 0,
            is_undefined: stated_index == 0,
        })
    }

    /// Gives each of the file's sections its relocations.
    pub(super) fn add_relocations(
        &self,
        sections: &mut [Section<'_>],
        symbol_count: usize,
    ) -> Result<(), Damage> {
        for table in &self.sections {
            // A table for the loader belongs to no section.
            if ![TYPE_REL, TYPE_RELA, TYPE_CREL].contains(&table.kind) || table.info == 0 {
                continue;
            }
            let content = self.content(table)?;
            let index = index_within(table.info, sections.len());
            let read = elf_relocations::read(table.kind, content, self.header.word, symbol_count);
            let (index, relocations) = index.zip(read).ok_or("its relocations are damaged")?;
            sections[index].relocations.extend(relocations);
        }
        Ok(())
    }

    /// The notes of all sections, each with the offset of its section.
    pub(crate) fn notes(&self) -> Result<Vec<(u64, Note<'a>)>, Damage> {
        let mut notes = Vec::new();
        let mut bytes_left = self.header.file.bytes.len() as u64;
        for section in &self.sections {
            if section.kind != TYPE_NOTES {
                continue;
            }
            let content = self.content(section)?;
            bytes_left = bytes_left
                .checked_sub(section.size)
                .ok_or("its sections of notes overlap")?;
            for note in notes_in(content, section.alignment).ok_or("a note is cut off")? {
                notes.push((section.offset, note));
            }
        }
        Ok(notes)
    }
}

/// The notes in a section or segment with this alignment.
fn notes_in(all: Fields<'_>, alignment: u64) -> Option<Vec<Note<'_>>> {
    const HEADER_SIZE: u64 = 12;
    let alignment = if alignment == 8 { 8 } else { 4 };
    let mut notes = Vec::new();
    let mut offset = 0;
    while offset < all.bytes.len() as u64 {
        let header = all.part(offset, HEADER_SIZE)?;
        let (owner_size, content_size) = (header.number(0, 4), header.number(4, 4));
        let content_offset = (offset + HEADER_SIZE + owner_size).next_multiple_of(alignment);
        notes.push(Note {
            owner: Name(all.part(offset + HEADER_SIZE, owner_size)?.bytes).bytes(),
            kind: header.number(8, 4),
            content: all.part(content_offset, content_size)?.bytes,
        });
        offset = (content_offset + content_size).next_multiple_of(alignment);
    }
    Some(notes)
}

/// Whether `start` is the start of a 64-bit ELF file, and has the note with its build ID.
pub(crate) fn has_build_id(start: &[u8]) -> bool {
    let Ok(Header { file, word: 8 }) = Header::parse(start) else {
        return false;
    };
    let segments = file.table(file.number(32, 8), file.number(56, 2), 56);
    for segment in segments.unwrap_or_default() {
        if segment.number(0, 4) == SEGMENT_OF_NOTES
            && let Some(content) = file.part(segment.number(8, 8), segment.number(32, 8))
            && let Some(notes) = notes_in(content, segment.number(48, 8))
            && notes.iter().any(|note| {
                note.owner == b"GNU" && note.kind == NOTE_OF_BUILD_ID && !note.content.is_empty()
            })
        {
            return true;
        }
    }
    false
}

/// The length of the ELF object with which `bytes` start. LLVM ends one with its section headers.
pub(crate) fn length_of_object(bytes: &[u8]) -> Option<usize> {
    let (offset, size, count) = Header::parse(bytes).ok()?.section_table();
    usize::try_from(offset.checked_add(size * count)?).ok()
}

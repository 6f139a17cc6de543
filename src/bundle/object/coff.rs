//! Windows objects, also those of `/bigobj`, and the PE images that are linked from them.

use super::fields::{Damage, Fields, Name, index_within};
use super::parts::{Machine, Relocation, Section, SectionKind, Symbol, SymbolKind};

const X86_64: u64 = 0x8664;
const ARM64: u64 = 0xaa64;
/// An object has no magic but its machine: those two, x86, ARM, and ARM64EC.
const MACHINES: [u64; 5] = [X86_64, ARM64, 0x14c, 0x1c4, 0xa641];

/// How a big object starts, and the ID that it has from its 12th byte on.
const BIG_START: &[u8] = b"\0\0\xff\xff\x02\0";
const BIG_ID: &[u8] = b"\xc7\xa1\xba\xd1\xee\xba\xa9\x4b\xaf\x20\xfa\xf6\x6a\xa4\xdc\xb8";

// These are the flags of sections.
const CODE: u64 = 0x20;
const DATA: u64 = 0x40;
const ZEROS: u64 = 0x80;
const FOR_LINKER: u64 = 0x200;
const MANY_RELOCATIONS: u64 = 0x100_0000;
const DISCARDED: u64 = 0x200_0000;
const EXECUTABLE: u64 = 0x2000_0000;
const WRITABLE: u64 = 0x8000_0000;

// These are the storage classes of symbols.
const EXTERNAL: u64 = 2;
const STATIC: u64 = 3;
const SECTION: u64 = 104;
const WEAK: u64 = 105;

const SECTION_HEADER_SIZE: usize = 40;
const RELOCATION_SIZE: usize = 10;

/// The three kinds of file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    Object,
    BigObject,
    /// An image, whose COFF header is at this offset.
    Image(u64),
}

/// The kind of file that `bytes` start as.
pub(super) fn layout_of(bytes: &[u8]) -> Option<Layout> {
    let file = Fields::little_endian(bytes);
    let start = file.part(0, 16)?;
    if bytes.starts_with(b"MZ") {
        let signature = file.part(0x3c, 4)?.number(0, 4);
        let is_image = file.part(signature, 4)?.bytes == b"PE\0\0";
        return is_image.then_some(Layout::Image(signature + 4));
    }
    if bytes.starts_with(BIG_START) {
        return (file.part(12, 16)?.bytes == BIG_ID).then_some(Layout::BigObject);
    }
    MACHINES
        .contains(&start.number(0, 2))
        .then_some(Layout::Object)
}

/// A COFF file whose header has been read.
pub(super) struct Coff<'a> {
    file: Fields<'a>,
    layout: Layout,
    pub(super) machine: Machine,
    section_headers: Vec<Fields<'a>>,
    /// The records of the symbols. An image mostly has none.
    symbol_table: Fields<'a>,
    long_names: &'a [u8],
}

/// What the header of a file says.
struct Header {
    machine: u64,
    sections_offset: u64,
    section_count: u64,
    symbols_offset: u64,
    symbol_count: u64,
}

impl Header {
    fn read(file: Fields<'_>, layout: Layout) -> Option<Self> {
        let offset = match layout {
            Layout::Object => 0,
            Layout::Image(offset) => offset,
            Layout::BigObject => return Some(Self::of_big_object(file.part(0, 56)?)),
        };
        let header = file.part(offset, 20)?;
        Some(Self {
            machine: header.number(0, 2),
            // An image has a second header, whose size the first gives.
            sections_offset: offset + 20 + header.number(16, 2),
            section_count: header.number(2, 2),
            symbols_offset: header.number(8, 4),
            symbol_count: header.number(12, 4),
        })
    }

    fn of_big_object(header: Fields<'_>) -> Self {
        Self {
            machine: header.number(6, 2),
            sections_offset: header.bytes.len() as u64,
            section_count: header.number(44, 4),
            symbols_offset: header.number(48, 4),
            symbol_count: header.number(52, 4),
        }
    }
}

impl Layout {
    /// The width of a section's number in the record of a symbol.
    fn section_number_width(self) -> usize {
        if self == Self::BigObject { 4 } else { 2 }
    }

    fn symbol_size(self) -> usize {
        16 + self.section_number_width()
    }
}

impl<'a> Coff<'a> {
    pub(super) fn parse(bytes: &'a [u8]) -> Result<Self, Damage> {
        let file = Fields::little_endian(bytes);
        let layout = layout_of(bytes).ok_or("it is not a COFF file")?;
        let header = Header::read(file, layout).ok_or("it ends inside its COFF header")?;
        let section_headers = file
            .table(
                header.sections_offset,
                header.section_count,
                SECTION_HEADER_SIZE,
            )
            .ok_or("its section headers are cut off")?;
        let (symbol_table, long_names) = match symbols_and_names(file, &header, layout) {
            Some(tables) => tables,
            // An image runs without them, and tools that strip it may leave their offset.
            None if header.symbols_offset == 0 || matches!(layout, Layout::Image(_)) => {
                (Fields::little_endian(&[]), &[][..])
            }
            None => return Err("its symbols are cut off"),
        };
        Ok(Self {
            file,
            layout,
            machine: match header.machine {
                X86_64 => Machine::X86_64,
                ARM64 => Machine::Aarch64,
                number => Machine::Other(number),
            },
            section_headers,
            symbol_table,
            long_names,
        })
    }

    /// All sections. The file counts them from 1.
    pub(super) fn sections(&self) -> Vec<Section<'a>> {
        let mut sections = Vec::new();
        for header in &self.section_headers {
            let flags = header.number(36, 4);
            let mut size = header.number(16, 4);
            if matches!(self.layout, Layout::Image(_)) {
                // An image pads its sections in the file.
                size = size.min(header.number(8, 4));
            }
            let offset = (flags & ZEROS == 0).then(|| header.number(20, 4));
            let content = offset.and_then(|offset| self.file.part(offset, size));
            sections.push(Section {
                name: self.section_name(&header.bytes[..8]).unwrap_or_default(),
                kind: section_kind(flags),
                address: header.number(12, 4),
                size,
                offset,
                bytes: content.map_or(&[], |content| content.bytes),
                relocations: Vec::new(),
            });
        }
        sections
    }

    /// A section's name. A long one is given by its offset: `/` and decimal digits, or `//` and
    /// digits of base 64.
    fn section_name(&self, field: &'a [u8]) -> Option<Name<'a>> {
        const DIGITS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
        let Some(written) = Name(field).text().strip_prefix('/') else {
            return Some(Name(field));
        };
        let mut offset = 0;
        if let Some(digits) = written.strip_prefix('/') {
            for digit in digits.chars() {
                offset = offset * 64 + DIGITS.find(digit)? as u64;
            }
        } else {
            offset = written.parse().ok()?;
        }
        Name::in_table(self.long_names, offset)
    }

    /// The symbols, and for each record of their table the index of the symbol that it belongs to.
    pub(super) fn symbols(&self) -> Result<(Vec<Symbol<'a>>, Vec<usize>), Damage> {
        let records = self.symbol_table.records(self.layout.symbol_size());
        let mut symbols = Vec::new();
        let mut index_of_record = Vec::new();
        while let Some(&record) = records.get(index_of_record.len()) {
            // The last byte counts the records with more about this symbol, which follow it.
            let further_records = usize::from(record.bytes[record.bytes.len() - 1]);
            index_of_record.resize(index_of_record.len() + 1 + further_records, symbols.len());
            symbols.push(self.symbol(record, further_records)?);
        }
        Ok((symbols, index_of_record))
    }

    fn symbol(&self, record: Fields<'a>, further_records: usize) -> Result<Symbol<'a>, Damage> {
        const FUNCTION_TYPE: u64 = 0x20;
        let name = if record.number(0, 4) == 0 {
            Name::in_table(self.long_names, record.number(4, 4)).ok_or("a symbol has no name")?
        } else {
            Name(&record.bytes[..8])
        };
        let width = self.layout.section_number_width();
        let address = record.number(8, 4);
        // The special numbers are negative, and so beyond any count of sections.
        let section_number = record.number(12, width);
        let symbol_type = record.number(12 + width, 2);
        let class = record.number(14 + width, 1);
        let kind = match class {
            SECTION => SymbolKind::Section,
            STATIC if further_records > 0 && symbol_type == 0 => SymbolKind::Section,
            STATIC | EXTERNAL | WEAK if symbol_type & 0x30 == FUNCTION_TYPE => SymbolKind::Function,
            STATIC | EXTERNAL | WEAK => SymbolKind::Variable,
            _ => SymbolKind::Other,
        };
        Ok(Symbol {
            name,
            kind,
            section: index_within(section_number.wrapping_sub(1), self.section_headers.len()),
            address,
            size: 0,
            is_global: matches!(class, EXTERNAL | WEAK),
            // With a value, it would be a common variable of that size.
            is_undefined: class == EXTERNAL && section_number == 0 && address == 0,
        })
    }

    /// Gives each of the file's sections its relocations.
    pub(super) fn add_relocations(
        &self,
        sections: &mut [Section<'_>],
        index_of_record: &[usize],
    ) -> Result<(), Damage> {
        for (section, header) in sections.iter_mut().zip(&self.section_headers) {
            let records = self.relocation_records(*header);
            for record in records.ok_or("its relocations are cut off")? {
                let of_symbol = index_within(record.number(4, 4), index_of_record.len());
                section.relocations.push(Relocation {
                    offset: record.number(0, 4),
                    symbol: of_symbol.map(|index| index_of_record[index]),
                    kind: record.number(8, 2),
                    addend: 0,
                });
            }
        }
        Ok(())
    }

    fn relocation_records(&self, section_header: Fields<'_>) -> Option<Vec<Fields<'a>>> {
        let mut offset = section_header.number(24, 4);
        let mut count = section_header.number(32, 2);
        // A number that is too large for its field stands in the first record, which it counts too.
        if count == 0xffff && section_header.number(36, 4) & MANY_RELOCATIONS != 0 {
            count = self.file.part(offset, 4)?.number(0, 4).checked_sub(1)?;
            offset += RELOCATION_SIZE as u64;
        }
        self.file.table(offset, count, RELOCATION_SIZE)
    }
}

/// The table of symbols, and that of long names, which follows it and starts with its own size.
fn symbols_and_names<'a>(
    file: Fields<'a>,
    header: &Header,
    layout: Layout,
) -> Option<(Fields<'a>, &'a [u8])> {
    if header.symbols_offset == 0 {
        return None;
    }
    let symbols_size = header.symbol_count * layout.symbol_size() as u64;
    let symbols = file.part(header.symbols_offset, symbols_size)?;
    let names_offset = header.symbols_offset + symbols_size;
    let names_size = file.part(names_offset, 4)?.number(0, 4);
    Some((symbols, file.part(names_offset, names_size)?.bytes))
}

fn section_kind(flags: u64) -> SectionKind {
    let has = |flag| flags & flag != 0;
    if has(CODE | EXECUTABLE) {
        SectionKind::Code
    } else if has(DATA) && !has(DISCARDED) {
        if has(WRITABLE) {
            SectionKind::Data
        } else {
            SectionKind::ReadOnlyData
        }
    } else if has(FOR_LINKER) {
        SectionKind::ForLinker
    } else {
        SectionKind::Other
    }
}

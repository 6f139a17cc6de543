//! Whether two linked code objects differ, and where.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use object::{File, Object, ObjectSection, ObjectSymbol, SymbolKind};

/// The bytes of each symbol, by its name.
type SymbolContents<'a> = BTreeMap<&'a str, &'a [u8]>;

/// The sections that name the target or say where things are, and hold nothing that runs.
const DESCRIBING_SECTIONS: &str = ".note .dynsym .dynstr .gnu.hash .hash .dynamic .comment .symtab \
                                   .strtab .shstrtab";

/// The bytes of a kernel's descriptor that hold the distance to its code.
const DISTANCE_TO_CODE: Range<usize> = 16..24;

/// Whether two code objects for different targets are sure to have the same instructions, kernel
/// descriptors and data. They may have that without it showing, if their addresses differ.
pub(crate) fn have_same_code(first: &[u8], second: &[u8]) -> bool {
    let of_first = Code::of(first);
    of_first.is_some() && of_first == Code::of(second)
}

/// What a code object has besides [`DESCRIBING_SECTIONS`].
#[derive(PartialEq, Eq)]
struct Code<'a> {
    /// The size and the bytes of each section, by its name.
    sections: HashMap<&'a str, (u64, Vec<u8>)>,
    /// The name of each symbol, with its section, its offset there and its size.
    symbols: Vec<(&'a str, &'a str, u64, u64)>,
}

impl<'a> Code<'a> {
    fn of(code_object: &'a [u8]) -> Option<Self> {
        let file = File::parse(code_object).ok()?;
        let mut sections = HashMap::new();
        for section in file.sections() {
            let name = section.name().ok()?;
            // The padding is as long as the rest of its page.
            let mut ignored = DESCRIBING_SECTIONS
                .split_whitespace()
                .chain([".relro_padding"]);
            if !ignored.any(|other| other == name) {
                sections.insert(name, (section.size(), section.data().ok()?.to_vec()));
            }
        }
        let mut symbols = Vec::new();
        for symbol in file.symbols() {
            let Some(index) = symbol.section_index() else {
                continue;
            };
            let section = file.section_by_index(index).ok()?;
            let (name, section_name) = (symbol.name().ok()?, section.name().ok()?);
            let offset = symbol.address().checked_sub(section.address())?;
            if name.strip_suffix(".kd").is_some() {
                let (_, bytes) = sections.get_mut(section_name)?;
                let descriptor = bytes.get_mut(usize::try_from(offset).ok()?..)?;
                descriptor.get_mut(DISTANCE_TO_CODE)?.fill(0);
            }
            symbols.push((name, section_name, offset, symbol.size()));
        }
        Some(Self { sections, symbols })
    }
}

/// The name of a kernel, or else of a variable, that is not the same in two code objects. `None`
/// also if one of them cannot be read.
pub(crate) fn first_differing_kernel(first: &[u8], second: &[u8]) -> Option<String> {
    for kind in [SymbolKind::Text, SymbolKind::Data] {
        let in_first = symbol_contents(first, kind)?;
        let in_second = symbol_contents(second, kind)?;
        if let Some(name) = differing_name(&in_first, &in_second) {
            // A kernel's descriptor is a variable with the kernel's name and this suffix.
            return Some(name.trim_end_matches(".kd").to_owned());
        }
    }
    None
}

/// The first symbol whose size differs, or else the first whose bytes differ.
///
/// A symbol that changes its size moves the others, and so changes the addresses in their code. It
/// is therefore the likelier cause.
fn differing_name<'a>(first: &SymbolContents<'a>, second: &SymbolContents<'a>) -> Option<&'a str> {
    let names: BTreeSet<&str> = first.keys().chain(second.keys()).copied().collect();
    let mut first_with_other_bytes = None;
    for name in names {
        let (Some(in_first), Some(in_second)) = (first.get(name), second.get(name)) else {
            return Some(name);
        };
        if in_first.len() != in_second.len() {
            return Some(name);
        }
        if first_with_other_bytes.is_none() && in_first != in_second {
            first_with_other_bytes = Some(name);
        }
    }
    first_with_other_bytes
}

/// The bytes of each symbol of this kind. `None` if the code object cannot be read.
fn symbol_contents(code_object: &[u8], kind: SymbolKind) -> Option<SymbolContents<'_>> {
    let file = File::parse(code_object).ok()?;
    let mut contents = BTreeMap::new();
    for symbol in file.symbols().filter(|symbol| symbol.kind() == kind) {
        let Some(index) = symbol.section_index() else {
            continue;
        };
        let section = file.section_by_index(index).ok()?;
        let bytes = section.data_range(symbol.address(), symbol.size()).ok()?;
        contents.insert(symbol.name().ok()?, bytes.unwrap_or_default());
    }
    Some(contents)
}

//! What a host object needs, and where two of them differ.

use object::{Object, ObjectSection, ObjectSymbol, RelocationTarget, SectionKind, SymbolKind};

/// The symbols that an object leaves to others. A file that is no object has none.
pub(crate) fn undefined_symbols(object: &[u8]) -> Vec<String> {
    let Ok(file) = object::File::parse(object) else { return Vec::new() };
    file.symbols()
        .filter(ObjectSymbol::is_undefined)
        .filter_map(|symbol| Some(symbol.name().ok()?.to_owned()))
        .collect()
}

/// The name of a function, or else of a variable, that is not the same in two objects. Debug information is ignored.
///
/// The objects must have a section for each function.
pub(crate) fn first_differing_symbol(a: &[u8], b: &[u8]) -> Option<String> {
    if a == b {
        return None;
    }
    let (Some(a), Some(b)) = (parts(a), parts(b)) else { return Some("the whole file".into()) };
    let differing = a.iter().filter(|part| !b.contains(part)).chain(b.iter().filter(|part| !a.contains(part)));
    let differing = differing
        .min_by_key(|part| (!part.is_code, part.name.starts_with(['.', '_']) && !part.name.starts_with("_Z")))?;
    // Constants have no name of their own, so the function that refers to them stands for them.
    let user = || a.iter().find(|part| part.is_code && part.references.iter().any(|it| it.2 == differing.section));
    Some(differing.name.starts_with('.').then(user).flatten().unwrap_or(differing).name.clone())
}

/// A section that ends up in the program.
#[derive(PartialEq)]
struct Part<'a> {
    name: String,
    section: String,
    is_code: bool,
    size: u64,
    bytes: &'a [u8],
    /// The offset, the addend, and the symbol or for a local one its section.
    references: Vec<(u64, i64, String)>,
}

fn parts(object: &[u8]) -> Option<Vec<Part<'_>>> {
    let file = object::File::parse(object).ok()?;
    let section_name = |index| Some(file.section_by_index(index).ok()?.name().ok()?.to_owned());
    let mut names = std::collections::BTreeMap::new();
    for symbol in file.symbols().filter(|it| matches!(it.kind(), SymbolKind::Text | SymbolKind::Data)) {
        if let (Some(section), Ok(name)) = (symbol.section_index(), symbol.name()) {
            names.entry(section.0).or_insert(name);
        }
    }
    let target = |target| match target {
        RelocationTarget::Symbol(index) => {
            let symbol = file.symbol_by_index(index).ok()?;
            symbol
                .section_index()
                .filter(|_| symbol.is_local())
                .map_or(symbol.name().ok().map(str::to_owned), section_name)
        }
        _ => None,
    };
    let mut parts = Vec::new();
    for section in file.sections() {
        let name = section.name().ok()?;
        if matches!(section.kind(), SectionKind::Metadata | SectionKind::Linker)
            || name.starts_with(".debug")
            || name.starts_with(".llvm_addrsig")
        {
            continue;
        }
        let references =
            section.relocations().map(|(at, it)| (at, it.addend(), target(it.target()).unwrap_or_default()));
        parts.push(Part {
            name: (*names.get(&section.index().0).unwrap_or(&name)).to_owned(),
            section: name.to_owned(),
            is_code: section.kind() == SectionKind::Text,
            size: section.size(),
            bytes: section.data().ok()?,
            references: references.collect(),
        });
    }
    Some(parts)
}

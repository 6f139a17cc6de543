//! What a host object needs, and where two of them differ.

use std::collections::{BTreeMap, BTreeSet};

use object::{
    File, Object, ObjectSection, ObjectSymbol, RelocationTarget, SectionKind, SymbolKind,
};

/// The symbols that an object leaves to others. A file that is not an object has none.
pub(crate) fn undefined_symbols(object: &[u8]) -> Vec<String> {
    let Ok(file) = File::parse(object) else {
        return Vec::new();
    };
    file.symbols()
        .filter(ObjectSymbol::is_undefined)
        .filter_map(|symbol| Some(symbol.name().ok()?.to_owned()))
        .collect()
}

/// The name of a function, or else of a variable, that is not the same in two objects. Debug
/// information is ignored.
///
/// The objects must have a section for each function.
pub(crate) fn first_differing_symbol(a: &[u8], b: &[u8]) -> Option<String> {
    if a == b {
        return None;
    }
    let (Some(a), Some(b)) = (parts(a), parts(b)) else {
        return Some("the whole file".into());
    };
    // What both objects have is the cause of what only one has, such as the instance of a template.
    let [in_a, in_b] =
        [&a, &b].map(|parts| parts.iter().map(|part| part.name).collect::<BTreeSet<_>>());
    let rank = |part: &&Part<'_>| {
        let is_generated = part.name.starts_with(['.', '_']) && !part.name.starts_with("_Z");
        (
            is_generated,
            !(in_a.contains(part.name) && in_b.contains(part.name)),
            !part.is_code,
        )
    };
    Some(a.symmetric_difference(&b).min_by_key(rank)?.name.to_owned())
}

/// A section that ends up in the program.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Part<'a> {
    name: &'a str,
    section: &'a str,
    is_code: bool,
    size: u64,
    bytes: &'a [u8],
    /// With the offset and the addend of each.
    references: Vec<(u64, i64, Option<Referent<'a>>)>,
}

/// What a relocation points at.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Referent<'a> {
    Symbol(&'a str),
    /// A place in a section.
    Local(&'a str, u64),
    /// A constant counts by its value, so that a change shows in the function that uses it, and in
    /// no other.
    Constant(&'a [u8]),
}

fn parts(object: &[u8]) -> Option<BTreeSet<Part<'_>>> {
    let file = File::parse(object).ok()?;
    let (mut names, mut starts) = (BTreeMap::new(), BTreeSet::new());
    for symbol in file.symbols() {
        let Some(section) = symbol.section_index() else {
            continue;
        };
        starts.insert((section.0, symbol.address()));
        if let (SymbolKind::Text | SymbolKind::Data, Ok(name)) = (symbol.kind(), symbol.name()) {
            names.entry(section.0).or_insert(name);
        }
    }
    let mut parts = BTreeSet::new();
    for section in file.sections() {
        let name = section.name().ok()?;
        if matches!(section.kind(), SectionKind::Metadata | SectionKind::Linker)
            || name.starts_with(".debug")
            || name.starts_with(".llvm_addrsig")
        {
            continue;
        }
        let references = section
            .relocations()
            .map(|(at, it)| (at, it.addend(), referent(&file, &starts, it.target())));
        parts.insert(Part {
            name: names.get(&section.index().0).unwrap_or(&name),
            section: name,
            is_code: section.kind() == SectionKind::Text,
            size: section.size(),
            bytes: section.data().ok()?,
            references: references.collect(),
        });
    }
    Some(parts)
}

/// `starts` has the section and the address of every symbol.
fn referent<'a>(
    file: &File<'a>,
    starts: &BTreeSet<(usize, u64)>,
    target: RelocationTarget,
) -> Option<Referent<'a>> {
    let RelocationTarget::Symbol(index) = target else {
        return None;
    };
    let symbol = file.symbol_by_index(index).ok()?;
    let Some(index) = symbol.section_index().filter(|_| symbol.is_local()) else {
        return symbol.name().ok().map(Referent::Symbol);
    };
    let (section, start) = (file.section_by_index(index).ok()?, symbol.address());
    let is_plain_constant = matches!(
        section.kind(),
        SectionKind::ReadOnlyData | SectionKind::ReadOnlyString
    ) && section.relocations().next().is_none();
    if !is_plain_constant {
        return Some(Referent::Local(section.name().ok()?, start));
    }
    let next = starts
        .range((index.0, start.checked_add(1)?)..=(index.0, u64::MAX))
        .next();
    let end = next
        .filter(|_| symbol.kind() != SymbolKind::Section)
        .map_or(section.size(), |next| next.1);
    section
        .data_range(start, end.checked_sub(start)?)
        .ok()?
        .map(Referent::Constant)
}

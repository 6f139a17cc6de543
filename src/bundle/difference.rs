//! Where two linked code objects differ.

use std::collections::{BTreeMap, BTreeSet};

use object::{File, Object, ObjectSection, ObjectSymbol, SymbolKind};

/// The name of a kernel, or else of a variable, that is not the same in two code objects.
pub(crate) fn first_differing_kernel(first: &[u8], second: &[u8]) -> Option<String> {
    for kind in [SymbolKind::Text, SymbolKind::Data] {
        let (first, second) = (contents(first, kind)?, contents(second, kind)?);
        let names: BTreeSet<&str> = first.keys().chain(second.keys()).copied().collect();
        let differing: Vec<_> = names
            .into_iter()
            .filter(|name| first.get(name) != second.get(name))
            .collect();
        // A symbol that changes its size moves the others, and so changes the addresses in their
        // code.
        let resized = differing.iter().find(|name| {
            first.get(*name).map(|it| it.len()) != second.get(*name).map(|it| it.len())
        });
        if let Some(name) = resized.or(differing.first()) {
            return Some(name.trim_end_matches(".kd").to_owned());
        }
    }
    None
}

/// The bytes of each symbol of this kind.
fn contents(code_object: &[u8], kind: SymbolKind) -> Option<BTreeMap<&str, &[u8]>> {
    let file = File::parse(code_object).ok()?;
    let mut contents = BTreeMap::new();
    for symbol in file.symbols().filter(|symbol| symbol.kind() == kind) {
        let Some(index) = symbol.section_index() else {
            continue;
        };
        let bytes = file
            .section_by_index(index)
            .ok()?
            .data_range(symbol.address(), symbol.size())
            .ok()?;
        contents.insert(symbol.name().ok()?, bytes.unwrap_or_default());
    }
    Some(contents)
}

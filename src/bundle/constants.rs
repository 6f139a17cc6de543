//! Telling which of the names that a host object registers are those of constants.
//!
//! The host registers a `const` or `constexpr` device variable as soon as host code refers to it,
//! even if only to pass an empty tag by reference. The device compile folds such a constant and
//! exports no symbol for it.
//!
//! Each registered variable has a placeholder in the host object, and that of a constant is
//! read-only.

use object::{
    BinaryFormat, File, Object, ObjectSection, ObjectSymbol, SectionKind, Symbol, SymbolKind,
};

/// What clang puts between the name of a `static` variable and its source's ID in relocatable code.
const STATIC_MARKS: [&str; 2] = [".static.", "__static__"];

/// Whether the registered `name` is that of a constant, and not of a kernel or a writable variable.
pub(crate) fn is_device_constant(host_object: &[u8], name: &str) -> bool {
    let Ok(file) = File::parse(host_object) else {
        return false;
    };
    let name = without_static_suffix(name);
    for symbol in file.symbols() {
        let Ok(host_name) = symbol.name() else {
            continue;
        };
        let is_placeholder = host_name == name
            || (file.format() == BinaryFormat::Coff && matches_microsoft_name(name, host_name));
        if is_placeholder && is_read_only_value(&file, &symbol) {
            return true;
        }
    }
    false
}

fn without_static_suffix(name: &str) -> &str {
    STATIC_MARKS
        .iter()
        .find_map(|mark| name.split_once(mark))
        .map_or(name, |(stem, _id)| stem)
}

/// The handle of a kernel can be read-only too, but it holds an address, and so has a relocation.
fn is_read_only_value(file: &File<'_>, symbol: &Symbol<'_, '_>) -> bool {
    let Some(section) = symbol
        .section_index()
        .and_then(|index| file.section_by_index(index).ok())
    else {
        return false;
    };
    symbol.kind() == SymbolKind::Data
        && section.kind() == SectionKind::ReadOnlyData
        && section
            .relocations()
            .all(|(offset, _)| offset != symbol.address())
}

/// Whether a device name has the identifier of a name for MSVC, which is `tag`, `?tag@…` or for a
/// template `??$tag@…`.
///
/// Device names are mangled as on Linux for every host, where an identifier follows its length.
fn matches_microsoft_name(device_name: &str, host_name: &str) -> bool {
    let unprefixed = host_name.trim_start_matches(['?', '$']);
    let identifier = unprefixed
        .split_once('@')
        .map_or(unprefixed, |(identifier, _scope)| identifier);
    device_name == identifier || device_name.contains(&format!("{}{identifier}", identifier.len()))
}

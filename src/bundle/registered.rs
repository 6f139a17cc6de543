//! The kernels and variables that a host object announces to the HIP runtime.
//!
//! clang passes each device-side name as a string constant, either from a constructor or in a table
//! of offload entries. Unless a sanitizer adds one, neither refers to any other string, so the
//! names are the strings that their relocations point at.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use object::{
    Architecture, BinaryFormat, File, Object, ObjectSection, ObjectSymbol, Relocation,
    RelocationFlags, RelocationKind, RelocationTarget, Section, SectionKind, SymbolKind,
};

use super::BundleError;
use super::cursor::{Cursor, c_string};

/// The first is inlined into the second when optimising.
const CONSTRUCTORS: [&str; 2] = ["__hip_register_globals", "__hip_module_ctor"];
/// A Windows object adds a suffix such as `$OE`.
const ENTRY_TABLES: [&str; 3] = [
    "llvm_offload_entries",
    "hip_offloading_entries",
    "omp_offloading_entries",
];

/// How the symbol of a string constant starts, where it has one. The last is Microsoft's mangling
/// of a literal.
const LABELS: [&str; 5] = [
    ".L",
    "__unnamed_",
    "___asan_gen_",
    ".offloading.entry_name",
    "??_C@",
];

/// With `-fsanitize=address`, a constructor first calls this function, with the path of its source
/// as a string.
const SANITIZER_HOOK: &str = "__asan_before_dynamic_init";

/// The device-side names of all that an object from clang's host pass registers, sorted.
///
/// # Errors
///
/// If it is not an ELF or COFF object, as with `-flto`, or is for a processor whose relocations are
/// not followed here.
pub(crate) fn registered_names(host_object: &[u8]) -> Result<Vec<String>, BundleError> {
    let file = File::parse(host_object).map_err(unreadable)?;
    let known = matches!(
        (file.format(), file.architecture()),
        (BinaryFormat::Elf | BinaryFormat::Coff, Architecture::X86_64)
            | (BinaryFormat::Elf, Architecture::Aarch64)
    );
    if !known {
        let (format, architecture) = (file.format(), file.architecture());
        return Err(BundleError::new(format!(
            "cannot list the kernels of a {architecture:?} {format:?} host object"
        )));
    }
    let mut names = BTreeSet::new();
    let mut string_sections = HashMap::new();
    for (section, range) in registration_code(&file)? {
        for (offset, relocation) in section
            .relocations()
            .filter(|(offset, _)| range.contains(offset))
        {
            let RelocationTarget::Symbol(index) = relocation.target() else {
                continue;
            };
            let symbol = file.symbol_by_index(index).map_err(unreadable)?;
            let Some(index) = symbol.section_index() else {
                continue;
            };
            let home = file.section_by_index(index).map_err(unreadable)?;
            let has_label = || {
                symbol
                    .name()
                    .is_ok_and(|name| LABELS.iter().any(|label| name.starts_with(label)))
            };
            let is_constant = symbol.kind() == SymbolKind::Section || has_label();
            if is_constant
                && *string_sections
                    .entry(index)
                    .or_insert_with(|| holds_strings(&home))
            {
                let start = symbol.address().wrapping_add_signed(addend(
                    &file,
                    &section,
                    offset,
                    &relocation,
                )?);
                let name = c_string(home.data().map_err(unreadable)?, start, usize::MAX);
                names.extend(name.filter(|name| is_symbol_name(name)));
            }
        }
    }
    Ok(names.into_iter().map(str::to_owned).collect())
}

fn unreadable(error: object::Error) -> BundleError {
    BundleError::new(format!("cannot read the host object: {error}"))
}

/// The stretches of code and data that do the registering.
fn registration_code<'d, 'f>(
    file: &'f File<'d>,
) -> Result<Vec<(Section<'d, 'f>, Range<u64>)>, BundleError> {
    let is_table = |name: &str| ENTRY_TABLES.iter().any(|table| name.starts_with(table));
    let tables = file
        .sections()
        .filter(|section| section.name().is_ok_and(is_table));
    let mut found: Vec<_> = tables.map(|section| (section, 0..u64::MAX)).collect();
    for symbol in file
        .symbols()
        .filter(|symbol| symbol.name().is_ok_and(|name| CONSTRUCTORS.contains(&name)))
    {
        let Some(index) = symbol.section_index() else {
            continue;
        };
        // COFF records no function's size, so take everything up to the next function.
        let functions = file
            .symbols()
            .filter(|next| next.section_index() == Some(index) && next.kind() == SymbolKind::Text);
        let end = functions
            .map(|next| next.address())
            .filter(|&next| next > symbol.address())
            .min();
        let section = file.section_by_index(index).map_err(unreadable)?;
        let code = after_sanitizer_hook(file, &section, symbol.address()..end.unwrap_or(u64::MAX));
        found.push((section, code));
    }
    Ok(found)
}

/// The part of a function that follows its call of [`SANITIZER_HOOK`], or all of it if it has no
/// such call.
fn after_sanitizer_hook(
    file: &File<'_>,
    section: &Section<'_, '_>,
    function: Range<u64>,
) -> Range<u64> {
    let Some(hook) = file.symbol_by_name(SANITIZER_HOOK) else {
        return function;
    };
    for (offset, relocation) in section.relocations() {
        if function.contains(&offset)
            && relocation.target() == RelocationTarget::Symbol(hook.index())
        {
            return offset..function.end;
        }
    }
    function
}

fn holds_strings(section: &Section<'_, '_>) -> bool {
    matches!(
        section.kind(),
        SectionKind::ReadOnlyString | SectionKind::ReadOnlyData
    ) && section
        .name()
        .is_ok_and(|name| !name.starts_with(".hip") && !name.starts_with(".rodata.cst"))
}

/// How far past its symbol a relocation points.
fn addend(
    file: &File<'_>,
    section: &Section<'_, '_>,
    offset: u64,
    relocation: &Relocation,
) -> Result<i64, BundleError> {
    if let RelocationFlags::Coff { .. } = relocation.flags() {
        let mut field = Cursor::new(
            section.data().map_err(unreadable)?,
            usize::try_from(offset).unwrap_or(usize::MAX),
        );
        return Ok(field.number(4, "a relocation")?.cast_signed());
    }
    // An x86 displacement counts from the end of its four bytes, which the addend makes up for.
    let is_displacement = file.architecture() == Architecture::X86_64
        && relocation.kind() == RelocationKind::Relative;
    Ok(relocation
        .addend()
        .wrapping_add(if is_displacement { 4 } else { 0 }))
}

/// Tells a name from the numeric constants that share a section with it in a COFF object.
fn is_symbol_name(text: &str) -> bool {
    !text.is_empty() && !text.contains(|letter: char| letter.is_control() || letter == ' ')
}

//! How bundles and their kernels are shown in text and in JSON.

use serde_json::{Value, json};

use super::output::list;
use crate::bundle::{EntryKind, Format};
use crate::verify::Summary;

/// A few of its kernels, by which a person can tell which source it came from.
pub(crate) fn sample_of_kernels(bundle: &Summary) -> String {
    const SHOWN: usize = 3;
    let names = bundle.kernel_names();
    if names.is_empty() {
        return "no kernel names".to_owned();
    }
    let readable = |(index, name): (usize, &&str)| {
        if index < SHOWN {
            demangle(name)
        } else {
            String::new()
        }
    };
    format!(
        "kernels {}",
        list(names.iter().enumerate().map(readable), SHOWN)
    )
}

/// The fields that every JSON report gives for a bundle.
pub(crate) fn bundle_to_json(bundle: &Summary) -> Value {
    let (format, compression) = match bundle.format {
        Format::Bare => ("code-object", None),
        Format::Plain => ("plain", None),
        Format::Compressed { version, method } => (
            "compressed",
            Some(json!({ "version": version, "method": method.to_string() })),
        ),
        Format::Unlinked => ("unlinked", None),
    };
    json!({
        "number": bundle.number,
        "member": bundle.member,
        "section": bundle.section,
        "offset": bundle.offset,
        "size": bundle.stored_size,
        "format": format,
        "compression": compression,
        "warnings": bundle.warnings(),
    })
}

/// The C++ spelling of a kernel's name, or the name itself if it is not mangled.
pub(crate) fn demangle(name: &str) -> String {
    // The demangler would also read a plain name such as `f` as a type.
    let symbol = name
        .starts_with("_Z")
        .then(|| cpp_demangle::Symbol::new(name).ok())
        .flatten();
    symbol
        .and_then(|symbol| symbol.demangle().ok())
        .unwrap_or_else(|| name.to_owned())
}

/// The word for a kind of entry in tables and JSON.
pub(crate) fn kind_name(kind: EntryKind) -> &'static str {
    match kind {
        EntryKind::Host => "host",
        EntryKind::CodeObject => "code-object",
        EntryKind::Unlinked => "unlinked",
        EntryKind::SpirV => "spirv",
        EntryKind::Other => "other",
    }
}

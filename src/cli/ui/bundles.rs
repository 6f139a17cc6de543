//! How bundles and their kernels are shown in text and in JSON.

use std::path::Path;

use serde_json::{Value, json};

use super::console::Console;
use super::text::shortened_list;
use crate::bundle::{EntryKind, Format};
use crate::path_text::PathText;
use crate::verify::BundleSummary;

/// Names a few of a bundle's kernels, by which a person can tell which source it came from.
pub(crate) fn sample_of_kernels(bundle: &BundleSummary) -> String {
    const SHOWN: usize = 3;
    let names = bundle.kernel_names();
    if names.is_empty() {
        return "no kernel names".to_owned();
    }
    format!(
        "kernels {}",
        shortened_list(names.into_iter().map(demangle), SHOWN)
    )
}

/// Prints the warnings about a bundle that was found in the file at `path`.
pub(crate) fn print_bundle_warnings(path: &Path, bundle: &BundleSummary, console: &Console) {
    for warning in bundle.warnings() {
        console.warning(format_args!("{}: {bundle}: {warning}", path.native()));
    }
}

/// The fields that every JSON report gives for a bundle.
pub(crate) fn common_bundle_fields(bundle: &BundleSummary) -> Value {
    let compression = match bundle.format {
        Format::Compressed { version, method } => {
            json!({ "version": version, "method": method.to_string() })
        }
        _ => Value::Null,
    };
    json!({
        "number": bundle.number,
        "member": bundle.member,
        "section": bundle.section,
        "offset": bundle.offset,
        "size": bundle.stored_size,
        "format": format_name(bundle.format),
        "compression": compression,
        "warnings": bundle.warnings(),
    })
}

/// The C++ spelling of a kernel's name, or the name itself if it is not mangled.
pub(crate) fn demangle(name: &str) -> String {
    // Without the test for `_Z`, the demangler would read a plain name such as `f` as a type.
    if name.starts_with("_Z")
        && let Ok(symbol) = cpp_demangle::Symbol::new(name)
        && let Ok(demangled) = symbol.demangle()
    {
        return demangled;
    }
    name.to_owned()
}

/// The word for a bundle's format in JSON.
fn format_name(format: Format) -> &'static str {
    match format {
        Format::Bare => "code-object",
        Format::Plain => "plain",
        Format::Compressed { .. } => "compressed",
        Format::Unlinked => "unlinked",
        Format::Kpack => "kpack",
    }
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

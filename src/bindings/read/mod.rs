//! Reading an [`Interface`] from LLVM IR with debug information.
//!
//! This is what would become DWARF. The IR is there before any code has been optimised or generated,
//! so it takes less than half the time of a compile, and is the same for host and device code.

mod cxx_type;
mod exports;
mod functions;
mod ir;
mod names;
mod record;
mod translate;

pub(crate) use exports::{export_probe, rejected_exports};
use functions::SignatureReader;
use ir::Module;
pub(super) use names::distinct_identifiers;
use translate::Translator;

use super::interface::{Interface, Wanted};
use crate::error::Result;

/// Reads what is wanted from the text of one module of IR.
pub(crate) fn read_interface(text: &str, wanted: Wanted<'_>) -> Result<Interface> {
    let module = Module::index(text);
    let signatures = SignatureReader::new(&module);
    let mut translator = Translator::default();
    let mut interface = Interface::default();

    let mut exported = Vec::new();
    for definition in module.functions() {
        let Some(node) = definition.description else {
            if wanted.functions && functions::is_exported(&definition) {
                let reason = "the compiler gives no types for it, as with `nodebug`";
                interface
                    .uncallable
                    .insert(definition.symbol, reason.into());
            }
            continue;
        };
        if wanted.kernels && definition.keywords.contains(&"amdgpu_kernel") {
            let kernel = signatures.kernel(node, &mut translator);
            interface.kernels.insert(definition.symbol, kernel);
        } else if wanted.functions && functions::is_exported(&definition) {
            exported.push((signatures.function(node, &mut translator), definition));
        }
    }
    for (index, name) in wanted.exports.iter().enumerate() {
        if let Some(constant) = exports::read_constant(&module, index, &mut translator) {
            interface.constants.insert(name.clone(), constant);
        }
    }
    interface.definitions = translator.finish()?;

    for (function, definition) in exported {
        if let Some(reason) =
            functions::why_uncallable(&function, &definition, &interface.definitions)
        {
            interface.uncallable.insert(function.cxx_name, reason);
        } else {
            interface.functions.insert(definition.symbol, function);
        }
    }
    Ok(interface)
}

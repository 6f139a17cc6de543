//! Reading an [`Interface`] from LLVM IR with debug information.
//!
//! This is what would become DWARF. The IR is there before any code has been optimised or generated,
//! so it takes less than half the time of a compile, and is the same for host and device code.

mod cxx_type;
mod exports;
mod functions;
mod ir;
mod names;
mod passing;
mod printed;
mod record;
mod registers;
mod template_arguments;
mod translate;
mod variables;

pub(crate) use exports::{export_probe, rejected_exports};
use functions::SignatureReader;
use ir::Module;
pub(super) use names::{constant_name, distinct_identifiers, type_name};
use translate::Translator;

use super::interface::{Interface, Wanted};
use crate::config::{Given, KernelPattern};
use crate::cxx::symbol;
use crate::error::Result;

/// Reads what is wanted from the text of one module of IR.
pub(crate) fn read_interface(text: &str, wanted: Wanted<'_>) -> Result<Interface> {
    let module = Module::index(text);
    let mut reader = Reader {
        module: &module,
        wanted,
        signatures: SignatureReader::new(&module),
        translator: Translator::new(wanted),
        interface: Interface::default(),
    };
    if wanted.kernels {
        reader.read_kernels();
        reader.read_variables();
    }
    if wanted.functions {
        reader.read_functions()?;
    }
    reader.read_constants();
    Ok(Interface {
        definitions: reader.translator.finish()?,
        ..reader.interface
    })
}

/// An interface that is being read.
struct Reader<'m> {
    module: &'m Module<'m>,
    wanted: Wanted<'m>,
    signatures: SignatureReader,
    translator: Translator<'m>,
    interface: Interface,
}

impl Reader<'_> {
    fn read_kernels(&mut self) {
        let settings = self.wanted.settings;
        for definition in self.module.functions() {
            if !definition.keywords.contains(&"amdgpu_kernel") {
                continue;
            }
            let symbol = definition.symbol.clone();
            let cxx_name = match definition.description {
                Some(node) => names::qualified(node).cxx,
                None => symbol::readable(&symbol),
            };
            let fits = |pattern: &Given<KernelPattern>| pattern.value.fits(&symbol, &cxx_name);
            // The types of a skipped kernel are not even read, since they may be what is awkward.
            if settings.skip_kernels.iter().any(fits) {
                self.interface.skipped.insert(symbol, cxx_name);
            } else if let Some(node) = definition.description {
                let sets = settings
                    .kernel_sets
                    .iter()
                    .filter(|(_, pattern)| fits(pattern));
                let sets = sets.map(|(name, _)| name.clone()).collect();
                let kernel = self
                    .signatures
                    .kernel(&definition, node, sets, &mut self.translator);
                self.interface.kernels.insert(symbol, kernel);
            }
        }
    }

    fn read_variables(&mut self) {
        for definition in self.module.variables() {
            if let Some(variable) = variables::read(&definition, self.wanted) {
                self.interface.variables.insert(definition.symbol, variable);
            }
        }
    }

    fn read_functions(&mut self) -> Result<()> {
        // How a value is passed depends on what is within it, even if the user has a type for it.
        let mut for_passing = Translator::new(self.wanted).without_rust_types();
        let mut described = Vec::new();
        for definition in self.module.functions().filter(functions::is_exported) {
            let Some(node) = definition.description else {
                let reason = "the compiler gives no types for it, as with `nodebug`";
                self.interface
                    .uncallable
                    .insert(definition.symbol, reason.into());
                continue;
            };
            let function = self
                .signatures
                .function(&definition, node, &mut self.translator);
            let as_passed = self
                .signatures
                .function(&definition, node, &mut for_passing);
            described.push((definition, function, as_passed));
        }

        let definitions = for_passing.finish()?;
        for (definition, function, as_passed) in described {
            if let Some(reason) = passing::why_uncallable(&as_passed, &definition, &definitions) {
                self.interface.uncallable.insert(function.cxx_name, reason);
            } else {
                self.interface.functions.insert(definition.symbol, function);
            }
        }
        Ok(())
    }

    fn read_constants(&mut self) {
        for (index, name) in self.wanted.exports.iter().enumerate() {
            if let Some(constant) = exports::read_constant(self.module, index, &mut self.translator)
            {
                self.interface.constants.insert(name.clone(), constant);
                let expansion = exports::expansion_of(self.module, index);
                self.interface
                    .macros
                    .extend(expansion.map(|text| (name.clone(), text)));
            } else {
                self.interface.add_no_constant(name);
            }
        }
    }
}

//! Reading the signatures of kernels, and of the functions that a library exports.

use std::collections::HashMap;

use super::ir::{FunctionDefinition, Module, Node, NodeId};
use super::names;
use super::translate::Translator;
use crate::bindings::interface::{Function, Kernel, Parameter};
use crate::bindings::types::{Definitions, Scalar, Shape, Type};

/// The linkages with which other objects cannot count on a function being there.
const LOCAL_LINKAGES: [&str; 5] = [
    "internal",
    "private",
    "linkonce",
    "linkonce_odr",
    "available_externally",
];

/// A struct with more bytes than this is passed in memory on every host, whatever its fields are.
const LARGEST_IN_REGISTERS: u64 = 64;

/// Reads the signatures in one module of IR.
#[derive(Debug)]
pub(super) struct SignatureReader {
    /// The names of parameters, by their function and their position, which counts from 1.
    parameter_names: HashMap<(NodeId, u64), String>,
}

impl SignatureReader {
    pub(super) fn new(module: &Module<'_>) -> Self {
        let mut parameter_names = HashMap::new();
        for variable in module.nodes_of_kind("DILocalVariable") {
            if let Some(position) = variable.number("arg")
                && let Some(function) = variable.child("scope")
                && let Some(name) = variable.text("name")
            {
                parameter_names.insert((function.id, position), name);
            }
        }
        Self { parameter_names }
    }

    /// The kernel that a `DISubprogram` describes.
    pub(super) fn kernel<'m>(&self, node: Node<'m>, translator: &mut Translator<'m>) -> Kernel {
        let name = names::qualified(node);
        let parameters = self.parameters(node, translator);
        // A kernel `gemm` often takes a struct `GemmArgs`.
        let mut rust_name = name.rust("Args");
        let mut types = parameters.iter().map(|parameter| parameter.ty.named_part());
        if types.any(|used| used == Some(&rust_name)) {
            rust_name = name.rust("KernelArgs");
        }
        Kernel {
            rust_name,
            cxx_name: name.cxx,
            parameters,
        }
    }

    /// The function that a `DISubprogram` describes.
    pub(super) fn function<'m>(&self, node: Node<'m>, translator: &mut Translator<'m>) -> Function {
        let types = result_and_parameter_types(node);
        Function {
            cxx_name: node.text("name").unwrap_or_default(),
            parameters: self.parameters(node, translator),
            // `...` is written as a last parameter without a type.
            is_variadic: matches!(types[..], [_, .., None]),
            result: translator.translate(types.first().copied().flatten()),
        }
    }

    fn parameters<'m>(&self, node: Node<'m>, translator: &mut Translator<'m>) -> Vec<Parameter> {
        let mut cxx_names = Vec::new();
        let mut types = Vec::new();
        let listed = result_and_parameter_types(node).into_iter().skip(1);
        for (position, ty) in (1..).zip(listed.flatten()) {
            cxx_names.push(self.parameter_names.get(&(node.id, position)).cloned());
            types.push(translator.translate(Some(ty)));
        }
        let rust_names = names::distinct_identifiers(&cxx_names, "arg");
        let mut parameters = Vec::new();
        for ((name, cxx_name), ty) in rust_names.into_iter().zip(cxx_names).zip(types) {
            parameters.push(Parameter { name, cxx_name, ty });
        }
        parameters
    }
}

fn result_and_parameter_types(function: Node<'_>) -> Vec<Option<Node<'_>>> {
    let signature = function.child("type");
    signature.map_or_else(Vec::new, |signature| signature.list("types"))
}

/// Whether a function of host code is `extern "C"`, and there for other objects to call.
pub(super) fn is_exported(function: &FunctionDefinition<'_>) -> bool {
    let symbol = function.symbol.trim_start_matches('\u{1}');
    let is_mangled = symbol.starts_with("_Z") || symbol.starts_with('?');
    // A stub is what `<<<…>>>` calls to launch a kernel.
    let is_stub = symbol.contains("__device_stub__");
    let mut keywords = function.keywords.iter();
    let is_local = keywords.any(|keyword| LOCAL_LINKAGES.contains(keyword));
    !is_mangled && !is_stub && !is_local && symbol != "main"
}

/// Why a call from Rust might not pass a function's arguments or result as C++ expects them.
pub(super) fn why_uncallable(
    function: &Function,
    definition: &FunctionDefinition<'_>,
    definitions: &Definitions,
) -> Option<String> {
    let signature = definition.description?.child("type")?;
    if let Some(convention) = signature.field("cc") {
        return Some(format!("it has the calling convention {convention}"));
    }
    for parameter in &function.parameters {
        if !can_be_passed(&parameter.ty, definitions) {
            return Some(format!("it takes `{}` by value", parameter.name));
        }
    }
    // On Windows, C++ returns a small class through a pointer where C would use a register.
    let is_small = definitions.layout_of(&function.result).size <= 8;
    if !can_be_passed(&function.result, definitions)
        || (is_small && definition.returns_through_pointer)
    {
        return Some(format!("it returns `{}` by value", function.result));
    }
    None
}

/// Whether Rust and C++ are sure to pass a value of this type in the same way.
fn can_be_passed(ty: &Type, definitions: &Definitions) -> bool {
    match ty {
        Type::Array { .. } => false,
        Type::Named(name) => {
            let definition = &definitions.by_name[name];
            match &definition.shape {
                Shape::Record(record) if definition.layout.size > LARGEST_IN_REGISTERS => {
                    record.is_passed_by_fields
                }
                _ => has_plain_fields(ty, definitions),
            }
        }
        _ => has_plain_fields(ty, definitions),
    }
}

/// Whether a type consists of the same integers, floats and pointers in both languages.
fn has_plain_fields(ty: &Type, definitions: &Definitions) -> bool {
    match ty {
        Type::Void | Type::Pointer { .. } => true,
        // Rust has these as integers, which are passed in other registers.
        Type::Scalar(Scalar::F16 | Scalar::Bf16) => false,
        Type::Scalar(scalar) => scalar.size() <= 8,
        Type::Array { element, length } => *length > 0 && has_plain_fields(element, definitions),
        Type::Named(name) => match &definitions.by_name[name].shape {
            Shape::Record(record) => {
                let mut types = record.fields.iter().map(|field| &field.ty);
                record.is_passed_by_fields && types.all(|ty| has_plain_fields(ty, definitions))
            }
            Shape::Enum { underlying, .. } => underlying.size() <= 8,
            Shape::Opaque | Shape::Incomplete => false,
        },
    }
}

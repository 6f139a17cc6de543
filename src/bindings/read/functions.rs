//! Reading the signatures of kernels, and of the functions that a library exports.

use std::collections::HashMap;

use super::ir::{FunctionDefinition, Module, Node, NodeId};
use super::names;
use super::template_arguments;
use super::translate::Translator;
use crate::bindings::interface::{Function, Kernel, Parameter};

/// The linkages with which other objects cannot count on a function being there.
const LOCAL_LINKAGES: [&str; 5] = [
    "internal",
    "private",
    "linkonce",
    "linkonce_odr",
    "available_externally",
];

/// The largest block of a kernel without `__launch_bounds__`.
const DEFAULT_MAX_THREADS: u64 = 1024;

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

    /// The kernel that `node` describes, which is in these `sets`.
    pub(super) fn kernel<'m>(
        &self,
        definition: &FunctionDefinition<'m>,
        node: Node<'m>,
        sets: Vec<String>,
        translator: &mut Translator<'m>,
    ) -> Kernel {
        let name = names::qualified(node);
        let parameters = self.parameters(node, translator);
        // A kernel `gemm` often takes a struct `GemmArgs`.
        let mut rust_name = name.rust("Args");
        let mut types = parameters
            .iter()
            .flat_map(|parameter| parameter.ty.named_parts());
        if types.any(|used| used == rust_name) {
            rust_name = name.rust("KernelArgs");
        }
        let mut template_arguments = Vec::new();
        if !sets.is_empty() {
            template_arguments = template_arguments::read(node, translator);
        }
        Kernel {
            rust_name,
            cxx_name: name.cxx,
            parameters,
            max_threads: max_threads_in(definition.attributes).unwrap_or(DEFAULT_MAX_THREADS),
            sets,
            template_arguments,
        }
    }

    /// The function that `node` describes.
    pub(super) fn function<'m>(
        &self,
        definition: &FunctionDefinition<'m>,
        node: Node<'m>,
        translator: &mut Translator<'m>,
    ) -> Function {
        let types = result_and_parameter_types(node);
        Function {
            cxx_name: node.text("name").unwrap_or_default(),
            parameters: self.parameters(node, translator),
            // `...` is written as a last parameter without a type.
            is_variadic: matches!(types[..], [_, .., None]),
            result: translator.translate(types.first().copied().flatten()),
            may_throw: !definition.attributes.contains(" nounwind "),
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

/// The `256` of `"amdgpu-flat-work-group-size"="1,256"`.
fn max_threads_in(attributes: &str) -> Option<u64> {
    let (_, rest) = attributes.split_once(r#""amdgpu-flat-work-group-size"=""#)?;
    rest.split([',', '"']).nth(1)?.parse().ok()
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

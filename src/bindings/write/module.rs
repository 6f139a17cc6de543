//! The Rust for a group of modules: for each source its kernels, types and constants.

use super::definitions::definition_item;
use super::scope::Scope;
use super::text::{at_compile_time, c_string, in_backticks, indented, rust_type, size_assertion};
use crate::bindings::interface::Interface;
use crate::bindings::shipped::{ShippedKernel, shipped_kernels};
use crate::bindings::types::{Definitions, Type, clash};
use crate::bundle::CodeObject;
use crate::config::{rust_constant, rust_module};
use crate::error::{Error, ErrorKind, Result};
use crate::lists::comma_separated;
use crate::template::fill;

const KERNEL: &str = include_str!("../../../templates/rust/bindings/kernel.rs.in");

/// The Rust modules of the sources of one group.
#[derive(Debug, Default)]
pub(crate) struct SourceModules<'a> {
    /// The name and the types of each source so far.
    sources: Vec<(&'a str, &'a Definitions)>,
    text: String,
}

impl<'a> SourceModules<'a> {
    /// Adds the module of a source, with each kernel that one of `images` has.
    pub(crate) fn add(
        &mut self,
        source: &'a str,
        interface: &'a Interface,
        images: &[&CodeObject],
    ) -> Result<()> {
        let module = rust_module(source);
        // The statics of `self.hip` and `self_.hip` differ, but their modules would not.
        let mut earlier = self.sources.iter().map(|(name, _)| name);
        if let Some(other) = earlier.find(|other| rust_module(other) == module) {
            let [first, second] = [other, &source].map(|name| format!("the source `{name}`"));
            return Err(Error::new(
                ErrorKind::Check,
                clash(&module, &first, &second),
            ));
        }

        let mut scope = Scope::default();
        scope.add_constants(interface);
        for (name, definition) in &interface.definitions.by_name {
            let item = match self.source_that_shares(name, &interface.definitions) {
                Some(other) => format!("\npub use super::{}::{name};\n", rust_module(other)),
                None => definition_item(name, definition),
            };
            scope.add(name, format!("the type `{}`", definition.cxx_name), &item);
        }
        for shipped in shipped_kernels(interface, images)? {
            let kernel = shipped.kernel;
            let owner = format!("the kernel `{}` ({})", kernel.cxx_name, shipped.symbol);
            scope.add(&kernel.rust_name, owner, &kernel_item(source, &shipped));
        }
        let doc = format!("The bindings of the fat binary `{source}`.");
        self.text += &scope.finish(doc, format!("pub mod {module}"))?;
        self.sources.push((source, &interface.definitions));
        Ok(())
    }

    pub(crate) fn into_text(self) -> String {
        self.text
    }

    /// The first source that has the same type of this name, and the same types within that.
    ///
    /// So a type from a common header is one Rust type, and a buffer of it serves all kernels.
    fn source_that_shares(&self, name: &str, own: &Definitions) -> Option<&'a str> {
        let ty = Type::Named(name.to_owned());
        let used = own.used_by(&ty);
        for (source, theirs) in &self.sources {
            let is_same = |name: &&str| {
                let other = theirs.by_name.get(*name);
                other.is_some_and(|other| other.is_same_as(&own.by_name[*name]))
            };
            if used.iter().all(is_same) {
                return Some(source);
            }
        }
        None
    }
}

/// The struct of a kernel's arguments, with its `impl Kernel`.
fn kernel_item(source_name: &str, shipped: &ShippedKernel<'_>) -> String {
    let kernel = shipped.kernel;
    let mut fields = Vec::new();
    let mut pointers = Vec::new();
    let mut assertions = Vec::new();
    for (parameter, argument) in kernel.parameters.iter().zip(shipped.arguments) {
        let (name, ty) = (&parameter.name, rust_type(&parameter.ty));
        fields.push(match &parameter.cxx_name {
            Some(cxx_name) => format!("/// The parameter {}.", in_backticks(cxx_name)),
            None => "/// A parameter without a name.".to_owned(),
        });
        fields.push(format!("pub {name}: {ty},"));
        pointers.push(format!("(&raw mut self.{name}).cast()"));
        assertions.push(size_assertion(&ty, argument.size));
    }
    let availability = match &shipped.only_in {
        Some(targets) => format!(" Only the images for {targets} have it."),
        None => String::new(),
    };
    let values = [
        ("cxx", in_backticks(&kernel.cxx_name)),
        ("availability", availability),
        ("name", kernel.rust_name.clone()),
        ("fields", indented(&fields.join("\n"), 1)),
        ("module", rust_constant(source_name)),
        ("symbol", c_string(shipped.symbol.as_bytes())),
        ("max_threads", shipped.max_threads.to_string()),
        ("pointers", comma_separated(pointers)),
    ];
    fill(KERNEL, &values) + &at_compile_time(&assertions)
}

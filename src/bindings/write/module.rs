//! The Rust for a group of modules: for each source its kernels, variables, types and constants.

use super::definitions::definition_item;
use super::kernels::kernel_item;
use super::scope::{Scope, TYPES_OF_BUILD};
use super::sets::add_sets;
use super::variables::variables_module;
use crate::bindings::interface::Interface;
use crate::bindings::shipped::bound_kernels;
use crate::bindings::types::{Definitions, Type, clash};
use crate::bundle::CodeObject;
use crate::config::{GroupConfig, Source, rust_constant, rust_module};
use crate::error::{Error, ErrorKind, Result};

/// The Rust modules of the sources of one group.
#[derive(Debug)]
pub(crate) struct SourceModules<'a> {
    group: &'a GroupConfig,
    /// The name and the types of each source so far.
    sources: Vec<(&'a str, &'a Definitions)>,
    text: String,
}

impl<'a> SourceModules<'a> {
    pub(crate) fn new(group: &'a GroupConfig) -> Self {
        Self {
            group,
            sources: Vec::new(),
            text: String::new(),
        }
    }

    /// Adds the module of a source that has these images.
    pub(crate) fn add(
        &mut self,
        file: &'a Source,
        interface: &'a Interface,
        images: &[&CodeObject],
    ) -> Result<()> {
        let source = file.name.as_str();
        let mut scope = self.scope_with_types(source, interface)?;
        // Without `bindings`, no kernel has been described, and none is looked for.
        let kernels = bound_kernels(interface, if file.has_bindings { images } else { &[] })?;
        let (constant, definitions) = (rust_constant(source), &interface.definitions);
        for bound in kernels.iter().filter(|bound| bound.kernel.sets.is_empty()) {
            let kernel = bound.kernel;
            let owner = format!("the kernel `{}` ({})", kernel.cxx_name, bound.symbol);
            scope.add(
                &kernel.rust_name,
                owner,
                &kernel_item(&constant, bound, definitions),
            );
        }
        if self.group.has_symbols_in_bindings() {
            add_sets(&mut scope, &constant, &kernels, images, definitions);
        }
        scope.add_text(&variables_module(&constant, interface, images));
        let doc = format!("The bindings of the fat binary `{source}`.");
        self.finish_module(source, interface, scope, doc, TYPES_OF_BUILD)
    }

    /// Starts the module of a source with its constants and its types.
    pub(super) fn scope_with_types(&self, source: &str, interface: &Interface) -> Result<Scope> {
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
                None => definition_item(name, &interface.definitions, false),
            };
            scope.add(name, format!("the type `{}`", definition.cxx_name), &item);
        }
        Ok(scope)
    }

    /// Adds that module. `types` names the module of the common types.
    pub(super) fn finish_module(
        &mut self,
        source: &'a str,
        interface: &'a Interface,
        scope: Scope,
        doc: String,
        types: &str,
    ) -> Result<()> {
        self.text += &scope.finish(doc, format!("pub mod {}", rust_module(source)), types)?;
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

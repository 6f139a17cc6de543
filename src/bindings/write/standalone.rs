//! A file of bindings that needs nothing else, so that it can be committed and serve a CUDA build too.
//!
//! It has the types, the constants, the structs of arguments and the functions. It has nothing that
//! belongs to a fat binary, and so is the same whichever GPUs are built.

use std::collections::BTreeMap;

use super::kernels::{arguments_struct, pointers_to};
use super::library::items_of_library;
use super::module::SourceModules;
use super::scope::Scope;
use super::text::{c_string, in_backticks};
use crate::bindings::interface::{Interface, Parameter};
use crate::bindings::neutral::has_vendors_type;
use crate::bindings::sets::KernelSet;
use crate::bindings::shipped::{BoundKernel, Presence};
use crate::bindings::types::{Definitions, clash};
use crate::config::{GroupConfig, rust_module};
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::lists::comma_separated;
use crate::template::{fill, indented};

const START: &str = include_str!("../../../templates/rust/standalone/start.rs.in");
const GROUP: &str = include_str!("../../../templates/rust/standalone/group.rs.in");
const ARGUMENTS: &str = include_str!("../../../templates/rust/standalone/arguments.rs.in");

/// The module that [`START`] defines.
const TYPES: &str = "binding_types";

/// Such a file, group by group.
#[derive(Debug)]
pub(crate) struct StandaloneFile {
    pub(crate) text: String,
    /// What a CUDA build may find wrong or missing in it.
    pub(crate) warnings: Vec<Problem>,
}

impl StandaloneFile {
    pub(crate) fn new() -> Self {
        Self {
            text: START.to_owned(),
            warnings: Vec::new(),
        }
    }

    /// Whether a text begins as such a file does.
    pub(crate) fn is_own(text: &str) -> bool {
        text.lines().next() == START.lines().next()
    }

    /// Adds a library.
    pub(crate) fn add_library(&mut self, group: &GroupConfig, interface: &Interface) -> Result<()> {
        let interface = interface.without_vendors_types(&mut self.warnings)?;
        let items = items_of_library(
            Scope::default(),
            &interface,
            group.settings.is_shared,
            TYPES,
        )?;
        self.add_group(group, items)
    }

    /// Adds a group of modules, given the name and the interface of each source.
    pub(crate) fn add_modules(
        &mut self,
        group: &GroupConfig,
        sources: &[(&str, &Interface)],
    ) -> Result<()> {
        let mut interfaces = Vec::new();
        for (_, interface) in sources {
            interfaces.push(interface.without_vendors_types(&mut self.warnings)?);
        }
        let mut modules = SourceModules::new(group);
        for (&(source, _), interface) in sources.iter().zip(&interfaces) {
            let mut scope = modules.scope_with_types(source, interface)?;
            self.add_kernels(&mut scope, interface)?;
            let doc = format!("The bindings of the source `{source}`.");
            modules.finish_module(source, interface, scope, doc, TYPES)?;
        }
        self.add_group(group, modules.into_text())
    }

    fn add_group(&mut self, group: &GroupConfig, items: String) -> Result<()> {
        let module = rust_module(&group.name);
        if module == TYPES {
            let owner = format!("the group `{}`", group.name);
            let problem = clash(TYPES, &owner, "the common types");
            return Err(Error::new(ErrorKind::Config, problem));
        }
        let values = [
            ("name", group.name.clone()),
            ("module", module),
            ("items", items),
        ];
        self.text += &fill(GROUP, &values);
        Ok(())
    }

    fn add_kernels(&mut self, scope: &mut Scope, interface: &Interface) -> Result<()> {
        let definitions = &interface.definitions;
        let mut kernels = Vec::new();
        for (symbol, kernel) in &interface.kernels {
            kernels.push(BoundKernel {
                symbol,
                kernel,
                max_threads: kernel.max_threads,
                presence: Presence::InAll,
            });
        }
        let mut members_by_set = BTreeMap::<&str, Vec<_>>::new();
        for bound in &kernels {
            for set in &bound.kernel.sets {
                members_by_set.entry(set).or_default().push(bound);
            }
            if bound.kernel.sets.is_empty() {
                self.add_kernel(scope, bound, definitions);
            }
        }
        let is_taken = |name: &str| definitions.by_name.contains_key(name);
        for (name, members) in &members_by_set {
            self.add_set(
                scope,
                &KernelSet::new(name, members, &is_taken)?,
                definitions,
            );
        }
        Ok(())
    }

    fn add_kernel(
        &mut self,
        scope: &mut Scope,
        bound: &BoundKernel<'_>,
        definitions: &Definitions,
    ) {
        let kernel = bound.kernel;
        let name_item = self.symbol_of(bound).map(|symbol| {
            format!("/// The symbol of the kernel.\npub const NAME: &'static ::core::ffi::CStr = {symbol};")
        });
        let what = format!("the kernel {}", in_backticks(&kernel.cxx_name));
        let names = name_item.unwrap_or_default();
        add_struct(
            scope,
            &kernel.rust_name,
            what,
            &kernel.parameters,
            &names,
            definitions,
        );
    }

    fn add_set(&mut self, scope: &mut Scope, set: &KernelSet<'_>, definitions: &Definitions) {
        let mut pairs = Vec::new();
        for (_, bound) in &set.members {
            let cxx_name = &bound.kernel.cxx_name;
            pairs.extend(
                self.symbol_of(bound)
                    .map(|it| format!("({cxx_name:?}, {it})")),
            );
        }
        let names = format!(
            "/// The name in C++ and the symbol of each kernel.\n\
             pub const NAMES: &'static [(&'static str, &'static ::core::ffi::CStr)] = &[{}];",
            comma_separated(pairs)
        );
        let what = format!("each kernel of the set `{}`", set.name);
        add_struct(
            scope,
            &set.args_name,
            what,
            &set.parameters,
            &names,
            definitions,
        );
    }

    /// An expression for the symbol of a kernel, unless CUDA would give it another.
    fn symbol_of(&mut self, bound: &BoundKernel<'_>) -> Option<String> {
        if !has_vendors_type(bound.symbol) {
            return Some(c_string(bound.symbol.as_bytes()));
        }
        let cause = format!(
            "the symbol of the kernel `{}` is left out, since it has the name of one of HIP's types",
            bound.kernel.name_without_arguments()
        );
        let help = "declare the kernel `extern \"C\"`, or call it from one that is";
        self.warnings.push(Problem::new(cause).with_help(help));
        None
    }
}

/// Adds the struct of the arguments of `what`. `names` are the items that tell how to find it.
fn add_struct(
    scope: &mut Scope,
    name: &str,
    what: String,
    parameters: &[Parameter],
    names: &str,
    definitions: &Definitions,
) {
    let values = [
        ("name", name.to_owned()),
        ("names", indented(names, 1)),
        ("pointers", pointers_to(parameters)),
    ];
    let doc = format!("The arguments of {what}.");
    let item = arguments_struct(name, doc, parameters, definitions) + &fill(ARGUMENTS, &values);
    scope.add(name, what, &item);
}

//! Writing the Rust for an [`Interface`](super::Interface).

mod defaults;
mod definitions;
mod kernels;
mod library;
mod module;
mod scope;
mod sets;
mod text;
mod values;
mod variables;

pub(crate) use library::library_bindings;
pub(crate) use module::SourceModules;
pub(super) use values::shown_value;

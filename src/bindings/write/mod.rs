//! Writing the Rust for an [`Interface`](super::Interface).

mod definitions;
mod library;
mod module;
mod scope;
mod text;
mod values;

pub(crate) use library::library_bindings;
pub(crate) use module::SourceModules;
pub(super) use values::shown_value;

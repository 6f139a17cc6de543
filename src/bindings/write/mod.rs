//! Writing the Rust for an [`Interface`](super::Interface).

mod defaults;
mod definitions;
mod kernels;
mod library;
mod module;
mod scope;
mod sets;
#[cfg(feature = "cli")]
mod standalone;
mod text;
mod values;
mod variables;

pub(crate) use library::library_bindings;
pub(crate) use module::SourceModules;
#[cfg(feature = "cli")]
pub(crate) use standalone::StandaloneFile;
pub(super) use values::{is_string, shown_value};

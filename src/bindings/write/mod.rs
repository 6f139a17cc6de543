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

/// What bindings add to the module `hip_build_types`.
pub(crate) const SHARED_TYPES: &str = include_str!("../../../templates/rust/bindings/shared.rs.in");

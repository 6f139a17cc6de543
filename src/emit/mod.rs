//! What a build leaves behind: generated Rust, archives, the files in the output directory, and
//! Cargo's directives.

mod archive;
mod directives;
mod link;
mod publish;
mod rust;

pub(crate) use archive::archive;
pub(crate) use directives::{Directive, print};
pub(crate) use link::link_directives;
#[cfg(feature = "cli")]
pub(crate) use link::runtime;
pub(crate) use publish::Outputs;
pub(crate) use rust::{FatBinary, RustFile};

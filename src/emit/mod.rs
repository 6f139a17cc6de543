//! The results of a build: generated Rust, archives, the files in the output directory, and
//! Cargo's directives.

mod archive;
mod compiler_rt;
mod directives;
mod hip_runtime;
mod link;
mod publish;
mod rust;

pub(crate) use archive::archive;
pub(crate) use compiler_rt::CompilerRt;
pub(crate) use directives::{Directive, print};
#[cfg(feature = "cli")]
pub(crate) use hip_runtime::runtime;
pub(crate) use link::link_directives;
pub(crate) use publish::Outputs;
pub(crate) use rust::{FatBinary, RustFile};

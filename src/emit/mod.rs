//! The results of a build: generated Rust, archives, the files in the output directory, and
//! Cargo's directives.

mod advice;
mod archive;
mod compiler_rt;
mod directives;
mod hip_runtime;
mod host_link;
mod link;
mod publish;
mod rust;
mod types_module;

pub(crate) use archive::{archive, library_file_name};
pub(crate) use compiler_rt::CompilerRt;
pub(crate) use directives::{Directive, print, print_error};
pub(crate) use hip_runtime::{any_runtime, major_version, old_runtime_warning, runtime};
pub(crate) use host_link::{HostLink, Linked};
pub(crate) use link::{LinkLine, provide_archives};
pub(crate) use publish::{Outputs, has_published_files};
pub(crate) use rust::{FatBinary, RustFile};
pub(crate) use types_module::TypesOrigin;

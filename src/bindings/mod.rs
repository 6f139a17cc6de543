//! From what the compiler says of a source's types to Rust. Nothing here does I/O.
//!
//! We never read C++ for this. Clang writes LLVM IR with debug information, and [`read`] makes an
//! [`Interface`] of that. [`merge`] joins the interfaces of several images or sources, and
//! [`additions`] adds variables and the kernels of other GPUs. [`shipped`] holds kernels against their
//! images, [`sets`] joins those that share a struct, and [`mod@write`] gives the Rust text.
//! `neutral` takes AMD's types out of an interface, for a file that a CUDA build uses too.

mod additions;
mod by_image;
mod interface;
mod merge;
#[cfg(feature = "cli")]
mod neutral;
mod read;
mod sets;
mod shipped;
mod types;
mod write;

pub(crate) use by_image::ImageValues;
pub(crate) use interface::{Interface, Wanted};
pub(crate) use merge::{ImageInterface, merge_images, merge_sources, missing_from_image};
pub(crate) use read::{export_probe, read_interface, rejected_exports};
#[cfg(feature = "cli")]
pub(crate) use write::StandaloneFile;
pub(crate) use write::{SourceModules, library_bindings};

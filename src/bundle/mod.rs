//! Reads and writes fat binaries and the code objects in them. This module does no I/O.
//!
//! [`scan`] finds every bundle in a file, whoever built it. [`Bundle::parse`] reads a file that is
//! one bundle, and [`CodeObject::parse`] reads one GPU's image. Compressed bundles need the Cargo
//! feature `zstd`.
//!
//! ```no_run
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let file = std::fs::read("librocblas.so")?;
//! for bundle in hip_build::bundle::scan(&file) {
//!     for entry in bundle?.entries() {
//!         println!("{}: {} bytes", entry.id(), entry.bytes().len());
//!     }
//! }
//! # Ok(())
//! # }
//! ```

mod code_object;
#[cfg(feature = "zstd")]
mod codec;
mod compressed;
mod compression;
mod constants;
mod container;
mod cursor;
mod difference;
mod entry;
mod entry_id;
mod error;
mod host_object;
mod identity;
mod kernel;
#[cfg(feature = "cli")]
mod kpack;
mod location;
mod metadata;
mod offload_entries;
mod order;
mod plain;
mod regions;
mod registered;
mod scan;
mod size;
mod unlinked;

pub use code_object::CodeObject;
#[cfg(feature = "zstd")]
pub(crate) use compressed::compress;
pub use compression::Compression;
pub(crate) use constants::is_device_constant;
pub use container::{Bundle, Format};
pub(crate) use difference::{first_differing_kernel, have_same_code};
pub use entry::{Entry, EntryKind};
pub use error::BundleError;
pub(crate) use host_object::{first_differing_symbol, undefined_symbols};
pub(crate) use identity::identity_of;
pub use kernel::Kernel;
#[cfg(feature = "bindings")]
pub(crate) use kernel::KernelArgument;
pub(crate) use kernel::SAME_ARGUMENTS_HELP;
#[cfg(feature = "cli")]
pub(crate) use kpack::{KpackArchive, KpackImage, KpackReference, kpack_bundle};
pub(crate) use offload_entries::offload_entries;
pub(crate) use order::entry_order;
pub(crate) use plain::write;
#[cfg(feature = "cli")]
pub(crate) use regions::{is_archive, is_windows_code};
pub(crate) use registered::registered_names;
pub use scan::{Scan, scan};
pub(crate) use size::{REACH, share_of_bundle, size_advice};

#[cfg(test)]
mod tests;

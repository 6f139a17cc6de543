//! Compiles a crate's HIP kernels for a list of AMD GPUs, from `build.rs`.
//!
//! You name the GPUs and the sources, and get fat binaries that the HIP runtime loads, or libraries
//! that are linked for you. The build needs no GPU. It needs ROCm, or only clang and lld if the
//! kernels can do with the [built-in headers](manual::builtin_headers).
//!
//! This page shows the library. [Getting started](manual::getting_started) leads from an empty
//! folder to a launch, and the [`manual`] has the rest.
//!
//! # A first kernel
//!
//! Put a kernel in `kernels/scale.hip`:
//!
//! ```cpp
//! #include <hip/hip_runtime.h>
//!
//! extern "C" __global__ void scale(float* x, float factor) {
//!   x[blockIdx.x * blockDim.x + threadIdx.x] *= factor;
//! }
//! ```
//!
//! In `Cargo.toml`, make hip-build a build dependency, and name the GPUs and a *group* of sources:
//!
//! ```toml
//! [package.metadata.hip-build]
//! targets = ["gfx90a", "gfx942", "gfx1100", "gfx1201"]
//!
//! [package.metadata.hip-build.modules.kernels]
//! sources = ["kernels"]
//! ```
//!
//! The whole `main` of `build.rs` is one call. If anything is wrong, it prints the errors and ends
//! the script.
//!
//! ```no_run
//! hip_build::build();
//! ```
//!
//! The crate includes the generated Rust, which has a module for each group and a constant for each
//! source:
//!
//! ```ignore
//! include!(concat!(env!("OUT_DIR"), "/hip_build.rs"));
//!
//! let fat_binary = kernels::SCALE.bytes(); // for `hipModuleLoadData`
//! let lanes = kernels::SCALE.select("gfx1201")?.wave_size();
//! ```
//!
//! hip-build is no binding of HIP: load and launch the kernel with the one that you use. It can
//! [generate a Rust type](manual::bindings) for each kernel's arguments.
//!
//! # Modules and libraries
//!
//! | A group under | Has | Becomes |
//! |---|---|---|
//! | `modules` | device code | a fat binary for each source, with an *image* for each GPU |
//! | `libraries` | also host code that launches with `<<<…>>>` | one [library](manual::libraries), whose functions Rust calls |
//!
//! A kernel sees the wave size of its image as `HIPBUILD_WAVE_SIZE`, and the chip's features as
//! `HIPBUILD_HAS_MFMA` and the like. Chips share the image of a [generic target](manual::targets)
//! only where that leaves each source's code as it is.
//!
//! # From code
//!
//! [`Build`] has a call for every [setting](manual::settings), for what only a script can know. Each
//! [`Group`] can differ from the build:
//!
//! ```no_run
//! let mut build = hip_build::Build::from_metadata();
//! if let Some(headers) = std::env::var_os("DEP_GGML_INCLUDE") {
//!     build.include(headers);
//! }
//! build.library("ops").define("TILE", 32).file_flag("src/gpu/softmax.cu", "-ffast-math");
//! build.compile();
//! ```
//!
//! [`Build::try_compile`] returns an [`Error`] in place of ending the script, or an [`Output`] that
//! names the files that were made.
//!
//! # Without a compiler
//!
//! [`target`] knows the GPUs and what each runtime loads, [`plan`] describes a build, and
//! [`bundle`] reads the device code in any binary.
//!
//! ```
//! use hip_build::target::{Feature, Target, WaveSize};
//!
//! let target: Target = "amdgcn-amd-amdhsa--gfx942:sramecc+:xnack-".parse()?;
//! let chip = target.info().expect("a known chip");
//! assert!(chip.has(Feature::Mfma));
//! assert_eq!(chip.default_wave_size(), WaveSize::Wave64);
//! # Ok::<(), hip_build::target::TargetError>(())
//! ```
//!
//! # Cargo features
//!
//! - `bindings` generates Rust types for kernels, library functions and constants.
//! - `zstd` reads and writes compressed bundles.
//! - `cli` adds the command `cargo hip-build` and the module `cli`.

// clippy.toml lists what the library must not use, and why.
#![deny(clippy::disallowed_methods)]

mod account;
#[cfg(feature = "bindings")]
mod bindings;
mod builder;
pub mod bundle;
#[cfg(feature = "cli")]
pub mod cli;
mod compile;
mod config;
mod cxx;
mod emit;
mod error;
mod lists;
mod path_text;
mod pipeline;
pub mod plan;
mod prebuilt;
mod suggestion;
mod sys;
pub mod target;
mod template;
mod toolchain;
#[cfg(feature = "cli")]
mod verify;
mod word_lines;

pub use builder::{Build, Group, Output};
pub use config::{Collapse, Headers, OptLevel, Profile, Resource};
pub use error::{Error, ErrorKind};

/// The manual. Start with [`getting_started`](manual::getting_started).
///
/// These modules exist only in the documentation.
// `build.rs` makes them from `docs/`. Their Rust is in fragments, which are not doc tests.
#[cfg(all(doc, not(doctest)))]
#[allow(rustdoc::redundant_explicit_links)]
pub mod manual {
    include!(concat!(env!("OUT_DIR"), "/manual.rs"));
}

/// Builds what `[package.metadata.hip-build]` describes. This is the whole of a typical `build.rs`.
///
/// If the build fails, this prints the errors and ends the process with status 1, as
/// [`Build::compile`] does.
///
/// ```no_run
/// hip_build::build();
/// ```
pub fn build() {
    Build::from_metadata().compile();
}

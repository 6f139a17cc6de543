//! Compiles HIP kernels for a list of AMD GPUs and bundles them into fat binaries.

pub mod bundle;
#[cfg(feature = "cli")]
pub mod cli;
pub mod target;

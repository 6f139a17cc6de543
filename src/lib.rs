//! Compiles HIP kernels for a list of AMD GPUs and bundles them into fat binaries.

pub mod bundle;
pub mod target;

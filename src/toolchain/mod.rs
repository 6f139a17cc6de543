//! Finding a compiler, headers and device libraries that belong together, and asking what they can
//! do.
//!
//! The entry point is [`choose()`], which takes these steps:
//!
//! 1. `explicit` reads the variables that name a compiler or an installation.
//! 2. `candidates` lists the pairs of compiler and installation to try, with the help of `places`.
//! 3. `search` turns a candidate into a [`Toolchain`], through `hipcc`, `compiler` and `install`.
//! 4. `choose` takes the best one, and has `chips` learn about the chips that our table lacks.
//!
//! Running a program to learn something about it is called a probe. `probe` caches the answers.

mod advice;
mod awaited;
mod candidates;
mod chips;
mod choose;
mod commands;
mod compiler;
mod definition;
mod errors;
mod explicit;
mod fingerprint;
mod fitness;
mod hipcc;
mod install;
pub(crate) mod ir_dump;
mod linker_inputs;
mod native;
mod openmp;
mod places;
mod probe;
mod search;
mod shared_libraries;
#[cfg(all(test, unix))]
mod tests;
mod trial;

pub(crate) use advice::advice;
#[cfg(feature = "cli")]
pub(crate) use advice::half_header_fails;
pub(crate) use awaited::Places;
#[cfg(feature = "cli")]
pub(crate) use candidates::Candidate;
pub(crate) use candidates::{Requirements, is_absent, runtime_roots};
pub(crate) use chips::ChipCapabilities;
pub(crate) use choose::choose;
pub(crate) use commands::{commands_in, is_lld};
pub(crate) use definition::Toolchain;
pub(crate) use hipcc::setting_in_place_of;
pub(crate) use install::HipInstallation;
pub(crate) use linker_inputs::inputs_of_link;
pub(crate) use native::{gpus_in_order, resolve_native, signs_of_gpus};
pub(crate) use openmp::OpenMpRuntime;
pub(crate) use places::system_root;
pub(crate) use probe::{NO_OTHER_TARGETS, Prober};
#[cfg(feature = "cli")]
pub(crate) use search::Search;
pub(crate) use trial::{configuration_files_in, include_directories_in};

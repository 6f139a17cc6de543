//! Having the compiler describe the kernels, functions and constants of each source.
//!
//! These are jobs of their own, so the code that is shipped is the same with and without bindings.
//! [`images`] decides for which images a source is described, [`job`] makes one such job,
//! [`exports`] finds out which exported names a source has, [`macros`] checks those that are macros,
//! [`other_gpus`] asks for the kernels of GPUs that are not built, [`by_image`] reads the constants
//! that differ between images, and [`mod@describe`] runs it all.

mod by_image;
mod chip_signs;
mod describe;
mod description;
mod distinctions;
mod exports;
mod findings;
mod images;
mod job;
mod macros;
mod other_constants;
mod other_gpus;
#[cfg(feature = "cli")]
mod single_job;
mod stand_in;
mod tasks;

pub(crate) use describe::describe;
pub(crate) use description::Description;
#[cfg(feature = "cli")]
pub(super) use single_job::{TypesJob, job_for_image};
pub(crate) use stand_in::stand_in_code;

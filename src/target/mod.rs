//! What a GPU is: its names, features and wave sizes, and what each HIP runtime loads for it.
//! This module does no I/O.
//!
//! ```
//! use hip_build::target::{Feature, HipVersion, Runtime, Target, WaveSize};
//!
//! let target: Target = "amdgcn-amd-amdhsa--gfx1201".parse()?;
//! let chip = target.info().unwrap();
//! assert!(chip.has(Feature::Wmma));
//! assert_eq!(chip.default_wave_size(), WaveSize::Wave32);
//!
//! let generic = Runtime::new(HipVersion::new(6, 4)).generic_for(&target).unwrap();
//! assert_eq!(generic.name(), "gfx12-generic");
//! # Ok::<(), hip_build::target::TargetError>(())
//! ```

mod error;
mod family;
mod feature;
mod generation;
mod gpu_set;
mod id;
mod list;
mod name;
mod note;
mod processor;
pub(crate) mod release;
mod runtime;
mod setting;
mod table;
mod triple;
mod unknown_name;
mod version;
mod wave;

pub use error::TargetError;
pub use feature::Feature;
pub use generation::Generation;
pub(crate) use gpu_set::GpuSet;
pub use id::Target;
pub use list::TargetList;
#[cfg(feature = "bindings")]
pub(crate) use note::Note;
pub use processor::Processor;
pub use runtime::Runtime;
pub(crate) use table::HALF_WAVE_PERMUTES;
pub(crate) use unknown_name::nearest_name;
pub use version::HipVersion;
pub use wave::WaveSize;

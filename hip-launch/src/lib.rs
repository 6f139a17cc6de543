//! Loads and launches the AMD GPU kernels that the crate `hip-build` compiles.
//!
//! With `launch = true` in `[package.metadata.hip-build]`, the generated Rust uses this crate's
//! types, so one [`Launcher`] serves the kernels of every crate in a program. It opens the HIP runtime
//! when the program runs, loads each module once for each device, and looks each kernel up once.
//!
//! This is no binding of HIP. Memory and streams come from the crate that you already use, as raw
//! handles, and that crate also chooses the device and waits for results.
//!
//! ```no_run
//! use hip_launch::{Error, Grid, Kernel, Launcher, Variable};
//!
//! /// `args` and `table` are from the generated Rust, and the stream is from your binding of HIP.
//! unsafe fn run<S>(
//!     args: impl Kernel,
//!     table: Variable<[f32; 2]>,
//!     stream: *mut S,
//! ) -> Result<(), Error> {
//!     let gpu = Launcher::new()?;
//!     gpu.write(table, &[0.25, 0.75])?;
//!     unsafe { gpu.launch(Grid::linear(1000, 256).stream(stream), args) }
//! }
//! ```

#![expect(unsafe_code, reason = "the HIP runtime is a C library")]

mod error;
mod explain;
mod grid;
mod launcher;
mod library;
mod loaded;
mod runtime;
mod types;

pub use error::{Error, ErrorKind};
pub use grid::Grid;
pub use launcher::Launcher;
pub use types::{Bf16, F16, Image, ImageConstant, Kernel, Member, Module, SelectError, Variable};

/// All that generated code needs. A hip-build that needs more asks for another number, so a version
/// of this crate that is too old for it fails with an error that names this module.
#[doc(hidden)]
pub mod for_generated_code_1 {
    pub use crate::types::*;
}

//! Operations that run on the GPU, through the launchers in `src/gpu`.

use std::ffi::{CStr, c_char, c_int};
use std::fmt;

include!(concat!(env!("OUT_DIR"), "/hip_build.rs"));

// The build script links the archive and the HIP runtime.
unsafe extern "C" {
    fn ops_activate(name: *const u8, length: usize, values: *mut f32, count: usize) -> c_int;
    fn ops_power_2(values: *mut f32, count: usize) -> c_int;
    fn ops_power_3(values: *mut f32, count: usize) -> c_int;
    fn hipGetErrorName(status: c_int) -> *const c_char;
}

/// Applies the activation function `name`, which is `relu` or `tanh`, to each value.
///
/// # Errors
///
/// The runtime's error, or `hipErrorInvalidValue` for another name.
pub fn activate(name: &str, values: &mut [f32]) -> Result<(), Error> {
    // SAFETY: each pointer comes with its length, and the launcher keeps neither.
    Error::check(unsafe {
        ops_activate(name.as_ptr(), name.len(), values.as_mut_ptr(), values.len())
    })
}

/// Squares each value.
///
/// # Errors
///
/// The runtime's error.
pub fn square(values: &mut [f32]) -> Result<(), Error> {
    // SAFETY: the pointer comes with its length, and the launcher does not keep it.
    Error::check(unsafe { ops_power_2(values.as_mut_ptr(), values.len()) })
}

/// Cubes each value.
///
/// # Errors
///
/// The runtime's error.
pub fn cube(values: &mut [f32]) -> Result<(), Error> {
    // SAFETY: the pointer comes with its length, and the launcher does not keep it.
    Error::check(unsafe { ops_power_3(values.as_mut_ptr(), values.len()) })
}

/// A status of the HIP runtime other than success.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Error(pub c_int);

impl Error {
    /// `hipErrorNoDevice`: this machine has no AMD GPU.
    pub const NO_DEVICE: Self = Self(100);

    fn check(status: c_int) -> Result<(), Self> {
        if status == 0 {
            Ok(())
        } else {
            Err(Self(status))
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: the runtime gives a static string for any status.
        let name = unsafe { CStr::from_ptr(hipGetErrorName(self.0)) };
        formatter.write_str(&name.to_string_lossy())
    }
}

impl std::error::Error for Error {}

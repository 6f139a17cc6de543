//! Counts primes on the GPU, with a kernel that calls a device function in another file.

use std::ffi::c_int;
use std::fmt;
use std::sync::{Mutex, PoisonError};

include!(concat!(env!("OUT_DIR"), "/hip_build.rs"));

unsafe extern "C" {
    fn census_primes_below(limit: u32, count: *mut u32) -> c_int;
    fn census_describe(status: c_int, out: *mut u8, capacity: usize) -> usize;
}

/// The number of primes below `limit`.
///
/// # Errors
///
/// The runtime's error.
pub fn primes_below(limit: u16) -> Result<u32, Error> {
    // The GPU has one counter.
    static TALLY: Mutex<()> = Mutex::new(());
    let _turn = TALLY.lock().unwrap_or_else(PoisonError::into_inner);
    let mut count = 0;
    // SAFETY: the pointer is to a live integer, and the launcher does not keep it.
    match unsafe { census_primes_below(limit.into(), &raw mut count) } {
        0 => Ok(count),
        status => Err(Error(status)),
    }
}

/// A status of the HIP runtime other than success.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Error(pub c_int);

impl Error {
    /// `hipErrorNoDevice`: this machine has no AMD GPU.
    pub const NO_DEVICE: Self = Self(100);
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut name = [0; 64];
        // SAFETY: the function writes at most `capacity` bytes.
        let length = unsafe { census_describe(self.0, name.as_mut_ptr(), name.len()) };
        formatter.write_str(&String::from_utf8_lossy(&name[..length]))
    }
}

impl std::error::Error for Error {}

//! A kernel that has a struct of its own, and the types of arguments that Rust lacks.

use ::core::ffi::{CStr, c_void};
use ::core::ops::{Deref, DerefMut};

use super::image::{Image, SelectError};
use super::module::Module;

/// The arguments of one kernel, and all else that its launch needs.
pub trait Kernel: sealed::Sealed {
    /// The fat binary that has the kernel, for `hipModuleLoadData`.
    const MODULE: &'static Module;

    /// The kernel's name, for `hipModuleGetFunction`.
    const NAME: &'static CStr;

    /// The most threads that a block may have on each of the GPUs, as `__launch_bounds__` sets it.
    const MAX_THREADS: u32;

    /// The most `__shared__` memory that a block has on any of the GPUs, without what a launch adds.
    /// It is 0 if no image has the kernel.
    const STATIC_SHARED_BYTES: u32 = static_shared_bytes(Self::MODULE, Self::NAME);

    /// A GPU for which the source defines the kernel, if no image has it.
    #[doc(hidden)]
    const DEFINED_FOR: &'static str = "";

    /// Calls `launch` with a pointer to each argument. Their `as_mut_ptr()` is the `kernelParams` of
    /// `hipModuleLaunchKernel`.
    fn with_params<R>(&mut self, launch: impl FnOnce(&mut [*mut c_void]) -> R) -> R {
        launch(&mut self.params())
    }

    /// A pointer to each argument. Prefer [`Self::with_params`]: the `as_mut_ptr()` of this value
    /// dangles as soon as the value is dropped.
    fn params(&mut self) -> impl DerefMut<Target = [*mut c_void]>;

    /// The image from which a device, such as `gfx90a:sramecc+:xnack-`, gets the kernel.
    ///
    /// # Errors
    ///
    /// If no image serves the device, or the source does not define the kernel for it.
    fn select(device: &str) -> Result<&'static Image, SelectError> {
        let coverage = &Self::MODULE.coverage;
        coverage.select_with_kernel(device, Self::NAME, Self::DEFINED_FOR)
    }
}

/// Only generated code implements our traits, so that they can grow.
#[doc(hidden)]
pub mod sealed {
    pub trait Sealed {}
}

/// What [`Kernel::params`] returns.
#[doc(hidden)]
pub struct Pointers<const N: usize>(pub [*mut c_void; N]);

impl<const N: usize> Deref for Pointers<N> {
    type Target = [*mut c_void];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<const N: usize> DerefMut for Pointers<N> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

/// A C string from its bytes, since edition 2018 has no literal for one.
#[doc(hidden)]
#[must_use]
pub const fn c_str(bytes: &'static [u8]) -> &'static CStr {
    match CStr::from_bytes_until_nul(bytes) {
        Ok(text) => text,
        Err(_) => ::core::panic!("hip-build ends each C string with a zero"),
    }
}

/// The static shared memory of the module's kernel of this name, or 0 if it has no such kernel.
pub(super) const fn static_shared_bytes(module: &Module, name: &CStr) -> u32 {
    // The names are sorted, and a `const fn` cannot call the slice's own binary search.
    let (mut low, mut high) = (0, module.kernels.len());
    while low < high {
        let middle = low + (high - low) / 2;
        let candidate = module.kernels[middle].as_bytes();
        if comes_before(candidate, name.to_bytes()) {
            low = middle + 1;
        } else if comes_before(name.to_bytes(), candidate) {
            high = middle;
        } else {
            return module.shared_bytes[middle];
        }
    }
    0
}

const fn comes_before(first: &[u8], second: &[u8]) -> bool {
    let mut index = 0;
    while index < first.len() && index < second.len() {
        if first[index] != second[index] {
            return first[index] < second[index];
        }
        index += 1;
    }
    first.len() < second.len()
}

/// The bits of a `__half` or a `_Float16`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct F16(pub u16);

/// The bits of a `__hip_bfloat16`, a `hip_bfloat16` or a `__bf16`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Bf16(pub u16);

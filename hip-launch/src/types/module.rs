//! The fat binary of one source.

use ::core::fmt;

use super::image::{Coverage, Image, SelectError};

/// Bytes at the alignment that clang gives to fat binaries.
#[doc(hidden)]
#[repr(C, align(4096))]
pub struct Aligned<T>(pub T);

/// The fat binary of one source file.
pub struct Module {
    #[doc(hidden)]
    pub name: &'static str,
    #[doc(hidden)]
    pub bytes: &'static [u8],
    #[doc(hidden)]
    pub kernels: &'static [&'static str],
    /// The most static shared memory that each of `kernels` has in any image.
    #[doc(hidden)]
    pub shared_bytes: &'static [u32],
    #[doc(hidden)]
    pub coverage: Coverage,
}

impl Module {
    /// The name of its source, such as `a_sum` for `a/sum.hip`.
    #[must_use]
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The fat binary, for `hipModuleLoadData`.
    ///
    /// # Panics
    ///
    /// If it has no image, as in a build with `HIPBUILD_STUB=1`, or for GPUs that its group leaves out.
    #[must_use]
    #[track_caller]
    pub const fn bytes(&self) -> &'static [u8] {
        self.coverage.real(self.bytes)
    }

    /// The fat binary, like [`Self::bytes`], for a program that can do without its kernels.
    ///
    /// # Errors
    ///
    /// If it has no image: the kernels were not compiled, or its group was left without any GPU.
    pub const fn try_bytes(&self) -> Result<&'static [u8], SelectError> {
        if self.coverage.images.is_empty() {
            return Err(self.coverage.without_any_code());
        }
        Ok(self.bytes)
    }

    /// The names of the kernels that any of its images has, for `hipModuleGetFunction`, sorted.
    #[must_use]
    pub const fn kernels(&self) -> &'static [&'static str] {
        self.kernels
    }

    /// Its images, in the order of the fat binary.
    #[must_use]
    pub const fn images(&self) -> &'static [Image] {
        self.coverage.images
    }

    /// The image that the HIP runtime picks for a device, such as `gfx90a:sramecc+:xnack-`.
    ///
    /// # Errors
    ///
    /// If no image serves the device, or the kernels were not compiled.
    pub fn select(&self, device: &str) -> Result<&'static Image, SelectError> {
        self.coverage.select(device)
    }
}

/// Gives [`Module::bytes`], so that one function can load the modules of several crates.
impl AsRef<[u8]> for Module {
    #[track_caller]
    fn as_ref(&self) -> &[u8] {
        self.bytes()
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Module")
            .field("name", &self.name)
            .field("images", &self.images())
            .finish_non_exhaustive()
    }
}

/// The names at these positions. With this, each name is written only once.
#[doc(hidden)]
#[must_use]
pub const fn names_at<const N: usize>(
    names: &[&'static str],
    positions: [usize; N],
) -> [&'static str; N] {
    let mut chosen = [""; N];
    let mut index = 0;
    while index < N {
        chosen[index] = names[positions[index]];
        index += 1;
    }
    chosen
}

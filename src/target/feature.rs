//! Groups of instructions that some chips have and others lack.

use std::fmt;
use std::str::FromStr;

use super::error::TargetError;
use crate::lists::comma_separated;
use crate::suggestion::nearest;

/// A group of instructions that a target may have. A target has it when the builtin named here
/// compiles to machine code for that target, so a generic has only what all of its members run
/// alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Feature {
    /// The matrix instructions of CDNA, such as `__builtin_amdgcn_mfma_f32_4x4x1f32`.
    Mfma,
    /// Wave matrix instructions, `__builtin_amdgcn_wmma_*`, in any of their three forms: one for
    /// gfx110x and gfx115x, one for gfx117x and gfx120x, and one for gfx125x. Each form has its own
    /// builtins.
    Wmma,
    /// Matrix instructions on reduced-precision `float`: `__builtin_amdgcn_mfma_f32_16x16x8_xf32`.
    Xf32,
    /// FP8 conversion (`__builtin_amdgcn_cvt_pk_fp8_f32`) in the OCP formats, which every chip
    /// after CDNA 3 uses.
    Fp8Ocp,
    /// The same conversion in the FNUZ formats of CDNA 3. No chip has both.
    Fp8Fnuz,
    /// The dot product of four signed bytes: `__builtin_amdgcn_sdot4` up to gfx10,
    /// `__builtin_amdgcn_sudot4` after.
    Dot4,
    /// An atomic `float` addition in global memory that returns the old value:
    /// `__builtin_amdgcn_global_atomic_fadd_f32`. The addition of gfx908 returns nothing, so it
    /// does not count.
    AtomicFaddF32,
    /// The same for `double`: `__builtin_amdgcn_global_atomic_fadd_f64`.
    AtomicFaddF64,
}

impl Feature {
    /// Every feature, in ascending order.
    #[must_use]
    pub const fn all() -> &'static [Self] {
        &[
            Self::Mfma,
            Self::Wmma,
            Self::Xf32,
            Self::Fp8Ocp,
            Self::Fp8Fnuz,
            Self::Dot4,
            Self::AtomicFaddF32,
            Self::AtomicFaddF64,
        ]
    }

    /// The spelling in TOML and JSON, such as `fp8-ocp`.
    #[must_use]
    pub const fn name(self) -> &'static str {
        match self {
            Self::Mfma => "mfma",
            Self::Wmma => "wmma",
            Self::Xf32 => "xf32",
            Self::Fp8Ocp => "fp8-ocp",
            Self::Fp8Fnuz => "fp8-fnuz",
            Self::Dot4 => "dot4",
            Self::AtomicFaddF32 => "atomic-fadd-f32",
            Self::AtomicFaddF64 => "atomic-fadd-f64",
        }
    }

    /// The macro that kernels see as `0` or `1`, such as `HIPBUILD_HAS_FP8_OCP`.
    #[must_use]
    pub fn macro_name(self) -> String {
        let name = self.name().to_ascii_uppercase().replace('-', "_");
        format!("HIPBUILD_HAS_{name}")
    }
}

impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Feature {
    type Err = TargetError;

    /// Ignores case, and accepts `_` in place of `-`.
    fn from_str(text: &str) -> Result<Self, TargetError> {
        let name = text.trim().to_ascii_lowercase().replace('_', "-");
        if let Some(feature) = Self::all().iter().find(|feature| feature.name() == name) {
            return Ok(*feature);
        }
        let known_names = Self::all().iter().map(|feature| feature.name());
        let hint = match nearest(&name, known_names) {
            Some(suggestion) => format!("did you mean `{suggestion}`? "),
            None => String::new(),
        };
        let known = comma_separated(Self::all());
        let problem = format!("is not a GPU feature; {hint}(known: {known})");
        Err(TargetError::new(text, problem))
    }
}

//! The number of threads that run in lockstep.

use std::fmt;

/// The number of lanes in a wavefront. Displays as the bare number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum WaveSize {
    /// 32 lanes: the default from gfx10 on.
    Wave32,
    /// 64 lanes: the only size up to gfx9.
    Wave64,
}

impl WaveSize {
    /// 32 or 64.
    #[must_use]
    pub const fn lanes(self) -> u32 {
        match self {
            Self::Wave32 => 32,
            Self::Wave64 => 64,
        }
    }

    /// The size with that many lanes, if there is one.
    #[must_use]
    pub const fn from_lanes(lanes: u32) -> Option<Self> {
        match lanes {
            32 => Some(Self::Wave32),
            64 => Some(Self::Wave64),
            _ => None,
        }
    }
}

impl fmt::Display for WaveSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lanes().fmt(f)
    }
}

//! The version of a HIP release.

use std::fmt;
use std::str::FromStr;

use super::TargetError;

/// The major and minor version of HIP, which is not always that of the SDK it comes with. Displays
/// as `6.4`.
///
/// It parses from `6`, `6.4`, `6.4.3` or `6.3.42131-fa1d`, and drops what follows the minor
/// version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct HipVersion {
    major: u32,
    minor: u32,
}

impl HipVersion {
    /// The version `major.minor`.
    #[must_use]
    pub const fn new(major: u32, minor: u32) -> Self {
        Self { major, minor }
    }

    /// The 6 of 6.4.
    #[must_use]
    pub const fn major(self) -> u32 {
        self.major
    }

    /// The 4 of 6.4.
    #[must_use]
    pub const fn minor(self) -> u32 {
        self.minor
    }
}

impl fmt::Display for HipVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}.{}", self.major, self.minor))
    }
}

impl FromStr for HipVersion {
    type Err = TargetError;

    fn from_str(text: &str) -> Result<Self, TargetError> {
        // The suffix is a commit hash, which need not be a valid pre-release: it may be all digits,
        // with a leading 0.
        let numbers = text.trim().split(['-', '+']).next().unwrap_or_default();
        let padding = ".0".repeat(2_usize.saturating_sub(numbers.matches('.').count()));
        semver::Version::parse(&format!("{numbers}{padding}"))
            .ok()
            .and_then(|version| {
                Some(Self::new(
                    version.major.try_into().ok()?,
                    version.minor.try_into().ok()?,
                ))
            })
            .ok_or_else(|| {
                TargetError::new(
                    text,
                    "is not a HIP version; write its major and minor number, such as `6.4`",
                )
            })
    }
}

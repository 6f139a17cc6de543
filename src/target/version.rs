//! The version of a HIP release.

use std::fmt;
use std::str::FromStr;

use super::error::TargetError;

/// The major and minor version of HIP, which may differ from the version of the SDK that it comes
/// with. Displays as `6.4`.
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
        parse_version(text).ok_or_else(|| {
            TargetError::new(
                text,
                "is not a HIP version; write its major and minor number, such as `6.4`",
            )
        })
    }
}

fn parse_version(text: &str) -> Option<HipVersion> {
    // The suffix is a commit hash. semver would refuse one that is all digits with a leading 0, so
    // it is cut off first.
    let numbers = text.trim().split(['-', '+']).next().unwrap_or_default();
    // semver wants all three numbers.
    let missing_numbers = 2_usize.saturating_sub(numbers.matches('.').count());
    let padding = ".0".repeat(missing_numbers);
    let version = semver::Version::parse(&format!("{numbers}{padding}")).ok()?;
    let major = version.major.try_into().ok()?;
    let minor = version.minor.try_into().ok()?;
    Some(HipVersion::new(major, minor))
}

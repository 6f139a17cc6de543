//! The form of a processor's name, which also gives the order of chips.

use std::ops::Range;

/// What `rocm_agent_enumerator` prints for the CPU.
pub(super) const CPU: &str = "gfx000";

/// The upper bound leaves room for future chips, and still refuses a typo such as `gfx9420`.
const MAJOR_VERSIONS: Range<u32> = 6..30;

/// The parts of a well-formed name. The fields are in such an order that a generic sorts after
/// every chip of its major version.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct NameParts {
    pub(super) major: u32,
    is_generic: bool,
    minor: Option<u32>,
    stepping: Option<u32>,
}

impl NameParts {
    /// Reads `gfx90a`, `gfx1250-strict`, `gfx12-generic` or `gfx10-3-generic`, whether or not the
    /// table has that name.
    pub(super) fn parse(name: &str) -> Option<Self> {
        let version = name.strip_prefix("gfx")?;
        if !version.is_ascii() {
            return None;
        }
        match version.strip_suffix("-generic") {
            Some(version) => Self::parse_generic(version),
            None => Self::parse_chip(version.strip_suffix("-strict").unwrap_or(version)),
        }
    }

    /// Reads the `12` or `10-3` in a generic's name.
    fn parse_generic(version: &str) -> Option<Self> {
        let (major, minor) = match version.split_once('-') {
            Some((major, minor)) => (major, Some(parse_digit(minor, 10)?)),
            None => (version, None),
        };
        Some(Self {
            major: parse_major_version(major)?,
            is_generic: true,
            minor,
            stepping: None,
        })
    }

    /// Reads the `90a` or `1250` in a chip's name. Its last two characters are the minor version
    /// and the stepping.
    fn parse_chip(version: &str) -> Option<Self> {
        let (major, last_two) = version.split_at(version.len().checked_sub(2)?);
        let (minor, stepping) = last_two.split_at(1);
        Some(Self {
            major: parse_major_version(major)?,
            is_generic: false,
            minor: Some(parse_digit(minor, 10)?),
            stepping: Some(parse_digit(stepping, 16)?),
        })
    }
}

/// Whether `name` has the form of a chip's or a generic's name, whether or not the table has it.
pub(super) fn is_well_formed(name: &str) -> bool {
    NameParts::parse(name).is_some()
}

pub(super) fn is_generic(name: &str) -> bool {
    name.ends_with("-generic")
}

/// Reads a plausible major version that is written without a sign or leading zeros.
pub(super) fn parse_major_version(text: &str) -> Option<u32> {
    let major: u32 = text.parse().ok()?;
    if !MAJOR_VERSIONS.contains(&major) || major.to_string() != text {
        return None;
    }
    Some(major)
}

/// Reads a text that is exactly one digit.
fn parse_digit(text: &str, radix: u32) -> Option<u32> {
    text.parse::<char>().ok()?.to_digit(radix)
}

//! The form of a processor's name, its place in the order of chips, and the nearest valid spelling
//! of a wrong one.

use super::{Processor, TargetError, family};
use crate::suggestion::nearest;

/// The numbers in a well-formed name. The derived order puts a generic after every chip of its
/// major version.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Shape {
    pub(super) major: u32,
    generic: bool,
    minor: Option<u32>,
    stepping: Option<u32>,
}

impl Shape {
    /// Reads `gfx90a`, `gfx1250-strict`, `gfx12-generic` or `gfx10-3-generic`, whether or not the
    /// table has it.
    pub(super) fn of(name: &str) -> Option<Self> {
        let version = name
            .strip_prefix("gfx")
            .filter(|version| version.is_ascii())?;
        if let Some(version) = version.strip_suffix("-generic") {
            let (major, minor) = match version.split_once('-') {
                Some((major, minor)) => (major, Some(digit(minor, 10)?)),
                None => (version, None),
            };
            return Some(Self {
                major: major_version(major)?,
                generic: true,
                minor,
                stepping: None,
            });
        }
        let version = version.strip_suffix("-strict").unwrap_or(version);
        let (major, rest) = version.split_at(version.len().checked_sub(2)?);
        let (minor, stepping) = (Some(digit(&rest[..1], 10)?), Some(digit(&rest[1..], 16)?));
        Some(Self {
            major: major_version(major)?,
            generic: false,
            minor,
            stepping,
        })
    }
}

/// The upper bound leaves room for future chips and still refuses a slip such as `gfx9420`.
fn major_version(text: &str) -> Option<u32> {
    text.parse()
        .ok()
        .filter(|major: &u32| (6..30).contains(major) && major.to_string() == text)
}

fn digit(text: &str, radix: u32) -> Option<u32> {
    text.parse::<char>().ok()?.to_digit(radix)
}

pub(super) fn is_generic(name: &str) -> bool {
    name.ends_with("-generic")
}

/// The known chip, generic or family that `text` most likely means.
pub(crate) fn nearest_name(text: &str) -> Option<&'static str> {
    let text = text.to_ascii_lowercase();
    let names = || {
        Processor::all()
            .iter()
            .map(Processor::name)
            .chain(family::names())
    };
    let dashed = text.replace(['_', '.'], "-");
    let completions = [
        dashed.clone(),
        text.replace('o', "0").replace(['l', 'i'], "1"),
        format!("gfx{text}"),
        format!("{dashed}-generic"),
        format!("{text}-all"),
    ];
    let completed = completions
        .iter()
        .find_map(|guess| names().find(|name| name.eq_ignore_ascii_case(guess)));
    completed.or_else(|| nearest(&text, names()))
}

/// Explains why `name`, in lower case and without a [`Shape`], is not a processor. `text` is what
/// the user wrote.
pub(super) fn refuse(text: &str, name: &str) -> TargetError {
    const EXAMPLE: &str = "name a chip as `rocminfo` prints it, such as `gfx90a` or `gfx1100`";
    let error = |problem: &str| TargetError::new(text, problem);
    if name == "gfx000" {
        return error(&format!(
            "stands for the CPU, so the tool that printed it found no GPU; {EXAMPLE}"
        ));
    }
    if name == "native" || family::members(name).is_some() {
        return error(&format!(
            "stands for a list of GPUs, and one is needed here; {EXAMPLE}"
        ));
    }
    if name.starts_with("sm_") || name.starts_with("compute_") {
        return error(&format!(
            "is an NVIDIA architecture, and only AMD GPUs are supported; {EXAMPLE}"
        ));
    }
    if name == "amdgcnspirv" {
        return error(&format!(
            "is SPIR-V, which has no fixed wave size or features and is not supported; {EXAMPLE}"
        ));
    }
    let major = name.strip_prefix("gfx").and_then(major_version);
    let mut of_major = Processor::all()
        .iter()
        .filter(|row| Shape::of(row.name()).map(|shape| shape.major) == major);
    if let Some(chip) = of_major.next() {
        let generic = of_major
            .find(|row| row.is_generic())
            .map(|row| format!(", or the generic `{}`", row.name()));
        return error(&format!(
            "is a generation, not a GPU; name a chip such as `{}`{}",
            chip.name(),
            generic.unwrap_or_default()
        ));
    }
    match nearest_name(name) {
        Some(nearest) => error(&format!(
            "is not the name of an AMD GPU; did you mean `{nearest}`?"
        )),
        None => error(&format!("is not the name of an AMD GPU; {EXAMPLE}")),
    }
}

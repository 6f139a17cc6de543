//! A target ID: a processor with its xnack and sramecc settings.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use super::name::{self, Shape};
use super::{Generation, Processor, TargetError, triple};

/// Something to compile for, or a device: a processor, and the settings that its ID states.
///
/// It parses from `gfx90a`, `gfx942:sramecc+:xnack-`, `gfx9-4-generic`,
/// `amdgcn-amd-amdhsa--gfx90a:xnack-` or `amdgpu9.42-amd-amdhsa`, in either case, and displays as
/// the canonical ID. A well-formed name that is newer than this crate parses too, and has no
/// [`info`](Self::info).
///
/// Targets sort by chip number, each generic after its members.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    processor: String,
    sramecc: Option<bool>,
    xnack: Option<bool>,
}

impl Target {
    /// The name of the chip or generic, without settings.
    #[must_use]
    pub fn processor(&self) -> &str {
        &self.processor
    }

    /// The processor's row in the table, if it has one.
    #[must_use]
    pub fn info(&self) -> Option<&'static Processor> {
        Processor::find(&self.processor)
    }

    /// Whether the processor stands for several chips.
    #[must_use]
    pub fn is_generic(&self) -> bool {
        name::is_generic(&self.processor)
    }

    /// The stated setting for retrying memory accesses after a page fault. Code built without one
    /// runs under either.
    #[must_use]
    pub fn xnack(&self) -> Option<bool> {
        self.xnack
    }

    /// The stated setting for error correction in on-chip memory. Code built without one runs under
    /// either.
    #[must_use]
    pub fn sramecc(&self) -> Option<bool> {
        self.sramecc
    }

    /// The same processor with these settings, whether or not it supports them.
    pub(crate) fn with_settings(&self, sramecc: Option<bool>, xnack: Option<bool>) -> Self {
        Self {
            processor: self.processor.clone(),
            sramecc,
            xnack,
        }
    }

    /// The chips of a generic, each with the generic's settings; none for a chip.
    pub(crate) fn members(&self) -> Vec<Self> {
        let chips = self.info().into_iter().flat_map(Processor::members);
        chips
            .map(|chip| Self::from(chip).with_settings(self.sramecc, self.xnack))
            .collect()
    }

    /// The chip with this `gfx_target_version` in the kernel driver's topology. A CPU has 0, and
    /// gives `None`.
    pub(crate) fn from_kfd_version(version: u32) -> Option<Self> {
        let (major, minor, stepping) = (version / 10_000, version / 100 % 100, version % 100);
        (minor < 16 && stepping < 16)
            .then(|| format!("gfx{major}{minor:x}{stepping:x}"))?
            .parse()
            .ok()
    }

    /// Takes one `xnack+` or the like, or says what is wrong with it.
    fn state(&mut self, setting: &str) -> Result<(), String> {
        let key = setting.trim_end_matches(['+', '-']);
        let (slot, supports): (_, fn(&Processor) -> bool) = match key {
            "sramecc" => (&mut self.sramecc, Processor::supports_sramecc),
            "xnack" => (&mut self.xnack, Processor::supports_xnack),
            _ => {
                let hint = crate::suggestion::nearest(key, ["sramecc", "xnack"].into_iter())
                    .map_or(
                        "there are only `sramecc` and `xnack`, each with `+` or `-`".into(),
                        |nearest| format!("did you mean `{nearest}{}`?", &setting[key.len()..]),
                    );
                return Err(format!("has the unknown setting `{setting}`; {hint}"));
            }
        };
        let on = match &setting[key.len()..] {
            "+" => true,
            "-" => false,
            _ => {
                return Err(format!(
                    "needs one sign after `{key}`; write `{key}+` or `{key}-`"
                ));
            }
        };
        if slot.replace(on).is_some() {
            return Err(format!("states {key} twice; keep one, or list two targets"));
        }
        // Compiler releases disagree on the settings of the gfx125x chips, so there the compiler
        // decides.
        let refuses = |row: &&Processor| {
            !supports(row) && (row.is_generic() || row.generation() != Generation::Gfx12_5)
        };
        match self.info().filter(refuses) {
            Some(row) => Err(format!(
                "states {key}, a setting that {0} does not have; write `{0}` without it",
                row.name()
            )),
            None => Ok(()),
        }
    }
}

impl From<&'static Processor> for Target {
    fn from(processor: &'static Processor) -> Self {
        Self {
            processor: processor.name().into(),
            sramecc: None,
            xnack: None,
        }
    }
}

impl FromStr for Target {
    type Err = TargetError;

    fn from_str(text: &str) -> Result<Self, TargetError> {
        let text = text.trim();
        let error = |problem: String| TargetError::new(text, problem);
        let lower = text.to_ascii_lowercase();
        let mut parts = lower.split(':');
        let head = parts.next().unwrap_or_default();
        let processor = if triple::is_triple(head) {
            triple::processor(head).map_err(error)?
        } else {
            head.into()
        };
        if Shape::of(&processor).is_none() {
            return Err(name::refuse(text, &processor));
        }
        let mut target = Self {
            processor,
            sramecc: None,
            xnack: None,
        };
        parts
            .try_for_each(|setting| target.state(setting))
            .map_err(error)?;
        Ok(target)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut id = self.processor.clone();
        for (key, setting) in [(":sramecc", self.sramecc), (":xnack", self.xnack)] {
            if let Some(on) = setting {
                id.push_str(key);
                id.push(if on { '+' } else { '-' });
            }
        }
        f.pad(&id)
    }
}

impl Ord for Target {
    fn cmp(&self, other: &Self) -> Ordering {
        (
            Shape::of(&self.processor),
            &self.processor,
            self.sramecc,
            self.xnack,
        )
            .cmp(&(
                Shape::of(&other.processor),
                &other.processor,
                other.sramecc,
                other.xnack,
            ))
    }
}

impl PartialOrd for Target {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[cfg(test)]
mod tests {
    use super::Target;

    #[test]
    fn kfd_versions_are_decimal_and_names_are_hexadecimal() {
        let name = |version| Target::from_kfd_version(version).map(|target| target.to_string());
        for (version, chip) in [
            (90_010, "gfx90a"),
            (90_012, "gfx90c"),
            (90_402, "gfx942"),
            (110_501, "gfx1151"),
        ] {
            assert_eq!(name(version).as_deref(), Some(chip));
        }
        assert_eq!(
            [0, 11_600, 90_099, u32::MAX].map(name),
            [None, None, None, None]
        );
    }
}

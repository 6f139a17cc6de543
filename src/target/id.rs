//! A target ID: a processor with its xnack and sramecc settings.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use super::error::TargetError;
use super::generation::Generation;
use super::name::{self, NameParts};
use super::processor::Processor;
use super::setting::Setting;
use super::{triple, unknown_name};
use crate::suggestion::nearest;

/// Something to compile for, or a device: a processor, and the settings that its ID states.
///
/// It parses from `gfx90a`, `gfx942:sramecc+:xnack-`, `gfx9-4-generic`,
/// `amdgcn-amd-amdhsa--gfx90a:xnack-` or `amdgpu9.42-amd-amdhsa`, ignoring case, and displays as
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

    /// The `12` of `gfx1201` and of `gfx12-generic`.
    pub(crate) fn major_version(&self) -> Option<u32> {
        Some(NameParts::parse(&self.processor)?.major)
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

    /// Whether the ID states `setting` as on or as off. `None` if it does not state it.
    pub(super) fn setting(&self, setting: Setting) -> Option<bool> {
        match setting {
            Setting::Sramecc => self.sramecc,
            Setting::Xnack => self.xnack,
        }
    }

    /// The same processor with these settings, whether or not it supports them.
    pub(crate) fn with_settings(&self, sramecc: Option<bool>, xnack: Option<bool>) -> Self {
        Self {
            processor: self.processor.clone(),
            sramecc,
            xnack,
        }
    }

    /// The chips of a generic, each with the generic's settings. A chip has no members.
    pub(crate) fn members(&self) -> Vec<Self> {
        let Some(processor) = self.info() else {
            return Vec::new();
        };
        processor
            .members()
            .map(|chip| Self::from(chip).with_settings(self.sramecc, self.xnack))
            .collect()
    }

    /// The chip with this `gfx_target_version` in the kernel driver's topology. A CPU has 0, and
    /// gives `None`.
    pub(crate) fn from_kfd_version(version: u32) -> Option<Self> {
        let major = version / 10_000;
        let minor = version / 100 % 100;
        let stepping = version % 100;
        // A chip's name has one hexadecimal digit for each of these two.
        if minor >= 16 || stepping >= 16 {
            return None;
        }
        format!("gfx{major}{minor:x}{stepping:x}").parse().ok()
    }

    /// Parses a lower-case target ID. The error is the part of the message that follows the ID.
    fn parse_lowercase(id: &str) -> Result<Self, String> {
        let mut parts = id.split(':');
        let name_or_triple = parts.next().unwrap_or_default();
        let processor = if triple::is_triple(name_or_triple) {
            triple::processor_name(name_or_triple)?
        } else {
            name_or_triple.to_owned()
        };
        if !name::is_well_formed(&processor) {
            return Err(unknown_name::explain(&processor));
        }
        let mut target = Self {
            processor,
            sramecc: None,
            xnack: None,
        };
        for setting in parts {
            target.add_setting(setting)?;
        }
        Ok(target)
    }

    /// Parses and records one setting, such as `xnack+`, or says what is wrong with it.
    fn add_setting(&mut self, text: &str) -> Result<(), String> {
        let name = text.trim_end_matches(['+', '-']);
        let sign = &text[name.len()..];
        let Some(setting) = Setting::from_name(name) else {
            let hint = match nearest(name, Setting::ALL.into_iter().map(Setting::name)) {
                Some(suggestion) => format!("did you mean `{suggestion}{sign}`?"),
                None => "there are only `sramecc` and `xnack`, each with `+` or `-`".to_owned(),
            };
            return Err(format!("has the unknown setting `{text}`; {hint}"));
        };
        let is_on = match sign {
            "+" => true,
            "-" => false,
            _ => {
                return Err(format!(
                    "needs one sign after `{name}`; write `{name}+` or `{name}-`"
                ));
            }
        };
        if self.setting(setting).is_some() {
            return Err(format!(
                "states {name} twice; keep one, or list two targets"
            ));
        }
        if !self.may_state(setting) {
            let processor = &self.processor;
            return Err(format!(
                "states {name}, a setting that {processor} does not have; write `{processor}` \
                 without it"
            ));
        }
        match setting {
            Setting::Sramecc => self.sramecc = Some(is_on),
            Setting::Xnack => self.xnack = Some(is_on),
        }
        Ok(())
    }

    /// Whether an ID for this processor may state `setting`. Where the table cannot tell, the
    /// setting is accepted, and the compiler decides.
    fn may_state(&self, setting: Setting) -> bool {
        let Some(processor) = self.info() else {
            return true;
        };
        // Compiler releases disagree on which settings the gfx125x chips have.
        if processor.generation() == Generation::Gfx12_5 && !processor.is_generic() {
            return true;
        }
        processor.supports(setting)
    }

    /// What targets are sorted by: the numbers in the name, then the name, then the settings.
    fn sort_key(&self) -> impl Ord {
        let numbers = NameParts::parse(&self.processor);
        (numbers, &self.processor, self.sramecc, self.xnack)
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
        Self::parse_lowercase(&text.to_ascii_lowercase())
            .map_err(|problem| TargetError::new(text, problem))
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut id = self.processor.clone();
        for setting in Setting::ALL {
            if let Some(is_on) = self.setting(setting) {
                id.push(':');
                id.push_str(setting.name());
                id.push(if is_on { '+' } else { '-' });
            }
        }
        f.pad(&id)
    }
}

impl Ord for Target {
    fn cmp(&self, other: &Self) -> Ordering {
        self.sort_key().cmp(&other.sort_key())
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

    fn chip_name(kfd_version: u32) -> Option<String> {
        Target::from_kfd_version(kfd_version).map(|target| target.to_string())
    }

    #[test]
    fn kfd_versions_are_decimal_and_names_are_hexadecimal() {
        for (version, chip) in [
            (90_010, "gfx90a"),
            (90_012, "gfx90c"),
            (90_402, "gfx942"),
            (110_501, "gfx1151"),
        ] {
            assert_eq!(chip_name(version).as_deref(), Some(chip));
        }
        assert_eq!(
            [0, 11_600, 90_099, u32::MAX].map(chip_name),
            [None, None, None, None]
        );
    }
}

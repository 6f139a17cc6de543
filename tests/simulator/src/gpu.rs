//! A pretend GPU, as its name describes it.

use crate::Result;

/// A chip and its settings, from a name such as `gfx90a:sramecc+:xnack-`.
#[derive(Clone, Debug)]
pub(crate) struct Gpu {
    /// The name without the settings.
    pub(crate) chip: String,
    pub(crate) major: u32,
    pub(crate) minor: u32,
    pub(crate) stepping: u32,
    pub(crate) sramecc: bool,
    pub(crate) xnack: bool,
}

impl Gpu {
    /// Reads a name. A setting that it does not state is off.
    pub(crate) fn parse(name: &str) -> Result<Self> {
        let chip = name.split(':').next().unwrap_or_default();
        let Some((major, minor, stepping)) = version_of(chip) else {
            return Err(format!("`{name}` is not a chip; name one such as gfx1100").into());
        };
        Ok(Self {
            chip: chip.to_owned(),
            major,
            minor,
            stepping,
            sramecc: name.contains(":sramecc+"),
            xnack: name.contains(":xnack+"),
        })
    }

    /// The wave size that the driver reports.
    pub(crate) fn default_wave_size(&self) -> u32 {
        if self.major >= 10 { 32 } else { 64 }
    }

    /// Whether a thread's three IDs arrive in one register, with 10 bits each.
    pub(crate) fn packs_thread_ids(&self) -> bool {
        self.major >= 11 || ["gfx90a", "gfx942", "gfx950"].contains(&self.chip.as_str())
    }
}

/// The last two digits of a chip's name are hexadecimal, and what comes before them is decimal.
fn version_of(chip: &str) -> Option<(u32, u32, u32)> {
    let digits = chip.strip_prefix("gfx")?;
    let (major, rest) = digits.split_at_checked(digits.len().checked_sub(2)?)?;
    let rest = u32::from_str_radix(rest, 16).ok()?;
    Some((major.parse().ok()?, rest / 16, rest % 16))
}

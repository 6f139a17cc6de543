//! Which entry of a fat binary a HIP runtime loads for a device.

use super::{HipVersion, Processor, Target, release};

/// Windows has a loader of its own, which lacked these until May 2026. Which driver gained them is
/// not known.
const MISSING_ON_WINDOWS: [&str; 2] = ["gfx9-4-generic", "gfx12-generic"];

/// A HIP runtime's rules for choosing code. Where a release's behaviour is unknown, it is taken to
/// be the less capable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Runtime {
    version: HipVersion,
    windows: bool,
}

impl Runtime {
    /// That release on Linux.
    #[must_use]
    pub const fn new(version: HipVersion) -> Self {
        Self {
            version,
            windows: false,
        }
    }

    /// The same release on Windows, or on Linux.
    #[must_use]
    pub const fn on_windows(self, windows: bool) -> Self {
        Self { windows, ..self }
    }

    /// The release.
    #[must_use]
    pub const fn version(&self) -> HipVersion {
        self.version
    }

    /// The generic that this runtime and every later one load for the chip. Runtimes know fewer
    /// members than LLVM does.
    #[must_use]
    pub fn generic_for(&self, chip: &Target) -> Option<&'static Processor> {
        let membership = chip.info()?.membership.as_ref()?;
        let missing = self.windows && MISSING_ON_WINDOWS.contains(&membership.generic);
        Processor::find(membership.generic).filter(|_| {
            !missing
                && membership
                    .loaded_since
                    .is_some_and(|since| since <= self.version)
        })
    }

    /// Whether this runtime loads the generic for at least one chip.
    #[must_use]
    pub fn loads_generic(&self, generic: &Processor) -> bool {
        generic
            .members()
            .any(|chip| self.generic_for(&chip.into()).is_some())
    }

    /// The index of the entry that this runtime loads for the device, given a bundle's entries in
    /// file order.
    ///
    /// An entry fits when it names the device's chip or [its generic](Self::generic_for), and every
    /// setting that it states is the device's. Before HIP 7.2 the first such entry of a plain
    /// bundle wins, even a generic ahead of the chip's own entry; otherwise the chip's own wins.
    ///
    /// `compressed` stands for version 2 of that format, which this crate writes. It needs HIP 6.2,
    /// and its generics 7.0.
    #[must_use]
    pub fn select(&self, device: &Target, entries: &[Target], compressed: bool) -> Option<usize> {
        if compressed && self.version < release::COMPRESSION {
            return None;
        }
        let first = |processor: &str| {
            entries
                .iter()
                .position(|entry| entry.processor() == processor && agrees(entry, device))
        };
        let through = |generic: &Processor| {
            first(generic.name())
                .filter(|_| !compressed || self.version >= release::COMPRESSED_GENERICS)
        };
        if device.is_generic() {
            return device
                .info()
                .filter(|generic| self.loads_generic(generic))
                .and_then(through);
        }
        match (
            first(device.processor()),
            self.generic_for(device).and_then(through),
        ) {
            (Some(specific), Some(generic))
                if !compressed && self.version < release::PREFERS_OWN_ENTRY =>
            {
                Some(specific.min(generic))
            }
            (specific, generic) => specific.or(generic),
        }
    }
}

fn agrees(entry: &Target, device: &Target) -> bool {
    [Target::sramecc, Target::xnack]
        .iter()
        .all(|setting| setting(entry).is_none() || setting(entry) == setting(device))
}

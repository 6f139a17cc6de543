//! One row of the table: a chip or a generic.

use super::table::PROCESSORS;
use super::{Feature, Generation, HipVersion, WaveSize};

/// What is known of a chip such as `gfx90a`, or of a generic such as `gfx12-generic`, whose code
/// runs on several chips.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Processor {
    pub(super) isa: Isa,
    pub(super) generation: Generation,
    pub(super) membership: Option<Membership>,
}

/// The part of a row that a compiler can confirm.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Isa {
    pub(super) name: &'static str,
    pub(super) mach: u32,
    pub(super) wave_sizes: &'static [WaveSize],
    pub(super) settings: &'static [Setting],
    pub(super) features: &'static [Feature],
}

/// A mode that a target ID can fix.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) enum Setting {
    Sramecc,
    Xnack,
}

/// A chip's place in a generic.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Membership {
    pub(super) generic: &'static str,
    /// The HIP release from which every runtime loads the generic for this chip.
    pub(super) loaded_since: Option<HipVersion>,
    pub(super) loss: Option<&'static str>,
}

impl Processor {
    /// Every known chip and generic, in the order of [`Target`](super::Target).
    #[must_use]
    pub fn all() -> &'static [Self] {
        PROCESSORS
    }

    /// The row with exactly this name. Parse a [`Target`](super::Target) for other spellings.
    #[must_use]
    pub fn find(name: &str) -> Option<&'static Self> {
        PROCESSORS.iter().find(|row| row.name() == name)
    }

    /// The row with this [`mach`](Self::mach).
    #[must_use]
    pub fn from_mach(mach: u32) -> Option<&'static Self> {
        PROCESSORS.iter().find(|row| row.mach() == mach)
    }

    /// The name that `--offload-arch` takes.
    #[must_use]
    pub fn name(&self) -> &'static str {
        self.isa.name
    }

    /// The low byte of a code object's ELF flags, which identifies the processor.
    #[must_use]
    pub fn mach(&self) -> u32 {
        self.isa.mach
    }

    /// Whether this stands for several chips.
    #[must_use]
    pub fn is_generic(&self) -> bool {
        super::name::is_generic(self.name())
    }

    /// The architecture; for a generic, that of its oldest member.
    #[must_use]
    pub fn generation(&self) -> Generation {
        self.generation
    }

    /// Whether code built for this processor can use the feature.
    #[must_use]
    pub fn has(&self, feature: Feature) -> bool {
        self.isa.features.contains(&feature)
    }

    /// Its features, in ascending order.
    pub fn features(&self) -> impl Iterator<Item = Feature> + use<> {
        self.isa.features.iter().copied()
    }

    /// The wave size that the compiler chooses and the HIP runtime reports.
    #[must_use]
    pub fn default_wave_size(&self) -> WaveSize {
        self.isa.wave_sizes[0]
    }

    /// The wave sizes that it can run, the default first.
    #[must_use]
    pub fn wave_sizes(&self) -> &'static [WaveSize] {
        self.isa.wave_sizes
    }

    /// Whether its target ID may state `xnack+` or `xnack-`. For gfx125x this varies by compiler
    /// release.
    #[must_use]
    pub fn supports_xnack(&self) -> bool {
        self.isa.settings.contains(&Setting::Xnack)
    }

    /// Whether its target ID may state `sramecc+` or `sramecc-`. For gfx125x this varies by
    /// compiler release.
    #[must_use]
    pub fn supports_sramecc(&self) -> bool {
        self.isa.settings.contains(&Setting::Sramecc)
    }

    /// The generic that LLVM counts this chip a member of. A runtime may still not load it: see
    /// [`Runtime::generic_for`](super::Runtime::generic_for).
    #[must_use]
    pub fn generic(&self) -> Option<&'static Self> {
        Self::find(self.membership.as_ref()?.generic)
    }

    /// The chips that LLVM counts as members of this generic; none for a chip.
    pub fn members(&self) -> impl Iterator<Item = &'static Self> + use<> {
        let name = self.name();
        PROCESSORS.iter().filter(move |row| {
            row.membership
                .as_ref()
                .is_some_and(|member| member.generic == name)
        })
    }

    /// What this chip gives up when its generic is built instead. `None` when that is nothing, or
    /// it has no generic.
    #[must_use]
    pub fn loss(&self) -> Option<&'static str> {
        self.membership.as_ref()?.loss
    }
}

//! One row of the table: a chip or a generic. The methods that search the table are in `table.rs`.

use super::feature::Feature;
use super::generation::Generation;
use super::name;
use super::note::Note;
use super::setting::Setting;
use super::version::HipVersion;
use super::wave::WaveSize;

/// What is known of a chip such as `gfx90a`, or of a generic such as `gfx12-generic`, whose code
/// runs on several chips.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Processor {
    pub(super) isa: Isa,
    pub(super) generation: Generation,
    pub(super) membership: Option<Membership>,
    pub(crate) notes: &'static [Note],
}

/// The part of a row that a compiler can confirm.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Isa {
    pub(super) name: &'static str,
    /// See [`Processor::mach`].
    pub(super) mach: u32,
    /// The default comes first.
    pub(super) wave_sizes: &'static [WaveSize],
    pub(super) settings: &'static [Setting],
    pub(super) features: &'static [Feature],
}

/// How a chip relates to the generic that it is a member of.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Membership {
    /// The name of the generic.
    pub(super) generic: &'static str,
    /// The HIP release from which every runtime loads the generic for this chip, if there is one.
    pub(super) loaded_since: Option<HipVersion>,
    /// What the chip gives up by running the generic's code, if anything.
    pub(super) loss: Option<&'static str>,
}

impl Processor {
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
        name::is_generic(self.name())
    }

    /// The architecture. A generic has the architecture of its oldest member.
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
        self.supports(Setting::Xnack)
    }

    /// Whether its target ID may state `sramecc+` or `sramecc-`. For gfx125x this varies by
    /// compiler release.
    #[must_use]
    pub fn supports_sramecc(&self) -> bool {
        self.supports(Setting::Sramecc)
    }

    pub(super) fn supports(&self, setting: Setting) -> bool {
        self.isa.settings.contains(&setting)
    }

    /// Whether any release of the runtime loads its generic for this chip.
    pub(crate) fn ever_gets_its_generic(&self) -> bool {
        let membership = self.membership.as_ref();
        membership.is_some_and(|it| it.loaded_since.is_some())
    }

    /// What this chip gives up when its generic is built instead. `None` when that is nothing, or
    /// it has no generic.
    #[must_use]
    pub fn loss(&self) -> Option<&'static str> {
        self.membership.as_ref()?.loss
    }
}

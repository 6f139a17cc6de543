//! One code object of a fat binary.

use std::path::{Path, PathBuf};

use crate::bundle::entry_order;
use crate::config::GpuTables;
use crate::target::{Feature, Runtime, Target, WaveSize};

/// The values of the macros that differ from image to image.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ImageMacros {
    pub(crate) wave_size: WaveSize,
    pub(crate) features: Vec<Feature>,
    /// The tables under `gpus` that give it further macros and flags.
    pub(crate) gpu_tables: GpuTables,
}

/// A target for which a source is compiled.
#[derive(Clone, Debug)]
pub struct Image {
    pub(crate) target: Target,
    pub(crate) macros: ImageMacros,
    pub(crate) is_default_wave_size: bool,
    pub(crate) serves: Vec<Target>,
    pub(crate) covers: Vec<Target>,
    pub(crate) reason: String,
    /// For a generic, a macro of one of its members that is defined so that the generic gets the
    /// same code as its members.
    pub(crate) define: Option<String>,
    /// For a generic, the exact images of the listed chips that it serves. They replace it for a
    /// source whose code it would change.
    pub(crate) exact: Vec<Image>,
    /// Whether it is a listed generic that gives its source other code than the chips would get.
    pub(crate) differs_from_members: bool,
    /// The file that it is compiled from, if that is a variant of its source.
    pub(crate) variant: Option<PathBuf>,
}

impl Image {
    /// The chip or generic that it is compiled for.
    #[must_use]
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// Its `HIPBUILD_WAVE_SIZE`.
    #[must_use]
    pub fn wave_size(&self) -> WaveSize {
        self.macros.wave_size
    }

    /// The features whose `HIPBUILD_HAS_*` macro is 1.
    #[must_use]
    pub fn features(&self) -> &[Feature] {
        &self.macros.features
    }

    /// The listed targets that get this image.
    #[must_use]
    pub fn serves(&self) -> &[Target] {
        &self.serves
    }

    /// The chips that get this image without being listed.
    #[must_use]
    pub fn covers(&self) -> &[Target] {
        &self.covers
    }

    /// Why it is generic or exact, as a sentence for people.
    #[must_use]
    pub fn reason(&self) -> &str {
        &self.reason
    }

    /// The absolute path of the variant, such as `x.gfx12.hip`, that it is compiled from in place of
    /// its source's own file.
    #[must_use]
    pub fn variant(&self) -> Option<&Path> {
        self.variant.as_deref()
    }

    /// Whether the user listed this exact target, in which case no other image may replace it.
    pub(crate) fn is_listed(&self) -> bool {
        self.serves.contains(&self.target)
    }

    /// The images of the listed chips that it stands for, which is itself unless it replaces some.
    #[cfg(feature = "bindings")]
    pub(crate) fn exact_images(&self) -> impl Iterator<Item = &Self> {
        let own = Some(self).filter(|_| self.exact.is_empty() || self.is_listed());
        own.into_iter().chain(&self.exact)
    }

    /// Whether it has wave size 64 on a chip whose default is 32.
    pub(crate) fn is_widened(&self) -> bool {
        !self.is_default_wave_size && self.wave_size() == WaveSize::Wave64
    }

    /// What this chip would lose in its generic.
    pub(crate) fn loss(&self) -> Option<&'static str> {
        self.target.info()?.loss()
    }

    /// The chips for which `runtime` loads this image, if it is a generic. They have no settings.
    pub(crate) fn members_loaded_by(&self, runtime: Runtime) -> impl Iterator<Item = Target> {
        let mut members = Vec::new();
        if let Some(generic) = self.target.info() {
            members.extend(generic.members().map(Target::from));
        }
        members.retain(|member| runtime.generic_for(member).is_some());
        members.into_iter()
    }
}

/// Puts images into the order that they will have in a bundle.
pub(crate) fn sort(images: &mut [Image]) {
    images.sort_by(|a, b| entry_order(&a.target, &b.target));
}

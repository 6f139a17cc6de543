//! One code object of a fat binary.

use crate::target::{Feature, Processor, Runtime, Target, WaveSize};

/// The values of the macros that differ from image to image.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ImageMacros {
    pub(crate) wave_size: WaveSize,
    pub(crate) features: Vec<Feature>,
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
    /// The macro of a member that a generic is compiled with.
    pub(crate) define: Option<String>,
    /// For a generic, the images of the listed chips, which stand in for it where it would change
    /// the code.
    pub(crate) exact: Vec<Image>,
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

    /// Whether the user named this very target, so that nothing can stand in for it.
    pub(crate) fn is_listed(&self) -> bool {
        self.serves.contains(&self.target)
    }

    /// What this chip would lose in its generic.
    pub(crate) fn loss(&self) -> Option<&'static str> {
        self.target.info()?.loss()
    }

    /// The chips for which `runtime` loads this image, if it is a generic.
    pub(crate) fn members_loaded_by(&self, runtime: Runtime) -> impl Iterator<Item = Target> {
        let members = self
            .target
            .info()
            .into_iter()
            .flat_map(Processor::members)
            .map(Target::from);
        members.filter(move |member| runtime.generic_for(member).is_some())
    }
}

/// Puts images into the order of a bundle: a runtime may take the first that fits, so generics come
/// last.
pub(super) fn sort(images: &mut [Image]) {
    images.sort_by(|a, b| {
        (a.target.is_generic(), &a.target).cmp(&(b.target.is_generic(), &b.target))
    });
}

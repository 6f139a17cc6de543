//! A generic target and the chips that it stands for.

use crate::compile::job::Job;
use crate::compile::recipe::Recipe;
use crate::plan::{Image, ImageMacros};
use crate::target::{Processor, Target};

/// A generic image of a source, and the same compile for each member.
pub(crate) struct GenericJob<'a> {
    pub(super) job: Job<'a>,
    image: Image,
    pub(super) generic: &'static Processor,
    /// The members that the compiler knows, listed or not, since the runtime gives the image to all
    /// of them.
    pub(super) members: Vec<&'static Processor>,
}

impl<'a> GenericJob<'a> {
    /// The family of a job, if that is for a generic.
    pub(crate) fn of(job: Job<'a>) -> Option<Self> {
        let image = job.image()?.clone();
        let generic = image.target.info().filter(|info| info.is_generic())?;
        let members = generic
            .members()
            .filter(|member| job.recipe.toolchain.compiler.knows(member.name()))
            .collect();
        Some(Self {
            job,
            image,
            generic,
            members,
        })
    }

    /// Whether some member has instructions that the generic lacks.
    pub(super) fn is_lossy(&self) -> bool {
        self.members.iter().any(|member| member.loss().is_some())
    }

    /// The macros that the compiler defines for the members and for the generic.
    pub(super) fn chip_macros(&self) -> Vec<String> {
        self.members
            .iter()
            .copied()
            .chain([self.generic])
            .map(macro_of)
            .collect()
    }

    /// The recipe that preprocesses the source for a member or for the generic, perhaps with a
    /// member's macro.
    pub(super) fn recipe_for(
        &self,
        processor: &'static Processor,
        define: Option<String>,
    ) -> Recipe<'a> {
        let target = Target::from(processor)
            .with_settings(self.image.target.sramecc(), self.image.target.xnack());
        let macros = ImageMacros {
            wave_size: self.image.wave_size(),
            features: processor.features().collect(),
        };
        self.job.setup.preprocessing(
            self.job.source,
            &Image {
                target,
                macros,
                define,
                ..self.image.clone()
            },
        )
    }
}

/// The macro that the compiler defines for a processor.
pub(super) fn macro_of(processor: &Processor) -> String {
    format!("__{}__", processor.name().replace('-', "_"))
}

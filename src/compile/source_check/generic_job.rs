//! The compile of a source for a generic target, and the chips that the generic stands for.

use crate::compile::job::Job;
use crate::compile::recipe::{GroupSetup, Recipe};
use crate::config::Source;
use crate::plan::{Image, ImageMacros};
use crate::target::{Processor, Target};

/// The job that compiles a source for a generic, with what the source check needs to repeat it for
/// each member.
pub(crate) struct GenericJob<'a> {
    pub(super) job: Job<'a>,
    image: Image,
    pub(super) generic: &'static Processor,
    /// The members that the compiler knows, listed or not, since the runtime gives the image to all
    /// of them.
    pub(super) members: Vec<&'static Processor>,
}

impl<'a> GenericJob<'a> {
    /// The job for a planned image, if that is a generic's.
    pub(crate) fn new(
        setup: &'a GroupSetup<'a>,
        source: &'a Source,
        image: &Image,
    ) -> Option<Self> {
        let generic = image.target.info().filter(|info| info.is_generic())?;
        let compiler = &setup.toolchain.compiler;
        Some(Self {
            job: Job::device(setup, source, image),
            image: image.clone(),
            generic,
            members: generic
                .members()
                .filter(|member| compiler.knows(member.name()))
                .collect(),
        })
    }

    /// Whether some member has instructions that the generic lacks.
    pub(super) fn is_lossy(&self) -> bool {
        self.members.iter().any(|member| member.loss().is_some())
    }

    /// The names of the generic and of all its members.
    pub(super) fn family_names(&self) -> Vec<&'static str> {
        let family = self.generic.members().chain([self.generic]);
        family.map(Processor::name).collect()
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

    /// The recipe that preprocesses the source for a member or for the generic. `define` is a
    /// member's macro to set as well.
    pub(super) fn recipe_for(
        &self,
        processor: &'static Processor,
        define: Option<String>,
    ) -> Recipe<'a> {
        let target = Target::from(processor)
            .with_settings(self.image.target.sramecc(), self.image.target.xnack());
        let macros = ImageMacros {
            features: processor.features().collect(),
            ..self.image.macros.clone()
        };
        self.job.setup.preprocessing_recipe(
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

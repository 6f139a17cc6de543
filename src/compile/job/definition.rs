//! The unit of work: one pass over one source.

use std::path::Path;

use crate::compile::recipe::{GroupSetup, Recipe, for_frontend};
use crate::config::Source;
use crate::plan::{Image, ImageMacros};
use crate::sys::{Digest, fs};

/// What a job makes of its source.
#[derive(Clone, Debug)]
pub(crate) enum Pass {
    /// A code object.
    Device(Image),
    /// Relocatable device code, which is linked later.
    Bitcode(Image),
    /// An object file for the program.
    Host,
}

impl Pass {
    /// The image, unless this is the host pass.
    pub(crate) fn image(&self) -> Option<&Image> {
        match self {
            Self::Device(image) | Self::Bitcode(image) => Some(image),
            Self::Host => None,
        }
    }

    pub(crate) fn shown_target(&self) -> String {
        self.image()
            .map_or_else(|| "host".into(), |image| image.target.to_string())
    }
}

/// One compile.
#[derive(Clone, Debug)]
pub(crate) struct Job<'a> {
    pub(crate) setup: &'a GroupSetup<'a>,
    pub(crate) source: &'a Source,
    pub(crate) pass: Pass,
    pub(crate) recipe: Recipe<'a>,
    /// What follows the recipe, but for the output. The source is the last.
    pub(crate) arguments: Vec<String>,
    /// The hash of all that is known of it before it runs.
    pub(crate) key: Digest,
    /// Whether its result is only compared with another, so that the user has no use for its files.
    pub(crate) is_for_comparison: bool,
}

impl<'a> Job<'a> {
    /// The job that compiles a source for one image.
    pub(crate) fn device(setup: &'a GroupSetup<'a>, source: &'a Source, image: &Image) -> Self {
        let recipe = setup.device(source, image);
        if setup.group.kind.has_rdc() {
            return Self::new(
                setup,
                source,
                Pass::Bitcode(image.clone()),
                recipe,
                vec!["-emit-llvm".into()],
            );
        }
        Self::new(
            setup,
            source,
            Pass::Device(image.clone()),
            recipe,
            Vec::new(),
        )
    }

    /// The job that compiles a source's host code, and embeds the bundle at a path, which has that
    /// hash.
    ///
    /// Relocatable code has no bundle here, since its whole group shares one.
    pub(crate) fn host(
        setup: &'a GroupSetup<'a>,
        source: &'a Source,
        macros: &ImageMacros,
        bundle: Option<(&Path, Digest)>,
    ) -> Self {
        let recipe = setup.host_recipe(source, macros);
        let Some((path, digest)) = bundle else {
            // Clang 15's driver drops the ID from a host-only compile, and `static` names then miss
            // the device's.
            return Self::new(
                setup,
                source,
                Pass::Host,
                recipe,
                for_frontend([setup.cuid_flag(source)]).collect(),
            );
        };
        let embedding = for_frontend(["-fcuda-include-gpubinary", &fs::text(path)]).collect();
        let job = Self::new(setup, source, Pass::Host, recipe, embedding);
        Self {
            key: job.key.with(digest),
            ..job
        }
    }

    fn new(
        setup: &'a GroupSetup<'a>,
        source: &'a Source,
        pass: Pass,
        recipe: Recipe<'a>,
        more: Vec<String>,
    ) -> Self {
        let cuid_flag = setup.cuid_flag(source);
        let key = recipe
            .id
            .with(&cuid_flag)
            .with(setup.roots.portable(&source.path));
        // Whoever turns precompiled headers off must not get what was made with them.
        let key = key.with([u8::from(setup.config.machine.precompiles)]);
        let arguments = [
            vec![cuid_flag, "-c".into()],
            more,
            vec![fs::text(&source.path)],
        ]
        .concat();
        Self {
            setup,
            source,
            pass,
            recipe,
            arguments,
            key,
            is_for_comparison: false,
        }
    }

    /// The image, unless this is the host pass.
    pub(crate) fn image(&self) -> Option<&Image> {
        self.pass.image()
    }

    /// The arguments after the recipe that only preprocess the source.
    pub(crate) fn preprocessing_arguments(&self) -> Vec<String> {
        vec![
            self.setup.cuid_flag(self.source),
            "-E".into(),
            "-w".into(),
            fs::text(&self.source.path),
        ]
    }

    /// The source as users know it.
    pub(crate) fn shown_source(&self) -> String {
        fs::shown(&self.source.path, &self.setup.config.root)
    }

    pub(crate) fn shown_target(&self) -> String {
        self.pass.shown_target()
    }
}

/// The job as a message names it.
impl std::fmt::Display for Job<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} for {}", self.shown_source(), self.shown_target())
    }
}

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
    /// LLVM IR as text, with debug information, of an image or else of the host code.
    #[cfg_attr(not(feature = "bindings"), expect(dead_code))]
    Types(Option<Image>),
}

impl Pass {
    /// The image, unless this is the host pass.
    pub(crate) fn image(&self) -> Option<&Image> {
        match self {
            Self::Device(image) | Self::Bitcode(image) => Some(image),
            Self::Types(image) => image.as_ref(),
            Self::Host => None,
        }
    }

    /// The target as messages name it: a chip, a generic, or "host".
    pub(crate) fn shown_target(&self) -> String {
        let target = self
            .image()
            .map_or_else(|| "host".into(), |image| image.target.to_string());
        match self {
            Self::Types(_) => format!("{target} (types)"),
            _ => target,
        }
    }
}

/// A bundle on disk, which a host object is to embed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BundleFile<'a> {
    pub(crate) path: &'a Path,
    /// The path is new in every build, so this hash of the content stands for it in cache keys.
    pub(crate) digest: Digest,
}

/// One compile.
#[derive(Clone, Debug)]
pub(crate) struct Job<'a> {
    pub(crate) setup: &'a GroupSetup<'a>,
    pub(crate) source: &'a Source,
    pub(crate) pass: Pass,
    pub(crate) recipe: Recipe<'a>,
    /// The arguments that follow the recipe's and end with the source. The output is not among
    /// them.
    pub(crate) arguments: Vec<String>,
    /// Its cache key: the hash of all that is known of it before it runs.
    pub(crate) key: Digest,
    /// Whether its result is only read or compared with another, so that the user has no use for its files.
    pub(crate) is_for_comparison: bool,
}

impl<'a> Job<'a> {
    /// The job that compiles a source for one image.
    pub(crate) fn device(setup: &'a GroupSetup<'a>, source: &'a Source, image: &Image) -> Self {
        let recipe = setup.device_recipe(source, image);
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

    /// The job that compiles a source's host code, with the macros of one of its images.
    ///
    /// Relocatable code has no `bundle` here, since its whole group shares one that another object
    /// holds.
    pub(crate) fn host(
        setup: &'a GroupSetup<'a>,
        source: &'a Source,
        macros: &ImageMacros,
        bundle: Option<BundleFile<'_>>,
    ) -> Self {
        let recipe = setup.host_recipe(source, macros);
        // The drivers of clang 15 and 19 drop `-cuid` from a host-only compile. Two objects would
        // then define the same symbol, and the names of `static` variables would not match those in
        // the device code.
        let mut arguments: Vec<_> = for_frontend([setup.cuid_flag(source)]).collect();
        let Some(bundle) = bundle else {
            return Self::new(setup, source, Pass::Host, recipe, arguments);
        };
        arguments.extend(for_frontend([
            "-fcuda-include-gpubinary",
            &fs::text(bundle.path),
        ]));
        let mut job = Self::new(setup, source, Pass::Host, recipe, arguments);
        job.key = job.key.with(bundle.digest);
        job
    }

    /// A job with the arguments of its pass, which are `more`, and those that every job has.
    pub(in crate::compile) fn new(
        setup: &'a GroupSetup<'a>,
        source: &'a Source,
        pass: Pass,
        recipe: Recipe<'a>,
        more: Vec<String>,
    ) -> Self {
        let key = key_of(setup, source, recipe.id);
        let arguments = [
            vec![setup.cuid_flag(source), "-c".into()],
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

    /// Like its key, but without what only the preprocessor sees.
    pub(crate) fn key_of_back_end(&self) -> Digest {
        key_of(self.setup, self.source, self.recipe.id_of_back_end())
    }

    /// The arguments to use in place of the job's own, to only preprocess the source.
    pub(crate) fn preprocessing_arguments(&self) -> Vec<String> {
        vec![
            self.setup.cuid_flag(self.source),
            "-E".into(),
            "-w".into(),
            fs::text(&self.source.path),
        ]
    }

    /// The path of the source as messages show it.
    pub(crate) fn shown_source(&self) -> String {
        fs::shown(&self.source.path, &self.setup.config.root)
    }

    /// The target as messages name it.
    pub(crate) fn shown_target(&self) -> String {
        self.pass.shown_target()
    }
}

/// The key of a source under a recipe with this ID.
fn key_of(setup: &GroupSetup<'_>, source: &Source, recipe_id: Digest) -> Digest {
    let key = recipe_id
        .with(setup.cuid_flag(source))
        .with(setup.roots.portable(&source.path));
    // A user who turns precompiled headers off must not get a cached result that was made with them.
    key.with([setup.config.machine.shortcuts as u8])
}

/// The job as a message names it.
impl std::fmt::Display for Job<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} for {}", self.shown_source(), self.shown_target())
    }
}

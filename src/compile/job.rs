//! The unit of work: one pass over one source.

use std::sync::Arc;

use super::inputs::Inputs;
use super::readback::Code;
use crate::config::Source;
use crate::plan::{Cookbook, Image, Recipe};
use crate::sys::{Digest, fs};

/// One run of the compiler.
#[derive(Clone, Debug)]
pub(super) struct Job<'a> {
    pub(super) cookbook: &'a Cookbook<'a>,
    pub(super) source: &'a Source,
    pub(super) recipe: Recipe<'a>,
    /// Absent for the host pass.
    pub(super) image: Option<Image>,
    /// What follows the recipe, but for the source and the output.
    pub(super) args: Vec<String>,
    pub(super) key: Digest,
}

/// The result of a job.
#[derive(Clone, Debug)]
pub(crate) struct Built {
    pub(crate) bytes: Arc<[u8]>,
    /// The code object that was read back, unless the result is bitcode or a host object.
    pub(crate) code: Option<Code>,
    pub(crate) inputs: Arc<Inputs>,
    /// The compiler's warnings, with portable paths.
    pub(super) stderr: String,
}

impl<'a> Job<'a> {
    pub(super) fn device(cookbook: &'a Cookbook<'a>, source: &'a Source, image: &Image) -> Self {
        let mut job = Self::new(cookbook, source, cookbook.device(source, image));
        job.args.extend(cookbook.group.settings.rdc.then(|| "-emit-llvm".into()));
        Self { image: Some(image.clone()), ..job }
    }

    pub(super) fn new(cookbook: &'a Cookbook<'a>, source: &'a Source, recipe: Recipe<'a>) -> Self {
        let unit_id = cookbook.unit_id(source);
        let key = recipe.id.with(&unit_id).with(cookbook.roots.portable(&source.path));
        // Whoever turns precompiled headers off must not get what was made with them.
        let key = key.with([u8::from(cookbook.config.machine.precompiles)]);
        Self { cookbook, source, recipe, image: None, args: vec![unit_id, "-c".into()], key }
    }

    /// The source as users know it.
    pub(super) fn shown_source(&self) -> String {
        fs::shown(&self.source.path, &self.cookbook.config.root)
    }

    pub(super) fn shown_target(&self) -> String {
        self.image.as_ref().map_or_else(|| "host".into(), |image| image.target.to_string())
    }
}

//! What is wanted of one source, and what became of it.

use std::sync::Arc;

use crate::compile::cache::Inputs;
use crate::compile::job::JobResult;
use crate::compile::recipe::GroupSetup;
use crate::config::Source;
use crate::plan::{GroupPlan, Image};

/// How far to go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Goal {
    /// Know the images of each source, and compile no more than that takes.
    Plan,
    Build,
}

/// A source and those of its group's planned images that are wanted.
#[derive(Clone, Debug)]
pub(crate) struct TranslationUnit<'a> {
    pub(crate) setup: &'a GroupSetup<'a>,
    pub(crate) plan: &'a GroupPlan,
    pub(crate) source: &'a Source,
    pub(crate) planned: Vec<&'a Image>,
}

/// What became of a unit.
#[derive(Clone, Debug)]
pub(crate) struct DeviceCode {
    /// In the order of the bundle.
    pub(crate) images: Vec<Image>,
    /// For [`Goal::Build`], the result of each wanted image.
    pub(crate) built: Vec<JobResult>,
    /// The files on which the verdicts of the source check rest.
    pub(crate) checked: Vec<Arc<Inputs>>,
    pub(crate) warnings: Vec<String>,
}

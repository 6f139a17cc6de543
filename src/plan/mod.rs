//! What a build compiles: the images of each source, each with its reason.
//!
//! [`Build::try_plan`](crate::Build::try_plan) gives the plan of a real build.
//! [`Build::try_plan_unchecked`](crate::Build::try_plan_unchecked) gives one without any compiler.

mod collapse;
mod generic_rules;
mod group;
mod image;
mod narrowing;
mod oldest_runtime;
mod passed_over;
mod planner;
mod source;
#[cfg(feature = "bindings")]
mod unlisted;
mod variants;
mod verdict;

pub use group::GroupPlan;
pub(crate) use group::{LeftOutReason, LeftOutTarget};
pub use image::Image;
pub(crate) use image::{ImageMacros, sort as sort_images};
#[cfg(feature = "cli")]
pub(crate) use oldest_runtime::oldest_for_storing;
pub(crate) use planner::Planner;
pub use source::SourcePlan;
#[cfg(feature = "bindings")]
pub(crate) use unlisted::{GpuOfBindings, any_image_of, gpus_of_bindings};
pub(crate) use variants::file_for;
pub(crate) use verdict::Verdict;

/// The plan of all groups.
#[derive(Clone, Debug)]
pub struct Plan {
    pub(crate) groups: Vec<GroupPlan>,
    pub(crate) warnings: Vec<String>,
}

impl Plan {
    /// The groups, in the order of their names.
    #[must_use]
    pub fn groups(&self) -> &[GroupPlan] {
        &self.groups
    }

    /// What the user should know, though the build can go ahead.
    #[must_use]
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

//! What a build compiles: the images of each source, each with its reason.
//!
//! [`Build::try_plan`](crate::Build::try_plan) gives the plan of a real build.
//! [`Build::try_plan_unchecked`](crate::Build::try_plan_unchecked) gives one without any compiler.

mod collapse;
mod group;
mod image;

use std::path::{Path, PathBuf};

pub use group::GroupPlan;
pub(crate) use group::{Planner, Verdict};
pub use image::Image;
pub(crate) use image::ImageMacros;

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

/// The images of one source.
#[derive(Clone, Debug)]
pub struct SourcePlan {
    pub(crate) name: String,
    pub(crate) path: PathBuf,
    pub(crate) images: Vec<Image>,
}

impl SourcePlan {
    /// The name of its fat binary, such as `a_sum` for `a/sum.hip`.
    #[must_use]
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The absolute path of the file.
    #[must_use]
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Its images in the order of the bundle: the group's, less the generics that would change this
    /// file's code.
    #[must_use]
    pub fn images(&self) -> &[Image] {
        &self.images
    }
}

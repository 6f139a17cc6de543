//! The plan of one group.

use super::image::{self, Image};
use super::source::SourcePlan;
use super::verdict::Verdict;
use crate::config::GroupKind;
use crate::target::{HipVersion, Runtime, Target};

/// The plan of a `modules.NAME` or a `libraries.NAME`.
#[derive(Clone, Debug)]
pub struct GroupPlan {
    pub(super) name: String,
    pub(crate) kind: GroupKind,
    pub(super) stub: Option<String>,
    pub(crate) runtime: Runtime,
    pub(super) left_out: Vec<LeftOutTarget>,
    pub(super) images: Vec<Image>,
    pub(crate) sources: Vec<SourcePlan>,
}

/// A target that the group's `only` or `requires` excludes.
#[derive(Clone, Debug)]
pub(super) struct LeftOutTarget {
    pub(super) target: Target,
    pub(super) reason: String,
}

impl LeftOutTarget {
    pub(super) fn new(target: &Target, reason: String) -> Self {
        Self {
            target: target.clone(),
            reason,
        }
    }
}

impl GroupPlan {
    /// The `NAME` of its table.
    #[must_use]
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it becomes a static library, and not a fat binary for each source.
    #[must_use]
    pub fn is_library(&self) -> bool {
        self.kind.is_library()
    }

    /// Why nothing is compiled for it, if so: a Cargo feature is off, or stubs were asked for.
    #[must_use]
    pub fn stub_reason(&self) -> Option<&str> {
        self.stub.as_deref()
    }

    /// The oldest HIP runtime that must load it.
    #[must_use]
    pub fn min_hip(&self) -> HipVersion {
        self.runtime.version()
    }

    /// The listed targets that `only` and `requires` leave out, each with the reason.
    ///
    /// If they leave out only some members of a listed generic, this has those members.
    pub fn left_out(&self) -> impl Iterator<Item = (&Target, &str)> {
        self.left_out
            .iter()
            .map(|left_out| (&left_out.target, left_out.reason.as_str()))
    }

    /// The images of a source whose code no generic changes, in the order of the bundle.
    #[must_use]
    pub fn images(&self) -> &[Image] {
        &self.images
    }

    /// Its sources, in the order of their names.
    #[must_use]
    pub fn sources(&self) -> &[SourcePlan] {
        &self.sources
    }

    /// The images of one source, given the source check's verdict on each of the group's images. A
    /// generic without a verdict stays as it is.
    pub(crate) fn images_given(
        &self,
        verdict_on: impl Fn(&Image) -> Option<Verdict>,
    ) -> Vec<Image> {
        let mut images = Vec::new();
        for image in &self.images {
            images.extend(image.given(verdict_on(image)));
        }
        image::sort(&mut images);
        images
    }
}

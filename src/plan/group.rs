//! The plan of one group.

use super::image::{self, Image};
use super::source::SourcePlan;
use super::verdict::Verdict;
use crate::config::GroupKind;
use crate::target::{HipVersion, Runtime, Target};

/// The reason for which an optional target is left out.
pub(crate) const LACKED_BY_TOOLCHAIN: &str = "optional, and the toolchain lacks it";

/// The plan of a `modules.NAME` or a `libraries.NAME`.
#[derive(Clone, Debug)]
pub struct GroupPlan {
    pub(crate) name: String,
    pub(crate) kind: GroupKind,
    pub(crate) stub: Option<String>,
    /// Whether the build is one for documentation, whose code never runs.
    pub(crate) is_for_docs: bool,
    pub(crate) is_shared: bool,
    pub(crate) runtime: Runtime,
    pub(crate) left_out: Vec<LeftOutTarget>,
    pub(crate) images: Vec<Image>,
    pub(crate) sources: Vec<SourcePlan>,
}

/// A listed target that the group is not built for.
#[derive(Clone, Debug)]
pub(crate) struct LeftOutTarget {
    pub(crate) target: Target,
    pub(crate) reason: String,
}

impl LeftOutTarget {
    pub(crate) fn new(target: &Target, reason: String) -> Self {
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

    /// Whether it becomes a library, and not a fat binary for each source.
    #[must_use]
    pub fn is_library(&self) -> bool {
        self.kind.is_library()
    }

    /// Whether it becomes a shared library, which the program opens by itself.
    #[must_use]
    pub fn is_shared_library(&self) -> bool {
        self.is_shared
    }

    /// Why nothing is compiled for it, if so: a Cargo feature is off, stubs were asked for, or it is
    /// optional and there is no toolchain.
    #[must_use]
    pub fn stub_reason(&self) -> Option<&str> {
        self.stub.as_deref()
    }

    /// The oldest HIP runtime that must load it.
    #[must_use]
    pub fn min_hip(&self) -> HipVersion {
        self.runtime.version()
    }

    /// The listed targets that `only` and `requires` leave out, and the optional ones that the
    /// toolchain lacks, each with the reason.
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

    /// The images that a library has in all its sources. It serves a chip through a generic only if
    /// every one of them does.
    pub(crate) fn images_of_library(&self) -> Vec<Image> {
        let mut images = Vec::new();
        for image in &self.images {
            let has_it =
                |source: &SourcePlan| source.images.iter().any(|own| own.target == image.target);
            let is_kept = self.sources.iter().all(has_it);
            images.extend(image.given((!is_kept).then(|| Verdict::Differs(String::new()))));
        }
        image::sort(&mut images);
        images
    }
}

//! Checking each bundle of one file against each GPU.

use std::path::Path;

use serde_json::Value;

use super::expectations::Expectations;
use crate::bundle::{Bundle, EntryKind};
use crate::cli::common::input::InputFile;
use crate::cli::ui::bundles::{common_bundle_fields, print_bundle_warnings, sample_of_kernels};
use crate::cli::ui::console::Console;
use crate::lists::comma_separated;
use crate::target::{Runtime, Target};
use crate::verify::{BundleSummary, Coverage, ImageSummary, SizesByTarget};

/// The result of checking one file.
pub(super) struct FileResult<'a> {
    pub(super) path: &'a Path,
    pub(super) bundles: Vec<BundleResult>,
    /// What to do, if the file nears the size at which linking fails.
    pub(super) size_advice: Option<String>,
    /// What went wrong in reading the file. These have been printed already.
    pub(super) errors: Vec<String>,
}

/// The result of checking one bundle.
pub(super) struct BundleResult {
    pub(super) number: usize,
    /// There is one for each GPU of the expectations, in their order.
    pub(super) gpus: Vec<GpuResult>,
    /// The bundle's place, kernels and images, for the error message. It is empty if the bundle
    /// passes.
    pub(super) description: String,
    /// What the JSON report says of the bundle, apart from the results.
    pub(super) json_fields: Value,
}

/// Whether one bundle serves one GPU.
pub(super) enum GpuResult {
    /// The bundle's group is not built for this GPU.
    NotExpected,
    Served {
        /// The names of the images that the runtime would load.
        images: Vec<String>,
        /// The word for the table: `yes`, `generic`, `spirv` or `unlinked`.
        how: &'static str,
    },
    NotServed {
        reason: String,
    },
}

impl<'a> FileResult<'a> {
    /// Reads the file one bundle at a time, and checks each. Errors in reading and warnings about
    /// bundles are printed here.
    pub(super) fn check(path: &'a Path, expectations: &Expectations, console: &Console) -> Self {
        let mut input = InputFile::open(path, console);
        let checker = BundleChecker {
            expectations,
            is_for_windows: input.is_for_windows(),
        };
        let mut sizes = SizesByTarget::default();
        let mut bundles = Vec::new();
        input.for_each_bundle(|number, bundle| {
            let summary = BundleSummary::read(number, bundle)?;
            sizes.add(&summary);
            print_bundle_warnings(path, &summary, console);
            bundles.push(checker.check(bundle, &summary));
            Ok(())
        });
        Self {
            path,
            bundles,
            size_advice: sizes.advice(),
            errors: input.errors().to_vec(),
        }
    }

    /// A file passes if it can be read, has device code, and all its bundles pass.
    pub(super) fn passes(&self) -> bool {
        self.errors.is_empty()
            && !self.bundles.is_empty()
            && self.bundles.iter().all(BundleResult::passes)
    }
}

impl BundleResult {
    pub(super) fn passes(&self) -> bool {
        self.gpus.iter().all(|result| result.failure().is_none())
    }
}

impl GpuResult {
    fn of(coverage: &Coverage<'_>, gpu: &Target) -> Self {
        match coverage.images_serving(gpu) {
            Ok(images) => Self::Served {
                how: how_served(&images),
                images: images.into_iter().map(ImageSummary::name).collect(),
            },
            Err(reason) => Self::NotServed { reason },
        }
    }

    /// Why the GPU is not served, if it should be and is not.
    pub(super) fn failure(&self) -> Option<&str> {
        match self {
            Self::NotServed { reason } => Some(reason),
            Self::NotExpected | Self::Served { .. } => None,
        }
    }
}

/// The word for the first image that is not a chip's own linked code, or else `yes`.
fn how_served(images: &[&ImageSummary]) -> &'static str {
    for image in images {
        match image.kind {
            EntryKind::Unlinked => return "unlinked",
            EntryKind::SpirV => return "spirv",
            _ if image.target().is_some_and(Target::is_generic) => return "generic",
            _ => {}
        }
    }
    "yes"
}

/// Checks the bundles of one file.
struct BundleChecker<'a> {
    expectations: &'a Expectations,
    /// Whether the file is for Windows, whose runtime loads fewer generic targets.
    is_for_windows: bool,
}

impl BundleChecker<'_> {
    fn check(&self, bundle: &Bundle<'_>, summary: &BundleSummary) -> BundleResult {
        let expected = self.expectations.for_bundle(bundle, summary);
        let runtime = Runtime::new(expected.min_hip).on_windows(self.is_for_windows);
        let coverage = Coverage::new(runtime, bundle, summary);
        let mut gpus = Vec::with_capacity(self.expectations.gpus.len());
        for gpu in &self.expectations.gpus {
            if expected.must_serve(gpu) {
                gpus.push(GpuResult::of(&coverage, gpu));
            } else {
                gpus.push(GpuResult::NotExpected);
            }
        }

        let mut json_fields = common_bundle_fields(summary);
        json_fields["groups"] = expected.group_names().into();
        json_fields["min_hip"] = expected.min_hip.to_string().into();
        let mut result = BundleResult {
            number: summary.number,
            gpus,
            description: String::new(),
            json_fields,
        };
        // Kernel names are most of what a large library would cost to keep, so they are kept only
        // for a bundle that fails.
        if !result.passes() {
            result.description = self.describe(summary, &expected.group_names());
            result.json_fields["kernels"] = summary.kernel_names().into_iter().collect();
        }
        result
    }

    /// Says where a bundle is and what it holds. Where it matters, this also names the groups from
    /// which it may come.
    fn describe(&self, bundle: &BundleSummary, group_names: &[&str]) -> String {
        let origin = if !self.expectations.differ_by_group() {
            String::new()
        } else if group_names.is_empty() {
            ", which is from no group that is turned on and so must serve all targets,".to_owned()
        } else {
            format!(" of the group `{}`", group_names.join("` or `"))
        };
        let kernels = sample_of_kernels(bundle);
        let images = comma_separated(bundle.images.iter().map(ImageSummary::name));
        format!("{bundle} ({kernels}){origin} has [{images}]")
    }
}

//! Checking each bundle of one file against each GPU.

use std::path::Path;

use serde_json::Value;

use super::expectations::Expectations;
use super::groups::PackageGroup;
use super::min_hip::MinHip;
use crate::bundle::{Bundle, EntryKind};
use crate::cli::common::input::InputFile;
use crate::cli::ui::bundles::{common_bundle_fields, print_bundle_warnings, sample_of_kernels};
use crate::cli::ui::console::Console;
use crate::lists::{comma_separated, distinct};
use crate::target::{Runtime, Target};
use crate::verify::{
    BundleSummary, Coverage, ImageSummary, LinkedRuntime, LinkedRuntimes, SizesByTarget,
};

/// The result of checking one file.
pub(super) struct FileResult<'a> {
    pub(super) path: &'a Path,
    pub(super) bundles: Vec<BundleResult<'a>>,
    /// What to do, if the file nears the size at which linking fails.
    pub(super) size_advice: Option<String>,
    /// What went wrong in reading the file. These have been printed already.
    pub(super) errors: Vec<String>,
}

/// The result of checking one bundle.
pub(super) struct BundleResult<'a> {
    pub(super) number: usize,
    /// The groups from which it may come. It had to serve the GPUs of all, or every GPU if there
    /// are none.
    pub(super) groups: Vec<&'a PackageGroup>,
    /// The release by which it was judged.
    pub(super) min_hip: MinHip,
    /// The runtime that its program or library is linked with.
    pub(super) linked: Option<LinkedRuntime>,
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
    pub(super) fn check(path: &'a Path, expectations: &'a Expectations, console: &Console) -> Self {
        let mut input = InputFile::open(path, console);
        let checker = BundleChecker {
            expectations,
            is_for_windows: input.is_for_windows(),
        };
        let mut runtimes = LinkedRuntimes::of_file(input.bytes());
        let mut sizes = SizesByTarget::default();
        let mut bundles = Vec::new();
        let mut if_foreign = Vec::new();
        input.for_each_bundle_in_bytes(|number, bundle, bytes| {
            let summary = BundleSummary::read(number, bundle)?;
            sizes.add(&summary);
            print_bundle_warnings(path, &summary, console);
            let linked = runtimes.for_bundle(bundle, bytes);
            let origins = expectations.origins_of(bundle, &summary);
            if origins.are_guessed {
                let result = checker.check(bundle, &summary, Vec::new(), linked);
                if_foreign.push((bundles.len(), result));
            }
            bundles.push(checker.check(bundle, &summary, origins.groups, linked));
            Ok(())
        });
        for (index, result) in if_foreign {
            if is_guess_refuted(&bundles[index], &bundles) {
                bundles[index] = result;
            }
        }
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

/// Whether a bundle merely has the kernel names of some groups. That is so if the other bundles of
/// its file are from a build whose record has all bundles of those groups, and lacks this one.
fn is_guess_refuted(guessed: &BundleResult<'_>, all: &[BundleResult<'_>]) -> bool {
    guessed.groups.iter().all(|group| {
        let mut known = all.iter().flat_map(|bundle| &bundle.groups);
        known.any(|known| known.has_record_of(group))
    })
}

impl BundleResult<'_> {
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

impl<'a> BundleChecker<'a> {
    /// Checks a bundle that may come from any of `groups`.
    fn check(
        &self,
        bundle: &Bundle<'_>,
        summary: &BundleSummary,
        groups: Vec<&'a PackageGroup>,
        linked: Option<&LinkedRuntime>,
    ) -> BundleResult<'a> {
        let min_hip = self.expectations.min_hip_for(&groups, linked);
        let min_hip = min_hip.for_format(summary.format);
        let runtime = Runtime::new(min_hip.version()).on_windows(self.is_for_windows);
        let coverage = Coverage::new(runtime, bundle, summary)
            .in_file_linked_with(linked)
            .counting_spirv(self.expectations.counts_spirv);
        let mut gpus = Vec::with_capacity(self.expectations.gpus.len());
        for gpu in &self.expectations.gpus {
            if groups.is_empty() || groups.iter().any(|group| group.gpus.contains(gpu)) {
                gpus.push(GpuResult::of(&coverage, gpu));
            } else {
                gpus.push(GpuResult::NotExpected);
            }
        }

        let group_names = distinct(groups.iter().map(|group| group.name.as_str()));
        let mut json_fields = common_bundle_fields(summary);
        json_fields["groups"] = group_names.clone().into();
        json_fields["min_hip"] = min_hip.version().to_string().into();
        json_fields["runtime"] = linked.map(LinkedRuntime::name).into();
        let mut result = BundleResult {
            number: summary.number,
            groups,
            min_hip,
            linked: linked.cloned(),
            gpus,
            description: String::new(),
            json_fields,
        };
        // Kernel names are most of what a large library would cost to keep, so they are kept only
        // for a bundle that fails.
        if !result.passes() {
            result.description = self.describe(summary, &group_names);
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

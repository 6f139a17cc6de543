//! What builds well and would still fail when the program runs, as far as this machine shows it.

use std::path::{Path, PathBuf};

use crate::config::GroupConfig;
use crate::cxx::find_all;
use crate::emit::old_runtime_warning;
use crate::error::Problem;
use crate::lists::comma_separated;
use crate::path_text::PathText;
use crate::plan::{GroupPlan, Image};
use crate::sys::{Env, fs};
use crate::target::{Target, release};

/// With one of these set, the runtime numbers other devices than those that we see.
const DEVICE_FILTERS: [&str; 3] = [
    "HIP_VISIBLE_DEVICES",
    "CUDA_VISIBLE_DEVICES",
    "ROCR_VISIBLE_DEVICES",
];

/// What a program would meet on this machine.
pub(super) struct RunTime<'a> {
    pub(super) env: &'a Env,
    /// The GPUs, in the order of the runtime's device numbers.
    pub(super) gpus: &'a [Target],
    /// The HIP runtime library, if one was found.
    pub(super) library: Option<&'a Path>,
}

impl RunTime<'_> {
    /// The warnings for one group.
    pub(super) fn warnings_for(&self, group: &GroupConfig, plan: &GroupPlan) -> Vec<String> {
        let problems = [
            self.gpu_without_code(plan),
            self.gpu_with_uncertain_code(plan),
            self.faulty_comgr_cache(group),
            chips_unknown_to_runtime(plan),
        ];
        let mut warnings: Vec<_> = problems.iter().flatten().map(Problem::to_string).collect();
        if let Some(library) = self.library.filter(|_| group.links_runtime()) {
            warnings.extend(old_runtime_warning(library, plan));
        }
        warnings
    }

    /// The GPUs for which the runtime loads a library, one after another. There are none for a
    /// module, or if a variable hides some from the runtime.
    fn loading_order(&self, plan: &GroupPlan) -> &[Target] {
        let is_filtered = DEVICE_FILTERS
            .iter()
            .any(|name| self.env.get(name).is_some());
        if !plan.is_library() || is_filtered {
            return &[];
        }
        self.gpus
    }

    /// The runtime stops loading a library at the first GPU for which it has no code. That matters
    /// if it is the first of all, or if one with code comes after it.
    fn gpu_without_code(&self, plan: &GroupPlan) -> Option<Problem> {
        let gpus = self.loading_order(plan);
        let number = gpus.iter().position(|gpu| !has_code_for(plan, gpu))?;
        let gpu = &gpus[number];
        let later = gpus[number..].iter().find(|gpu| has_code_for(plan, gpu));
        let place = match (number, later) {
            (0, _) => "first GPU".to_owned(),
            (_, Some(_)) => format!("GPU {number}"),
            (_, None) => return None,
        };

        let mut fix = how_to_add(plan, gpu);
        let mut effect = "a launch fails".to_owned();
        if let Some(later) = later {
            let numbers = numbers_of_gpus_with_code(plan, gpus);
            fix = format!("set HIP_VISIBLE_DEVICES={numbers}, or {fix}");
            effect = format!("a launch fails even on the {later} after it");
        }
        let message = format!(
            "the library `{}` has no code for this machine's {place}, a {gpu}, so {effect}; HIP {} \
             crashes",
            plan.name(),
            release::NEW_LOADER
        );
        Some(Problem::new(message).with_help(fix))
    }

    /// A GPU that is not listed loses its code if the source check replaces its generic. Only a
    /// build shows whether it does, and the GPUs after it would then fail too.
    fn gpu_with_uncertain_code(&self, plan: &GroupPlan) -> Option<Problem> {
        let gpus = self.loading_order(plan);
        let number = gpus.iter().position(|gpu| may_lose_code(plan, gpu))?;
        let gpu = &gpus[number];
        let later = gpus[number..].iter().find(|gpu| is_served(plan, gpu))?;
        let message = format!(
            "the library `{}` has code for this machine's {gpu} only while all its sources can use \
             a generic target; if one cannot, a launch fails even on the {later} after it",
            plan.name()
        );
        Some(Problem::new(message).with_help(how_to_add(plan, gpu)))
    }

    /// The runtime unpacks compressed bundles with comgr, one release of which confuses them.
    fn faulty_comgr_cache(&self, group: &GroupConfig) -> Option<Problem> {
        let is_compressed = group.settings.compress.as_ref().is_some_and(|it| it.value);
        if !is_compressed || self.env.get("AMD_COMGR_CACHE").as_deref() == Some("0") {
            return None;
        }
        let comgr = comgr_7_0_in(self.library?.parent()?)?;
        let message = format!(
            "{} is comgr 7.0, whose cache may give every compressed bundle the code of the first",
            comgr.native()
        );
        let fix = "run the program with AMD_COMGR_CACHE=0, upgrade comgr, or turn `compress` off";
        Some(Problem::new(message).with_help(fix))
    }
}

/// The warning for a variable that is meant for the build, and that the program would inherit.
pub(super) fn device_library_path_warning(env: &Env) -> Option<String> {
    env.get("HIP_DEVICE_LIB_PATH")?;
    let problem = Problem::new(
        "HIP_DEVICE_LIB_PATH is set, and the HIP runtime reads it too: with bitcode of a newer LLVM \
         than its own, it crashes at the first copy",
    )
    .with_help("set it for the build only, and so not for `cargo run` or `cargo test`");
    Some(problem.to_string())
}

/// Whether the group has an image for the GPU's chip, listed or not.
fn has_code_for(plan: &GroupPlan, gpu: &Target) -> bool {
    is_served(plan, gpu) || has_chip(plan.images().iter().flat_map(Image::covers), gpu)
}

/// Whether the GPU's chip is listed, and the group does not leave it out.
fn is_served(plan: &GroupPlan, gpu: &Target) -> bool {
    has_chip(plan.images().iter().flat_map(Image::serves), gpu)
}

/// Whether all code for the GPU is in a generic that the user did not list.
fn may_lose_code(plan: &GroupPlan, gpu: &Target) -> bool {
    let replaceable = plan.images().iter().filter(|image| !image.is_listed());
    !is_served(plan, gpu) && has_chip(replaceable.flat_map(Image::covers), gpu)
}

/// Whether one of `targets` is the GPU's chip, whatever its settings.
fn has_chip<'a>(mut targets: impl Iterator<Item = &'a Target>, gpu: &Target) -> bool {
    targets.any(|target| target.processor() == gpu.processor())
}

/// The value of `HIP_VISIBLE_DEVICES` that hides the GPUs without code.
fn numbers_of_gpus_with_code(plan: &GroupPlan, gpus: &[Target]) -> String {
    let mut numbers = Vec::new();
    for (number, gpu) in gpus.iter().enumerate() {
        if has_code_for(plan, gpu) {
            numbers.push(number.to_string());
        }
    }
    numbers.join(",")
}

/// What gives the group code for the GPU.
fn how_to_add(plan: &GroupPlan, gpu: &Target) -> String {
    if has_chip(plan.left_out().map(|(target, _)| target), gpu) {
        return format!("change the `only` or `requires` that leaves {gpu} out");
    }
    format!("add {gpu} to `targets`")
}

/// Such a chip gets its image, but the runtime does not count it among the devices.
fn chips_unknown_to_runtime(plan: &GroupPlan) -> Option<Problem> {
    let listed = plan.images().iter().flat_map(Image::serves);
    let unknown = comma_separated(listed.filter(|chip| plan.runtime.is_known_to_lack(chip)));
    if unknown.is_empty() {
        return None;
    }
    let message = format!(
        "the runtime of HIP {} (`min-hip`) does not know {unknown}, and finds no such device",
        plan.min_hip()
    );
    Some(Problem::new(message).with_help("raise `min-hip` to a release that supports it, or tell those who have such a GPU which release they need"))
}

/// The file of comgr 7.0, if that is the release in the directory.
///
/// AMD ends the file's name with ROCm's release, as 70002. Debian's name has none, but its file has
/// the name of the source package.
fn comgr_7_0_in(directory: &Path) -> Option<PathBuf> {
    let newest = fs::newest_first(directory, "libamd_comgr.so.")
        .into_iter()
        .next()?;
    let file = fs::resolved(&newest);
    let is_named_so = matches!(fs::numbers_in_name(&file).last(), Some(70_000..70_100));
    let is_7_0 = is_named_so || !find_all(&fs::read(&file).ok()?, "rocm-llvm-7.0.").is_empty();
    is_7_0.then_some(file)
}

//! What builds well and would still fail when the program runs, as far as this machine shows it.

use std::path::{Path, PathBuf};

use crate::config::GroupConfig;
use crate::cxx::find_all;
use crate::error::Problem;
use crate::lists::comma_separated;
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
            self.uncovered_first_gpu(plan),
            self.faulty_comgr_cache(group),
            chips_unknown_to_runtime(plan),
        ];
        problems.iter().flatten().map(Problem::to_string).collect()
    }

    /// The runtime stops loading a library at the first GPU for which it has no code.
    fn uncovered_first_gpu(&self, plan: &GroupPlan) -> Option<Problem> {
        let is_filtered = DEVICE_FILTERS
            .iter()
            .any(|name| self.env.get(name).is_some());
        if !plan.is_library() || is_filtered {
            return None;
        }
        let first = self.gpus.first().filter(|gpu| !has_code_for(plan, gpu))?;
        let mut fix = format!("add {first} to `targets`");
        let mut effect = "a launch fails".to_owned();
        if let Some(number) = self.gpus.iter().position(|gpu| has_code_for(plan, gpu)) {
            fix = format!("set HIP_VISIBLE_DEVICES={number}, or {fix}");
            effect = format!("a launch fails even on the {} after it", self.gpus[number]);
        }
        let message = format!(
            "the library `{}` has no code for this machine's first GPU, a {first}, so {effect}; HIP \
             {} crashes",
            plan.name(),
            release::NEW_LOADER
        );
        Some(Problem::new(message).with_help(fix))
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
            comgr.display()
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

/// Whether the group has an image for the GPU's chip, whatever its settings.
fn has_code_for(plan: &GroupPlan, gpu: &Target) -> bool {
    chips_of(plan).any(|chip| chip.processor() == gpu.processor())
}

/// The targets for which the group has code, listed or not.
fn chips_of(plan: &GroupPlan) -> impl Iterator<Item = &Target> {
    let images = plan.images().iter();
    images.flat_map(|image| image.serves().iter().chain(image.covers()))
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

//! Images for GPUs that a build does not list. They are only described, so that a group's Rust is the
//! same whatever GPUs are listed.

use super::image::Image;
use super::planner::Planner;
use crate::config::{Config, GroupConfig};
use crate::lists::distinct;
use crate::target::{Note, Processor, Target};
use crate::toolchain::Toolchain;

/// A GPU whose kernels belong to a group's bindings.
#[derive(Debug)]
pub(crate) struct GpuOfBindings {
    pub(crate) image: Image,
    /// Whether the package itself lists it. Otherwise it is one that ROCm supports.
    pub(crate) is_authors: bool,
}

/// The image of a chip that the group is for, and that the toolchain can build it for.
pub(crate) fn any_image_of(
    group: &GroupConfig,
    config: &Config,
    toolchain: &Toolchain,
) -> Option<Image> {
    let common = Processor::all_with(Note::Common);
    let chips = common.chain(Processor::all()).map(Target::from);
    let mut targets = group.settings.only.iter().flatten().cloned().chain(chips);
    targets.find_map(|target| {
        images_for(target, group, config, toolchain)
            .into_iter()
            .next()
    })
}

/// The GPUs that the package lists and then those that ROCm supports, as far as the group is for them
/// and the toolchain can build for them. None of this depends on the GPUs of the build.
pub(crate) fn gpus_of_bindings(
    group: &GroupConfig,
    config: &Config,
    toolchain: &Toolchain,
) -> Vec<GpuOfBindings> {
    let supported = Processor::all_with(Note::Supported).map(Target::from);
    let mut gpus = Vec::new();
    for target in distinct(config.targets_of_author.iter().cloned().chain(supported)) {
        let is_authors = config.targets_of_author.contains(&target);
        for planned in images_for(target, group, config, toolchain) {
            for image in planned.exact_images() {
                let image = image.clone();
                gpus.push(GpuOfBindings { image, is_authors });
            }
        }
    }
    gpus
}

/// The images that the group would have if only this target were listed. There are none if that build
/// would fail.
fn images_for(
    target: Target,
    group: &GroupConfig,
    config: &Config,
    toolchain: &Toolchain,
) -> Vec<Image> {
    let targets = [target];
    let mut planner = Planner::new(config, &targets);
    let plan = planner.plan(group, Some(toolchain));
    planner.finish().map_or(Vec::new(), |_| plan.images)
}

//! Listed generics that a group cannot use for all of their members.
//!
//! The targets are listed for the whole package, but `only`, `requires`, `wave-size` and `gpus` belong
//! to a group, and may treat the members of one generic differently.

use super::image::Image;
use crate::config::{GroupConfig, Problems, wave_size_of};
use crate::target::Target;

/// The listed targets, where each generic that `only` or `requires` accepts only in part is
/// replaced by its members.
///
/// Such a generic cannot be built, since its image would also serve the members that the group
/// leaves out.
pub(super) fn split_narrowed_generics(listed: &[Target], group: &GroupConfig) -> Vec<Target> {
    let mut targets = Vec::new();
    for target in listed {
        let members = target.members();
        let is_narrowed =
            !group.builds_for(target) && members.iter().any(|member| group.builds_for(member));
        if is_narrowed {
            for member in &members {
                targets.extend(with_settings_as_listed(member, listed));
            }
        } else {
            targets.push(target.clone());
        }
    }
    targets.sort();
    targets.dedup();
    targets
}

/// The targets that serve `chip` and state the same settings as the entries that `listed` already
/// has for that chip. In one bundle, a chip's entries must all state a setting, or none may.
///
/// Beside a listed `gfx942:xnack+`, the chip `gfx942` becomes `gfx942:xnack-` and `gfx942:xnack+`.
fn with_settings_as_listed(chip: &Target, listed: &[Target]) -> Vec<Target> {
    let Some(entry) = listed
        .iter()
        .find(|entry| entry.processor() == chip.processor())
    else {
        return vec![chip.clone()];
    };
    let mut targets = Vec::new();
    for sramecc in values_to_state(entry.sramecc(), chip.sramecc()) {
        for xnack in values_to_state(entry.xnack(), chip.xnack()) {
            targets.push(chip.with_settings(sramecc, xnack));
        }
    }
    targets
}

/// The values of one setting that together cover `wanted`, and that are stated only if the listed
/// entry states the setting.
fn values_to_state(listed: Option<bool>, wanted: Option<bool>) -> Vec<Option<bool>> {
    match (listed, wanted) {
        (None, _) => vec![None],
        (Some(_), Some(_)) => vec![wanted],
        (Some(_), None) => vec![Some(false), Some(true)],
    }
}

/// The members of listed generics that need their own image, because `wave-size` or `gpus` gives them
/// other settings than their generic. Members that are in `targets` are not returned.
pub(super) fn members_with_own_settings(
    images: &[Image],
    targets: &[Target],
    group: &GroupConfig,
) -> Vec<Target> {
    let request = group.settings.wave_size.as_ref();
    // The planner reports a wave size that a member cannot run when it plans that member's image.
    let mut ignored_problems = Problems::default();
    let mut members = Vec::new();
    for image in images {
        let Some(generic) = image.target.info() else {
            continue;
        };
        for chip in generic.members() {
            if targets
                .iter()
                .any(|target| target.processor() == chip.name())
            {
                continue;
            }
            let member =
                Target::from(chip).with_settings(image.target.sramecc(), image.target.xnack());
            let wave_size =
                wave_size_of(&member, chip.wave_sizes(), request, &mut ignored_problems);
            if wave_size != image.wave_size()
                || group.gpu_tables(&member) != image.macros.gpu_tables
            {
                members.push(member);
            }
        }
    }
    members
}

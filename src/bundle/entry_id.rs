//! The ID of a bundle's entry, such as `hipv4-amdgcn-amd-amdhsa--gfx90a`.

use std::fmt::Display;

use crate::target::Target;

/// The ID under which every HIP runtime finds an image for `target`.
pub(super) fn for_target(target: &impl Display) -> String {
    format!("hipv4-amdgcn-amd-amdhsa--{target}")
}

/// The target at the end of an ID. The triple before it is spelt in many ways, none of which has
/// `-gfx` in it.
pub(super) fn target_in(id: &str) -> Option<Target> {
    let dash = id.find("-gfx")?;
    id[dash + 1..].parse().ok()
}

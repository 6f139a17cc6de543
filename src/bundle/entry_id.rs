//! The ID of a bundle's entry, such as `hipv4-amdgcn-amd-amdhsa--gfx90a`.

use crate::target::Target;

/// The target at the end of an ID. The triple before it is spelt in many ways, none of which has
/// `-gfx` in it.
pub(super) fn target_in(id: &str) -> Option<Target> {
    id[id.find("-gfx")? + 1..].parse().ok()
}

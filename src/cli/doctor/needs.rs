//! What a package asks of a toolchain.

use crate::config::{GroupConfig, Headers, built_targets};
use crate::target::{HipVersion, Target};

/// What a toolchain has to be able to do.
pub(super) struct ToolchainNeeds {
    pub(super) headers: Headers,
    /// This is empty if the user has named no target.
    pub(super) targets: Vec<Target>,
    /// The newest `min-hip` that a group states.
    pub(super) min_hip: Option<HipVersion>,
    /// Whether host code is compiled.
    pub(super) has_library: bool,
    /// Whether the program or a shared library is linked with the runtime.
    pub(super) links_runtime: bool,
}

impl ToolchainNeeds {
    /// What it takes to build `groups` for the `listed` targets, which the groups may narrow. If
    /// there is no group, all listed targets are needed.
    pub(super) fn of_groups(headers: Headers, groups: &[&GroupConfig], listed: &[Target]) -> Self {
        let targets = if groups.is_empty() {
            listed.to_vec()
        } else {
            built_targets(groups.iter().copied(), listed)
        };
        let stated_min_hips = groups
            .iter()
            .filter_map(|group| group.settings.min_hip.as_ref());
        Self {
            headers,
            targets,
            min_hip: stated_min_hips.map(|stated| stated.value).max(),
            has_library: groups.iter().any(|group| group.kind.is_library()),
            links_runtime: groups
                .iter()
                .any(|group| group.links_runtime() || group.settings.is_shared),
        }
    }
}

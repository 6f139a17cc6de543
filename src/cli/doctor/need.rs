//! What a package asks of a toolchain.

use crate::config::{GroupConfig, Headers, built_targets};
use crate::target::{HipVersion, Target};

/// What a toolchain has to do.
pub(super) struct Need {
    pub(super) headers: Headers,
    /// Empty where the user has named none.
    pub(super) targets: Vec<Target>,
    pub(super) min_hip: Option<HipVersion>,
    /// Whether host code is compiled, and linked with the runtime.
    pub(super) has_library: bool,
}

impl Need {
    /// That of these groups; or without any, of all `targets`.
    pub(super) fn of(headers: Headers, groups: &[&GroupConfig], targets: &[Target]) -> Self {
        Self {
            headers,
            targets: if groups.is_empty() {
                targets.to_vec()
            } else {
                built_targets(groups.iter().copied(), targets)
            },
            min_hip: groups
                .iter()
                .filter_map(|group| Some(group.settings.min_hip.as_ref()?.value))
                .max(),
            has_library: groups.iter().any(|group| group.kind.is_library()),
        }
    }
}

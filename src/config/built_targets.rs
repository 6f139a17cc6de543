//! The targets that are left when groups narrow the list with `only` and `requires`.

use super::group::GroupConfig;
use crate::lists::distinct;
use crate::target::Target;

/// What any of `groups` is built for: targets of `listed`, and the accepted members of a generic
/// that is narrowed.
pub(crate) fn built_targets<'a>(
    groups: impl IntoIterator<Item = &'a GroupConfig>,
    listed: &[Target],
) -> Vec<Target> {
    let groups: Vec<_> = groups.into_iter().collect();
    let mut built = Vec::new();
    for target in listed {
        for group in &groups {
            if group.builds_for(target) {
                built.push(target.clone());
            } else {
                built.extend(
                    target
                        .members()
                        .into_iter()
                        .filter(|member| group.builds_for(member)),
                );
            }
        }
    }
    distinct(built)
}

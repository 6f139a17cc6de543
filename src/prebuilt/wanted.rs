//! What one build asks of the stored output of one group.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::entry::Entry;
use crate::account::directories_of_variables;
use crate::config::{Config, GroupConfig, SpecWords};
use crate::sys::Env;
use crate::target::Target;

/// One group, as a build would compile it.
pub(crate) struct Wanted<'a> {
    pub(crate) config: &'a Config,
    pub(crate) group: &'a GroupConfig,
    /// The listed targets, with this machine's GPUs in place of `native`.
    pub(super) targets: &'a [Target],
    pub(super) spec: SpecWords,
    /// The directories that `CPATH` and the like add to the search for headers.
    pub(super) of_variables: Vec<PathBuf>,
    /// The installed HIP runtime and its major version, if a library has to go with one.
    pub(crate) runtime: Option<(PathBuf, u32)>,
}

impl<'a> Wanted<'a> {
    pub(crate) fn new(
        config: &'a Config,
        group: &'a GroupConfig,
        targets: &'a [Target],
        env: &Env,
    ) -> Self {
        Self {
            config,
            group,
            targets,
            spec: config.spec_of(group, targets).words(env),
            of_variables: directories_of_variables(&config.root, env),
            runtime: None,
        }
    }

    /// How many features are on in only one of this build and the one that made an entry.
    pub(super) fn features_apart(&self, entry: &Entry) -> usize {
        let conditions = self.config.all_conditions.iter();
        let own: BTreeSet<_> = conditions
            .filter_map(|it| it.strip_prefix("features."))
            .collect();
        own.symmetric_difference(&entry.features().collect())
            .count()
    }

    /// The tables for features and profiles that count, as an entry has them.
    pub(super) fn tables(&self) -> String {
        tables_of(self.config, Some(self.group))
    }
}

/// The tables of a group, with all features and the profile if the command has run a build script.
pub(super) fn tables_of(config: &Config, group: Option<&GroupConfig>) -> String {
    let of_group = group.into_iter().flat_map(|group| &group.conditions);
    let of_script = config
        .all_conditions
        .iter()
        .filter(|_| config.is_from_script);
    let names: BTreeSet<_> = of_script.chain(of_group).map(String::as_str).collect();
    Vec::from_iter(names).join(".")
}

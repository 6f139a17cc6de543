//! What an author should know of a prebuilt directory, apart from a build that it misses.

use std::path::PathBuf;

use super::entry::Entry;
use super::lookup::{Prebuilt, miss};
use super::record::RECORD;
use super::review::{Finding, change_of_files, review};
use super::stored::read_output;
use super::wanted::Wanted;
use crate::config::{Config, GroupConfig, Request, join};
use crate::error::{Problem, Result};
use crate::sys::{Env, fs};

impl Prebuilt {
    /// A problem for each entry that is stale, whichever host and features it is for. It adds to
    /// `warnings` those that serve fewer users than they might. It fails if a stored file is damaged.
    pub(crate) fn stale_entries(
        &self,
        config: &Config,
        request: &Request,
        env: &Env,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<Problem>> {
        let mut problems = Vec::new();
        for entry in &self.entries {
            let name = fs::shown(&self.directory.join(&entry.directory), &config.root);
            let mut reasons = Vec::from_iter(change_of_files(entry, config));
            match review(entry, config, request, env) {
                Some(Finding::Stale(reason) | Finding::TooNew(reason)) => reasons.push(reason),
                Some(Finding::Narrow(reason)) => warnings.push(narrowness_warning(&name, &reason)),
                None if entry.is_migrated => warnings.push(format!(
                    "{name} was made by a release that recorded fewer of its inputs; run `prebuild` \
                     again with the flags that made it"
                )),
                None => {}
            }
            problems.extend(
                reasons
                    .iter()
                    .map(|reason| Problem::new(format!("{name} is stale: {reason}"))),
            );
            for output in entry.outputs.keys() {
                read_output(&self.directory, entry, output)?;
            }
        }
        Ok(problems)
    }

    /// The problem of a library that has no entry for the major version of its `min-hip`.
    pub(crate) fn lack_of_oldest_runtime(&self, group: &GroupConfig) -> Option<Problem> {
        let stated = group.settings.min_hip.as_ref()?;
        let mut entries = self
            .entries
            .iter()
            .filter(|entry| entry.group == group.name);
        let oldest = entries.try_fold(u32::MAX, |oldest, entry| {
            Some(oldest.min(entry.hip_major()?))
        })?;
        if oldest <= stated.value.major() || oldest == u32::MAX {
            return None;
        }
        let cause = format!(
            "`min-hip` is {}, and the stored library `{}` needs HIP {oldest}",
            stated.value, group.name
        );
        let fix = format!(
            "run `prebuild` beside HIP {} too, or raise `min-hip`",
            stated.value.major()
        );
        Some(stated.origin.problem(&cause, &fix))
    }

    /// Why the bindings that are stored without any code are not those of a build, if so.
    pub(crate) fn misfit_of_bindings(&self, wanted: &Wanted<'_>) -> Option<Problem> {
        let mut reasons = Vec::new();
        for entry in self.nearest_first(wanted) {
            if entry.code.is_none() {
                reasons.push(change_for_bindings(entry, wanted)?);
            }
        }
        Some(miss(wanted.group, reasons.first()?))
    }

    /// The files that are stored, without the record.
    pub(crate) fn outputs(&self) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        for entry in &self.entries {
            let directory = self.directory.join(&entry.directory);
            paths.extend(entry.outputs.keys().map(|name| directory.join(name)));
        }
        paths
    }

    /// Every file that a user's copy of the package must have, for the entries to serve.
    pub(crate) fn files_to_ship(&self, config: &Config) -> Vec<PathBuf> {
        let mut paths = vec![self.directory.join(RECORD)];
        paths.extend(self.outputs());
        for entry in &self.entries {
            let inputs = entry.files.within_package().inputs.into_keys();
            paths.extend(inputs.map(|path| join(&config.root, path)));
        }
        paths
    }
}

pub(super) fn narrowness_warning(directory: &str, reason: &str) -> String {
    format!("{directory} does not serve all that the manifest asks for: {reason}")
}

/// The first setting that may give a build other bindings than an entry has. Those serve any host
/// and any list of GPUs.
pub(super) fn change_for_bindings(entry: &Entry, wanted: &Wanted<'_>) -> Option<String> {
    let (now, stored) = (&wanted.spec, &entry.spec);
    let mut changes = now
        .code_of_package()
        .changes_since(&stored.code_of_package());
    changes.extend(
        now.coverage_of_any_list()
            .changes_since(&stored.coverage_of_any_list()),
    );
    changes.into_iter().next()
}

//! Changing a prebuilt directory: new entries come, and those that they outdate go.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::check::{change_for_bindings, narrowness_warning};
use super::entry::{BINDINGS, Entry};
use super::files::hash_of_text;
use super::lookup::{Prebuilt, check_fit};
use super::new_entry::entry_of;
use super::record::{self, RECORD};
use super::record_text::text_of;
use super::review::{Finding, change_of_files, review};
use super::wanted::Wanted;
use crate::account::Account;
use crate::compile::InputTracker;
use crate::config::{Config, Request};
use crate::error::Result;
use crate::sys::{Env, fs};

/// This keeps git from converting the line endings of what is stored.
const GIT_ATTRIBUTES: &str = "* -text\n";

/// What one run of `prebuild` does to a directory. Nothing is written before [`Update::write`].
pub(crate) struct Update {
    directory: PathBuf,
    /// Whether it stores GPU code, and not only bindings.
    has_code: bool,
    earlier: Vec<Entry>,
    /// The earlier entries that new ones replace, by their directories, each with the warning if one is due.
    replaced: BTreeMap<String, Option<String>>,
    new: Vec<Entry>,
    /// The content of each file of the new entries.
    contents: BTreeMap<PathBuf, Vec<u8>>,
}

/// What [`Update::write`] did.
#[derive(Debug)]
pub(crate) struct Stored {
    /// The files that it wrote.
    pub(crate) files: Vec<PathBuf>,
    /// The directory as it is now.
    pub(crate) prebuilt: Prebuilt,
    pub(crate) warnings: Vec<String>,
}

impl Update {
    /// Fails if the directory has a record that cannot be read, whose entries would be lost.
    pub(crate) fn start(directory: &Path, has_code: bool) -> Result<Self> {
        Ok(Self {
            directory: directory.to_owned(),
            has_code,
            earlier: record::read(directory)?,
            replaced: BTreeMap::new(),
            new: Vec::new(),
            contents: BTreeMap::new(),
        })
    }

    /// Whether one of the new entries serves a build, which then needs none of its own.
    pub(crate) fn covers(&mut self, wanted: &Wanted<'_>) -> bool {
        let fits = |entry: &&Entry| match &entry.code {
            _ if entry.group != wanted.group.name => false,
            Some(code) => check_fit(entry, code, wanted).is_ok(),
            None => change_for_bindings(entry, wanted).is_none(),
        };
        let Some(entry) = self.new.iter().find(fits) else {
            return false;
        };
        self.replace_earlier(wanted, entry.hip_major());
        true
    }

    /// Adds the entry for a group that has just been built into `out_dir`.
    pub(crate) fn add(
        &mut self,
        account: &Account,
        wanted: &Wanted<'_>,
        tracker: &InputTracker,
        out_dir: &Path,
    ) -> Result<()> {
        let mut entry = entry_of(account, wanted, tracker, self.has_code)?;
        let mut outputs = Vec::new();
        for output in account.outputs.iter().filter(|_| self.has_code) {
            let name = output.rsplit('/').next().unwrap_or(output);
            outputs.push((name, fs::read(&out_dir.join(output))?));
        }
        if let Some(text) = &account.bindings {
            outputs.push((BINDINGS, text.clone().into_bytes()));
        }
        for (name, content) in outputs {
            entry
                .outputs
                .insert(name.to_owned(), hash_of_text(&content));
            let path = self.directory.join(&entry.directory).join(name);
            self.contents.insert(path, content);
        }
        self.replace_earlier(wanted, entry.hip_major());
        self.new.push(entry);
        Ok(())
    }

    /// Whether there is any file to store.
    pub(crate) fn has_files(&self) -> bool {
        !self.contents.is_empty()
    }

    /// Marks the earlier entries for a build that this run serves with `hip_major`.
    fn replace_earlier(&mut self, wanted: &Wanted<'_>, hip_major: Option<u32>) {
        for old in &self.earlier {
            if old.group != wanted.group.name || old.tables != wanted.tables() {
                continue;
            }
            let name = fs::shown(&self.directory.join(&old.directory), &wanted.config.root);
            let is_for_other_runtime = old.hip_major().zip(hip_major).is_some_and(|(a, b)| a != b);
            let is_for_same_host =
                wanted.group.settings.any_host || old.spec.host() == wanted.spec.host();
            if is_for_same_host && !is_for_other_runtime {
                let warning = (old.code.is_some() && !self.has_code).then(|| {
                    format!("the GPU code in {name} is removed, so users need a compiler again")
                });
                self.replaced.insert(old.directory.clone(), warning);
            }
        }
    }

    /// Writes the new entries. The earlier ones stay, unless they are replaced or stale.
    pub(crate) fn write(self, config: &Config, request: &Request, env: &Env) -> Result<Stored> {
        let directory = &self.directory;
        // A run for another host may have written since this one started.
        let earlier = Prebuilt::open(directory)?;
        let mut warnings = Vec::new();
        let mut entries = self.new.clone();
        for old in &earlier.entries {
            if let Some(warning) = self.replaced.get(&old.directory) {
                warnings.extend(warning.clone());
            } else if self.new.iter().all(|new| new.directory != old.directory)
                && self.may_stay(old, config, request, env, &mut warnings)
            {
                entries.push(old.clone());
            }
        }
        entries.sort_by(|a, b| a.directory.cmp(&b.directory));

        // The record comes last. Until then, the old one refuses each file that has been replaced.
        for (path, content) in &self.contents {
            fs::write_if_changed(path, content)?;
        }
        let attributes = directory.join(".gitattributes");
        if !attributes.exists() {
            fs::write_if_changed(&attributes, GIT_ATTRIBUTES.as_bytes())?;
        }
        fs::write_if_changed(&directory.join(RECORD), text_of(&entries).as_bytes())?;

        let prebuilt = Prebuilt {
            directory: directory.clone(),
            entries,
        };
        let kept: BTreeSet<_> = prebuilt.outputs().into_iter().collect();
        for unused in earlier
            .outputs()
            .iter()
            .filter(|path| !kept.contains(*path))
        {
            let _ = std::fs::remove_file(unused);
        }
        for old in &earlier.entries {
            // This fails unless the directory is empty.
            let _ = std::fs::remove_dir(directory.join(&old.directory));
        }
        let mut files: Vec<_> = self.contents.into_keys().collect();
        files.push(directory.join(RECORD));
        Ok(Stored {
            files,
            prebuilt,
            warnings,
        })
    }

    /// Whether an entry for another host or other features still serves any build.
    fn may_stay(
        &self,
        old: &Entry,
        config: &Config,
        request: &Request,
        env: &Env,
        warnings: &mut Vec<String>,
    ) -> bool {
        let name = fs::shown(&self.directory.join(&old.directory), &config.root);
        let change = change_of_files(old, config);
        match change
            .map(Finding::Stale)
            .or_else(|| review(old, config, request, env))
        {
            Some(Finding::Stale(change)) => {
                warnings.push(format!(
                    "{name} is removed, since {change}; if it is still needed, run `prebuild` again \
                     with the flags that made it"
                ));
                return false;
            }
            Some(Finding::TooNew(reason) | Finding::Narrow(reason)) => {
                warnings.push(narrowness_warning(&name, &reason));
            }
            None => {}
        }
        true
    }
}

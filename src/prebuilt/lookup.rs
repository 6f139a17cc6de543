//! Finding the entry that stands in for a group's build, or the reason why there is none.

use std::path::{Path, PathBuf};

use super::files::hash_of;
use super::record::{self, BINDINGS, Entry, RECORD};
use super::settings::{SettingWords, directory_name};
use crate::config::{Config, GroupConfig, join};
use crate::error::{Problem, Result};
use crate::plan::{GroupPlan, LACKED_BY_TOOLCHAIN, Planner};
use crate::sorted::SortedMap;
use crate::sys::{Env, fs};
use crate::target::{Runtime, Target};

/// What a package's prebuilt directory has for one build.
#[derive(Debug, Default)]
pub(crate) struct Prebuilt {
    directory: PathBuf,
    entries: Vec<Entry>,
    /// The groups that need no compile.
    pub(crate) groups: Vec<StoredGroup>,
    /// Why each of the others cannot use what is stored.
    pub(crate) misses: Vec<Problem>,
    /// What the user should know of the entries that are used.
    pub(crate) warnings: Vec<String>,
    /// The bindings of the stubs that have any, by the names of their groups.
    pub(crate) bindings_of_stubs: SortedMap<String, String>,
    /// The files whose change may alter any of that.
    pub(crate) files_read: Vec<PathBuf>,
}

/// A group whose output is stored.
#[derive(Debug)]
pub(crate) struct StoredGroup {
    pub(crate) config: GroupConfig,
    pub(crate) plan: GroupPlan,
    /// The content of each fat binary or of the library, by the name of its file.
    pub(crate) outputs: SortedMap<String, Vec<u8>>,
    pub(crate) bindings: String,
    /// What `verify` knows its bundles by.
    pub(crate) bundles: Vec<String>,
}

impl Prebuilt {
    /// Reads the record in a directory.
    pub(crate) fn open(directory: &Path) -> Result<Self> {
        Ok(Self {
            directory: directory.to_owned(),
            entries: record::read(directory)?,
            // Cargo runs a script every time if it is to watch a path that does not exist.
            files_read: Vec::from_iter(Some(directory.join(RECORD)).filter(|path| path.exists())),
            ..Self::default()
        })
    }

    /// Takes each group out of `config` whose output for these `targets` is stored.
    pub(crate) fn take_groups(
        &mut self,
        config: &mut Config,
        targets: &[Target],
        env: &Env,
    ) -> Result<()> {
        for group in std::mem::take(&mut config.groups) {
            let settings = SettingWords::of(&group, config, targets, env);
            if group.stub.is_none()
                && let Some(entry) = self.entry_for(&group, &settings, config)
            {
                self.warnings.extend(warnings_of(&entry));
                let stored = self.load(group, &entry, config)?;
                self.groups.push(stored);
            } else {
                config.groups.push(group);
            }
        }
        Ok(())
    }

    /// Finds the bindings of each stub. Any entry will do that was made from the same code.
    pub(crate) fn find_bindings_of_stubs(&mut self, config: &Config, env: &Env) -> Result<()> {
        for group in config.groups.iter().filter(|group| group.stub.is_some()) {
            let settings = SettingWords::of(group, config, &[], env).for_any_destination();
            let fits = |entry: &&Entry| {
                entry.group == group.name
                    && entry.settings.for_any_destination() == settings
                    && entry.files.first_change(&config.root).is_none()
            };
            if let Some(entry) = self.entries.iter().find(fits).cloned()
                && entry.outputs.contains_key(BINDINGS)
            {
                self.watch(&entry, &config.root);
                let text = bindings_in(&self.output(&entry, BINDINGS)?);
                self.bindings_of_stubs.insert(group.name.clone(), text);
            }
        }
        Ok(())
    }

    /// The entry that has the output of a group with these settings. If there is none, this notes
    /// why not.
    fn entry_for(
        &mut self,
        group: &GroupConfig,
        settings: &SettingWords,
        config: &Config,
    ) -> Option<Entry> {
        let root = &config.root;
        let nearest = self.nearest_entry(group, config, |entry| {
            settings.changes_since(&entry.settings)
        });
        let Some(entry) = nearest.cloned() else {
            self.add_miss(group, "there is none");
            return None;
        };
        // One with only bindings is no stand-in for a build, and so is never missed.
        if !entry.has_code() {
            return None;
        }
        self.watch(&entry, root);
        let changes = settings.changes_since(&entry.settings).into_iter();
        let Some(change) = changes.chain(entry.files.first_change(root)).next() else {
            return Some(entry);
        };
        self.add_miss(group, &change);
        None
    }

    /// The entry that was most likely meant for this build of a group: the one with the fewest
    /// `changes`, and among equals the one that `prebuild` would replace.
    fn nearest_entry(
        &self,
        group: &GroupConfig,
        config: &Config,
        changes: impl Fn(&Entry) -> Vec<String>,
    ) -> Option<&Entry> {
        let directory = directory_name(group, config);
        let of_group = self
            .entries
            .iter()
            .filter(|entry| entry.group == group.name);
        of_group.min_by_key(|entry| (changes(entry).len(), entry.directory != directory))
    }

    /// What the author should know of all that is stored.
    #[cfg(feature = "cli")]
    pub(crate) fn warnings_of_all_entries(&self) -> Vec<String> {
        self.entries.iter().flat_map(warnings_of).collect()
    }

    fn add_miss(&mut self, group: &GroupConfig, reason: &str) {
        let message = format!(
            "the group `{}` cannot use prebuilt output: {reason}",
            group.name
        );
        let help = "the package's author can store it with `cargo hip-build prebuild`; \
                    HIPBUILD_PREBUILT=0 always compiles";
        self.misses.push(Problem::new(message).with_help(help));
    }

    /// Notes the files that an entry depends on, and those that it holds.
    fn watch(&mut self, entry: &Entry, root: &Path) {
        let inputs = entry.files.read.keys().map(|path| join(root, path));
        let directory = self.directory.join(&entry.directory);
        let outputs = entry.outputs.keys().map(|name| directory.join(name));
        self.files_read
            .extend(inputs.chain(outputs).filter(|path| path.exists()));
    }

    fn load(&self, group: GroupConfig, entry: &Entry, config: &Config) -> Result<StoredGroup> {
        let mut outputs = SortedMap::new();
        for name in entry.outputs.keys() {
            outputs.insert(name.clone(), self.output(entry, name)?);
        }
        let bindings = outputs.remove(BINDINGS).unwrap_or_default();
        Ok(StoredGroup {
            plan: plan_of(&group, entry, config),
            config: group,
            outputs,
            bindings: bindings_in(&bindings),
            bundles: entry.bundles.clone(),
        })
    }

    /// The content of a stored file, which must be as it was written.
    fn output(&self, entry: &Entry, name: &str) -> Result<Vec<u8>> {
        let path = self.directory.join(&entry.directory).join(name);
        if !path.exists() {
            return Err(record::damaged(&path, "is missing"));
        }
        let content = fs::read(&path)?;
        if hash_of(&content) != entry.outputs[name] {
            return Err(record::damaged(&path, "is damaged"));
        }
        Ok(content)
    }

    /// For each entry that was made from other files than the package has now, what has changed.
    #[cfg(feature = "cli")]
    pub(crate) fn stale_entries(&self, root: &Path) -> Result<Vec<Problem>> {
        let mut problems = Vec::new();
        for entry in &self.entries {
            if let Some(change) = entry.files.first_change(root) {
                let directory = fs::shown(&self.directory.join(&entry.directory), root);
                problems.push(Problem::new(format!("{directory} is stale: {change}")));
            }
            for name in entry.outputs.keys() {
                self.output(entry, name)?;
            }
        }
        Ok(problems)
    }

    /// Why nothing that is stored fits a group, if that is so. Bindings alone fit any destination.
    #[cfg(feature = "cli")]
    pub(crate) fn misfit(
        &self,
        group: &GroupConfig,
        config: &Config,
        targets: &[Target],
        env: &Env,
    ) -> Option<Problem> {
        let settings = SettingWords::of(group, config, targets, env);
        let changes = |entry: &Entry| {
            if entry.has_code() {
                return settings.changes_since(&entry.settings);
            }
            let stored = entry.settings.for_any_destination();
            settings.for_any_destination().changes_since(&stored)
        };
        let reason = match self.nearest_entry(group, config, changes) {
            Some(entry) => changes(entry).into_iter().next()?,
            None => "there is none".into(),
        };
        Some(Problem::new(format!(
            "the group `{}` cannot use prebuilt output: {reason}",
            group.name
        )))
    }
}

/// A warning for each optional target that the toolchain of an entry's author lacked.
fn warnings_of(entry: &Entry) -> Vec<String> {
    let mut warnings = Vec::new();
    for left_out in &entry.left_out {
        if left_out.reason == LACKED_BY_TOOLCHAIN {
            warnings.push(format!(
                "the prebuilt group `{}` has no code for the optional target {}; \
                 HIPBUILD_PREBUILT=0 compiles with your own toolchain",
                entry.group, left_out.target
            ));
        }
    }
    warnings
}

/// The text of stored bindings, whose line endings git may have converted.
fn bindings_in(content: &[u8]) -> String {
    String::from_utf8_lossy(content).replace("\r\n", "\n")
}

/// The plan that an entry was built by.
fn plan_of(group: &GroupConfig, entry: &Entry, config: &Config) -> GroupPlan {
    let images_of = |source: &str| entry.images.get(source).cloned().unwrap_or_default();
    // Without targets, this has the names and the paths, and nothing that needs a toolchain.
    let mut plan = Planner::new(config, &[]).plan(group, None);
    if let Some(version) = entry.min_hip {
        plan.runtime = Runtime::new(version).on_windows(config.is_for_windows());
    }
    plan.images = images_of("");
    plan.left_out.clone_from(&entry.left_out);
    for source in &mut plan.sources {
        source.images = images_of(if group.kind.is_library() {
            ""
        } else {
            &source.name
        });
    }
    plan
}

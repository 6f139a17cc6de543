//! Writing the output of groups into a prebuilt directory.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::files::{PackageFiles, hash_of};
use super::record::{self, BINDINGS, Entry, RECORD};
use super::settings::{SettingWords, directory_name};
use crate::compile::Inputs;
use crate::config::{Config, GroupConfig, join};
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::plan::GroupPlan;
use crate::sorted::{Order, SortedMap, SortedSet};
use crate::sys::{Env, fs};
use crate::target::Target;

/// This keeps git from converting the line endings of what is stored.
const GIT_ATTRIBUTES: &str = "* -text\n";

/// A group that has just been built.
pub(crate) struct GroupToStore<'a> {
    pub(crate) config: &'a GroupConfig,
    pub(crate) plan: &'a GroupPlan,
    /// Its fat binaries or its library. There are none if only the bindings are stored.
    pub(crate) outputs: Option<Vec<PathBuf>>,
    pub(crate) bindings: Option<&'a str>,
    pub(crate) bundles: &'a [String],
    pub(crate) inputs: &'a [Arc<Inputs>],
    /// The files that the link of its host code read.
    pub(crate) linked_files: &'a [PathBuf],
    /// The directories in which its sources look for headers.
    pub(crate) include_directories: Vec<PathBuf>,
}

/// What [`store`] did.
#[derive(Debug)]
pub(crate) struct Stored {
    /// The files that it wrote.
    pub(crate) files: Vec<PathBuf>,
    pub(crate) warnings: Vec<String>,
}

/// Stores these groups in `directory`, in place of their earlier builds for the same host, features
/// and profile. Other entries stay, unless they are stale.
pub(crate) fn store(
    directory: &Path,
    groups: &[GroupToStore<'_>],
    config: &Config,
    targets: &[Target],
    env: &Env,
) -> Result<Stored> {
    let earlier = earlier_entries(directory)?;
    let mut contents = SortedMap::new();
    let mut entries = Vec::new();
    for group in groups {
        let mut entry = entry_of(group, config)?;
        entry.settings = SettingWords::of(group.config, config, targets, env);
        for (name, content) in outputs_of(group)? {
            entry.outputs.insert(name.clone(), hash_of(&content));
            contents.insert(directory.join(&entry.directory).join(name), content);
        }
        entries.push(entry);
    }

    let mut warnings = Vec::new();
    for old in &earlier {
        let name = fs::shown(&directory.join(&old.directory), &config.root);
        if let Some(new) = entries.iter().find(|new| new.directory == old.directory) {
            if old.has_code() && !new.has_code() {
                warnings.push(format!(
                    "the GPU code in {name} is removed, so users need a compiler again"
                ));
            }
            continue;
        }
        if config.groups.iter().all(|group| group.name != old.group) {
            continue;
        }
        match old.files.first_change(&config.root) {
            None => entries.push(old.clone()),
            Some(change) => warnings.push(format!(
                "{name} is removed, since {change}; run `prebuild` again with the flags that made it"
            )),
        }
    }
    entries.order_by(|a, b| a.directory.cmp(&b.directory));

    // The record comes last. Until then, the old one refuses each file that has been replaced.
    for (path, content) in &contents {
        fs::write_if_changed(path, content)?;
    }
    let attributes = directory.join(".gitattributes");
    if !attributes.exists() {
        fs::write_if_changed(&attributes, GIT_ATTRIBUTES.as_bytes())?;
    }
    fs::write_if_changed(
        &directory.join(RECORD),
        record::text_of(&entries).as_bytes(),
    )?;
    remove_unused_files(directory, &earlier, &entries);

    let mut files: Vec<_> = contents.into_keys().collect();
    files.push(directory.join(RECORD));
    Ok(Stored { files, warnings })
}

/// The entries that the directory has. A damaged record is replaced, but a newer one is an error,
/// and so is a file of that name that we have not written.
fn earlier_entries(directory: &Path) -> Result<Vec<Entry>> {
    let path = directory.join(RECORD);
    let content = std::fs::read(&path).unwrap_or_default();
    let text = String::from_utf8_lossy(&content);
    match record::read(directory) {
        Ok(entries) => Ok(entries),
        Err(error) if record::newer_format(&text).is_some() => Err(error),
        Err(_) if text.is_empty() || text.contains(record::HEADING) => Ok(Vec::new()),
        Err(_) => {
            let problem = Problem::new(format!("{} is not a record of `prebuild`", path.display()))
                .with_help("move that file, or name another directory in `prebuilt`");
            Err(Error::new(ErrorKind::Config, problem))
        }
    }
}

/// The entry of a group, without its settings and its outputs.
fn entry_of(group: &GroupToStore<'_>, config: &Config) -> Result<Entry> {
    let mut entry = Entry {
        group: group.config.name.clone(),
        directory: directory_name(group.config, config),
        files: package_files(group, &config.root)?,
        ..Entry::default()
    };
    if group.outputs.is_none() {
        return Ok(entry);
    }
    let plan = group.plan;
    entry.min_hip = Some(plan.min_hip());
    entry.left_out.clone_from(&plan.left_out);
    entry.bundles = group.bundles.to_vec();
    if plan.is_library() {
        entry.images.insert(String::new(), plan.images_of_library());
        return Ok(entry);
    }
    entry.images.insert(String::new(), plan.images().to_vec());
    for source in plan.sources() {
        entry
            .images
            .insert(source.name().to_owned(), source.images().to_vec());
    }
    Ok(entry)
}

/// The name and the content of each file to store for a group.
fn outputs_of(group: &GroupToStore<'_>) -> Result<Vec<(String, Vec<u8>)>> {
    let mut outputs = Vec::new();
    for path in group.outputs.iter().flatten() {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        outputs.push((name.into_owned(), fs::read(path)?));
    }
    if let Some(text) = group.bindings {
        outputs.push((BINDINGS.to_owned(), text.into()));
    }
    Ok(outputs)
}

/// The files of the package at `root` that a group's output depends on. Those of the toolchain and
/// of other installed libraries are not among them, since a user need not have those.
fn package_files(group: &GroupToStore<'_>, root: &Path) -> Result<PackageFiles> {
    let is_own = |path: &Path| {
        let is_our_header = path.iter().any(|part| part == ".hip-build");
        path.starts_with(root) && !is_our_header
    };
    let mut read: SortedSet<_> = group
        .config
        .sources
        .iter()
        .map(|source| source.path.clone())
        .collect();
    read.extend(group.config.flag_files().cloned());
    read.extend(group.config.settings.link_flags.named_files(root));
    read.extend(group.linked_files.iter().cloned());
    let mut searched: SortedSet<_> = group
        .include_directories
        .iter()
        .map(PathBuf::as_path)
        .collect();
    let mut names = SortedSet::new();
    let mut probed = SortedSet::new();
    for inputs in group.inputs {
        probed.extend(&inputs.probed_names);
        for file in inputs.own_files.iter().filter(|file| is_own(&file.path)) {
            read.insert(file.path.clone());
            searched.extend(file.path.parent());
            names.extend(
                file.likely_includes()
                    .iter()
                    .map(|header| header.name.clone()),
            );
        }
    }
    // An `#include` of a macro names no header in the text, so any name counts by which a file that
    // was read can be reached.
    for directory in &searched {
        let below = read
            .iter()
            .filter_map(|path| path.strip_prefix(directory).ok());
        names.extend(below.map(fs::text));
    }
    // A forced include is first looked for in the package's directory.
    let forced = group
        .config
        .settings
        .force_include
        .iter()
        .map(|header| join(root, &header.value));
    let mut candidates: SortedSet<_> = forced.collect();
    for directory in searched {
        candidates.extend(
            names
                .iter()
                .chain(probed.iter().copied())
                .map(|name| join(directory, name)),
        );
        read.extend(
            probed
                .iter()
                .map(|name| join(directory, name))
                .filter(|path| path.is_file()),
        );
    }

    let relative = |path: &Path| {
        fs::shown(
            &fs::normalized(path.strip_prefix(root).unwrap_or(path)),
            Path::new(""),
        )
    };
    let mut files = PackageFiles::default();
    for path in read.iter().filter(|path| is_own(path)) {
        files.read.insert(relative(path), hash_of(&fs::read(path)?));
    }
    candidates.retain(|path| is_own(path) && !path.exists());
    files.absent = candidates.iter().map(|path| relative(path)).collect();
    Ok(files)
}

/// Removes the files that only `earlier` entries have. No other file of the directory is touched.
fn remove_unused_files(directory: &Path, earlier: &[Entry], entries: &[Entry]) {
    for old in earlier {
        let kept = entries
            .iter()
            .find(|entry| entry.directory == old.directory);
        for name in old.outputs.keys() {
            if !kept.is_some_and(|entry| entry.outputs.contains_key(name)) {
                let _ = std::fs::remove_file(directory.join(&old.directory).join(name));
            }
        }
        // This fails unless the directory is empty.
        let _ = std::fs::remove_dir(directory.join(&old.directory));
    }
}

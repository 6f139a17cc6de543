//! Watching for a new header that a compile would find, in place of another or where it found none.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::list::WatchList;
use crate::account::{GroupInputs, HeaderSearch, Place};
use crate::compile::Untracked;
use crate::config::flags::FlagKind;
use crate::config::{GroupConfig, join};
use crate::cxx::has_include;
use crate::sys::fs;

/// The number of dangling links beyond which a busy directory is watched like any other. Thousands
/// of names in each of thousands of directories would else take millions.
const MOST_LINKS: usize = 5_000;

/// Has Cargo notice a new header that would change a group, whether that is compiled or stored.
///
/// `of_machine` are the directories that its account leaves out: the toolchain's and the variables'.
pub(super) fn watch_headers(
    group: &GroupConfig,
    inputs: &GroupInputs,
    root: &Path,
    of_machine: Vec<PathBuf>,
    list: &mut WatchList,
) {
    let mut search = inputs.search.clone();
    // An account always has the package's directory, for the sake of forced includes. Without
    // links, to watch it would rerun the script of every crate.
    if list.number_of_links().is_none() && !searches_root(group, inputs, root) {
        search.directories.retain(|directory| directory != root);
        for name in forced_includes(group) {
            list.file(&join(root, name));
        }
    }
    let compiled = inputs.read.iter().filter(|input| !input.is_linked);
    let beside = compiled.filter_map(|input| input.file.path.parent());
    search.directories.extend(beside.map(Path::to_owned));
    search.directories.extend(of_machine);

    let mut reasons = inputs.unknowable.iter();
    if reasons.any(|(_, reason)| matches!(reason, Untracked::AsksForAnyFile(_))) {
        for directory in &search.directories {
            if directory != root || searches_root(group, inputs, root) {
                list.tree(directory, usize::MAX);
            }
        }
        search.names.extend(names_that_leave(group, inputs));
    }
    watch_search(search, list);
}

/// Has Cargo notice a new file with one of the names in one of the directories.
pub(super) fn watch_search(mut search: HeaderSearch, list: &mut WatchList) {
    search.names.retain(|name| {
        let is_absolute = Path::new(name).is_absolute();
        if is_absolute {
            list.file(Path::new(name));
        }
        !is_absolute
    });
    search.for_each_directory(&mut |directory, entries| watch_entries(directory, entries, list));
}

/// Watches for some entries of one directory.
fn watch_entries(directory: &Path, entries: &BTreeSet<OsString>, list: &mut WatchList) {
    if list.needs_no_watch(&fs::resolved(directory)) {
        return;
    }
    let has_links_to_spare = list
        .number_of_links()
        .is_some_and(|links| links + entries.len() <= MOST_LINKS);
    if has_links_to_spare && directory.is_dir() && list.surroundings.is_busy(directory) {
        for entry in entries {
            list.file(&directory.join(entry));
        }
    } else {
        list.entries(directory);
    }
}

/// Whether an `#include` may look in the package's own directory.
fn searches_root(group: &GroupConfig, inputs: &GroupInputs, root: &Path) -> bool {
    let of_setting = group.settings.include.iter().map(|it| it.value.as_str());
    let mut named: Vec<_> = of_setting.collect();
    for flag in group.all_flags() {
        if let FlagKind::IncludeDirectory | FlagKind::QuoteDirectory = flag.kind {
            named.push(flag.value());
        }
    }
    named.iter().any(|name| join(root, name) == root)
        || inputs.paths().any(|path| path.parent() == Some(root))
}

/// The names of the headers that a group's sources are made to begin with.
fn forced_includes(group: &GroupConfig) -> BTreeSet<&str> {
    let of_setting = group.settings.precompile.iter();
    let of_setting = of_setting.chain(&group.settings.force_include);
    let mut names: BTreeSet<_> = of_setting.map(|name| name.value.as_str()).collect();
    for flag in group.all_flags() {
        if flag.kind == FlagKind::ForcedInclude {
            names.insert(flag.value());
        }
    }
    names
}

/// The names in a group's files and macros that lead out of the directory in which they are tried.
fn names_that_leave(group: &GroupConfig, inputs: &GroupInputs) -> Vec<String> {
    let mut texts = Vec::new();
    for input in &inputs.read {
        if !input.is_linked && !matches!(input.place, Place::Installed | Place::HipBuild(_)) {
            texts.push(input.file.text.bytes());
        }
    }
    let of_flags = group.all_flags().flat_map(|flag| &flag.values);
    let macros = group.settings.defines.values().chain(of_flags);
    texts.extend(macros.map(String::as_bytes));
    let names = texts.into_iter().flat_map(has_include::paths_that_leave);
    names.collect()
}

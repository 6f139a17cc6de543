//! Watching the toolchains of a build, and the places of one that the build had to do without.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::headers::watch_search;
use super::list::WatchList;
use super::symlinks::watch_links_to;
use crate::account::HeaderSearch;
use crate::config::Host;
use crate::sys::fs;
use crate::toolchain::{Places, Toolchain};

/// Watches the files of a toolchain, the ways to them, and for a new configuration file.
pub(super) fn watch_toolchain(toolchain: &Toolchain, host: &Host, list: &mut WatchList) {
    watch_links_to(&[toolchain.named_paths(), toolchain.files()].concat(), list);
    for file in toolchain.files() {
        // A package manager gives a file the date of its package, so an update shows only in the
        // directory, or in that the old file is gone.
        let resolved = fs::resolved(&file);
        if let Some(directory) = resolved.parent()
            && !list.surroundings.is_busy(directory)
        {
            list.where_cheap(|list| list.entries(directory));
        }
        list.path(resolved);
        list.path(file);
    }

    let compiler = &toolchain.compiler;
    let configuration = HeaderSearch {
        names: BTreeSet::from_iter(compiler.configuration_names(host)),
        directories: BTreeSet::from_iter(compiler.configuration_directories.clone()),
        ..HeaderSearch::default()
    };
    list.where_cheap(|list| {
        watch_search(configuration, list);
        // Clang takes the C++ library of the newest GCC.
        if let Some(directory) = compiler.directory_of_gccs() {
            list.entries(directory);
        }
        // Clang names many directories that never come to exist. Once they are dealt with here,
        // the watch for new headers does not insist on them.
        let is_missing = |path: &&PathBuf| path.has_root() && !path.exists();
        for directory in compiler.include_directories.iter().filter(is_missing) {
            list.entries(directory);
        }
    });
}

/// Watches for the installation of compiler-rt, which lies among the compiler's own libraries.
pub(super) fn watch_compiler_rt(toolchain: &Toolchain, list: &mut WatchList) {
    let libraries = toolchain.compiler.resource_directory.join("lib");
    list.where_cheap(|list| list.tree(&libraries, 2));
}

/// Watches the places in which a new toolchain would be found.
pub(super) fn watch_places(places: &Places, list: &mut WatchList) {
    list.where_cheap(|list| {
        // `PATH` may have `target/debug`. On Windows, Cargo itself puts it there.
        for file in &places.files {
            if !list.surroundings.is_built(file) {
                list.file(file);
            }
        }
        for directory in &places.directories {
            if !list.surroundings.is_built(directory) {
                list.entries(directory);
            }
        }
    });
}

//! The paths whose change must rerun a build script.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Session;
use crate::compile::Inputs;
use crate::config::join;
use crate::plan::Cookbook;
use crate::sys::fs;

/// The files that compiles read, but for those that the build script itself writes.
pub(super) fn files_in<'a>(inputs: impl Iterator<Item = &'a Arc<Inputs>>, session: &Session<'_>) -> Vec<PathBuf> {
    let paths: BTreeSet<_> = inputs.flat_map(|inputs| &inputs.files).map(|file| file.path.as_os_str()).collect();
    paths.into_iter().map(PathBuf::from).filter(|path| !path.starts_with(&session.workspace.out_dir)).collect()
}

/// Those files, the manifest, the toolchain, and the folders in which a new source or header would count.
pub(super) fn paths(session: &Session<'_>, cookbooks: &[Cookbook<'_>], files: Vec<PathBuf>) -> BTreeSet<PathBuf> {
    let Session { config, workspace, .. } = session;
    let out_dir = fs::resolved(&workspace.out_dir);
    let written: Vec<_> =
        [out_dir.clone()].into_iter().chain(config.machine.cache_folder.as_deref().map(fs::resolved)).collect();
    // Cargo watches a folder with all below it. One that is missing, or that builds write to, reruns the script for ever.
    let can_watch = |folder: &Path| {
        let real = fs::resolved(folder);
        let holds_output = written.iter().any(|it| it.starts_with(&real)) || real.join("target/CACHEDIR.TAG").exists();
        folder.is_dir() && !holds_output && !real.starts_with(&out_dir)
    };

    let mut paths: BTreeSet<_> = files.into_iter().collect();
    paths.extend(config.manifest.iter().map(|manifest| manifest.path().to_owned()));
    paths.extend(session.toolchains.values().flat_map(crate::toolchain::Toolchain::files));
    // Flags can name include folders too. One outside the package may be as large as a whole ROCm.
    let of_flags = cookbooks.iter().flat_map(Cookbook::include_folders).filter(|it| it.starts_with(&config.root));
    paths.extend(of_flags.filter(|folder| can_watch(folder) && !session.is_toolchain_file(folder)));
    for group in &config.groups {
        let include =
            group.settings.include.iter().filter(|_| group.stub.is_none()).map(|it| join(&config.root, &it.value));
        let folders = group.folders.iter().cloned().chain(include);
        paths.extend(folders.filter(|folder| can_watch(folder)));
        let sources = group.sources.iter().map(|source| &source.path);
        paths.extend(sources.filter(|path| path.is_file() && !path.starts_with(&workspace.out_dir)).cloned());
    }
    paths
}

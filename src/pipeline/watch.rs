//! The paths whose change must rerun a build script.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Session, symlinks};
use crate::compile::Inputs;
use crate::config::{is_build_script, join};
use crate::plan::Cookbook;
use crate::sys::fs;

/// The folders that a build writes to, with their links resolved.
pub(super) struct BuildOutput {
    out_dir: PathBuf,
    cache: Option<PathBuf>,
}

impl BuildOutput {
    pub(super) fn new(out_dir: &Path, cache: Option<&Path>) -> Self {
        Self { out_dir: fs::resolved(out_dir), cache: cache.map(fs::resolved) }
    }

    /// Cargo watches a folder with all below it. One that is missing, or that builds write to, reruns the script for ever.
    pub(super) fn can_watch(&self, folder: &Path) -> bool {
        let resolved = fs::resolved(folder);
        folder.is_dir() && !self.overlaps(&resolved) && !resolved.join("target/CACHEDIR.TAG").exists()
    }

    /// Whether a path without links holds one of these folders, or lies in the output folder.
    pub(super) fn overlaps(&self, resolved: &Path) -> bool {
        self.out_dir.starts_with(resolved)
            || resolved.starts_with(&self.out_dir)
            || self.cache.as_ref().is_some_and(|cache| cache.starts_with(resolved))
    }
}

/// The files that compiles read, but for those that the build script itself writes.
pub(super) fn files_in<'a>(inputs: impl Iterator<Item = &'a Arc<Inputs>>, session: &Session<'_>) -> Vec<PathBuf> {
    let paths: BTreeSet<_> = inputs.flat_map(|inputs| &inputs.files).map(|file| file.path.as_os_str()).collect();
    paths.into_iter().map(PathBuf::from).filter(|path| !path.starts_with(&session.workspace.out_dir)).collect()
}

/// Those files, the manifest, the toolchain, and the folders in which a new source or header would count.
pub(super) fn paths(session: &Session<'_>, cookbooks: &[Cookbook<'_>], files: Vec<PathBuf>) -> BTreeSet<PathBuf> {
    let Session { config, workspace, .. } = session;
    let output = BuildOutput::new(&workspace.out_dir, config.machine.cache_folder.as_deref());

    let mut paths: BTreeSet<_> = files.into_iter().collect();
    paths.extend(config.manifest.iter().map(|manifest| manifest.path().to_owned()));
    paths.extend(session.toolchains.values().flat_map(crate::toolchain::Toolchain::files));
    // Only Cargo has a use for these, and finding them takes a walk of each folder.
    if is_build_script(session.env) {
        let named: Vec<_> = session.toolchains.values().flat_map(crate::toolchain::Toolchain::named_paths).collect();
        paths.extend(symlinks::paths_to_watch(&named, &output));
    }
    // Flags can name include folders too. One outside the package may be as large as a whole ROCm.
    let of_flags = cookbooks.iter().flat_map(Cookbook::include_folders).filter(|it| it.starts_with(&config.root));
    paths.extend(of_flags.filter(|folder| output.can_watch(folder) && !session.is_toolchain_file(folder)));
    for group in &config.groups {
        let include =
            group.settings.include.iter().filter(|_| group.stub.is_none()).map(|it| join(&config.root, &it.value));
        let folders = group.folders.iter().cloned().chain(include);
        paths.extend(folders.filter(|folder| output.can_watch(folder)));
        let sources = group.sources.iter().map(|source| &source.path);
        paths.extend(sources.filter(|path| path.is_file() && !path.starts_with(&workspace.out_dir)).cloned());
    }
    paths
}

//! The paths whose change must rerun a build script.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::build_output::BuildOutput;
use super::prepared::PreparedBuild;
use super::symlinks;
use crate::compile::{GroupSetup, Inputs};
use crate::config::{is_build_script, join};

/// The files that compiles and their flags read, but for those that the build script itself writes.
pub(super) fn files_in<'a>(
    inputs: impl Iterator<Item = &'a Arc<Inputs>>,
    build: &PreparedBuild<'_>,
) -> Vec<PathBuf> {
    let mut paths = BTreeSet::new();
    let mut seen = BTreeSet::new();
    for inputs in inputs.filter(|inputs| seen.insert(inputs.id)) {
        paths.extend(inputs.files.iter().map(|file| file.path.as_os_str()));
    }
    for group in build
        .config
        .groups
        .iter()
        .filter(|group| group.stub.is_none())
    {
        paths.extend(group.flag_files().map(|path| path.as_os_str()));
    }
    paths
        .into_iter()
        .map(PathBuf::from)
        .filter(|path| !path.starts_with(&build.output.out_dir))
        .collect()
}

/// Those files, the manifest, the toolchain, and the directories in which a new source or header
/// would count.
pub(super) fn paths(
    build: &PreparedBuild<'_>,
    setups: &[GroupSetup<'_>],
    files: Vec<PathBuf>,
) -> BTreeSet<PathBuf> {
    let PreparedBuild { config, output, .. } = build;
    let written = BuildOutput::new(&output.out_dir, config.machine.cache_directory.as_deref());

    let mut paths: BTreeSet<_> = files.into_iter().collect();
    paths.extend(
        config
            .manifest
            .iter()
            .map(|manifest| manifest.path().to_owned()),
    );
    paths.extend(
        build
            .toolchains
            .values()
            .flat_map(crate::toolchain::Toolchain::files),
    );
    // Only Cargo has a use for these, and finding them takes a walk of each directory.
    if is_build_script(build.env) {
        let named: Vec<_> = build
            .toolchains
            .values()
            .flat_map(crate::toolchain::Toolchain::named_paths)
            .collect();
        paths.extend(symlinks::paths_to_watch(&named, &written));
    }
    // Flags can name include directories too. One outside the package may be as large as a whole
    // ROCm.
    let of_flags = setups
        .iter()
        .flat_map(GroupSetup::include_directories)
        .filter(|it| it.starts_with(&config.root));
    paths.extend(
        of_flags.filter(|directory| {
            written.can_watch(directory) && !build.is_toolchain_file(directory)
        }),
    );
    for group in &config.groups {
        let include = group
            .settings
            .include
            .iter()
            .filter(|_| group.stub.is_none())
            .map(|it| join(&config.root, &it.value));
        let directories = group.directories.iter().cloned().chain(include);
        paths.extend(directories.filter(|directory| written.can_watch(directory)));
        let sources = group.sources.iter().map(|source| &source.path);
        paths.extend(
            sources
                .filter(|path| path.is_file() && !path.starts_with(&output.out_dir))
                .cloned(),
        );
    }
    paths
}

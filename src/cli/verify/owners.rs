//! Which of a package's groups a bundle in a file came from, and so which GPUs it has to serve.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::declared;
use crate::bundle::Bundle;
use crate::config::{Config, GroupConfig};
use crate::sys::{Digest, fs};
use crate::target::{HipVersion, Target};
use crate::verify::Summary;

/// A group that is compiled, with the marks by which its bundles are known.
pub(super) struct Owner {
    pub(super) name: String,
    pub(super) gpus: Vec<Target>,
    pub(super) min_hip: HipVersion,
    /// The hashes of the bundles that builds have left on disk.
    built: Vec<Digest>,
    /// The kernels that its sources declare.
    kernels: BTreeSet<String>,
}

impl Owner {
    pub(super) fn new(
        group: &GroupConfig,
        root: &Path,
        gpus: &[Target],
        min_hip: HipVersion,
        out_dirs: &[PathBuf],
    ) -> Self {
        let files = out_dirs
            .iter()
            .flat_map(|directory| fs::newest_first(&directory.join(&group.name), ""));
        let hash = |file: PathBuf| Some(digest(&Bundle::parse(&std::fs::read(file).ok()?).ok()?));
        Self {
            name: group.name.clone(),
            gpus: gpus
                .iter()
                .filter(|gpu| group.builds_for(gpu))
                .cloned()
                .collect(),
            min_hip,
            built: files
                .filter(|file| file.extension().is_some_and(|it| it == "hipfb"))
                .filter_map(hash)
                .collect(),
            kernels: declared::kernels_of(group, root),
        }
    }
}

/// The groups that built these very bytes; or else those that declare all its kernels; or none.
pub(super) fn owners_of<'a>(
    owners: &'a [Owner],
    bundle: &Bundle<'_>,
    summary: &Summary,
) -> Vec<&'a Owner> {
    if owners.iter().any(|owner| !owner.built.is_empty()) {
        let digest = digest(bundle);
        let builders: Vec<_> = owners
            .iter()
            .filter(|owner| owner.built.contains(&digest))
            .collect();
        if !builders.is_empty() {
            return builders;
        }
    }
    if owners.is_empty() {
        return Vec::new();
    }
    let names: BTreeSet<_> = summary
        .kernel_names()
        .into_iter()
        .map(declared::name_in_source)
        .collect();
    owners
        .iter()
        .filter(|owner| !names.is_empty() && names.is_subset(&owner.kernels))
        .collect()
}

/// The output directories of this package that `files` may have been made from: `default`, and
/// those around the files.
pub(super) fn out_dirs(config: &Config, files: &[PathBuf], default: PathBuf) -> Vec<PathBuf> {
    let prefix = format!("{}-", config.package);
    // Cargo names the directory after the package and a hash. Another package's name may start with
    // ours.
    let is_ours = |directory: &PathBuf| {
        let name = directory.file_name().unwrap_or_default().to_string_lossy();
        name.strip_prefix(&prefix)
            .is_some_and(|hash| !hash.contains('-'))
    };
    let mut directories = BTreeSet::from([default]);
    for file in files.iter().map(fs::absolute) {
        for directory in file.ancestors().skip(1).take(2) {
            let of_cargo = fs::newest_first(&directory.join("build"), &prefix)
                .into_iter()
                .filter(is_ours);
            directories.extend(
                of_cargo
                    .map(|it| it.join("out"))
                    .chain([directory.to_owned()]),
            );
        }
    }
    directories
        .into_iter()
        .filter(|directory| directory.join("hip_build.rs").is_file())
        .collect()
}

fn digest(bundle: &Bundle<'_>) -> Digest {
    Digest::of_all(bundle.entries().map(|entry| Digest::of(entry.bytes())))
}

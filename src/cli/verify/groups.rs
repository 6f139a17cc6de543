//! Which of a package's groups a bundle in a file came from, and so which GPUs it has to serve.

use std::path::{Path, PathBuf};

use super::declared;
use crate::bundle::{Bundle, identity_of};
use crate::config::{Config, GroupConfig};
use crate::pipeline::RecordedGroup;
use crate::sorted::SortedSet;
use crate::sys::fs;
use crate::target::{HipVersion, Target};
use crate::verify::BundleSummary;

/// A group that is compiled: what its bundles have to meet, and how they are recognised.
pub(super) struct PackageGroup {
    pub(super) name: String,
    pub(super) gpus: Vec<Target>,
    pub(super) min_hip: HipVersion,
    /// The hashes of the bundles that its builds have made.
    built_bundles: Vec<String>,
    /// The kernels that its sources declare.
    declared_kernels: SortedSet<String>,
}

impl PackageGroup {
    /// Reads the group's sources in the package at `root`, and its bundles in `out_dirs`, which
    /// have lost their records, as an artifact of CI may. Of
    /// `gpus`, it keeps those for which the group is built.
    pub(super) fn new(
        group: &GroupConfig,
        root: &Path,
        gpus: &[Target],
        min_hip: HipVersion,
        out_dirs: &[PathBuf],
    ) -> Self {
        let mut built_bundles = Vec::new();
        for out_dir in out_dirs {
            built_bundles.extend(digests_of_bundles_in(&out_dir.join(&group.name)));
        }
        let mut gpus = gpus.to_vec();
        gpus.retain(|gpu| group.builds_for(gpu));
        Self {
            name: group.name.clone(),
            gpus,
            min_hip,
            built_bundles,
            declared_kernels: declared::kernels_of(group, root),
        }
    }

    /// A group of a build's record, which has to serve these `gpus`.
    pub(super) fn recorded(group: &RecordedGroup, gpus: Vec<Target>, min_hip: HipVersion) -> Self {
        Self {
            name: group.name.clone(),
            gpus,
            min_hip,
            built_bundles: group.bundles.clone(),
            declared_kernels: SortedSet::new(),
        }
    }
}

/// The groups from which a bundle may come: those that built these very bytes, or else those that
/// declare all its kernels. There may be none.
pub(super) fn possible_origins<'a>(
    groups: &'a [PackageGroup],
    bundle: &Bundle<'_>,
    summary: &BundleSummary,
) -> Vec<&'a PackageGroup> {
    // Without a package, a large library is spared all hashing and demangling.
    if groups.is_empty() {
        return Vec::new();
    }
    let builders = groups_that_built(groups, bundle);
    if builders.is_empty() {
        groups_that_declare_kernels(groups, summary)
    } else {
        builders
    }
}

fn groups_that_built<'a>(groups: &'a [PackageGroup], bundle: &Bundle<'_>) -> Vec<&'a PackageGroup> {
    // The bundle is hashed only if there is something to compare it with.
    if groups.iter().all(|group| group.built_bundles.is_empty()) {
        return Vec::new();
    }
    let digest = digest_of_bundle(bundle);
    groups
        .iter()
        .filter(|group| group.built_bundles.contains(&digest))
        .collect()
}

/// The groups that declare every kernel of a bundle. A bundle without kernels matches none.
fn groups_that_declare_kernels<'a>(
    groups: &'a [PackageGroup],
    bundle: &BundleSummary,
) -> Vec<&'a PackageGroup> {
    let symbols = bundle.kernel_names();
    if symbols.is_empty() {
        return Vec::new();
    }
    let names: SortedSet<_> = symbols.into_iter().map(declared::name_in_source).collect();
    groups
        .iter()
        .filter(|group| names.difference(&group.declared_kernels).next().is_none())
        .collect()
}

/// The output directories of this package from which `files` may have been made: `default`, and
/// those near the files.
pub(super) fn output_directories(
    config: &Config,
    files: &[PathBuf],
    default: PathBuf,
) -> Vec<PathBuf> {
    let mut directories = SortedSet::from_iter([default]);
    for file in files {
        // A bundle lies one or two levels below its output directory. What Cargo links lies one or
        // two levels below the directory of its profile, such as `target/release`.
        for ancestor in fs::absolute(file).ancestors().skip(1).take(2) {
            directories.insert(ancestor.to_owned());
            directories.extend(build_script_out_dirs(ancestor, &config.package));
        }
    }
    directories.retain(|directory| directory.join("hip_build.rs").is_file());
    directories.into_iter().collect()
}

/// Each `OUT_DIR` that Cargo has given to the build script of `package` for one profile.
fn build_script_out_dirs(profile_directory: &Path, package: &str) -> Vec<PathBuf> {
    let prefix = format!("{package}-");
    let mut out_dirs = Vec::new();
    for directory in fs::newest_first(&profile_directory.join("build"), &prefix) {
        // Cargo names the directory after the package and a hash. If a further hyphen follows, it
        // belongs to another package, whose name starts with ours.
        let name = directory.file_name().unwrap_or_default().to_string_lossy();
        if let Some(hash) = name.strip_prefix(&prefix)
            && !hash.contains('-')
        {
            out_dirs.push(directory.join("out"));
        }
    }
    out_dirs
}

/// The digest of each `.hipfb` file in `directory` that can be read as a bundle.
fn digests_of_bundles_in(directory: &Path) -> Vec<String> {
    let mut digests = Vec::new();
    for file in fs::newest_first(directory, "") {
        if file
            .extension()
            .is_some_and(|extension| extension == "hipfb")
            && let Ok(bytes) = std::fs::read(&file)
            && let Ok(bundle) = Bundle::parse(&bytes)
        {
            digests.push(digest_of_bundle(&bundle));
        }
    }
    digests
}

fn digest_of_bundle(bundle: &Bundle<'_>) -> String {
    identity_of(bundle.entries().map(|entry| entry.bytes()))
}

//! `variants = true`: `x.gfx1201.hip`, `x.gfx115X.hip` and the like stand in for `x.hip` on some GPUs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::sys::fs;
use crate::target::{GpuSet, Target};

/// The GPUs that a file is for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Variant {
    /// Every GPU that no other file is for.
    #[default]
    Default,
    /// Those that its name has.
    For(GpuSet),
}

impl Variant {
    /// Reads the `gfx…` before a file's suffix. A file without one is the default. This does not
    /// check that there are such GPUs.
    pub(in crate::config) fn of_file(path: &Path) -> Self {
        tag_of(path).map_or(Self::Default, |tag| Self::For(GpuSet::named(&tag)))
    }

    /// The GPUs that its name has, unless it is the default.
    pub(crate) fn gpus(&self) -> Option<&GpuSet> {
        match self {
            Self::Default => None,
            Self::For(gpus) => Some(gpus),
        }
    }

    /// Whether it has code for a target.
    pub(crate) fn fits(&self, target: &Target) -> bool {
        self.gpus().is_none_or(|gpus| gpus.contains(target))
    }

    /// A key that puts each variant after all that it outranks.
    pub(crate) fn rank(&self) -> impl Ord + use<> {
        self.gpus().map(GpuSet::sort_key)
    }
}

/// The `gfx12` of `x.gfx12.hip`. Upper case counts too, so that such a file is not passed over.
pub(in crate::config) fn tag_of(path: &Path) -> Option<String> {
    let tag = Path::new(path.file_stem()?).extension()?.to_str()?;
    let start = tag.get(.."gfx".len())?;
    start.eq_ignore_ascii_case("gfx").then(|| tag.to_owned())
}

/// The file that a variant stands in for, whether or not that exists. Any other file is its own.
pub(in crate::config) fn default_file_of(path: &Path) -> PathBuf {
    if tag_of(path).is_none() {
        return path.to_owned();
    }
    let mut name = path.with_extension("").with_extension("").into_os_string();
    if let Some(suffix) = path.extension() {
        name.push(".");
        name.push(suffix);
    }
    name.into()
}

/// The variants of these files that lie beside them, and are not among them.
pub(in crate::config) fn unlisted_variants(files: &[PathBuf]) -> Vec<PathBuf> {
    let listed: BTreeSet<_> = files.iter().collect();
    let directories: BTreeSet<_> = files.iter().filter_map(|file| file.parent()).collect();
    let mut found = Vec::new();
    for directory in directories {
        for file in fs::newest_first(directory, "") {
            if !listed.contains(&file) && listed.contains(&default_file_of(&file)) {
                found.push(file);
            }
        }
    }
    found
}

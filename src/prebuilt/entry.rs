//! One stored build of a group: its account, in a form that needs no toolchain to be checked.

use std::collections::BTreeMap;

use super::files::RecordedFiles;
use crate::config::SpecWords;
use crate::plan::Image;
use crate::target::{HipVersion, Target};

/// The name of the file with a group's bindings.
pub(super) const BINDINGS: &str = "bindings.rs";

/// One stored build of a group.
#[derive(Clone, Debug, Default)]
pub(super) struct Entry {
    pub(super) group: String,
    /// The subdirectory with its outputs.
    pub(super) directory: String,
    /// The tables for features and profiles that counted, joined by dots.
    pub(super) tables: String,
    pub(super) spec: SpecWords,
    pub(super) files: RecordedFiles,
    /// The hash of each of its outputs, by its name.
    pub(super) outputs: BTreeMap<String, String>,
    /// Whether it was made for format 1, which lacks some of its inputs.
    pub(super) is_migrated: bool,
    /// This is absent if only the bindings are stored.
    pub(super) code: Option<StoredCode>,
}

/// What is known of the GPU code of an entry.
#[derive(Clone, Debug)]
pub(super) struct StoredCode {
    pub(super) min_hip: HipVersion,
    /// For a library, the major version of the runtime that its host code needs.
    pub(super) hip_major: Option<u32>,
    /// The images of the group. For a library they are those that all its sources have.
    pub(super) images: Vec<Image>,
    /// The images of each module that has others than those, by its name.
    pub(super) images_of_sources: BTreeMap<String, Vec<Image>>,
    /// The optional targets that the author's toolchain lacked.
    pub(super) lacked: Vec<Target>,
    /// What `verify` knows its bundles by.
    pub(super) bundles: Vec<String>,
}

impl Entry {
    /// The features that counted when it was made.
    pub(super) fn features(&self) -> impl Iterator<Item = &str> {
        // The tables are in the order of their names, so a profile's comes last.
        let of_features = self.tables.split("profile.").next().unwrap_or_default();
        let names = of_features.split("features.").skip(1);
        names.map(|name| name.trim_end_matches('.'))
    }

    pub(super) fn hip_major(&self) -> Option<u32> {
        self.code.as_ref()?.hip_major
    }
}

impl StoredCode {
    /// Code for this release and later ones, of which nothing else is known yet.
    pub(super) fn new(min_hip: HipVersion) -> Self {
        Self {
            min_hip,
            hip_major: None,
            images: Vec::new(),
            images_of_sources: BTreeMap::new(),
            lacked: Vec::new(),
            bundles: Vec::new(),
        }
    }

    /// The images of the source with this name.
    pub(super) fn images_of(&self, source: &str) -> &[Image] {
        self.images_of_sources.get(source).unwrap_or(&self.images)
    }

    /// The targets that were listed when it was built, and that got an image.
    pub(super) fn served_targets(&self) -> impl Iterator<Item = &Target> {
        self.images.iter().flat_map(Image::serves)
    }
}

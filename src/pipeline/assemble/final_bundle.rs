//! A bundle as it will be shipped, wherever it came from.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use crate::bundle::{Bundle, CodeObject, Entry};
use crate::config::GroupConfig;
use crate::emit::FatBinary;

/// What the checks and the generated Rust need to know of a bundle.
#[derive(Clone)]
pub(crate) struct FinalBundle<'a> {
    pub(super) group: &'a GroupConfig,
    /// The name of its source. A library's bundles need none.
    pub(super) name: &'a str,
    /// The source or the library, as messages name it.
    pub(super) what: String,
    /// Its size in bytes, compressed if it is.
    pub(super) size: u64,
    pub(super) images: Vec<FinalImage>,
}

/// One image of such a bundle.
#[derive(Clone)]
pub(super) struct FinalImage {
    pub(super) object: Arc<CodeObject>,
    pub(super) size: u64,
    /// Where it lies in its file, or the whole of that if it cannot be cut out.
    range: Range<usize>,
}

impl FinalImage {
    /// The image in an `entry` of a bundle that was read from `file`.
    pub(super) fn new(entry: &Entry<'_>, object: Arc<CodeObject>, file: &[u8]) -> Self {
        let bytes = entry.bytes();
        let mut range = 0..file.len();
        if file.as_ptr_range().contains(&bytes.as_ptr()) {
            let start = bytes.as_ptr().addr() - file.as_ptr().addr();
            range = start..start + bytes.len();
        }
        Self {
            object,
            size: bytes.len() as u64,
            range,
        }
    }
}

/// The entries of a bundle without the host's placeholder, which has no target.
pub(super) fn device_entries<'b>(bundle: &'b Bundle<'_>) -> impl Iterator<Item = Entry<'b>> {
    bundle.entries().filter(|entry| entry.target().is_some())
}

/// The path of the fat binary of a group's source, from the output directory.
pub(super) fn file_of(group: &GroupConfig, source: &str) -> String {
    format!("{}/{source}.hipfb", group.name)
}

impl FinalBundle<'_> {
    /// Its description for the generated Rust.
    pub(super) fn fat_binary(&self) -> FatBinary {
        let mut binary = FatBinary {
            file: file_of(self.group, self.name),
            size: self.size,
            ..FatBinary::default()
        };
        for image in &self.images {
            let mut names = BTreeSet::new();
            for kernel in image.object.kernels() {
                let shared_bytes = binary.kernels.entry(kernel.name().to_owned()).or_default();
                *shared_bytes = kernel.lds_bytes().max(*shared_bytes);
                names.insert(kernel.name().to_owned());
            }
            binary.kernels_of_images.push(names);
            binary.ranges.push(image.range.clone());
        }
        binary
    }
}

//! The kpack archives that hold the device code of a file.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::file_contents::FileContents;
use crate::bundle::{Bundle, BundleError, KpackArchive, KpackImage, KpackReference, kpack_bundle};
use crate::lists::comma_separated;
use crate::path_text::PathText;
use crate::sys::fs;
use crate::target::Target;

/// What the runtime replaces with a GPU's target, in the path of an archive.
const PLACEHOLDER: &str = "@GFXARCH@";

/// The archives of one file, and the keys of its bundles in them.
#[derive(Default)]
pub(super) struct KpackFiles {
    pub(super) keys: Vec<String>,
    /// They are in the order in which the runtime searches them.
    archives: Vec<OpenArchive>,
}

struct OpenArchive {
    path: PathBuf,
    contents: FileContents,
    table: KpackArchive,
    /// The target that its name has in place of [`PLACEHOLDER`].
    named_for: Option<String>,
}

impl KpackFiles {
    /// Those of the file at `path`, which has these bytes: itself if it is an archive, and none if it
    /// names none. The error is a message about that file.
    pub(super) fn of_file(path: &Path, bytes: &[u8]) -> Result<Self, String> {
        if KpackArchive::is_one(bytes) {
            let archive = OpenArchive::open(path, None)?;
            return Ok(Self {
                keys: archive.table.images.keys().cloned().collect(),
                archives: vec![archive],
            });
        }
        match KpackReference::of_file(bytes).map_err(|error| error.to_string())? {
            Some(reference) => Self::beside(path, reference),
            None => Ok(Self::default()),
        }
    }

    fn beside(library: &Path, reference: KpackReference) -> Result<Self, String> {
        let library = fs::resolved(&fs::absolute(library));
        let directory = library.parent().unwrap_or(&library);
        let mut patterns = Vec::new();
        for path in &reference.search_paths {
            patterns.push(fs::normalized(&directory.join(path)));
        }
        let mut archives = Vec::new();
        let mut opened = BTreeSet::new();
        for (path, named_for) in patterns.iter().flat_map(|pattern| paths_fitting(pattern)) {
            if path.is_file() && opened.insert(path.clone()) {
                let archive = OpenArchive::open(&path, named_for);
                let in_file = |cause| format!("in its kpack archive {}: {cause}", path.native());
                archives.push(archive.map_err(in_file)?);
            }
        }
        if archives.is_empty() {
            return Err(format!(
                "its device code is in kpack archives, and there is none at {}; install the \
                 library's package for a GPU, or name the .kpack files instead",
                comma_separated(patterns.iter().map(|pattern| pattern.native()))
            ));
        }
        let found = Self {
            keys: reference.keys,
            archives,
        };
        if found.keys.iter().all(|key| found.images_of(key).is_empty()) {
            return Err(format!(
                "its device code is in kpack archives, but the runtime would find no {} in {}; \
                 install the archives that were built with it",
                found.keys[0],
                comma_separated(found.archives.iter().map(|archive| archive.path.native()))
            ));
        }
        Ok(found)
    }

    /// The images of one key that the runtime can reach.
    pub(super) fn bundle(&self, key: &str) -> Result<Bundle<'static>, BundleError> {
        kpack_bundle(key, &self.images_of(key))
    }

    /// A message for each target whose GPUs an image of this key would serve, if only the runtime went
    /// on from an archive that lacks the key.
    pub(super) fn dead_ends(&self, key: &str) -> Vec<String> {
        let images = self.images_of(key);
        let mut messages = Vec::new();
        for archive in &self.archives {
            for target in &archive.table.targets {
                let is_in_the_way = |(image, _): &(&KpackImage, _)| {
                    archive.may_be_opened_for(target) && could_serve(&image.target, target)
                };
                if archive.table.image(key, target).is_none() && images.iter().any(is_in_the_way) {
                    messages.push(format!(
                        "{} lacks {key} for {target}, and the runtime may look no further; install \
                         the archives of one build",
                        archive.path.native()
                    ));
                }
            }
        }
        messages
    }

    /// The images of a key that the runtime can reach, each with the bytes of its archive.
    fn images_of(&self, key: &str) -> Vec<(&KpackImage, &[u8])> {
        let mut images = Vec::new();
        let mut seen = BTreeSet::new();
        for archive in &self.archives {
            for target in &archive.table.targets {
                if let Some(image) = archive.table.image(key, target)
                    && archive.is_always_opened_for(target)
                    && seen.insert(target)
                {
                    images.push((image, archive.contents.bytes()));
                }
            }
        }
        images
    }
}

impl OpenArchive {
    fn open(path: &Path, named_for: Option<String>) -> Result<Self, String> {
        let contents =
            FileContents::load(path).map_err(|error| format!("cannot read it: {error}"))?;
        Ok(Self {
            path: path.to_owned(),
            table: KpackArchive::parse(contents.bytes()).map_err(|error| error.to_string())?,
            contents,
            named_for,
        })
    }

    /// Whether the runtime opens it for every GPU that this target fits.
    fn is_always_opened_for(&self, target: &str) -> bool {
        let name = self.named_for.as_deref();
        name.is_none_or(|name| name == target || name == processor_of(target))
    }

    /// Whether it does for some of them.
    fn may_be_opened_for(&self, target: &str) -> bool {
        let name = self.named_for.as_deref();
        name.is_none_or(|name| could_serve(name, target) || could_serve(target, name))
    }
}

fn processor_of(target: &str) -> &str {
    target.split(':').next().unwrap_or(target)
}

/// Whether an image for `wide` might serve a GPU that `target` fits.
fn could_serve(wide: &str, target: &str) -> bool {
    let parsed = target.parse::<Target>().ok();
    let generic = parsed.and_then(|chip| chip.info()?.generic());
    let processor = processor_of(wide);
    processor == processor_of(target) || generic.is_some_and(|it| it.name() == processor)
}

/// The paths that a pattern stands for, each with what it has in place of [`PLACEHOLDER`].
fn paths_fitting(pattern: &Path) -> Vec<(PathBuf, Option<String>)> {
    let text = fs::text(pattern);
    let Some((start, end)) = text.split_once(PLACEHOLDER) else {
        return vec![(pattern.to_owned(), None)];
    };
    let wildcard = [start, end].map(glob::Pattern::escape).join("gfx*");
    let mut paths = Vec::new();
    for path in glob::glob(&wildcard).into_iter().flatten().flatten() {
        let whole = fs::text(&path);
        let middle = whole
            .strip_prefix(start)
            .and_then(|it| it.strip_suffix(end));
        paths.extend(middle.map(|target| (path, Some(target.to_owned()))));
    }
    paths
}

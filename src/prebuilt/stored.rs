//! What a build takes from an entry.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::entry::{BINDINGS, Entry, StoredCode};
use super::files::hash_of_text;
use super::record;
use super::wanted::Wanted;
use crate::config::{GroupConfig, Variant, rust_constant};
use crate::error::Result;
use crate::plan::{self, GroupPlan, LeftOutReason, LeftOutTarget, Planner, SourcePlan};
use crate::sys::fs;
use crate::target::Runtime;

/// The stored output of a group.
#[derive(Debug)]
pub(crate) struct StoredGroup {
    pub(crate) plan: GroupPlan,
    /// The content of each fat binary or of the library, by the name of its file.
    pub(crate) outputs: BTreeMap<String, Vec<u8>>,
    pub(crate) bindings: Option<String>,
    /// For a library, the major version of the runtime that its host code needs.
    pub(crate) hip_major: Option<u32>,
    /// What `verify` knows its bundles by.
    pub(crate) bundles: Vec<String>,
}

/// The last bindings that were stored for a group which is now a stub.
#[derive(Debug)]
pub(crate) struct StoredBindings {
    pub(crate) text: String,
    /// The first file that is not as it was then, as a part of a sentence.
    pub(crate) change: Option<String>,
    /// The sources that the text was made from, and refers to.
    sources: Vec<SourcePlan>,
}

impl StoredGroup {
    /// Reads the outputs of an entry of the prebuilt `directory`.
    pub(super) fn load(
        directory: &Path,
        entry: &Entry,
        code: &StoredCode,
        wanted: &Wanted<'_>,
    ) -> Result<Self> {
        let mut outputs = BTreeMap::new();
        for name in entry.outputs.keys() {
            outputs.insert(name.clone(), read_output(directory, entry, name)?);
        }
        Ok(Self {
            plan: plan_of(code, wanted),
            bindings: outputs.remove(BINDINGS).as_deref().map(bindings_in),
            outputs,
            hip_major: code.hip_major,
            bundles: code.bundles.clone(),
        })
    }

    /// A warning for each optional target that the author's toolchain lacked.
    pub(crate) fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        for target in self.plan.lacked() {
            warnings.push(format!(
                "the prebuilt group `{}` has no code for the optional target {target}; \
                 HIPBUILD_PREBUILT=0 compiles with your own toolchain",
                self.plan.name()
            ));
        }
        warnings
    }
}

impl StoredBindings {
    pub(super) fn load(directory: &Path, entry: &Entry, wanted: &Wanted<'_>) -> Result<Self> {
        let anchors = &wanted.config.anchors;
        let mut sources = Vec::new();
        for (path, name) in entry.spec.code.sources() {
            sources.push(SourcePlan {
                name: name.clone(),
                path: anchors.local(path),
                images: Vec::new(),
            });
        }
        Ok(Self {
            text: bindings_in(&read_output(directory, entry, BINDINGS)?),
            change: entry.files.first_change(anchors, &[]),
            sources,
        })
    }

    /// Gives a stub the sources that it has lost since, so that the bindings still compile.
    pub(crate) fn add_lost_sources(&self, stub: &mut GroupPlan) {
        let constant = |source: &SourcePlan| rust_constant(source.name());
        let mut known: BTreeSet<_> = stub.sources.iter().map(constant).collect();
        for source in &self.sources {
            if known.insert(constant(source)) {
                stub.sources.push(source.clone());
            }
        }
    }
}

/// The content of a stored file, which must be as it was written.
pub(super) fn read_output(directory: &Path, entry: &Entry, name: &str) -> Result<Vec<u8>> {
    let path = directory.join(&entry.directory).join(name);
    let fix = "restore it, or run `cargo hip-build prebuild`";
    if !path.exists() {
        return Err(record::unusable(&path, "is missing", fix));
    }
    let content = fs::read(&path)?;
    if hash_of_text(&content) != entry.outputs[name] {
        return Err(record::unusable(&path, "is damaged", fix));
    }
    Ok(content)
}

/// The text of stored bindings, whose line endings git may have converted.
fn bindings_in(content: &[u8]) -> String {
    String::from_utf8_lossy(content).replace("\r\n", "\n")
}

/// The plan of the build that is `wanted`, with the stored images in place of its own.
fn plan_of(code: &StoredCode, wanted: &Wanted<'_>) -> GroupPlan {
    let Wanted { config, group, .. } = wanted;
    let runtime = Runtime::new(code.min_hip).on_windows(config.is_for_windows());
    let mut plan = Planner::new(config, wanted.targets).plan_for(group, None, runtime);
    plan.left_out
        .retain(|left_out| left_out.reason != LeftOutReason::Lacked);
    for target in wanted.targets {
        if code.lacked.contains(target) && group.builds_for(target) {
            plan.left_out.push(LeftOutTarget::lacked(target));
        }
    }
    plan.images.clone_from(&code.images);
    for source in &mut plan.sources {
        source.images = code.images_of(&source.name).to_vec();
    }
    name_variants(&mut plan, group);
    plan
}

/// Tells each image which variant of its source it was compiled from.
fn name_variants(plan: &mut GroupPlan, group: &GroupConfig) {
    let files = group.files_by_source();
    for source in &mut plan.sources {
        for image in &mut source.images {
            let file = plan::file_for(&image.target, files[source.name.as_str()]);
            let variant = file.filter(|file| file.variant != Variant::Default);
            image.variant = variant.map(|file| file.path.clone());
        }
    }
}

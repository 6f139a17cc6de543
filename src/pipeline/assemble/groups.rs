//! What each kind of group adds to the outputs, once its bundles and host objects are there.

use std::sync::Arc;

use super::bundles::StagedBundle;
use crate::compile::{self, Context, GroupSetup, HostResults, JobResult};
use crate::config::GroupKind;
use crate::emit::{self, Outputs, RustFile};
use crate::error::Result;
use crate::plan::GroupPlan;
use crate::sys::{Env, fs};

/// The name of the object that holds the bundle of a library with relocatable code.
const BUNDLE_OBJECT: &str = "hip-fat-binary";

/// Adds groups to the generated Rust, and stages the archives of libraries.
pub(super) struct GroupWriter<'a> {
    pub(super) context: &'a Context<'a>,
    pub(super) env: &'a Env,
    pub(super) host_results: &'a HostResults,
    /// A shard makes only what can be cached, which an archive is not.
    pub(super) is_shard: bool,
    pub(super) rust: RustFile,
    pub(super) outputs: &'a mut Outputs,
}

/// An object file of a library.
struct ArchiveMember<'a> {
    name: &'a str,
    bytes: Arc<[u8]>,
}

impl GroupWriter<'_> {
    /// Adds one group, given its bundles. A stub has none.
    pub(super) fn add(&mut self, group: &GroupPlan, bundles: &[&StagedBundle<'_>]) -> Result<()> {
        match group.kind {
            GroupKind::Modules => {
                self.add_modules(group, bundles);
                Ok(())
            }
            GroupKind::Library { rdc: false } => self.add_library(group, bundles),
            GroupKind::Library { rdc: true } => self.add_relocatable_library(group, bundles),
        }
    }

    /// The generated Rust includes the bundle of each source.
    fn add_modules(&mut self, group: &GroupPlan, bundles: &[&StagedBundle<'_>]) {
        let binaries: Vec<_> = bundles.iter().map(|bundle| &bundle.binary).collect();
        self.rust.add_modules(group, &binaries);
    }

    /// The archive has one host object for each source, and each holds its own bundle.
    fn add_library(&mut self, group: &GroupPlan, bundles: &[&StagedBundle<'_>]) -> Result<()> {
        self.rust.add_library(group);
        let Some(first) = bundles.first() else {
            return Ok(());
        };
        let mut members = Vec::new();
        for bundle in bundles {
            members.extend(self.host_objects(bundle));
        }
        self.stage_archive(setup_of(first), &members)
    }

    /// The archive has one host object for each source, and one more object with the bundle that
    /// they all share.
    fn add_relocatable_library(
        &mut self,
        group: &GroupPlan,
        bundles: &[&StagedBundle<'_>],
    ) -> Result<()> {
        self.rust.add_library(group);
        let Some(bundle) = bundles.first() else {
            return Ok(());
        };
        let setup = setup_of(bundle);
        let mut members = self.host_objects(bundle);
        let objects: Vec<_> = members.iter().map(|member| &member.bytes[..]).collect();
        let bytes = compile::embed_bundle(
            self.context,
            setup,
            &fs::read(bundle.file().path)?,
            &objects,
        )?;
        members.push(ArchiveMember {
            name: BUNDLE_OBJECT,
            bytes,
        });
        self.stage_archive(setup, &members)
    }

    /// The host objects of the sources that a bundle was made from.
    fn host_objects<'b>(&self, bundle: &StagedBundle<'b>) -> Vec<ArchiveMember<'b>> {
        let mut members = Vec::new();
        for code in bundle.contents.sources {
            if let Some(JobResult { bytes, .. }) = self.host_results.object_of(code.unit.id) {
                members.push(ArchiveMember {
                    name: &code.unit.source.name,
                    bytes: Arc::clone(bytes),
                });
            }
        }
        members
    }

    /// Makes the static library out of these objects.
    fn stage_archive(
        &mut self,
        setup: &GroupSetup<'_>,
        members: &[ArchiveMember<'_>],
    ) -> Result<()> {
        if self.is_shard {
            return Ok(());
        }
        let objects: Vec<_> = members
            .iter()
            .map(|member| (member.name, &member.bytes[..]))
            .collect();
        let (file, bytes) = emit::archive(
            &setup.group.name,
            &objects,
            setup.host(),
            self.env,
            self.context.runner,
        )?;
        self.outputs.stage(&file, &bytes)?;
        Ok(())
    }
}

/// The setup of a bundle's group. Every bundle is made from at least one source.
fn setup_of<'a>(bundle: &StagedBundle<'a>) -> &'a GroupSetup<'a> {
    bundle.contents.sources[0].unit.setup
}

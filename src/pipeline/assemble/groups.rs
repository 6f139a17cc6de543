//! What each kind of group adds to the outputs, once its bundles and host objects are there.

use std::path::Path;
use std::sync::Arc;

use super::bundles::StagedBundle;
use super::stored;
use crate::compile::{self, Context, GroupSetup, HostResults};
use crate::emit::{
    self, CompilerRt, HostLink, LinkLine, Linked, Outputs, RustFile, library_file_name,
};
use crate::error::Result;
use crate::pipeline::outcome::GroupOutcome;
use crate::pipeline::prepared::PreparedBuild;
use crate::plan::GroupPlan;
use crate::prebuilt::StoredGroup;
use crate::sys::fs;

/// The name of the object that holds the bundle of a library with relocatable code.
const BUNDLE_OBJECT: &str = "hip-fat-binary";

/// Adds groups to the generated Rust, and stages the files of libraries.
pub(super) struct GroupWriter<'a> {
    pub(super) build: &'a PreparedBuild<'a>,
    pub(super) context: &'a Context<'a>,
    pub(super) host_results: &'a HostResults,
    /// The HIP runtime, which is there if a shared library needs it.
    pub(super) runtime: Option<&'a Path>,
    /// A shard makes only what can be cached, which a library's file is not.
    pub(super) is_shard: bool,
    pub(super) rust: RustFile,
    pub(super) outputs: &'a mut Outputs,
    /// What the static libraries so far need of clang's own library.
    pub(super) compiler_rt: LinkLine,
    pub(super) warnings: &'a mut Vec<String>,
}

/// An object file of a library.
struct HostObject<'a> {
    name: &'a str,
    bytes: Arc<[u8]>,
}

impl GroupWriter<'_> {
    /// Adds one group, given its bundles. A stub has none, and neither has a prebuilt group.
    pub(super) fn add(
        &mut self,
        group: &GroupPlan,
        bundles: &[&StagedBundle<'_>],
    ) -> Result<GroupOutcome> {
        let mut stored = self.build.prebuilt.groups.iter();
        if let Some(stored) = stored.find(|stored| stored.config.name == group.name()) {
            return self.add_stored(stored);
        }
        let mut made = GroupOutcome {
            bundles: bundles
                .iter()
                .map(|bundle| bundle.contents.identity())
                .collect(),
            ..GroupOutcome::default()
        };
        if !group.is_library() {
            let binaries: Vec<_> = bundles.iter().map(|bundle| &bundle.binary).collect();
            self.rust.add_modules(group, &binaries);
            return Ok(made);
        }
        self.add_rust_of_library(group);
        if let Some(first) = bundles.first() {
            // Every bundle is made from at least one source.
            let setup = first.contents.sources[0].unit.setup;
            let objects = self.host_objects(setup, bundles)?;
            self.stage_library(setup, &objects, &mut made)?;
        }
        Ok(made)
    }

    fn add_stored(&mut self, stored: &StoredGroup) -> Result<GroupOutcome> {
        if stored.plan.is_library() {
            self.add_rust_of_library(&stored.plan);
            for (name, bytes) in &stored.outputs {
                self.outputs.stage(name, bytes)?;
            }
        } else {
            let binaries = stored::stage_modules(stored, self.outputs)?;
            self.rust
                .add_modules(&stored.plan, &Vec::from_iter(&binaries));
        }
        Ok(GroupOutcome {
            bundles: stored.bundles.clone(),
            ..GroupOutcome::default()
        })
    }

    fn add_rust_of_library(&mut self, group: &GroupPlan) {
        let host = self.build.config.host_or_this_machine();
        let file_name = library_file_name(group.name(), group.is_shared_library(), &host);
        self.rust.add_library(group, &file_name);
    }

    /// One host object for each source, which holds its own bundle. With relocatable code, one more
    /// object holds the bundle that they all share.
    fn host_objects<'b>(
        &self,
        setup: &GroupSetup<'_>,
        bundles: &[&StagedBundle<'b>],
    ) -> Result<Vec<HostObject<'b>>> {
        let mut objects = Vec::new();
        for code in bundles.iter().flat_map(|bundle| bundle.contents.sources) {
            if let Some(result) = self.host_results.object_of(code.unit.id) {
                objects.push(HostObject {
                    name: &code.unit.source.name,
                    bytes: Arc::clone(&result.bytes),
                });
            }
        }
        if let [linked] = bundles
            && setup.group.kind.has_rdc()
        {
            let contents: Vec<_> = objects.iter().map(|object| &object.bytes[..]).collect();
            let bundle = fs::read(linked.file().path)?;
            objects.push(HostObject {
                name: BUNDLE_OBJECT,
                bytes: compile::embed_bundle(self.context, setup, &bundle, &contents)?,
            });
        }
        Ok(objects)
    }

    /// Makes a library out of these objects. What it needs and was made from goes into `made`.
    fn stage_library(
        &mut self,
        setup: &GroupSetup<'_>,
        objects: &[HostObject<'_>],
        made: &mut GroupOutcome,
    ) -> Result<()> {
        let (group, host, runner) = (setup.group, setup.host(), self.context.runner);
        let contents = objects.iter().map(|object| &object.bytes[..]);
        let compiler_rt = CompilerRt::for_objects(contents, setup.toolchain, host, runner)?;
        self.warnings.extend(compiler_rt.warning.clone());
        made.needs_compiler_rt = compiler_rt.is_needed;
        if self.is_shard {
            return Ok(());
        }

        let objects: Vec<_> = objects
            .iter()
            .map(|object| (object.name, &object.bytes[..]))
            .collect();
        let link = HostLink {
            group: &group.name,
            objects: &objects,
            link_flags: &group.settings.link_flags.host,
            toolchain: setup.toolchain,
            host,
            root: &setup.config.root,
            runner,
        };
        let file_name = library_file_name(&group.name, group.settings.is_shared, host);
        let linked = if group.settings.is_shared {
            let mut libraries = LinkLine::default();
            let prober = self.build.output.prober(self.build.env);
            libraries.add_dependencies(
                &[group],
                self.runtime,
                Some(setup.toolchain),
                host,
                prober,
            )?;
            compiler_rt.add_to(&mut libraries);
            link.shared_library(&file_name, libraries.into_arguments())?
        } else {
            compiler_rt.add_to(&mut self.compiler_rt);
            self.archive(&link, group.links_host_code())?
        };
        self.outputs.stage(&file_name, &linked.bytes)?;
        made.linked_files = linked.files_read;
        Ok(())
    }

    /// The static library of these objects, which are first linked into one if `joins` says so.
    fn archive(&self, link: &HostLink<'_>, joins: bool) -> Result<Linked> {
        let archive =
            |objects| emit::archive(link.group, objects, link.host, self.build.env, link.runner);
        if !joins {
            return Ok(Linked {
                bytes: archive(link.objects)?,
                files_read: Vec::new(),
            });
        }
        let object = link.relocatable_object()?;
        Ok(Linked {
            bytes: archive(&[(link.group, &object.bytes)])?,
            files_read: object.files_read.clone(),
        })
    }
}

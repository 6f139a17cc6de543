//! From device code to the outputs of a build: bundles, libraries and generated Rust.

#[cfg(feature = "bindings")]
mod bindings;
mod bundles;
mod groups;
mod kernels;

use std::collections::BTreeMap;
use std::sync::Arc;

pub(super) use bundles::LinkMessage;
use bundles::{BundleContents, StagedBundle};
use groups::GroupWriter;

use super::prepared::PreparedBuild;
use super::shard::Shard;
use crate::compile::{self, Context, DeviceCode, HostResults, HostUnit, Inputs};
use crate::config::GroupKind;
use crate::emit::{Outputs, RustFile};
use crate::error::{Error, ErrorKind, Result};
use crate::plan::Plan;

/// All outputs, made and not yet published.
pub(super) struct Assembled {
    pub(super) outputs: Outputs,
    pub(super) host_results: HostResults,
    pub(super) link_messages: Vec<LinkMessage>,
    /// The warnings about kernels and bindings, and about device code that is almost too large to link.
    pub(super) warnings: Vec<String>,
    /// The files that were read for the bindings.
    pub(super) inputs_of_bindings: Vec<Arc<Inputs>>,
}

/// What `bindings` and `export` add to the generated Rust.
#[derive(Default)]
struct Bindings {
    /// The items for the module of the shared types.
    shared_types: &'static str,
    /// The items for the module of each group, by the group's name.
    by_group: BTreeMap<String, String>,
    warnings: Vec<String>,
    inputs: Vec<Arc<Inputs>>,
}

/// Makes all outputs. `device_code` has the sources group by group, as `plan` has them.
///
/// The budgets and the host pass are taken for all groups together, so that one error has the
/// problems of all. Device links and archives go group by group, and stop at the first failure.
pub(super) fn assemble(
    build: &PreparedBuild<'_>,
    context: &Context<'_>,
    plan: &Plan,
    device_code: &[DeviceCode<'_>],
    shard: Option<Shard>,
) -> Result<Assembled> {
    let contents = bundle_contents(context, device_code)?;
    Error::if_any(
        ErrorKind::Check,
        contents.iter().flat_map(BundleContents::over_budget),
    )?;

    let mut warnings = Vec::new();
    // A shard has only some images of a source.
    if shard.is_none() {
        warnings = kernels::check(&contents)?;
    }

    let mut outputs = Outputs::new(&build.output.out_dir, context.runner.scratch())?;
    let staged = bundles::stage(&contents, context.runner.workers(), &mut outputs)?;
    warnings.extend(bundles::check_sizes(&staged)?);
    let host_results = compile::compile_host_code(context, &host_units(&staged))?;

    #[cfg(feature = "bindings")]
    let bindings = bindings::generate(context, &build.config.groups, device_code, shard.is_some())?;
    // Without the Cargo feature, no group can ask for bindings.
    #[cfg(not(feature = "bindings"))]
    let bindings = Bindings::default();
    warnings.extend(bindings.warnings);

    let mut writer = GroupWriter {
        context,
        env: build.env,
        host_results: &host_results,
        is_shard: shard.is_some(),
        rust: RustFile::new(bindings.shared_types, bindings.by_group),
        outputs: &mut outputs,
    };
    for group in plan.groups() {
        let of_group = staged
            .iter()
            .filter(|bundle| bundle.contents.group.name == group.name());
        writer.add(group, &of_group.collect::<Vec<_>>())?;
    }
    let rust = writer.rust.into_text();
    outputs.stage("hip_build.rs", rust.as_bytes())?;

    let link_messages = contents
        .iter()
        .flat_map(|bundle| bundle.link_messages.clone())
        .collect();
    Ok(Assembled {
        outputs,
        host_results,
        link_messages,
        warnings,
        inputs_of_bindings: bindings.inputs,
    })
}

/// Decides which images share a bundle: those of one source, or with relocatable code those of a
/// whole group.
fn bundle_contents<'a>(
    context: &Context<'_>,
    device_code: &'a [DeviceCode<'a>],
) -> Result<Vec<BundleContents<'a>>> {
    let mut contents = Vec::new();
    for sources in device_code.chunk_by(|a, b| a.unit.plan.name() == b.unit.plan.name()) {
        let group = sources[0].unit.setup.group;
        if group.kind.has_rdc() {
            contents.push(BundleContents::link(context, group, sources)?);
        } else {
            contents.extend(sources.iter().map(BundleContents::of_source));
        }
    }
    Ok(contents)
}

/// The sources that have host code, each with the images that this must agree with.
fn host_units<'a>(bundles: &'a [StagedBundle<'a>]) -> Vec<HostUnit<'a>> {
    let mut units = Vec::new();
    for staged in bundles {
        let bundle = match staged.contents.group.kind {
            GroupKind::Modules => continue,
            GroupKind::Library { rdc: false } => Some(staged.file()),
            GroupKind::Library { rdc: true } => None,
        };
        for code in staged.contents.sources {
            units.push(HostUnit {
                unit: code.unit,
                images: &staged.contents.images,
                bundle,
            });
        }
    }
    units
}

//! From device code to the outputs of a build: bundles, libraries and generated Rust.

#[cfg(feature = "bindings")]
mod bindings;
mod bundles;
mod groups;
mod kernels;
mod stored;

use std::path::Path;
use std::sync::Arc;

pub(super) use bundles::LinkMessage;
use bundles::{BundleContents, StagedBundle};
use groups::GroupWriter;

use super::outcome::GroupOutcome;
use super::prepared::PreparedBuild;
use super::shard::Shard;
use crate::compile::{self, Context, DeviceCode, HostResults, HostUnit, Inputs};
use crate::config::GroupKind;
use crate::emit::{LinkLine, Outputs, RustFile};
use crate::error::{Error, ErrorKind, Result};
use crate::plan::Plan;
use crate::sorted::SortedMap;

/// All outputs, made and not yet published.
pub(super) struct Assembled {
    pub(super) outputs: Outputs,
    pub(super) host_results: HostResults,
    pub(super) link_messages: Vec<LinkMessage>,
    /// The warnings about kernels and bindings, and about device code that is almost too large to link.
    pub(super) warnings: Vec<String>,
    /// What was made of each group that has code, by its name.
    pub(super) groups: SortedMap<String, GroupOutcome>,
    /// What the static libraries need of clang's own library.
    pub(super) compiler_rt: LinkLine,
}

/// What `bindings` and `export` add to the generated Rust.
#[derive(Default)]
struct Bindings {
    /// The items for the module of each group, by the group's name.
    by_group: SortedMap<String, String>,
    warnings: Vec<String>,
    /// The files that were read for each of them.
    inputs: SortedMap<String, Vec<Arc<Inputs>>>,
}

/// Makes all outputs. `device_code` has the sources group by group, as `plan` has them. A
/// shared library is linked with `runtime`.
///
/// The budgets and the host pass are taken for all groups together, so that one error has the
/// problems of all. Device links and archives go group by group, and stop at the first failure.
pub(super) fn assemble(
    build: &PreparedBuild<'_>,
    context: &Context<'_>,
    plan: &Plan,
    device_code: &[DeviceCode<'_>],
    runtime: Option<&Path>,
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

    let mut all_bindings = bindings.by_group.clone();
    all_bindings.extend(build.prebuilt.bindings_of_stubs.clone());
    for stored in &build.prebuilt.groups {
        all_bindings.insert(stored.config.name.clone(), stored.bindings.clone());
    }
    let asks_for_bindings = build
        .all_groups()
        .any(|(group, _)| group.settings.needs_types());
    let mut writer = GroupWriter {
        build,
        context,
        host_results: &host_results,
        runtime,
        is_shard: shard.is_some(),
        rust: RustFile::new(asks_for_bindings, all_bindings),
        outputs: &mut outputs,
        compiler_rt: LinkLine::default(),
        warnings: &mut warnings,
    };
    let mut groups = SortedMap::new();
    for group in plan.groups() {
        let name = group.name();
        let of_group = staged
            .iter()
            .filter(|bundle| bundle.contents.group.name == name);
        let mut made = writer.add(group, &of_group.collect::<Vec<_>>())?;
        made.bindings = bindings.by_group.get(name).cloned();
        made.add_inputs(bindings.inputs.get(name).into_iter().flatten());
        groups.insert(name.to_owned(), made);
    }
    let GroupWriter {
        rust, compiler_rt, ..
    } = writer;
    outputs.stage("hip_build.rs", rust.into_text().as_bytes())?;

    let link_messages = contents
        .iter()
        .flat_map(|bundle| bundle.link_messages.clone())
        .collect();
    Ok(Assembled {
        outputs,
        host_results,
        link_messages,
        warnings,
        groups,
        compiler_rt,
    })
}

/// Decides which images share a bundle: those of one source, or with relocatable code those of a
/// whole group.
fn bundle_contents<'a>(
    context: &Context<'_>,
    device_code: &'a [DeviceCode<'a>],
) -> Result<Vec<BundleContents<'a>>> {
    let mut contents = Vec::new();
    for sources in device_code.chunk_by(DeviceCode::is_of_same_group) {
        let group = sources[0].unit.setup.group;
        if group.kind.has_rdc() {
            contents.push(BundleContents::link(context, group, sources)?);
        } else {
            let variants = sources.chunk_by(DeviceCode::is_of_same_source);
            contents.extend(variants.map(BundleContents::of_source));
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

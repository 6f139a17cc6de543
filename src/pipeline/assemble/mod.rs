//! From device code to the outputs of a build: bundles, libraries and generated Rust.

#[cfg(feature = "cli")]
mod any_host;
#[cfg(feature = "bindings")]
mod bindings;
mod budget;
mod bundles;
mod checks;
#[cfg(feature = "bindings")]
mod described;
mod final_bundle;
mod further_inputs;
mod kernels;
mod libraries;
#[cfg(feature = "bindings")]
mod named_in_settings;
mod stored;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[cfg(feature = "cli")]
pub(super) use bindings::generate_standalone;
pub(super) use bundles::LinkMessage;
use bundles::{BundleContents, StagedBundle};
pub(super) use checks::check_bundles;
use final_bundle::{FinalBundle, file_of};
pub(super) use further_inputs::FurtherInputs;
use libraries::LibraryWriter;
pub(super) use stored::stored_bundles;

use super::group::{Group, Origin};
use super::prepared::PreparedBuild;
use super::shard::Shard;
use crate::account::Account;
use crate::compile::{self, Context, DeviceCode, HostResults, HostUnit, Inputs};
use crate::config::{Config, GroupConfig, GroupKind};
use crate::emit::{LinkLine, Outputs, RustFile, TypesOrigin, library_file_name};
use crate::error::Result;
use crate::prebuilt::StoredGroup;

/// All outputs, made and not yet published.
pub(super) struct Assembled {
    pub(super) outputs: Outputs,
    pub(super) host_results: HostResults,
    pub(super) link_messages: Vec<LinkMessage>,
    /// The warnings about kernels and bindings, and about device code that is almost too large to link.
    pub(super) warnings: Vec<String>,
    /// How the bindings could be smaller.
    pub(super) notes: Vec<String>,
    /// For each group that is compiled, by its name.
    pub(super) further_inputs: BTreeMap<String, FurtherInputs>,
    /// What the static libraries need of clang's own library.
    pub(super) compiler_rt: LinkLine,
}

/// What `bindings` and `export` add to the generated Rust.
#[derive(Default)]
struct Bindings {
    /// The items for the module of each group, by the group's name.
    by_group: BTreeMap<String, String>,
    warnings: Vec<String>,
    notes: Vec<String>,
    /// The files that were read for each of them.
    inputs: BTreeMap<String, Vec<Arc<Inputs>>>,
}

/// Makes all outputs, and enters them in the `accounts`. `device_code` has the sources group by
/// group. A shared library is linked with `runtime`.
///
/// The checks and the host pass are taken for all groups together, so that one error has the
/// problems of all. Device links and archives go group by group, and stop at the first failure.
pub(super) fn assemble(
    build: &PreparedBuild<'_>,
    context: &Context<'_>,
    accounts: &mut BTreeMap<String, Account>,
    device_code: &[DeviceCode<'_>],
    runtime: Option<&Path>,
    shard: Option<Shard>,
) -> Result<Assembled> {
    let contents = bundle_contents(context, device_code)?;
    let mut outputs = Outputs::new(&build.output.out_dir, context.runner.scratch())?;
    let staged = bundles::stage(&contents, context.runner.workers(), &mut outputs)?;
    let final_bundles = final_bundles(build, &staged)?;
    let mut warnings = check_bundles(&final_bundles, shard.is_some())?;
    let host_results = compile::compile_host_code(context, &host_units(&staged))?;

    #[cfg(feature = "bindings")]
    let mut bindings =
        bindings::generate(context, &build.config.groups, device_code, shard.is_some())?;
    // Without the Cargo feature, no group can ask for bindings.
    #[cfg(not(feature = "bindings"))]
    let mut bindings = Bindings::default();
    warnings.append(&mut bindings.warnings);

    let mut writer = LibraryWriter {
        build,
        context,
        host_results: &host_results,
        runtime,
        is_shard: shard.is_some(),
        outputs: &mut outputs,
        compiler_rt: LinkLine::default(),
        warnings: &mut warnings,
    };
    let mut further_inputs = BTreeMap::new();
    for group in build.groups() {
        let name = &group.config.name;
        let Some(account) = accounts.get_mut(name) else {
            continue;
        };
        match group.origin {
            Origin::Stub(stored) => account.bindings = stored.as_ref().map(|it| it.text.clone()),
            Origin::Stored(stored) => add_stored(group, stored, account, writer.outputs)?,
            Origin::Compile(_) => {
                account.bindings = bindings.by_group.remove(name);
                let further = FurtherInputs {
                    untracked: Vec::new(),
                    of_compiles: bindings.inputs.remove(name).unwrap_or_default(),
                    of_linkers: add_compiled(group, &staged, account, &mut writer)?,
                };
                further_inputs.insert(name.clone(), further);
            }
        }
    }
    let compiler_rt = writer.compiler_rt;
    #[cfg(feature = "cli")]
    any_host::check(
        build,
        context,
        device_code,
        &mut further_inputs,
        &mut warnings,
    )?;
    outputs.stage(
        "hip_build.rs",
        rust_text(build, accounts, &final_bundles).as_bytes(),
    )?;

    let link_messages = contents
        .iter()
        .flat_map(|bundle| bundle.link_messages.clone())
        .collect();
    Ok(Assembled {
        outputs,
        host_results,
        link_messages,
        warnings,
        notes: bindings.notes,
        further_inputs,
        compiler_rt,
    })
}

/// The bundles of all groups: those that were just `staged`, and the stored ones.
fn final_bundles<'a>(
    build: &'a PreparedBuild<'_>,
    staged: &[StagedBundle<'a>],
) -> Result<Vec<FinalBundle<'a>>> {
    let mut bundles: Vec<_> = staged.iter().map(|staged| staged.bundle.clone()).collect();
    for group in build.groups() {
        if let Origin::Stored(stored) = group.origin {
            bundles.extend(stored_bundles(group.config, stored, &build.config.root)?);
        }
    }
    Ok(bundles)
}

/// Stages the prebuilt output of a group as if it had just been made.
fn add_stored(
    group: Group<'_>,
    stored: &StoredGroup,
    account: &mut Account,
    outputs: &mut Outputs,
) -> Result<()> {
    for (name, bytes) in &stored.outputs {
        let file = match name.strip_suffix(".hipfb") {
            Some(source) => file_of(group.config, source),
            None => name.clone(),
        };
        outputs.stage(&file, bytes)?;
        account.outputs.push(file);
    }
    account.bundles.clone_from(&stored.bundles);
    account.bindings.clone_from(&stored.bindings);
    account.hip_major = stored.hip_major;
    Ok(())
}

/// Completes the output of a compiled group, and returns the files that its linkers read.
fn add_compiled(
    group: Group<'_>,
    staged: &[StagedBundle<'_>],
    account: &mut Account,
    writer: &mut LibraryWriter<'_>,
) -> Result<Vec<PathBuf>> {
    let mut own: Vec<_> = staged.iter().collect();
    own.retain(|staged| staged.contents.group.name == group.config.name);
    account.bundles = own
        .iter()
        .map(|staged| staged.contents.identity())
        .collect();
    if !group.config.kind.is_library() {
        let files = own
            .iter()
            .map(|staged| file_of(group.config, staged.bundle.name));
        account.outputs = files.collect();
        return Ok(Vec::new());
    }
    let mut files_read = writer.add(&own, account)?;
    for staged in own {
        files_read.extend_from_slice(&staged.contents.linked_files);
    }
    Ok(files_read)
}

/// The text of `hip_build.rs`.
fn rust_text(
    build: &PreparedBuild<'_>,
    accounts: &BTreeMap<String, Account>,
    bundles: &[FinalBundle<'_>],
) -> String {
    let mut bindings = BTreeMap::new();
    for (name, account) in accounts {
        bindings.extend(account.bindings.clone().map(|text| (name.clone(), text)));
    }
    let mut rust = RustFile::new(types_origin(&build.config), bindings);
    let host = build.config.host_or_this_machine();
    for group in &build.config.groups {
        let name = &group.name;
        let Some(Account { plan, .. }) = accounts.get(name) else {
            continue;
        };
        if plan.is_library() {
            rust.add_library(
                plan,
                &library_file_name(name, plan.is_shared_library(), &host),
            );
            continue;
        }
        let own = bundles.iter().filter(|bundle| bundle.group.name == *name);
        let binaries = own.map(|bundle| (bundle.name, bundle.fat_binary()));
        rust.add_modules(plan, &binaries.collect(), group.has_symbols_in_bindings());
    }
    rust.into_text()
}

fn types_origin(config: &Config) -> TypesOrigin<'_> {
    if let Some(name) = &config.launch_crate {
        return TypesOrigin::LaunchCrate(name);
    }
    let has_bindings = config.groups.iter().any(GroupConfig::needs_types);
    // A stub may have stored bindings with a set that its settings no longer name.
    let may_have_set =
        |group: &GroupConfig| group.has_symbols_in_bindings() || group.stub.is_some();
    TypesOrigin::Own {
        has_bindings,
        has_sets: has_bindings && config.groups.iter().any(may_have_set),
    }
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

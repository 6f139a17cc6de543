//! The order of a build's stages, which `build.rs` and the command share.
//!
//! [`build`] is the place to start reading.

mod assemble;
mod build_output;
mod linking;
mod outcome;
mod output_directory;
#[cfg(feature = "cli")]
mod prebuild;
mod prepared;
mod record;
mod results;
mod shard;
mod symlinks;
mod target_directory;
mod warnings;
mod watch;

use linking::ProgramLink;
pub(crate) use outcome::BuildOutcome;
pub(crate) use output_directory::OutputDirectory;
#[cfg(feature = "cli")]
pub(crate) use prebuild::{check_prebuilt, prebuild};
pub(crate) use prepared::PreparedBuild;
use record::RecordWriter;
#[cfg(feature = "cli")]
pub(crate) use record::{BuildRecord, RecordedGroup};
use results::SourceResults;
pub(crate) use shard::Shard;
#[cfg(feature = "cli")]
pub(crate) use target_directory::locked_workspace;

use crate::compile::{self, CompilerFiles, Context, DeviceCode, Goal, Observer};
use crate::config::{Config, Request};
use crate::emit::Directive;
use crate::error::{Problem, Result};
use crate::lists::distinct;
use crate::plan::{Plan, Planner, sort_images};
use crate::sorted::Order;
use crate::sys::{Env, fs};

/// A plan that needs no compiler. It assumes one that knows every chip in our table, and sources
/// that ask for no chip.
pub(crate) fn plan_unchecked(request: &Request, env: &Env) -> Result<Plan> {
    let config = Config::resolve(request, env)?;
    let targets = OutputDirectory::targets_of(&config, env)?;
    let mut planner = Planner::new(&config, &targets);
    let groups = config
        .groups
        .iter()
        .map(|group| planner.plan(group, None))
        .collect();
    Ok(Plan {
        groups,
        warnings: [config.warnings.clone(), planner.finish()?].concat(),
    })
}

/// The plan of a real build, with every source checked.
pub(crate) fn plan(request: &Request, env: &Env) -> Result<Plan> {
    let build = PreparedBuild::open(request, env, Goal::Plan)?;
    let context = build.context(&|_| {});
    let setups = build.group_setups();
    let units = build.units(&setups);
    let device_code = compile::build_device_code(&context, &units, Goal::Plan)?;
    Ok(checked_plan(&build, &device_code))
}

/// Builds and publishes everything. With a `shard`, it only puts that part into the cache.
pub(crate) fn build(
    request: &Request,
    env: &Env,
    shard: Option<Shard>,
    observer: Observer<'_>,
) -> Result<BuildOutcome> {
    // A shard is there to fill the cache.
    let request = Request {
        uses_prebuilt: shard.is_none(),
        ..request.clone()
    };
    run(
        &PreparedBuild::open(&request, env, Goal::Build)?,
        shard,
        observer,
    )
}

/// Runs the stages of a build, and tidies its output directory whether or not they succeed.
fn run(
    build: &PreparedBuild<'_>,
    shard: Option<Shard>,
    observer: Observer<'_>,
) -> Result<BuildOutcome> {
    let compiler_files = CompilerFiles::in_output_directory(&build.output.out_dir);
    compiler_files.clear();
    let outcome = run_stages(build, &build.context(observer), shard);
    compiler_files.remove_empty_directories();
    build.output.trim();
    outcome
}

/// Compiles, assembles and publishes. Nothing in the output directory is replaced unless all before
/// that succeeds.
fn run_stages(
    build: &PreparedBuild<'_>,
    context: &Context<'_>,
    shard: Option<Shard>,
) -> Result<BuildOutcome> {
    let setups = build.group_setups();
    let link = ProgramLink::plan(build, &setups)?;
    let mut units = build.units(&setups);
    if let Some(shard) = shard {
        units = shard.select(&units);
    }
    let device_code = compile::build_device_code(context, &units, Goal::Build)?;
    if build.config.machine.audits {
        compile::audit_collapse(context, &device_code)?;
    }
    let mut plan = checked_plan(build, &device_code);
    let runtime = link.runtime.as_deref();
    let mut assembled = assemble::assemble(build, context, &plan, &device_code, runtime, shard)?;

    let results = SourceResults::gather(&device_code, &assembled.host_results);
    for source in &results {
        let group = source.device_code.unit.plan.name().to_owned();
        assembled
            .groups
            .entry(group)
            .or_default()
            .add_inputs_of(source);
    }
    let files_read = watch::files_read(build, &assembled.groups);
    let mut all_warnings: Vec<_> = build
        .prebuilt
        .misses
        .iter()
        .map(Problem::to_string)
        .collect();
    all_warnings.extend(build.prebuilt.warnings.clone());
    all_warnings.extend(plan.warnings);
    all_warnings.extend(warnings::of_compilers(
        &results,
        &assembled.link_messages,
        shard,
    ));
    all_warnings.extend(assembled.warnings);
    all_warnings.extend(link.warnings);
    all_warnings.extend(context.warnings());
    all_warnings.extend(warnings::of_package(build, &files_read));
    all_warnings.extend(warnings::of_stubs(build));
    all_warnings.extend(warnings::of_unwatchable_files(build, &results));
    plan.warnings = distinct(all_warnings);

    let watched = watch::paths(build, &setups, &results, files_read);
    let mut directives: Vec<_> = watched.into_iter().map(Directive::WatchPath).collect();
    directives.extend(linking::cfg_directives(plan.groups()));
    directives.extend(link.directives);
    if build.tells_cargo_to_link {
        directives.extend(assembled.compiler_rt.into_directives());
    }

    let mut outcome = BuildOutcome {
        plan,
        out_dir: build.output.out_dir.clone(),
        files: Vec::new(),
        runtime: link.runtime,
        groups: assembled.groups,
        directives,
    };
    if shard.is_none() {
        outcome.files = assembled.outputs.publish(&build.output.list_of_outputs())?;
        linking::provide_archives(build, &linking::host_of(build, &setups))?;
        write_record(build, &outcome)?;
    }
    Ok(outcome)
}

/// Leaves the record of what has been published.
fn write_record(build: &PreparedBuild<'_>, outcome: &BuildOutcome) -> Result<()> {
    let mut record = RecordWriter::new(&build.config, &build.targets);
    for (group, plan) in build.groups_with_code() {
        if let Some(made) = outcome.groups.get(&group.name) {
            record.add(group, plan, &made.bundles);
        }
    }
    fs::write(
        &record::path_in(&outcome.out_dir),
        record.into_text().as_bytes(),
    )
}

/// All that a build script tells Cargo. `outcome` is absent if the build failed.
///
/// The caller may carry on after a failure. Cargo is then told to run the script again in every
/// build.
pub(crate) fn directives(
    request: &Request,
    env: &Env,
    outcome: Option<&BuildOutcome>,
) -> Vec<Directive> {
    let mut directives: Vec<_> = env
        .asked()
        .into_iter()
        .map(Directive::WatchVariable)
        .collect();
    if let Some(outcome) = outcome {
        directives.extend(outcome.directives.iter().cloned());
        directives.extend(
            outcome
                .plan
                .warnings
                .iter()
                .cloned()
                .map(Directive::Warning),
        );
    } else {
        // We do not know which change would fix the build. Cargo runs a script every time if it is
        // to watch a path that does not exist.
        let manifest = Config::manifest_path(request, env);
        directives.push(Directive::WatchPath(
            manifest.with_file_name("hip-build-failed"),
        ));
    }
    directives
}

/// The plan of all groups, with the images that the source check left to each source.
fn checked_plan(build: &PreparedBuild<'_>, device_code: &[DeviceCode<'_>]) -> Plan {
    let mut plan = build.plan.clone();
    for code in device_code {
        if let Some(group) = plan
            .groups
            .iter_mut()
            .find(|group| group.name() == code.unit.plan.name())
            && let Some(source) = group
                .sources
                .iter_mut()
                .find(|source| source.name == code.unit.source.name)
        {
            let planned = &code.unit.planned;
            source
                .images
                .retain(|image| planned.iter().all(|own| own.target != image.target));
            source.images.extend_from_slice(&code.images);
            sort_images(&mut source.images);
        }
        plan.warnings.extend(code.warnings.iter().cloned());
    }
    plan.groups.extend(
        build
            .prebuilt
            .groups
            .iter()
            .map(|stored| stored.plan.clone()),
    );
    plan.groups.order_by(|a, b| a.name().cmp(b.name()));
    plan.warnings = distinct(plan.warnings);
    plan
}

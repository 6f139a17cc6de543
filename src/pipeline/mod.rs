//! The order of a build's stages, which `build.rs` and the command share.
//!
//! [`build`] is the place to start reading.

mod assemble;
mod build_output;
mod output_directory;
mod prepared;
mod results;
mod shard;
mod symlinks;
mod warnings;
mod watch;

use std::path::PathBuf;

pub(crate) use output_directory::OutputDirectory;
pub(crate) use prepared::PreparedBuild;
use results::SourceResults;
pub(crate) use shard::Shard;

use crate::compile::{
    self, CompilerFiles, Context, DeviceCode, Goal, GroupSetup, HostResults, Observer,
};
use crate::config::{Config, Request, is_build_script};
use crate::emit::{CompilerRt, Directive, link_directives};
use crate::error::Result;
use crate::lists::distinct;
use crate::plan::{Plan, Planner};
use crate::sys::Env;

/// What a build did.
#[derive(Debug)]
pub(crate) struct BuildOutcome {
    /// The plan that was carried out, with the build's warnings.
    pub(crate) plan: Plan,
    /// The files that were published.
    pub(crate) files: Vec<PathBuf>,
    /// The paths to watch and the libraries to link, for a build script.
    directives: Vec<Directive>,
}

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
        warnings: planner.finish()?,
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
    let build = PreparedBuild::open(request, env, Goal::Build)?;
    let compiler_files = CompilerFiles::in_output_directory(&build.output.out_dir);
    compiler_files.clear();
    let outcome = run_stages(&build, &build.context(observer), shard);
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
    // This fails if the HIP runtime is missing, which the user should learn before the compiles and
    // not after.
    let link_directives = directives_for_libraries(build, &setups)?;

    let mut units = build.units(&setups);
    if let Some(shard) = shard {
        units = shard.select(&units);
    }
    let device_code = compile::build_device_code(context, &units, Goal::Build)?;
    if build.config.machine.audits {
        compile::audit_collapse(context, &device_code)?;
    }
    let mut plan = checked_plan(build, &device_code);
    let assembled = assemble::assemble(build, context, &plan, &device_code, shard)?;

    let results = SourceResults::gather(&device_code, &assembled.host_results);
    let files_read = watch::files_read(build, &results, &assembled.inputs_of_bindings);
    let compiler_rt = compiler_rt_for_libraries(context, &setups, &assembled.host_results)?;
    let mut all_warnings = plan.warnings;
    all_warnings.extend(warnings::of_compilers(
        &results,
        &assembled.link_messages,
        shard,
    ));
    all_warnings.extend(assembled.warnings);
    all_warnings.extend(compiler_rt.warning);
    all_warnings.extend(context.warnings());
    all_warnings.extend(warnings::of_package(build, &files_read));
    all_warnings.extend(warnings::of_unwatchable_files(build, &results));
    plan.warnings = distinct(all_warnings);

    let watched = watch::paths(build, &setups, &results, files_read);
    let mut directives: Vec<_> = watched.into_iter().map(Directive::WatchPath).collect();
    directives.extend(link_directives);
    directives.extend(compiler_rt.directives);

    let files = match shard {
        Some(_) => Vec::new(),
        None => assembled.outputs.publish(&build.output.list_of_outputs())?,
    };
    Ok(BuildOutcome {
        plan,
        files,
        directives,
    })
}

/// The directives with which a build script has Cargo link its libraries and their runtimes.
fn directives_for_libraries(
    build: &PreparedBuild<'_>,
    setups: &[GroupSetup<'_>],
) -> Result<Vec<Directive>> {
    let libraries: Vec<_> = setups
        .iter()
        .filter(|setup| setup.group.kind.is_library())
        .collect();
    if libraries.is_empty() || !is_build_script(build.env) {
        return Ok(Vec::new());
    }
    // Libraries cannot use the built-in headers, so all have the same toolchain.
    let first = libraries[0];
    let groups: Vec<_> = libraries.iter().map(|setup| setup.group).collect();
    let output = &build.output;
    link_directives(
        &groups,
        first.toolchain,
        &output.out_dir,
        first.host(),
        output.prober(build.env),
    )
}

/// Whether the host code of the libraries needs clang's support library, and how that is linked.
fn compiler_rt_for_libraries(
    context: &Context<'_>,
    setups: &[GroupSetup<'_>],
    host_results: &HostResults,
) -> Result<CompilerRt> {
    let Some(setup) = setups.iter().find(|setup| setup.group.kind.is_library()) else {
        return Ok(CompilerRt::default());
    };
    let objects = host_results.objects();
    CompilerRt::for_objects(objects, setup.toolchain, setup.host(), context.runner)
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

/// The build's plan, with the images that the source check left to each source.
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
            source.images.clone_from(&code.images);
        }
        plan.warnings.extend(code.warnings.iter().cloned());
    }
    plan.warnings = distinct(plan.warnings);
    plan
}

//! The way from a request to its outputs, which `build.rs` and the command both take.

mod assemble;
mod build_output;
mod output_directory;
mod prepared;
mod shard;
mod symlinks;
mod warnings;
mod watch;

use std::path::PathBuf;

pub(crate) use output_directory::OutputDirectory;
pub(crate) use prepared::PreparedBuild;
pub(crate) use shard::Shard;

use crate::compile::{
    self, JobResult, CompilerFiles, Context, DeviceCode, Goal, GroupSetup, Observer, TranslationUnit,
};
use crate::config::{Config, Request, is_build_script};
use crate::emit::{Directive, link_directives};
use crate::error::Result;
use crate::lists::distinct;
use crate::plan::{Plan, Planner};
use crate::sys::Env;

/// What a build did.
#[derive(Debug)]
pub(crate) struct BuildOutcome {
    /// With the build's warnings.
    pub(crate) plan: Plan,
    pub(crate) files: Vec<PathBuf>,
    /// The paths to watch and the libraries to link, for a build script.
    directives: Vec<Directive>,
}

/// The plan that a compiler which knows all our table would get, for sources that ask for no chip.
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
    let (context, setups) = (build.context(&|_| {}), build.group_setups());
    let units = build.units(&setups);
    let device_codes = compile::build_device_code(&context, &units, Goal::Plan)?;
    Ok(checked_plan(&build, &units, &device_codes))
}

/// Builds everything; or with a `shard`, puts that part into the cache and publishes nothing.
pub(crate) fn build(
    request: &Request,
    env: &Env,
    shard: Option<Shard>,
    observer: Observer<'_>,
) -> Result<BuildOutcome> {
    let build = PreparedBuild::open(request, env, Goal::Build)?;
    let compiler_files = CompilerFiles::in_output_directory(&build.output.out_dir);
    compiler_files.clear();
    let outcome = build_in(&build, &build.context(observer), shard);
    compiler_files.remove_empty_directories();
    build.output.trim();
    outcome
}

fn build_in(
    build: &PreparedBuild<'_>,
    context: &Context<'_>,
    shard: Option<Shard>,
) -> Result<BuildOutcome> {
    let setups = build.group_setups();
    // A missing runtime is found out before the compiles, not after.
    let link_lines = link_lines(build, &setups)?;

    let mut units = build.units(&setups);
    if let Some(shard) = shard {
        units = shard.select(&units);
    }
    let device_codes = compile::build_device_code(context, &units, Goal::Build)?;
    if build.config.machine.audits {
        compile::audit_collapse(context, &units, &device_codes)?;
    }
    let mut plan = checked_plan(build, &units, &device_codes);
    let assembled = assemble::assemble(
        build,
        context,
        &plan,
        &units,
        &device_codes,
        shard.is_some(),
    )?;

    let mut results: Vec<Vec<&JobResult>> = Vec::new();
    for (code, hosts) in device_codes.iter().zip(&assembled.hosts) {
        results.push(code.built.iter().chain(hosts).collect());
    }
    let inputs = results.iter().flatten().map(|built| &built.inputs);
    let read = watch::files_in(
        inputs.chain(device_codes.iter().flat_map(|code| &code.checked)),
        build,
    );

    plan.warnings.extend(warnings::of_compilers(
        &units,
        &results,
        &assembled.link_messages,
        shard.is_some(),
    ));
    plan.warnings
        .extend(assembled.warnings.into_iter().chain(context.warnings()));
    plan.warnings.extend(warnings::of_package(build, &read));
    let mut watched = watch::paths(build, &setups, read);
    let unwatchable = warnings::of_unwatchable_files(build, &units, &results);
    if !unwatchable.is_empty() {
        // Cargo runs a script every time if it is to watch a path that does not exist.
        watched.insert(build.output.out_dir.join("hip-build-always-runs"));
    }
    plan.warnings = distinct(plan.warnings.into_iter().chain(unwatchable));

    let files = if shard.is_some() {
        Vec::new()
    } else {
        assembled.outputs.publish(&build.output.record())?
    };
    let directives = watched
        .into_iter()
        .map(Directive::WatchPath)
        .chain(link_lines)
        .collect();
    Ok(BuildOutcome {
        plan,
        files,
        directives,
    })
}

/// The lines with which a build script has Cargo link its libraries and their runtime.
fn link_lines(build: &PreparedBuild<'_>, setups: &[GroupSetup<'_>]) -> Result<Vec<Directive>> {
    let libraries: Vec<_> = setups
        .iter()
        .filter(|setup| setup.group.kind.is_library())
        .collect();
    let Some(first) = libraries.first().filter(|_| is_build_script(build.env)) else {
        return Ok(Vec::new());
    };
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

/// All that a build script tells Cargo. Even one that failed says what it read, since its caller
/// may carry on.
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
        // What would fix the build is unknown, and a path that does not exist makes Cargo try again
        // every time.
        let manifest = Config::manifest_path(request, env);
        directives.push(Directive::WatchPath(
            manifest.with_file_name("hip-build-failed"),
        ));
    }
    directives
}

/// The session's plan, with the images that the source check left to each source.
fn checked_plan(
    build: &PreparedBuild<'_>,
    units: &[TranslationUnit<'_>],
    device_codes: &[DeviceCode],
) -> Plan {
    let mut plan = build.plan.clone();
    for (unit, code) in units.iter().zip(device_codes) {
        let sources = plan
            .groups
            .iter_mut()
            .filter(|group| group.name() == unit.plan.name())
            .flat_map(|group| &mut group.sources);
        for source in sources.filter(|source| source.name == unit.source.name) {
            source.images.clone_from(&code.images);
        }
        plan.warnings.extend(code.warnings.iter().cloned());
    }
    plan.warnings = distinct(plan.warnings);
    plan
}

//! The order of a build's stages, which `build.rs` and the command share.
//!
//! [`build`] is the place to start reading.

mod accounts;
mod assemble;
mod group;
mod linking;
mod origins;
mod outcome;
mod output_directory;
#[cfg(feature = "cli")]
mod prebuild;
mod prepared;
mod record;
#[cfg(feature = "cli")]
mod record_reader;
mod results;
mod shard;
#[cfg(feature = "cli")]
mod standalone;
mod target_directory;
mod warnings;
mod watch;

use group::Group;
use linking::ProgramLink;
pub(crate) use outcome::BuildOutcome;
pub(crate) use output_directory::OutputDirectory;
#[cfg(feature = "cli")]
pub(crate) use prebuild::{check_prebuilt, prebuild};
pub(crate) use prepared::PreparedBuild;
#[cfg(feature = "cli")]
pub(crate) use record::MinHipOrigin;
use record::RecordWriter;
#[cfg(feature = "cli")]
pub(crate) use record_reader::{BuildRecord, RecordedGroup};
use results::SourceResults;
pub(crate) use shard::Shard;
#[cfg(feature = "cli")]
pub(crate) use standalone::standalone_bindings;
#[cfg(feature = "cli")]
pub(crate) use target_directory::{directories_of_script, locked_workspace};

use crate::compile::{self, CompilerFiles, Context, DeviceCode, Goal, Observer};
use crate::config::{Config, Request};
use crate::emit::Directive;
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::lists::distinct;
use crate::plan::{Plan, Planner};
use crate::sys::{Env, fs};

/// A plan that needs no compiler. It assumes one that knows every chip in our table, and sources
/// that ask for no chip.
pub(crate) fn plan_unchecked(request: &Request, env: &Env) -> Result<Plan> {
    let config = Config::resolve(request, env)?;
    compile::check_precompile(&config)?;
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
    plan_and_visit(request, env, |_| {})
}

/// Like [`plan`], with the shortcuts that each source which is compiled may take.
#[cfg(feature = "cli")]
pub(crate) fn plan_with_shortcuts(
    request: &Request,
    env: &Env,
) -> Result<(Plan, Vec<compile::SourceShortcuts>)> {
    let mut shortcuts = Vec::new();
    let plan = plan_and_visit(request, env, |code| {
        if let Some(image) = code.images.first() {
            let unit = code.unit;
            shortcuts.extend(compile::shortcuts_of_source(unit.setup, unit.source, image));
        }
    })?;
    Ok((plan, shortcuts))
}

/// Makes the checked plan, and calls `visit` for each source that a build would compile.
fn plan_and_visit(
    request: &Request,
    env: &Env,
    visit: impl FnMut(&DeviceCode<'_>),
) -> Result<Plan> {
    let request = Request {
        uses_prebuilt: true,
        ..request.clone()
    };
    let build = PreparedBuild::open(&request, env, Goal::Plan)?;
    let context = build.context(&|_| {});
    let setups = build.group_setups();
    let units = build.units(&setups);
    let device_code = compile::build_device_code(&context, &units, Goal::Plan)?;
    device_code.iter().for_each(visit);
    let groups = build.groups();
    Ok(Plan {
        groups: groups
            .map(|group| accounts::checked_plan(group.plan, &device_code))
            .collect(),
        warnings: distinct(warnings::of_plan(&build, &device_code)),
    })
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
    let build = PreparedBuild::open(&request, env, Goal::Build)?;
    if shard.is_some() && !build.config.machine.takes_shortcuts() {
        let cause = "a shard only fills the cache, and HIPBUILD_SHORTCUTS=none turns that off";
        let problem = Problem::new(cause).with_help("unset the variable, or leave out `--shard`");
        return Err(Error::new(ErrorKind::Config, problem));
    }
    run(&build, shard, observer)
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
    let mut accounts = accounts::open(build, &device_code);
    let runtime = link.runtime.as_deref();
    let assembled =
        assemble::assemble(build, context, &mut accounts, &device_code, runtime, shard)?;

    let results = SourceResults::gather(&device_code, &assembled.host_results);
    for setup in &setups {
        let name = setup.spec.name;
        if let Some(account) = accounts.get_mut(name) {
            let further = &assembled.further_inputs[name];
            accounts::enter_inputs(account, build, setup, &results, further);
        }
    }
    let files_read = watch::files_read(build, &accounts);
    let mut all_warnings = warnings::of_plan(build, &device_code);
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
    let watched = watch::for_cargo(build, &setups, &accounts, files_read);
    all_warnings.extend(watched.warnings);
    let plan = Plan {
        groups: accounts
            .values()
            .map(|account| account.plan.clone())
            .collect(),
        warnings: distinct(all_warnings),
    };

    let paths = watched.paths.into_iter();
    let mut directives: Vec<_> = paths.map(Directive::WatchPath).collect();
    directives.extend(linking::cfg_directives(plan.groups()));
    directives.extend(link.directives);
    if build.tells_cargo_to_link {
        directives.extend(assembled.compiler_rt.into_directives());
    }

    let mut outcome = BuildOutcome {
        plan,
        notes: [context.advice(), assembled.notes].concat(),
        out_dir: build.output.out_dir.clone(),
        files: Vec::new(),
        runtime: link.runtime,
        accounts,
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
    for group in build.groups().filter(Group::has_code) {
        let account = &outcome.accounts[&group.config.name];
        record.add(group.config, &account.plan, &account.bundles);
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
        // Cargo shows nothing else that a script says.
        let notes = outcome.notes.iter();
        directives.extend(notes.map(|note| Directive::Warning(format!("note: {note}"))));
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

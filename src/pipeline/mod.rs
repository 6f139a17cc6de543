//! The way from a request to its outputs, which `build.rs` and the command both take.

mod assemble;
mod session;
mod shard;
mod symlinks;
mod watch;
mod workspace;

use std::collections::BTreeMap;
use std::path::PathBuf;

pub(crate) use session::Session;
pub(crate) use shard::Shard;
pub(crate) use workspace::Workspace;

use crate::compile::{self, Engine, Goal, Observer, Settled, Unit};
use crate::config::{Config, Request, Stub, is_build_script, packaging_warnings};
use crate::emit::{Directive, link_directives};
use crate::error::{Result, distinct};
use crate::plan::{Plan, Planner};
use crate::sys::Env;

/// What a build did.
#[derive(Debug)]
pub(crate) struct Outcome {
    /// With the build's warnings.
    pub(crate) plan: Plan,
    pub(crate) files: Vec<PathBuf>,
    /// The paths to watch and the libraries to link, for a build script.
    directives: Vec<Directive>,
}

/// The plan that a compiler which knows all our table would get, for sources that ask for no chip.
pub(crate) fn plan_unchecked(request: &Request, env: &Env) -> Result<Plan> {
    let config = Config::resolve(request, env)?;
    let targets = Workspace::targets_of(&config, env)?;
    let mut planner = Planner::new(&config, &targets);
    let groups = config.groups.iter().map(|group| planner.plan(group, None)).collect();
    Ok(Plan { groups, warnings: planner.finish()? })
}

/// The plan of a real build, with every source checked.
pub(crate) fn plan(request: &Request, env: &Env) -> Result<Plan> {
    let session = Session::open(request, env, Goal::Plan)?;
    let (engine, cookbooks) = (session.engine(&|_| {}), session.cookbooks()?);
    let units = session.units(&cookbooks);
    let settled = compile::settle(&engine, &units, Goal::Plan)?;
    Ok(checked_plan(&session, &units, &settled))
}

/// Builds everything; or with a `shard`, puts that part into the cache and publishes nothing.
pub(crate) fn build(request: &Request, env: &Env, shard: Option<Shard>, observer: Observer<'_>) -> Result<Outcome> {
    let session = Session::open(request, env, Goal::Build)?;
    let outcome = build_in(&session, &session.engine(observer), shard);
    session.workspace.trim();
    outcome
}

fn build_in(session: &Session<'_>, engine: &Engine<'_>, shard: Option<Shard>) -> Result<Outcome> {
    let Session { config, workspace, env, .. } = session;
    let cookbooks = session.cookbooks()?;
    let mut link_lines = Vec::new();
    let libraries: Vec<_> = cookbooks.iter().filter(|cookbook| cookbook.group.is_library).collect();
    // A missing runtime is found out before the compiles, not after.
    if let Some(first) = libraries.first().filter(|_| is_build_script(env)) {
        let groups: Vec<_> = libraries.iter().map(|cookbook| cookbook.group).collect();
        link_lines =
            link_directives(&groups, first.toolchain, &workspace.out_dir, &first.triple(), workspace.prober(env))?;
    }

    let units = session.units(&cookbooks);
    let units = shard.map_or_else(|| units.clone(), |shard| shard.select(&units));
    let settled = compile::settle(engine, &units, Goal::Build)?;
    let mut plan = checked_plan(session, &units, &settled);
    let assembled = assemble::assemble(session, engine, &plan, &units, &settled, shard.is_some())?;

    let results = units.iter().zip(&settled).zip(&assembled.hosts);
    let results =
        results.flat_map(|((unit, settled), hosts)| settled.built.iter().chain(hosts).map(move |built| (unit, built)));
    let (mut warnings, mut inputs) = (BTreeMap::new(), BTreeMap::new());
    for (unit, built) in results {
        if inputs.insert(built.inputs.id, &built.inputs).is_none() {
            plan.warnings.extend(compile::old_macro_warnings(&built.inputs, unit.cookbook));
        }
        for (headline, text) in compile::warnings_of(built, unit.source, unit.cookbook) {
            let order = warnings.len();
            warnings.entry(headline).or_insert((order, text));
        }
    }
    inputs.extend(settled.iter().flat_map(|settled| &settled.checked).map(|checked| (checked.id, checked)));
    let read = watch::files_in(inputs.into_values(), session);

    plan.warnings.extend(warnings.into_values().collect::<BTreeMap<_, _>>().into_values());
    plan.warnings.extend(assembled.warnings.into_iter().chain(engine.notes()));
    let own = read.iter().filter(|path| !session.is_toolchain_file(path));
    plan.warnings
        .extend(config.manifest.iter().flat_map(|it| packaging_warnings(it, own.clone(), env, &workspace.runner)));
    plan.warnings.extend(config.groups.iter().filter_map(|group| match &group.stub {
        Some(stub @ Stub::Variable(_)) => {
            Some(format!("no GPU code was compiled, since {stub}: this build can be checked, not used"))
        }
        _ => None,
    }));
    plan.warnings = distinct(plan.warnings);

    let files = if shard.is_some() { Vec::new() } else { assembled.outputs.publish(&workspace.record())? };
    let directives =
        watch::paths(session, &cookbooks, read).into_iter().map(Directive::WatchPath).chain(link_lines).collect();
    Ok(Outcome { plan, files, directives })
}

/// All that a build script tells Cargo. Even one that failed says what it read, since its caller may carry on.
pub(crate) fn directives(request: &Request, env: &Env, outcome: Option<&Outcome>) -> Vec<Directive> {
    let mut directives: Vec<_> = env.asked().into_iter().map(Directive::WatchVariable).collect();
    if let Some(outcome) = outcome {
        directives.extend(outcome.directives.iter().cloned());
        directives.extend(outcome.plan.warnings.iter().cloned().map(Directive::Warning));
    } else {
        // What would mend the build is unknown, and a path that does not exist makes Cargo try again every time.
        let manifest = Config::manifest_path(request, env);
        directives.push(Directive::WatchPath(manifest.with_file_name("hip-build-failed")));
    }
    directives
}

/// The session's plan, with the images that the source check left to each source.
fn checked_plan(session: &Session<'_>, units: &[Unit<'_>], settled: &[Settled]) -> Plan {
    let mut plan = session.plan.clone();
    for (unit, settled) in units.iter().zip(settled) {
        let sources = plan
            .groups
            .iter_mut()
            .filter(|group| group.name() == unit.plan.name())
            .flat_map(|group| &mut group.sources);
        for source in sources.filter(|source| source.name == unit.source.name) {
            source.images.clone_from(&settled.images);
        }
        plan.warnings.extend(settled.warnings.iter().cloned());
    }
    plan.warnings = distinct(plan.warnings);
    plan
}

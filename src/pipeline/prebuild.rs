//! `prebuild`: a build whose output goes into the package, and the check of what is there.
//!
//! Both speak for several profiles, each of which has its own request and environment.

use std::path::PathBuf;

use super::assemble::{check_bundles, stored_bundles};
use super::group::Group;
use super::prepared::PreparedBuild;
use super::{BuildOutcome, OutputDirectory};
use crate::compile::{Goal, Observer};
use crate::config::{Config, Request, can_be_published, packaging_warnings};
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::lists::distinct;
use crate::prebuilt::{Lookup, Prebuilt, Update, Wanted, miss, size_warning};
use crate::sys::{Env, Runner};

/// Builds the package and stores its output. The outcome is that of the first profile, with the
/// stored files and the warnings of all.
pub(crate) fn prebuild(
    (request, env): &(Request, Env),
    further: &[(Request, Env)],
    is_bindings_only: bool,
    observer: Observer<'_>,
) -> Result<BuildOutcome> {
    let first = for_storing(request);
    let config = Config::resolve(&first, env)?;
    let mut update = Update::start(&directory_of(&config)?, !is_bindings_only)?;
    let mut outcome = build_and_add(&first, env, &mut update, observer)?;
    let mut warnings = std::mem::take(&mut outcome.plan.warnings);
    for (request, env) in further {
        let request = for_storing(request);
        if !is_covered(&request, env, &mut update)? {
            let outcome = build_and_add(&request, env, &mut update, observer)?;
            warnings.extend(outcome.plan.warnings);
        }
    }
    if is_bindings_only && !update.has_files() {
        let problem = Problem::new("no group has bindings to store")
            .with_help("set `bindings = true`, or leave out --bindings-only");
        return Err(Error::new(ErrorKind::Config, problem));
    }

    // The lock of the output directory keeps two runs from writing the record at once.
    let output = OutputDirectory::open(&outcome.out_dir, None, &config.machine, env)?;
    let stored = update.write(&config, &first, env)?;
    warnings.extend(stored.warnings);
    for group in &config.groups {
        let lack = stored.prebuilt.lack_of_oldest_runtime(group);
        warnings.extend(lack.as_ref().map(Problem::to_string));
    }
    warnings.extend(warnings_for_publishing(
        &stored.prebuilt,
        &config,
        env,
        &output.runner,
    )?);
    outcome.plan.warnings = distinct(warnings);
    outcome.files = stored.files;
    Ok(outcome)
}

fn for_storing(request: &Request) -> Request {
    Request {
        is_for_storing: true,
        ..request.clone()
    }
}

/// Whether the entries that this run has made so far serve every group of a build.
fn is_covered(request: &Request, env: &Env, update: &mut Update) -> Result<bool> {
    let config = Config::resolve(request, env)?;
    let targets = OutputDirectory::targets_of(&config, env)?;
    let mut groups = config.groups.iter().filter(|group| group.stub.is_none());
    Ok(groups.all(|group| update.covers(&Wanted::new(&config, group, &targets, env))))
}

/// Runs one build, and adds an entry for each of its groups that has none yet.
fn build_and_add(
    request: &Request,
    env: &Env,
    update: &mut Update,
    observer: Observer<'_>,
) -> Result<BuildOutcome> {
    let build = PreparedBuild::open(request, env, Goal::Build)?;
    let mut outcome = super::run(&build, None, observer)?;
    for group in build.groups().filter(Group::has_code) {
        let wanted = Wanted::new(&build.config, group.config, &build.targets, env);
        if update.covers(&wanted) {
            continue;
        }
        let account = &outcome.accounts[&group.config.name];
        update.add(account, &wanted, &build.tracker, &outcome.out_dir)?;
    }
    outcome
        .plan
        .warnings
        .extend(warnings_of_stubs(&build.config));
    Ok(outcome)
}

/// Fails unless each group has stored output that a build would use, and nothing stored is stale.
/// Returns the warnings. This needs no toolchain.
pub(crate) fn check_prebuilt(
    (request, env): &(Request, Env),
    further: &[(Request, Env)],
) -> Result<Vec<String>> {
    let first = for_storing(request);
    let config = Config::resolve(&first, env)?;
    let directory = directory_of(&config)?;
    let mut of_profiles = Vec::new();
    for (request, env) in further {
        let profile = request.profile.clone().unwrap_or_default();
        of_profiles.push((profile, Config::resolve(&for_storing(request), env)?, env));
    }

    let mut warnings = Vec::new();
    let checked = Prebuilt::open(&directory).and_then(|prebuilt| {
        let mut problems = prebuilt.stale_entries(&config, &first, env, &mut warnings)?;
        let runner = &OutputDirectory::temporary(&config.machine, env)?.runner;
        warnings.extend(warnings_for_publishing(&prebuilt, &config, env, runner)?);
        problems.extend(check_profile(&prebuilt, &config, env, &mut warnings)?);
        for (profile, config, env) in &of_profiles {
            for problem in check_profile(&prebuilt, config, env, &mut warnings)? {
                if !problems.contains(&problem) {
                    problems.push(problem.with_note(format!("that is in the profile `{profile}`")));
                }
            }
        }
        let help = "run `cargo hip-build prebuild`";
        let problems = problems.into_iter().map(|problem| problem.with_help(help));
        let lacks = config
            .groups
            .iter()
            .filter_map(|group| prebuilt.lack_of_oldest_runtime(group));
        Error::if_any(ErrorKind::Check, problems.chain(lacks))
    });
    checked.or_else(|error| Error::if_any(ErrorKind::Check, error.into_problems()))?;
    Ok(distinct(warnings))
}

/// Does with the stored output what a build with these settings would, and returns what is stale.
fn check_profile(
    prebuilt: &Prebuilt,
    config: &Config,
    env: &Env,
    warnings: &mut Vec<String>,
) -> Result<Vec<Problem>> {
    let targets = OutputDirectory::targets_of(config, env)?;
    warnings.extend(warnings_of_stubs(config));
    let mut problems = Vec::new();
    for group in config.groups.iter().filter(|group| group.stub.is_none()) {
        let wanted = Wanted::new(config, group, &targets, env);
        match prebuilt.look_up(&wanted)? {
            Lookup::Found(stored) => {
                warnings.extend(stored.warnings());
                let bundles = stored_bundles(group, &stored, &config.root)?;
                warnings.extend(check_bundles(&bundles, false)?);
            }
            Lookup::Missed(reason) => problems.push(miss(group, &reason)),
            Lookup::OnlyBindings => problems.extend(prebuilt.misfit_of_bindings(&wanted)),
        }
    }
    Ok(problems)
}

/// What would keep the stored output from reaching its users, or from serving them.
fn warnings_for_publishing(
    prebuilt: &Prebuilt,
    config: &Config,
    env: &Env,
    runner: &Runner,
) -> Result<Vec<String>> {
    let mut warnings = Vec::new();
    for name in config.variables_that_decide_output(env) {
        let problem = Problem::new(format!(
            "the environment variable {name} has a say in this output, which may therefore not \
             serve a user who lacks it"
        ));
        warnings.push(
            problem
                .with_help("unset it, or move it into the manifest")
                .to_string(),
        );
    }
    if let Some(manifest) = config.manifest.as_ref().filter(|it| can_be_published(it)) {
        let files = prebuilt.files_to_ship(config);
        warnings.extend(packaging_warnings(manifest, files.iter(), env, runner));
        warnings.extend(size_warning(&prebuilt.outputs(), &config.root)?);
    }
    Ok(warnings)
}

fn directory_of(config: &Config) -> Result<PathBuf> {
    config.prebuilt.clone().ok_or_else(|| {
        let problem = Problem::new("the package names no directory for prebuilt output")
            .with_help("set `prebuilt = \"prebuilt\"` in `[package.metadata.hip-build]`");
        Error::new(ErrorKind::Config, problem)
    })
}

fn warnings_of_stubs(config: &Config) -> Vec<String> {
    let mut warnings = Vec::new();
    for group in &config.groups {
        if let Some(stub) = &group.stub {
            warnings.push(format!(
                "the group `{}` is left out, since {stub}",
                group.name
            ));
        }
    }
    warnings
}

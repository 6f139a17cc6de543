//! `prebuild`: a build whose output goes into the package, and the check of what is there.

use std::path::PathBuf;

use super::prepared::PreparedBuild;
use super::{BuildOutcome, OutputDirectory};
use crate::compile::{Goal, GroupSetup, Observer};
use crate::config::{Config, Request, packaging_warnings};
use crate::emit::library_file_name;
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::prebuilt::{self, GroupToStore, Prebuilt};
use crate::sys::Env;
use crate::toolchain::OpenMpRuntime;

/// Builds the package and stores its output. The files of the outcome are the stored ones.
pub(crate) fn prebuild(
    request: &Request,
    env: &Env,
    is_bindings_only: bool,
    observer: Observer<'_>,
) -> Result<BuildOutcome> {
    let directory = directory_of(&Config::resolve(request, env)?)?;
    let build = PreparedBuild::open(request, env, Goal::Build)?;
    let mut outcome = super::run(&build, None, observer)?;

    let setups = build.group_setups();
    let mut groups = Vec::new();
    for (setup, plan) in setups.iter().zip(
        outcome
            .plan
            .groups()
            .iter()
            .filter(|plan| plan.stub_reason().is_none()),
    ) {
        let made = &outcome.groups[plan.name()];
        refuse_what_cannot_be_stored(setup, &outcome, is_bindings_only)?;
        let mut outputs = outcome.files.clone();
        outputs.retain(|file| file.parent() == Some(&outcome.out_dir.join(plan.name())));
        if plan.is_library() {
            let library = library_file_name(plan.name(), plan.is_shared_library(), setup.host());
            outputs = vec![build.output.out_dir.join(library)];
        }
        groups.push(GroupToStore {
            config: setup.group,
            plan,
            outputs: (!is_bindings_only).then_some(outputs),
            bindings: made.bindings.as_deref(),
            bundles: &made.bundles,
            inputs: &made.inputs,
            linked_files: &made.linked_files,
            include_directories: setup.include_directories(),
        });
    }
    if is_bindings_only && groups.iter().all(|group| group.bindings.is_none()) {
        let problem = Problem::new("no group has bindings to store")
            .with_help("set `bindings = true`, or leave out --bindings-only");
        return Err(Error::new(ErrorKind::Config, problem));
    }
    let stored = prebuilt::store(&directory, &groups, &build.config, &build.targets, env)?;

    let mut warnings = stored.warnings;
    warnings.extend(warnings_of_stubs(&build.config));
    if let Some(manifest) = &build.config.manifest {
        warnings.extend(packaging_warnings(
            manifest,
            stored.files.iter(),
            env,
            &build.output.runner,
        ));
    }
    outcome.plan.warnings.extend(warnings);
    outcome.files = stored.files;
    Ok(outcome)
}

/// Fails unless each group has stored output that a build would use, and nothing stored is stale.
/// Returns the warnings. This needs no toolchain.
pub(crate) fn check_prebuilt(request: &Request, env: &Env) -> Result<Vec<String>> {
    let config = Config::resolve(request, env)?;
    let mut warnings = warnings_of_stubs(&config);
    let as_failed_check = |error: Error| Error::if_any(ErrorKind::Check, error.into_problems());
    let checked = Prebuilt::open(&directory_of(&config)?).and_then(|stored| {
        let mut problems = stored.stale_entries(&config.root)?;
        let targets = OutputDirectory::targets_of(&config, env)?;
        for group in config.groups.iter().filter(|group| group.stub.is_none()) {
            problems.extend(stored.misfit(group, &config, &targets, env));
        }
        warnings.extend(stored.warnings_of_all_entries());
        let help = "run `cargo hip-build prebuild`";
        Error::if_any(
            ErrorKind::Check,
            problems.into_iter().map(|problem| problem.with_help(help)),
        )
    });
    checked.or_else(as_failed_check)?;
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

/// Fails if we could not tell when a group's output is stale, or if a user would need the toolchain
/// to link it.
fn refuse_what_cannot_be_stored(
    setup: &GroupSetup<'_>,
    outcome: &BuildOutcome,
    is_bindings_only: bool,
) -> Result<()> {
    let group = setup.group;
    let made = &outcome.groups[&group.name];
    let has_openmp = OpenMpRuntime::flags_among(group.all_flags())
        .into_iter()
        .next()
        .is_some();
    let (cause, help) = if is_bindings_only {
        return Ok(());
    } else if made.reads_unknown_file {
        (
            "its inline assembly reads a file that the compiler does not name",
            "use `#embed` or `#include` in place of `.incbin` or `.include`",
        )
    } else if group.is_static_library() && (has_openmp || made.needs_compiler_rt) {
        (
            "it is linked with a library of the compiler's, for OpenMP or for bfloat16",
            "set `kind = \"shared\"`, or use --bindings-only",
        )
    } else {
        return Ok(());
    };
    let message = format!(
        "the group `{}` cannot be prebuilt, since {cause}",
        group.name
    );
    Err(Error::new(
        ErrorKind::Check,
        Problem::new(message).with_help(help),
    ))
}

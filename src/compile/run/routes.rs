//! The choice of route for one job, and the way of its result into the cache and out of it.

use std::sync::Arc;

use super::early_stop::{self, Trial};
use super::frontend::Frontend;
use super::last_run::LastRun;
use super::launcher::{self, Launch};
use super::plain::{compile_plainly, untracked_inputs};
use crate::compile::cache::{CacheMiss, StoredOutput};
use crate::compile::context::Context;
use crate::compile::event::Route;
use crate::compile::job::{
    CompilerOutput, Invocation, Job, JobResult, Pass, RunError, separate_fatal,
};
use crate::compile::pch::Pch;
use crate::compile::shortcut_policy::{Shortcuts, cache_for};
use crate::error::Result;
use crate::sys::Digest;
use crate::sys::fs::{self, TempPath};
use crate::toolchain::ir_dump;

/// The shortcuts that are ready for a job.
#[derive(Clone, Copy)]
pub(super) struct PreparedShortcuts<'a> {
    pub(super) pch: Option<&'a Pch>,
    pub(super) frontend: Option<&'a Frontend>,
    /// Whether to run the front end alone first.
    pub(super) tries_early_stop: bool,
}

/// A result, and how it came about.
pub(super) struct CompiledJob {
    pub(super) result: JobResult,
    pub(super) route: Route,
    /// The headers that were precompiled.
    pub(super) precompiled: Vec<&'static str>,
    /// Whether only the front end ran, and the image is that of an earlier compile.
    pub(super) has_stopped_early: bool,
    /// Whether to run the front end alone first was of use, or would have been.
    pub(super) is_trial_of_use: bool,
    /// The hash under which a later job with the same IR finds this result.
    alias: Option<Digest>,
}

/// The cached result of a job, or why it must run. A cached output is read back like a new one.
pub(super) fn look_up(context: &Context<'_>, job: &Job<'_>) -> Result<JobResult, CacheMiss> {
    if let Err(obstacle) = Shortcuts::of(job).cache() {
        return Err(CacheMiss::NotAllowed(obstacle.to_string()));
    }
    let hit = match context.portable.get(job.key, &job.recipe) {
        Ok(hit) => hit,
        Err(CacheMiss::New) => return Err(why_key_is_new(context, job)),
        Err(miss) => return Err(miss),
    };
    let Some(stored) = StoredOutput::from_fields(hit.fields) else {
        return Err(CacheMiss::DAMAGED);
    };
    JobResult::read_back(job, stored.bytes, hit.inputs, stored.stderr)
        .map_err(|_| CacheMiss::DAMAGED)
}

/// Explains why nothing is stored under a job's key, from what is remembered of its last run.
fn why_key_is_new(context: &Context<'_>, job: &Job<'_>) -> CacheMiss {
    match LastRun::of(context, job) {
        None => CacheMiss::New,
        Some(last) if last.toolchain_id != job.recipe.toolchain_id => CacheMiss::Toolchain,
        Some(_) if matches!(job.pass, Pass::Host) => CacheMiss::DeviceCode,
        Some(_) => CacheMiss::Arguments,
    }
}

/// Runs a job, reads its result back, and caches it.
pub(super) fn compile(
    context: &Context<'_>,
    job: &Job<'_>,
    shortcuts: PreparedShortcuts<'_>,
) -> Result<CompiledJob, RunError> {
    let mut compiled = if shortcuts.tries_early_stop {
        after_trial(context, job, shortcuts)?
    } else {
        by_first_working_route(context, job, shortcuts)?
    };
    let result = &mut compiled.result;
    result.untracked = untracked_inputs(context, job, &result.inputs)?;
    if let Some(reason) = &result.untracked {
        context.note(&format!(
            "{} is not cached, since {reason}",
            job.shown_source()
        ));
    } else if let Some(cache) = cache_for(context, job) {
        let fields = StoredOutput::fields(&result.bytes, &result.stderr);
        let (alias, inputs) = (compiled.alias, &result.inputs);
        let written = cache.put_with_alias(job.key, alias, &job.recipe, inputs, &fields);
        context.warn_if_not_stored(written);
    }
    Ok(compiled)
}

/// Runs the front end alone, and compiles the job only if no earlier one had the same IR.
fn after_trial(
    context: &Context<'_>,
    job: &Job<'_>,
    shortcuts: PreparedShortcuts<'_>,
) -> Result<CompiledJob, RunError> {
    let asked_now = match shortcuts.frontend {
        Some(_) => None,
        None => Frontend::ask_driver(context, &job.recipe)?,
    };
    let Some(frontend) = shortcuts.frontend.or(asked_now.as_ref()) else {
        return by_first_working_route(context, job, shortcuts);
    };
    let trial = match separate_fatal(Trial::run(context, job, frontend, shortcuts.pch))? {
        Ok(trial) if !mentions_pch(context, &trial.output) => trial,
        _ => return by_plain_route(context, job),
    };

    if let Some(bytes) = trial.known_image(context) {
        let output = CompilerOutput {
            bytes,
            inputs: Arc::clone(&trial.output.inputs),
            stderr: trial.output.stderr.clone(),
        };
        if let Ok(compiled) = read_back(context, job, output, Route::Frontend, shortcuts.pch) {
            return Ok(CompiledJob {
                has_stopped_early: true,
                is_trial_of_use: true,
                alias: trial.alias_for(context, &compiled.result.stderr),
                ..compiled
            });
        }
    }

    let shortcuts = PreparedShortcuts {
        frontend: Some(frontend),
        ..shortcuts
    };
    let mut compiled = by_first_working_route(context, job, shortcuts)?;
    let result = &compiled.result;
    if !job.recipe.toolchain.compiler.dumps_ir && result.inputs.id == trial.output.inputs.id {
        // Only the trial can tell this compiler's IR, for the next build.
        compiled.alias = trial.alias_for(context, &result.stderr);
        compiled.is_trial_of_use = compiled.alias.is_some();
    }
    Ok(compiled)
}

/// Tries the launcher, then the other shortcuts, and then the plain compile.
fn by_first_working_route(
    context: &Context<'_>,
    job: &Job<'_>,
    shortcuts: PreparedShortcuts<'_>,
) -> Result<CompiledJob, RunError> {
    let launcher_failure = match launcher::compile(context, job, shortcuts.pch)? {
        Launch::Skipped => None,
        Launch::Failed(cause) => Some(cause),
        Launch::Succeeded(output) if mentions_pch(context, &output) => {
            return by_plain_route(context, job);
        }
        Launch::Succeeded(output) => {
            match read_back(context, job, output, Route::Launcher, shortcuts.pch) {
                Ok(compiled) => return Ok(compiled),
                Err(_) => Some("its output was damaged; try emptying its cache".to_owned()),
            }
        }
    };
    let compiled = match by_direct_shortcut(context, job, shortcuts) {
        Some(compiled) => compiled,
        None => by_plain_route(context, job)?,
    };
    // Only now is it known that the source was not at fault.
    if let Some(cause) = launcher_failure {
        launcher::warn_of_failure(context, &cause);
    }
    Ok(compiled)
}

/// Compiles without the driver, with a PCH, or with a dump of the IR. There is no result if none of
/// those applies, or if anything goes wrong, since an error must read as it does in a plain compile.
fn by_direct_shortcut(
    context: &Context<'_>,
    job: &Job<'_>,
    shortcuts: PreparedShortcuts<'_>,
) -> Option<CompiledJob> {
    let mut dumps = None;
    let mut for_dump = Vec::new();
    if job.recipe.toolchain.compiler.dumps_ir && Shortcuts::of(job).early_stop().is_ok() {
        let directory = TempPath::directory_in(context.runner.scratch()).ok()?;
        for_dump = ir_dump::arguments(directory.path());
        dumps = Some(directory);
    }
    let pch = shortcuts.pch.map(Pch::path_and_inputs);
    let invocation = Invocation::new(context, &job.recipe, &job.arguments)
        .with_pch(pch)
        .with_frontend_arguments(&for_dump);
    let (outcome, route) = if let Some(frontend) = shortcuts.frontend {
        let outcome = invocation.run_through(|path, more| frontend.run(context, job, path, more));
        (outcome, Route::Frontend)
    } else if pch.is_some() || dumps.is_some() {
        (invocation.run(), Route::Driver)
    } else {
        return None;
    };
    let output = outcome.ok()?;
    if mentions_pch(context, &output) {
        return None;
    }

    let mut compiled = read_back(context, job, output, route, shortcuts.pch).ok()?;
    if let Some(directory) = dumps {
        let ir = fs::read(&ir_dump::file_in(directory.path())?).ok()?;
        compiled.alias = early_stop::alias_of(context, job, &ir, &compiled.result.inputs);
        compiled.is_trial_of_use = compiled
            .alias
            .is_some_and(|alias| early_stop::would_have_stopped(context, alias));
    }
    Some(compiled)
}

/// Compiles with no shortcut. This is the only route whose errors reach the user. That includes the
/// error of an aborted build, which the runner gives in place of starting a process.
fn by_plain_route(context: &Context<'_>, job: &Job<'_>) -> Result<CompiledJob, RunError> {
    let output = compile_plainly(context, job)?;
    Ok(read_back(context, job, output, Route::Driver, None)?)
}

/// Checks that what a route made is what the job asks for.
fn read_back(
    context: &Context<'_>,
    job: &Job<'_>,
    output: CompilerOutput,
    route: Route,
    pch: Option<&Pch>,
) -> Result<CompiledJob> {
    let stderr = context.roots().portable_text(&output.stderr);
    Ok(CompiledJob {
        result: JobResult::read_back(job, output.bytes, output.inputs, stderr)?,
        route,
        precompiled: pch.map(Pch::names).unwrap_or_default(),
        has_stopped_early: false,
        is_trial_of_use: false,
        alias: None,
    })
}

/// Whether the compiler's text names a file of the store in which PCHs and their generated sources
/// lie. Such a warning would not read as it does in a plain compile.
fn mentions_pch(context: &Context<'_>, output: &CompilerOutput) -> bool {
    output
        .stderr
        .contains(&fs::text(context.local.store.directory()))
}

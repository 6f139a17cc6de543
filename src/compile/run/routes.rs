//! The choice of route for one job, and the way of its result into the cache and out of it.

use super::frontend::Frontend;
use super::last_run::LastRun;
use super::launcher;
use super::plain::{compile_plainly, untracked_inputs};
use crate::compile::cache::CacheMiss;
use crate::compile::context::Context;
use crate::compile::event::Route;
use crate::compile::job::{JobResult, Invocation, Job, Pass, CompilerOutput, RunError, separate_fatal};
use crate::compile::pch::Pch;
use crate::error::Result;
use crate::sys::fs;

/// What has been prepared for a job.
#[derive(Clone, Copy)]
pub(super) struct PreparedShortcuts<'a> {
    pub(super) pch: Option<&'a Pch>,
    pub(super) frontend: Option<&'a Frontend>,
}

/// A result, and how it came about.
pub(super) struct Compiled {
    pub(super) built: JobResult,
    pub(super) route: Route,
    /// The headers that were precompiled.
    pub(super) precompiled: Vec<&'static str>,
}

/// The cached result of a job, or why it must run.
pub(super) fn look_up(context: &Context<'_>, job: &Job<'_>) -> Result<JobResult, CacheMiss> {
    let hit = match context.shared.get(job.key, &job.recipe) {
        Err(CacheMiss::New) => return Err(why_new(context, job)),
        outcome => outcome?,
    };
    let Ok([bytes, stderr]) = <[_; 2]>::try_from(hit.fields) else {
        return Err(CacheMiss::DAMAGED);
    };
    let stderr = String::from_utf8(stderr).map_err(|_| CacheMiss::DAMAGED)?;
    JobResult::read_back(job, bytes, hit.inputs, stderr).map_err(|_| CacheMiss::DAMAGED)
}

/// Why nothing is stored under a job's key.
fn why_new(context: &Context<'_>, job: &Job<'_>) -> CacheMiss {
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
) -> Result<Compiled, RunError> {
    let (product, route, pch) = match by_shortcut(context, job, shortcuts)? {
        Some((product, route)) if !mentions_pch(context, &product) => {
            (product, route, shortcuts.pch)
        }
        // An error, or a warning that leads through a PCH, must read as it does without us.
        _ => (compile_plainly(context, job)?, Route::Driver, None),
    };
    let stderr = context.roots().portable_text(&product.stderr);
    let mut built = JobResult::read_back(job, product.bytes, product.inputs, stderr)?;
    built.untracked = untracked_inputs(context, job, &built.inputs)?;
    if let Some(reason) = &built.untracked {
        context.note(&format!(
            "{} is not cached, since {reason}",
            job.shown_source()
        ));
    } else {
        let fields = [&built.bytes, built.stderr.as_bytes()];
        context.warn_if_not_stored(context.shared.put(
            job.key,
            &job.recipe,
            &built.inputs,
            &fields,
        ));
    }
    Ok(Compiled {
        built,
        route,
        precompiled: pch.map(Pch::names).unwrap_or_default(),
    })
}

/// The product of the best route that is quicker than the plain one, if there is one and it
/// succeeds.
fn by_shortcut(
    context: &Context<'_>,
    job: &Job<'_>,
    shortcuts: PreparedShortcuts<'_>,
) -> Result<Option<(CompilerOutput, Route)>> {
    if let Some(product) = launcher::compile(context, job, shortcuts.pch)? {
        return Ok(Some((product, Route::Launcher)));
    }
    let invocation = Invocation::new(context, &job.recipe, &job.arguments)
        .with_pch(shortcuts.pch.map(Pch::path_and_inputs));
    let (outcome, route) = if let Some(frontend) = shortcuts.frontend {
        (
            invocation.run_through(|output, more| frontend.run(context, job, output, more)),
            Route::Frontend,
        )
    } else if shortcuts.pch.is_some() {
        (invocation.run(), Route::Driver)
    } else {
        return Ok(None);
    };
    Ok(separate_fatal(outcome)?.ok().map(|product| (product, route)))
}

fn mentions_pch(context: &Context<'_>, product: &CompilerOutput) -> bool {
    product
        .stderr
        .contains(&fs::text(context.local.store.directory()))
}

//! Running one front end for several jobs, and taking from it the results that can be trusted.

use std::path::Path;
use std::time::Duration;

use super::output::{self, Part, RULE_TARGET};
use super::rules::{OpenedNames, leaves_no_pragma};
use crate::compile::context::Context;
use crate::compile::job::{CompilerOutput, Invocation, Job, is_silent};
use crate::compile::pch::Pch;
use crate::compile::run::frontend::Frontend;
use crate::cxx::depfile;
use crate::error::Result;
use crate::sys::fs;

/// What a shared front end made of one source.
pub(crate) struct SharedOutput {
    /// Its bytes are an object that lld has yet to link.
    pub(crate) compiled: CompilerOutput,
    /// The time that the process spent on this source.
    pub(crate) duration: Duration,
    /// How many sources the process had.
    pub(crate) sources: usize,
}

/// Compiles jobs that have the same [`key_of`](super::key_of), and returns the outputs of the first
/// few: of all, if nothing goes wrong. The other jobs must run alone.
pub(crate) fn compile(
    context: &Context<'_>,
    jobs: &[&Job<'_>],
    frontend: &Frontend,
    pch: Option<&Pch>,
) -> Result<Vec<SharedOutput>> {
    let first = jobs[0];
    let invocation =
        Invocation::new(context, &first.recipe, &[]).with_pch(pch.map(Pch::path_and_inputs));
    let mut command = frontend.command_for_several(jobs);
    command
        .args
        .extend(invocation.frontend_arguments(Path::new("-"), RULE_TARGET));
    let Ok((status, transcript)) = context.runner.run_into_pipe(&command) else {
        context.runner.check_alive()?;
        return Ok(Vec::new());
    };
    // After an error clang may still have written an object, so nothing of such a run is used.
    let Some((parts, after_last)) =
        output::split(&transcript.bytes, jobs.len()).filter(|_| status.success())
    else {
        return Ok(Vec::new());
    };
    if !is_about_source(&parts[0], first) || !is_silent(&String::from_utf8_lossy(after_last)) {
        return Ok(Vec::new());
    }

    let mut outputs = Vec::new();
    let mut opened = OpenedNames::default();
    let mut started = Duration::ZERO;
    for (job, part) in jobs.iter().zip(parts) {
        let listed = depfile::parse(part.rule).unwrap_or_default();
        if !listed.contains(&job.source.path) {
            break;
        }
        if !opened.add(&listed, job.recipe.directory) {
            context.note(&format!(
                "{} shares no front end, since another source has one of its headers under \
                 another name",
                job.shown_source()
            ));
            break;
        }
        let inputs = invocation.inputs(&listed);
        let may_go_on = leaves_no_pragma(context, job, &inputs, pch);
        let ended = transcript.time_of(part.end);
        outputs.push(SharedOutput {
            compiled: CompilerOutput {
                bytes: part.object.to_vec(),
                inputs,
                stderr: String::from_utf8_lossy(&part.diagnostics).into_owned(),
            },
            duration: ended.saturating_sub(started),
            sources: jobs.len(),
        });
        started = ended;
        if !may_go_on {
            break;
        }
    }
    Ok(outputs)
}

/// Whether the first part's diagnostics start with one that has its place in the source.
///
/// A warning about the command line comes once, before all others. Every source would give it
/// alone, so here the later ones would lack it.
fn is_about_source(part: &Part<'_>, job: &Job<'_>) -> bool {
    let text = String::from_utf8_lossy(&part.diagnostics);
    text.is_empty()
        || text.starts_with("In file included from ")
        || text.starts_with(&fs::text(&job.source.path))
}

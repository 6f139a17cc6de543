//! Compiling through sccache or ccache.
//!
//! A launcher's own key misses things: device libraries, and a new header that shadows an old one.
//! And on a hit it writes no dependency file. So we have the preprocessor list a job's inputs
//! before it runs, and put their hash on the command line. A hit is then a result for exactly these
//! inputs, however the launcher hashes. A job whose inputs cannot all be known is compiled
//! directly.

use std::sync::Arc;

use super::plain::untracked_inputs;
use crate::compile::cache::Inputs;
use crate::compile::context::Context;
use crate::compile::job::{CompilerOutput, Invocation, Job};
use crate::compile::pch::Pch;
use crate::compile::recipe::for_frontend;
use crate::compile::shortcut_policy::Shortcuts;
use crate::error::Result;
use crate::path_text::PathText;
use crate::sys::{Command, fs};

/// Without the first two ccache refuses precompiled headers, and without the others any file that
/// is new.
const CCACHE_SLOPPINESS: &str = "pch_defines,time_macros,include_file_ctime,include_file_mtime";

/// What came of giving a job to the launcher.
pub(super) enum Launch {
    /// No launcher is set, or the job cannot be cached.
    Skipped,
    /// The launcher or the compiler behind it failed, and this is the first line that it wrote.
    Failed(String),
    Succeeded(CompilerOutput),
}

/// Compiles a job through the launcher.
pub(super) fn compile(context: &Context<'_>, job: &Job<'_>, pch: Option<&Pch>) -> Result<Launch> {
    let Ok(launcher) = Shortcuts::of(job).launcher() else {
        return Ok(Launch::Skipped);
    };
    let Some(inputs) = all_inputs(context, job, pch)? else {
        return Ok(Launch::Skipped);
    };

    let output = context.runner.temporary("o");
    let mut command = Command {
        launcher: Some(launcher.to_owned()),
        ..job.recipe.command(&job.arguments)
    };
    if let Some((path, _)) = pch.map(Pch::path_and_inputs) {
        command
            .args
            .extend(for_frontend(["-include-pch", &fs::text(path)]));
    }
    // Clang ignores this flag, and launchers hash it.
    command
        .args
        .push(format!("-frandom-seed={}", job.key.with(inputs.id)));
    command.args.extend(["-o".into(), fs::text(output.path())]);
    for (name, value) in [
        ("CCACHE_SLOPPINESS", CCACHE_SLOPPINESS),
        ("CCACHE_BASEDIR", ""),
        ("CCACHE_IGNOREOPTIONS", ""),
    ] {
        command.env.push((name, Some(value.to_owned())));
    }

    let mut stderr = String::new();
    if let Ok(finished) = context.runner.run(&command) {
        stderr = finished.stderr;
        if finished.status.success()
            && let Ok(bytes) = std::fs::read(output.path())
        {
            return Ok(Launch::Succeeded(CompilerOutput {
                bytes,
                inputs,
                stderr,
            }));
        }
    }
    let first_line = stderr.lines().next().unwrap_or_default();
    Ok(Launch::Failed(first_line.to_owned()))
}

/// Says that the launcher failed for a job which compiles without it.
pub(super) fn warn_of_failure(context: &Context<'_>, cause: &str) {
    if let Some(launcher) = &context.machine.launcher {
        context.warn(format!(
            "{} failed, so the compiler was run without it\n{cause:.200}",
            launcher.native()
        ));
    }
}

/// Has the preprocessor list the inputs of a job. There is no answer if the job may have others
/// too.
fn all_inputs(
    context: &Context<'_>,
    job: &Job<'_>,
    pch: Option<&Pch>,
) -> Result<Option<Arc<Inputs>>> {
    let arguments = job.preprocessing_arguments();
    let invocation =
        Invocation::new(context, &job.recipe, &arguments).with_pch(pch.map(Pch::path_and_inputs));
    let Ok(CompilerOutput { inputs, .. }) = invocation.run() else {
        return Ok(None);
    };
    // The result for a file that has been edited since we hashed it must not be stored under that
    // hash.
    let are_known = untracked_inputs(context, job, &inputs)?.is_none()
        && context.tracker.are_unchanged(&inputs);
    Ok(are_known.then_some(inputs))
}

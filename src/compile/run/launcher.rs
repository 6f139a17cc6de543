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
use crate::compile::job::{CompilerOutput, Invocation, Job, separate_fatal};
use crate::compile::pch::Pch;
use crate::compile::recipe::for_frontend;
use crate::config::flags::Shortcut;
use crate::error::Result;
use crate::sys::{Command, fs};

/// Without the first two ccache refuses precompiled headers, and without the others any file that
/// is new.
const CCACHE_SLOPPINESS: &str = "pch_defines,time_macros,include_file_ctime,include_file_mtime";

/// Compiles a job through the launcher. There is no output if none is set, if the job cannot be
/// cached, or if the launcher fails.
pub(super) fn compile(
    context: &Context<'_>,
    job: &Job<'_>,
    pch: Option<&Pch>,
) -> Result<Option<CompilerOutput>> {
    let Some(launcher) = &context.machine.launcher else {
        return Ok(None);
    };
    // The host pass embeds a bundle that lies under a new name in each run, so it would never hit.
    if job.image().is_none() || job.recipe.flag_against(Shortcut::Cache).is_some() {
        return Ok(None);
    }
    let Some(inputs) = all_inputs(context, job, pch)? else {
        return Ok(None);
    };

    let output = context.runner.temporary("o");
    let mut command = Command {
        launcher: Some(launcher.clone()),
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
            return Ok(Some(CompilerOutput {
                bytes,
                inputs,
                stderr,
            }));
        }
    }
    context.runner.check_alive()?;
    // If the source is at fault, the direct compile fails too, and this warning is not shown.
    let first_line = stderr.lines().next().unwrap_or_default();
    context.warn(format!(
        "{} failed, so the compiler was run without it\n{first_line:.200}",
        launcher.display()
    ));
    Ok(None)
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
    let Ok(CompilerOutput { inputs, .. }) = separate_fatal(invocation.run())? else {
        return Ok(None);
    };
    // The result for a file that has been edited since we hashed it must not be stored under that
    // hash.
    let are_known = untracked_inputs(context, job, &inputs)?.is_none()
        && context.tracker.are_unchanged(&inputs);
    Ok(are_known.then_some(inputs))
}

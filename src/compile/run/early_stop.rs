//! Stopping after the front end, when it gives the IR of an earlier compile.
//!
//! Most edits of a header change no device code. The optimiser, the code generator and lld see only
//! the IR, which has the device libraries in it, and their flags. If those are as before, so is the
//! image. Each compile therefore writes its IR on its way, and the hash becomes an alias of its
//! result in the cache.
//!
//! The front end's warnings are new in each build. Those of the later stages cannot be had without
//! running them, so a result that has one is not used.

use super::frontend::Frontend;
use crate::compile::cache::Inputs;
use crate::compile::context::Context;
use crate::compile::job::{CompilerOutput, Invocation, Job, RunError, is_silent, repeats_all_of};
use crate::compile::pch::Pch;
use crate::compile::shortcut_policy::Shortcuts;
use crate::cxx::ir_text;
use crate::sys::Digest;

/// With these the front end writes the IR that it would hand to the optimiser.
const ONLY_IR: [&str; 3] = ["-emit-llvm", "-disable-llvm-passes", "-emit-llvm-uselists"];

/// A run of the front end alone.
pub(super) struct Trial {
    /// Its IR, inputs and warnings.
    pub(super) output: CompilerOutput,
    /// Absent if the job may not stop early with these inputs.
    alias: Option<Digest>,
}

impl Trial {
    pub(super) fn run(
        context: &Context<'_>,
        job: &Job<'_>,
        frontend: &Frontend,
        pch: Option<&Pch>,
    ) -> Result<Self, RunError> {
        let only_ir = ONLY_IR.map(String::from);
        let mut output = Invocation::new(context, &job.recipe, &job.arguments)
            .with_pch(pch.map(Pch::path_and_inputs))
            .with_frontend_arguments(&only_ir)
            .run_through(|path, more| frontend.run_without_link(context, job, path, more))?;
        let ir = std::mem::take(&mut output.bytes);
        let alias = alias_of(context, job, &ir, &output.inputs);
        Ok(Self { output, alias })
    }

    /// The image of an earlier compile with this IR, if that has nothing more to say.
    pub(super) fn known_image(&self, context: &Context<'_>) -> Option<Vec<u8>> {
        let stored = context.portable.get_by_alias(self.alias?)?;
        self.alias_for(context, &stored.stderr)?;
        Some(stored.bytes)
    }

    /// The alias for a compile of the same IR that said this, unless some of it came from a later
    /// stage than the front end.
    pub(super) fn alias_for(&self, context: &Context<'_>, stderr: &str) -> Option<Digest> {
        let of_frontend = context.roots().portable_text(&self.output.stderr);
        self.alias.filter(|_| repeats_all_of(&of_frontend, stderr))
    }
}

/// The hash of all that decides a job's image once the front end has made this IR. There is none if
/// equal IR could give other warnings.
pub(super) fn alias_of(
    context: &Context<'_>,
    job: &Job<'_>,
    ir: &[u8],
    inputs: &Inputs,
) -> Option<Digest> {
    if let Err(reason) = Shortcuts::of(job).early_stop_with(inputs, ir) {
        let source = job.shown_source();
        context.note(&format!(
            "{source} is compiled in full after any edit, since {reason}"
        ));
        return None;
    }
    let of_ir = Digest::of(&ir_text::canonical(ir)?);

    let mut alias = job.key_of_back_end().with(of_ir);
    for path in &job.recipe.named_files {
        alias = alias.with(context.tracker.files.at(path).digest?);
    }
    Some(alias)
}

/// Whether a job with this alias would have stopped early, had it tried.
pub(super) fn would_have_stopped(context: &Context<'_>, alias: Digest) -> bool {
    let stored = context.portable.get_by_alias(alias);
    stored.is_some_and(|stored| is_silent(&stored.stderr))
}

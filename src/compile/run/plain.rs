//! The plain route: one run of clang's driver, with no shortcut. Its result defines what is right.
//!
//! The audit compares with it, and under `HIPBUILD_SHORTCUTS=none` every job takes it.

use crate::compile::cache::{Inputs, SourceText, Untracked};
use crate::compile::context::Context;
use crate::compile::job::{
    CompilerFiles, CompilerOutput, FailedRun, Invocation, Job, Pass, RunError, pasted_input,
    separate_fatal,
};
use crate::config::flags::FlagKind;
use crate::cxx::{inline_assembly, tokens};
use crate::error::Result;
use crate::sys::fs;

/// Compiles a job with one run of the driver, and no precompiled header.
pub(crate) fn compile_plainly(
    context: &Context<'_>,
    job: &Job<'_>,
) -> Result<CompilerOutput, RunError> {
    let output = CompilerFiles::in_output_directory(context.out_dir).output_of(job)?;
    let mut output = Invocation::new(context, &job.recipe, &job.arguments)
        .with_output(output)
        .run()?;
    if job.recipe.has_flag(FlagKind::SaveTemps) {
        // The driver then runs the front end in stages, and each overwrites the dependency file of
        // the one before.
        output.inputs = preprocess(context, job)?.inputs;
    }
    Ok(output)
}

/// Runs only the preprocessor on a job's source.
fn preprocess(context: &Context<'_>, job: &Job<'_>) -> Result<CompilerOutput, RunError> {
    Invocation::new(context, &job.recipe, &job.preprocessing_arguments()).run()
}

/// The reason why a job that read these files may have further inputs, if there is one.
///
/// Inline assembly that is not plain text, and a name that single characters could spell, each take
/// a run of the preprocessor to judge.
pub(super) fn untracked_inputs(
    context: &Context<'_>,
    job: &Job<'_>,
    inputs: &Inputs,
) -> Result<Option<Untracked>> {
    let mut in_assembly = None;
    if SourceText::new(&job.recipe, inputs)
        .doubtful_assembly()
        .is_some()
    {
        in_assembly = match separate_fatal(preprocess(context, job))? {
            Ok(output) => {
                let code = tokens::code_of(&tokens::text_of(&output.bytes));
                Untracked::in_assembly(inline_assembly::in_preprocessed(code.as_bytes()))
            }
            Err(_) => Some(Untracked::Other("it cannot be preprocessed".into())),
        };
    }
    match (in_assembly, Untracked::in_text(&job.recipe, inputs)) {
        // These two decide what Cargo must watch, so they go before any other reason.
        (Some(reason @ Untracked::AssemblyReadsFile), _)
        | (_, Some(reason @ Untracked::AsksForAnyFile(_))) => Ok(Some(reason)),
        (in_assembly, in_text) => {
            let pasted = pasted_input(context, job, inputs)?;
            Ok(pasted.or(in_assembly).or(in_text))
        }
    }
}

/// The assembly listing of a job's device code. `output` is what a plain compile of it gives.
pub(crate) fn listing_of(
    context: &Context<'_>,
    job: &Job<'_>,
    output: &[u8],
) -> Result<String, RunError> {
    if matches!(job.pass, Pass::Bitcode(_)) {
        return listing_of_bitcode(context, job, output);
    }
    let arguments = [&job.arguments[..], &["-S".to_owned()]].concat();
    Ok(tokens::text_of(
        &Invocation::new(context, &job.recipe, &arguments)
            .run()?
            .bytes,
    ))
}

/// The instructions that a job's bitcode would become by itself.
///
/// They are for comparisons only, since the real ones are made in the device link.
pub(super) fn listing_of_bitcode(
    context: &Context<'_>,
    job: &Job<'_>,
    bitcode: &[u8],
) -> Result<String, RunError> {
    let input = context.runner.temporary("bc");
    let output = context.runner.temporary("s");
    fs::write(input.path(), bitcode)?;
    let chip = format!("-mcpu={}", job.shown_target());
    let version = format!("-mcode-object-version={}", job.recipe.code_object_version);
    let level = job.setup.spec.settings.opt_flag();
    let from = fs::text(input.path());
    let to = fs::text(output.path());
    let arguments = [
        "--target=amdgcn-amd-amdhsa",
        &chip,
        &version,
        &level,
        "-nogpulib",
        "-S",
        &from,
        "-o",
        &to,
    ];
    let command = job.recipe.toolchain.command(arguments);
    let finished = context.runner.run(&command)?;
    if !finished.status.success() {
        return Err(RunError::Rejected(Box::new(FailedRun::new(
            command, finished,
        ))));
    }
    Ok(tokens::text_of(&fs::read(output.path())?))
}

//! The part of `--audit` that compares the result of each job with that of a plain compile.

use super::plain::{compile_plainly, listing_of_bitcode, untracked_inputs};
use crate::bundle::{first_differing_kernel, first_differing_symbol};
use crate::compile::cache::{SourceText, StoredOutput};
use crate::compile::context::Context;
use crate::compile::event::Event;
use crate::compile::job::{
    CompilerOutput, Hint, Job, JobResult, Pass, RunError, errors, missing_warning, separate_fatal,
};
use crate::compile::shortcut_policy::cache_for;
use crate::cxx::{listing, symbol};
use crate::error::{Error, ErrorKind, Problem, Result};

/// What to do about a shortcut that gave a wrong result.
pub(crate) const AUDIT_ADVICE: &str = "to get the plain compile's code, set \
                      HIPBUILD_SHORTCUTS=none; please report this as a fault of hip-build";

/// The note on the error of a plain compile that fails.
const NO_PLAIN_RESULT: &str =
    "the build has a result for this, and the audit's plain compile has none";

/// How often a plain compile is repeated, to see whether clang's own output varies.
const MAX_REPEATS: usize = 12;

/// Compiles a job again by the plain route, and fails unless that gives the same bytes.
pub(super) fn audit(context: &Context<'_>, job: &Job<'_>, result: &JobResult) -> Result<()> {
    // Such an output may hold the name of its scratch directory, so no two are equal. It is not
    // shipped either.
    if job.is_for_comparison && job.recipe.may_write_files() {
        return Ok(());
    }
    // A precompiled header changes the order of debug information, so what is read from that is
    // compared in its place.
    if matches!(job.pass, Pass::Types(_)) {
        return Ok(());
    }
    let StoredOutput {
        bytes: plain,
        stderr,
    } = explained(job, reference_of(context, job), NO_PLAIN_RESULT)?;
    if let Some(warning) = missing_warning(&stderr, &result.stderr) {
        context.warn(format!(
            "the audit found a warning that only a plain compile of {job} gives: {}",
            context.roots().shown_text(warning)
        ));
    }
    if plain == *result.bytes {
        context.report(Event::AuditedJob);
        return Ok(());
    }
    if warn_if_it_reads_clock(context, job, result) {
        return Ok(());
    }
    let place = match differing_symbol(context, job, &result.bytes, &plain) {
        Some(name) => format!("in {}", symbol::shown(&name)),
        None if plain_compiles_vary(context, job, &plain)? => {
            context.warn(format!(
                "only the kernels and variables of {job} were audited, since two plain compiles \
                 of it differ"
            ));
            context.report(Event::AuditedJob);
            return Ok(());
        }
        None => "outside its kernels and variables".to_owned(),
    };
    let problem = Problem::new(format!(
        "the audit failed: the code of {job} differs from that of a plain compile, {place}"
    ))
    .with_help(AUDIT_ADVICE);
    Err(Error::new(ErrorKind::Check, problem))
}

/// Warns and returns true if the source may read the clock. Two compiles of it then differ, so it
/// cannot be audited.
pub(crate) fn warn_if_it_reads_clock(
    context: &Context<'_>,
    job: &Job<'_>,
    result: &JobResult,
) -> bool {
    let Some(mention) = SourceText::new(&job.recipe, &result.inputs).clock_macro() else {
        return false;
    };
    context.warn(format!(
        "{} cannot be audited, since {mention} may read the clock",
        job.shown_source()
    ));
    true
}

/// Turns the compiler's refusal of a compile that only the audit runs into the build's error.
pub(crate) fn explained<T>(job: &Job<'_>, outcome: Result<T, RunError>, note: &str) -> Result<T> {
    separate_fatal(outcome)?.map_err(|failure| errors::of_job(job, &failure, Hint::note(note)))
}

/// The output of a plain compile of the job, with portable paths in its warnings.
///
/// It is cached under a key that no result of a shortcut ever gets, so a second audit need not
/// compile again.
pub(crate) fn reference_of(context: &Context<'_>, job: &Job<'_>) -> Result<StoredOutput, RunError> {
    let key = job.key.with("plain");
    let cache = cache_for(context, job);
    if let Some(cache) = cache
        && let Ok(hit) = cache.get(key, &job.recipe)
        && let Some(stored) = StoredOutput::from_fields(hit.fields)
    {
        return Ok(stored);
    }
    let CompilerOutput {
        bytes,
        inputs,
        stderr,
    } = compile_plainly(context, job)?;
    let stderr = context.roots().portable_text(&stderr);
    if let Some(cache) = cache
        && untracked_inputs(context, job, &inputs)?.is_none()
    {
        let fields = StoredOutput::fields(&bytes, &stderr);
        context.warn_if_not_stored(cache.put(key, &job.recipe, &inputs, &fields));
    }
    Ok(StoredOutput { bytes, stderr })
}

/// Whether the plain route disagrees with itself. Clang orders the `static` device variables that
/// only the host uses by their addresses in its own memory, which change from run to run.
fn plain_compiles_vary(context: &Context<'_>, job: &Job<'_>, first: &[u8]) -> Result<bool> {
    for _ in 0..MAX_REPEATS {
        if explained(job, compile_plainly(context, job), NO_PLAIN_RESULT)?.bytes != first {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The first kernel, function or variable in which two outputs of a job differ.
fn differing_symbol(
    context: &Context<'_>,
    job: &Job<'_>,
    ours: &[u8],
    plain: &[u8],
) -> Option<String> {
    match job.pass {
        Pass::Device(_) => first_differing_kernel(ours, plain),
        Pass::Host => first_differing_symbol(ours, plain),
        Pass::Types(_) => None,
        Pass::Bitcode(_) => {
            let ours = listing_of_bitcode(context, job, ours).ok()?;
            let plain = listing_of_bitcode(context, job, plain).ok()?;
            Some(
                listing::differences(&ours, &plain)
                    .into_iter()
                    .next()?
                    .symbol,
            )
        }
    }
}

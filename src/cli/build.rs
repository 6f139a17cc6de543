//! `build`: what a build script does, outside Cargo.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::common::flags::BuildFlags;
use super::common::packages::Selection;
use super::common::script_run::settings_of_build;
use super::error::CommandError;
use super::plan::plan_to_json;
use super::ui::console::Console;
use super::ui::progress::{CompiledJob, JobStatistics, Progress, Verbosity};
use super::ui::style::{GOOD, paint};
use super::ui::text::count;
use crate::compile::Observer;
use crate::error::Error;
use crate::path_text::PathText;
use crate::pipeline::{self, BuildOutcome, Shard};
use crate::sys::{Env, fs};

#[derive(Debug, clap::Args)]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag")]
pub(super) struct BuildArguments {
    #[command(flatten)]
    flags: BuildFlags,
    /// Where the outputs and the cache go [default: hip-build/PACKAGE in Cargo's target directory]
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
    /// Only put part K of N into the cache; a last plain build then bundles
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// Compile everything again without any shortcut, and fail if the code differs
    #[arg(long)]
    audit: bool,
    /// Compile every source even after one has failed, and show each error once
    #[arg(long)]
    keep_going: bool,
    /// Say why each job runs, and why a shortcut is not taken
    #[arg(long, short)]
    verbose: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(arguments: &BuildArguments, console: &Console) -> Result<(), CommandError> {
    let verbosity = if arguments.verbose {
        Verbosity::Verbose
    } else {
        Verbosity::Normal
    };
    let selection = Selection::to_build(&arguments.flags, arguments.out_dir.clone())?;
    selection.run_each(console, |request| {
        let (mut request, env) =
            settings_of_build(&arguments.flags, request, Env::of_process(), console)?;
        request.audits = arguments.audit;
        request.keeps_going = arguments.keep_going;
        let report = build_and_report(verbosity, arguments.json, console, |observer| {
            pipeline::build(&request, &env, arguments.shard, observer)
        })?;
        Ok(arguments.json.then_some(report))
    })
}

/// Shows the progress and the warnings of a `build`, and returns its report. Unless that is to be
/// printed `as_json`, this prints the files.
pub(super) fn build_and_report(
    verbosity: Verbosity,
    as_json: bool,
    console: &Console,
    build: impl FnOnce(Observer<'_>) -> Result<BuildOutcome, Error>,
) -> Result<Value, CommandError> {
    let started = Instant::now();
    let progress = Progress::new(console, verbosity, &Env::of_process());
    let result = build(&|event| progress.on_event(event));
    // The bar has to go before an error is printed.
    let statistics = progress.finish();
    let outcome = result?;

    for warning in outcome.plan.warnings() {
        console.warning(warning);
    }
    for note in &outcome.notes {
        console.note(note);
    }
    print_statistics(&statistics, started.elapsed(), console);
    if !as_json {
        for file in &outcome.files {
            console.print(file.native());
        }
    }
    Ok(build_to_json(&outcome, &statistics))
}

/// Prints the `Finished` line, and after an audit the `Audited` line.
fn print_statistics(statistics: &JobStatistics, elapsed: Duration, console: &Console) {
    let jobs = statistics.compiled.iter();
    let unchanged = match jobs.filter(|job| job.has_stopped_early).count() {
        0 => String::new(),
        stopped => format!(" ({stopped} stopped early)"),
    };
    console.eprint(format_args!(
        "{} {}{unchanged}, {} more from the cache, in {:.2}s",
        paint(GOOD, "    Finished"),
        count(statistics.compiled.len(), "job"),
        statistics.cached,
        elapsed.as_secs_f32()
    ));
    if statistics.audited_jobs > 0 {
        console.eprint(format_args!(
            "{} {} and {} against plain compiles",
            paint(GOOD, "     Audited"),
            count(statistics.audited_jobs, "job"),
            count(statistics.audited_chips, "collapsed chip")
        ));
    }
}

/// The report of `plan`, followed by the jobs that ran and the files that were written.
fn build_to_json(outcome: &BuildOutcome, statistics: &JobStatistics) -> Value {
    let mut report = plan_to_json(&outcome.plan);
    report["notes"] = outcome.notes.clone().into();
    report["compiled"] = statistics.compiled.iter().map(job_to_json).collect();
    report["audited"] = json!({
        "jobs": statistics.audited_jobs,
        "chips": statistics.audited_chips,
    });
    report["cached"] = statistics.cached.into();
    report["files"] = outcome.files.iter().map(|file| fs::text(file)).collect();
    report
}

fn job_to_json(job: &CompiledJob) -> Value {
    json!({
        "source": job.source,
        "target": job.target,
        "why": job.why,
        "route": job.route.name(),
        // Schema 1 has this field. Every job has a process of its own.
        "sources_in_process": 1,
        "pch": job.pch,
        "stopped_early": job.has_stopped_early,
    })
}

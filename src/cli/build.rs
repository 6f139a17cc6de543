//! `build`: what a build script does, outside Cargo.

use std::path::PathBuf;
use std::time::Instant;

use serde_json::{Value, json};

use super::plan;
use crate::cli::common::package::Overrides;
use crate::cli::failure::Failure;
use crate::cli::ui::output::{GOOD, Output, count, paint};
use crate::cli::ui::progress::{CompiledJob, Progress};
use crate::config::Request;
use crate::pipeline::{self, Shard};
use crate::sys::{Env, fs};

#[derive(Debug, clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    overrides: Overrides,
    /// Where the outputs and the cache go [default: hip-build/PACKAGE in Cargo's target directory]
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
    /// Only put part K of N into the cache; a last plain build then bundles
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// Compile everything again without any shortcut, and fail if the code differs
    #[arg(long)]
    audit: bool,
    /// Say why each job runs, and why a shortcut is not taken
    #[arg(long, short)]
    verbose: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(arguments: &Arguments, output: &Output) -> Result<(), Failure> {
    let (started, env) = (Instant::now(), Env::of_process());
    let request = Request {
        out_dir: arguments.out_dir.clone(),
        audits: arguments.audit,
        ..arguments.overrides.request()
    };
    let progress = Progress::new(output, arguments.verbose, &env);
    let outcome = pipeline::build(&request, &env, arguments.shard, &|event| {
        progress.show(event);
    });
    let tally = progress.finish();
    let outcome = outcome?;

    for warning in outcome.plan.warnings() {
        output.warning(warning);
    }
    let (jobs, seconds) = (
        count(tally.compiled.len(), "job"),
        started.elapsed().as_secs_f32(),
    );
    output.eprint(format_args!(
        "{} {jobs}, {} more from the cache, in {seconds:.2}s",
        paint(GOOD, "    Finished"),
        tally.cached
    ));
    if tally.audited_jobs > 0 {
        let (jobs, chips) = (
            count(tally.audited_jobs, "job"),
            count(tally.audited_chips, "collapsed chip"),
        );
        output.eprint(format_args!(
            "{} {jobs} and {chips} against plain compiles",
            paint(GOOD, "     Audited")
        ));
    }
    if arguments.json {
        let mut report = plan::to_json(&outcome.plan);
        report["compiled"] = tally.compiled.iter().map(job_to_json).collect::<Value>();
        report["audited"] = json!({ "jobs": tally.audited_jobs, "chips": tally.audited_chips });
        report["cached"] = tally.cached.into();
        report["files"] = outcome
            .files
            .iter()
            .map(|file| fs::text(file))
            .collect::<Value>();
        output.json(report);
    } else {
        for file in &outcome.files {
            output.print(file.display());
        }
    }
    Ok(())
}

fn job_to_json(job: &CompiledJob) -> Value {
    json!({ "source": job.source, "target": job.target, "why": job.why, "route": job.route, "pch": job.pch })
}

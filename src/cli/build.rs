//! `build`: what a build script does, outside Cargo.

use std::path::PathBuf;
use std::time::Instant;

use serde_json::{Value, json};

use super::output::{GOOD, Output, count, paint};
use super::package::Overrides;
use super::progress::Progress;
use super::{Failure, plan};
use crate::config::Request;
use crate::pipeline::{self, Shard};
use crate::sys::{Env, fs};

#[derive(Debug, clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    overrides: Overrides,
    /// Where the outputs and the cache go [default: hip-build/PACKAGE in Cargo's target folder]
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
    /// Only put part K of N into the cache; a last plain build then bundles
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// Say why each job runs
    #[arg(long, short)]
    verbose: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(arguments: &Arguments, output: &Output) -> Result<(), Failure> {
    let (started, env) = (Instant::now(), Env::of_process());
    let request = Request { out_dir: arguments.out_dir.clone(), ..arguments.overrides.request() };
    let progress = Progress::new(output, arguments.verbose, &env);
    let outcome = pipeline::build(&request, &env, arguments.shard, &|event| progress.show(event));
    let tally = progress.finish();
    let outcome = outcome?;

    for warning in outcome.plan.warnings() {
        output.warning(warning);
    }
    let (jobs, seconds) = (count(tally.compiled.len(), "job"), started.elapsed().as_secs_f32());
    output.eprint(format_args!(
        "{} {jobs}, {} more from the cache, in {seconds:.2}s",
        paint(GOOD, "    Finished"),
        tally.cached
    ));
    if arguments.json {
        let mut report = plan::to_json(&outcome.plan);
        let job = |[source, target, why]: &[String; 3]| json!({ "source": source, "target": target, "why": why });
        report["compiled"] = tally.compiled.iter().map(job).collect::<Value>();
        report["cached"] = tally.cached.into();
        report["files"] = outcome.files.iter().map(|file| fs::text(file)).collect::<Value>();
        output.json(report);
    } else {
        for file in &outcome.files {
            output.print(file.display());
        }
    }
    Ok(())
}

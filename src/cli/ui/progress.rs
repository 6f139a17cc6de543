//! A build's progress: a bar on a terminal, and plain lines elsewhere.

use std::io::IsTerminal;
use std::sync::Mutex;

use indicatif::{ProgressBar, ProgressStyle};

use super::output::{GOOD, Output, paint};
use crate::compile::{Event, JobLabel};
use crate::sys::{Env, lock};

/// The jobs of a build.
#[derive(Debug, Default)]
pub(crate) struct Tally {
    /// Those that ran, in the order in which they finished.
    pub(crate) compiled: Vec<CompiledJob>,
    pub(crate) cached: usize,
    pub(crate) audited_jobs: usize,
    pub(crate) audited_chips: usize,
}

/// A job that ran.
#[derive(Debug)]
pub(crate) struct CompiledJob {
    pub(crate) source: String,
    pub(crate) target: String,
    pub(crate) why: String,
    pub(crate) route: &'static str,
    /// The headers that were precompiled for it.
    pub(crate) pch: Vec<&'static str>,
}

pub(crate) struct Progress<'a> {
    output: &'a Output,
    is_verbose: bool,
    bar: ProgressBar,
    tally: Mutex<Tally>,
}

impl<'a> Progress<'a> {
    pub(crate) fn new(output: &'a Output, is_verbose: bool, env: &Env) -> Self {
        let has_bar = std::io::stderr().is_terminal() && env.unwatched("CI").is_none();
        let bar = if has_bar {
            ProgressBar::new(0)
        } else {
            ProgressBar::hidden()
        };
        if let Ok(style) =
            ProgressStyle::with_template("    Building [{bar:28}] {pos}/{len}: {wide_msg}")
        {
            bar.set_style(style.progress_chars("=> "));
        }
        Self {
            output,
            is_verbose,
            bar,
            tally: Mutex::default(),
        }
    }

    pub(crate) fn show(&self, event: Event<'_>) {
        match event {
            Event::Queued { cached, jobs } => {
                lock(&self.tally).cached += cached;
                self.bar.inc_length(jobs as u64);
            }
            Event::Started(JobLabel {
                source,
                target,
                why,
            }) => {
                let job = format!("{source} for {target}");
                if self.is_verbose || self.bar.is_hidden() {
                    let why = if self.is_verbose {
                        format!(": {why}")
                    } else {
                        String::new()
                    };
                    self.bar.suspend(|| {
                        self.output
                            .eprint(format_args!("{} {job}{why}", paint(GOOD, "   Compiling")));
                    });
                }
                self.bar.set_message(job);
            }
            Event::Finished { job, route, pch } => {
                let (source, target, why) = (
                    job.source.to_owned(),
                    job.target.to_owned(),
                    job.why.to_owned(),
                );
                lock(&self.tally).compiled.push(CompiledJob {
                    source,
                    target,
                    why,
                    route: route.name(),
                    pch: pch.to_vec(),
                });
                self.bar.inc(1);
            }
            Event::Note(note) if self.is_verbose => {
                self.bar
                    .suspend(|| self.output.eprint(format_args!("note: {note}")));
            }
            Event::Note(_) => {}
            Event::AuditedJob => lock(&self.tally).audited_jobs += 1,
            Event::AuditedChip => lock(&self.tally).audited_chips += 1,
        }
    }

    pub(crate) fn finish(self) -> Tally {
        self.bar.finish_and_clear();
        std::mem::take(&mut lock(&self.tally))
    }
}

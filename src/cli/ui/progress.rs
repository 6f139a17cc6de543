//! A build's progress: a bar on a terminal, and plain lines elsewhere.

use std::io::IsTerminal;
use std::sync::Mutex;

use indicatif::{ProgressBar, ProgressStyle};

use super::console::Console;
use super::style::{GOOD, paint};
use crate::compile::{Event, JobLabel, Route};
use crate::sys::{Env, lock};

const BAR_TEMPLATE: &str = "    Building [{bar:28}] {pos}/{len}: {wide_msg}";

/// How much a build says while it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verbosity {
    Normal,
    /// It also says why each job runs, and why a shortcut is not taken.
    Verbose,
}

/// What became of the jobs of a build.
#[derive(Debug, Default)]
pub(crate) struct JobStatistics {
    /// The jobs that ran, in the order in which they finished.
    pub(crate) compiled: Vec<CompiledJob>,
    /// How many results came from the cache.
    pub(crate) cached: usize,
    /// How many jobs an audit compiled again without any shortcut.
    pub(crate) audited_jobs: usize,
    /// How many chips an audit compared with their generic target.
    pub(crate) audited_chips: usize,
}

/// A job that ran.
#[derive(Debug)]
pub(crate) struct CompiledJob {
    pub(crate) source: String,
    pub(crate) target: String,
    /// Why the cache had no result for it.
    pub(crate) why: String,
    pub(crate) route: Route,
    /// The headers that were precompiled for it.
    pub(crate) pch: Vec<&'static str>,
    /// Whether only the front end ran, since it gave the IR of an earlier compile.
    pub(crate) has_stopped_early: bool,
}

/// Shows the events of a build on standard error, and counts them.
pub(crate) struct Progress<'a> {
    console: &'a Console,
    verbosity: Verbosity,
    /// The bar is hidden in CI and where standard error is not a terminal.
    bar: ProgressBar,
    statistics: Mutex<JobStatistics>,
}

impl<'a> Progress<'a> {
    pub(crate) fn new(console: &'a Console, verbosity: Verbosity, env: &Env) -> Self {
        let has_bar = std::io::stderr().is_terminal() && env.unwatched("CI").is_none();
        let bar = if has_bar {
            ProgressBar::new(0)
        } else {
            ProgressBar::hidden()
        };
        if let Ok(style) = ProgressStyle::with_template(BAR_TEMPLATE) {
            bar.set_style(style.progress_chars("=> "));
        }
        Self {
            console,
            verbosity,
            bar,
            statistics: Mutex::default(),
        }
    }

    /// Shows and counts one event. The build calls this from any of its threads.
    pub(crate) fn on_event(&self, event: Event<'_>) {
        match event {
            Event::Queued { cached, jobs } => {
                lock(&self.statistics).cached += cached;
                self.bar.inc_length(jobs as u64);
            }
            Event::Started(job) => self.show_start(job),
            Event::Finished {
                job,
                route,
                pch,
                has_stopped_early,
            } => {
                lock(&self.statistics).compiled.push(CompiledJob {
                    source: job.source.clone(),
                    target: job.target.clone(),
                    why: job.why.clone(),
                    route,
                    pch: pch.to_vec(),
                    has_stopped_early,
                });
                self.bar.inc(1);
            }
            Event::Note(note) => {
                if self.verbosity == Verbosity::Verbose {
                    self.print_above_bar(&format!("note: {note}"));
                }
            }
            Event::AuditedJob => lock(&self.statistics).audited_jobs += 1,
            Event::AuditedChip => lock(&self.statistics).audited_chips += 1,
        }
    }

    /// Removes the bar, and returns what was counted.
    pub(crate) fn finish(self) -> JobStatistics {
        self.bar.finish_and_clear();
        std::mem::take(&mut lock(&self.statistics))
    }

    fn show_start(&self, job: &JobLabel) {
        let name = format!("{} for {}", job.source, job.target);
        let compiling = paint(GOOD, "   Compiling");
        if self.verbosity == Verbosity::Verbose {
            self.print_above_bar(&format!("{compiling} {name}: {}", job.why));
        } else if self.bar.is_hidden() {
            self.print_above_bar(&format!("{compiling} {name}"));
        }
        self.bar.set_message(name);
    }

    fn print_above_bar(&self, line: &str) {
        self.bar.suspend(|| self.console.eprint(line));
    }
}

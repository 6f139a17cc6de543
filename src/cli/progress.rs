//! A build's progress: a bar on a terminal, and plain lines elsewhere.

use std::io::IsTerminal;
use std::sync::Mutex;

use indicatif::{ProgressBar, ProgressStyle};

use super::output::{GOOD, Output, paint};
use crate::compile::Event;
use crate::sys::{Env, lock};

/// The jobs of a build.
#[derive(Debug, Default)]
pub(super) struct Tally {
    /// The source, the target and the reason of each that ran.
    pub(super) compiled: Vec<[String; 3]>,
    pub(super) cached: usize,
}

pub(super) struct Progress<'a> {
    output: &'a Output,
    is_verbose: bool,
    bar: ProgressBar,
    tally: Mutex<Tally>,
}

impl<'a> Progress<'a> {
    pub(super) fn new(output: &'a Output, is_verbose: bool, env: &Env) -> Self {
        let has_bar = std::io::stderr().is_terminal() && env.unwatched("CI").is_none();
        let bar = if has_bar { ProgressBar::new(0) } else { ProgressBar::hidden() };
        if let Ok(style) = ProgressStyle::with_template("    Building [{bar:28}] {pos}/{len}: {wide_msg}") {
            bar.set_style(style.progress_chars("=> "));
        }
        Self { output, is_verbose, bar, tally: Mutex::default() }
    }

    pub(super) fn show(&self, event: Event<'_>) {
        match event {
            Event::Queued { cached, jobs } => {
                lock(&self.tally).cached += cached;
                self.bar.inc_length(jobs as u64);
            }
            Event::Started { source, target, why } => {
                lock(&self.tally).compiled.push([source, target, why].map(str::to_owned));
                let job = format!("{source} for {target}");
                if self.is_verbose || self.bar.is_hidden() {
                    let why = if self.is_verbose { format!(": {why}") } else { String::new() };
                    self.bar.suspend(|| self.output.eprint(format_args!("{} {job}{why}", paint(GOOD, "   Compiling"))));
                }
                self.bar.set_message(job);
            }
            Event::Finished => self.bar.inc(1),
        }
    }

    pub(super) fn finish(self) -> Tally {
        self.bar.finish_and_clear();
        std::mem::take(&mut lock(&self.tally))
    }
}

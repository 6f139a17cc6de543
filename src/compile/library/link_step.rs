//! Running and caching a step of a library that reads no source: a device link, or the embedding of
//! its bundle.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::compile::cache::StoredOutput;
use crate::compile::context::Context;
use crate::compile::event::{Event, JobLabel, Route};
use crate::compile::job::{FailedRun, Hint, RunError, errors, separate_fatal};
use crate::error::Result;
use crate::sys::fs::{self, TempPath};
use crate::sys::{Command, Digest};

/// The name of the file that a step writes into its directory.
pub(super) const OUTPUT: &str = "output";

const UNDEFINED_SYMBOL_HELP: &str =
    "define it in one of the library's own sources: device code is not linked across libraries";

/// One device link, or one embedding of a bundle.
pub(super) struct LinkStep<'a> {
    pub(super) context: &'a Context<'a>,
    /// The library, as a message names it.
    pub(super) library: &'a str,
    pub(super) target: &'a str,
    /// Absent if the step may have inputs that we do not know, so that it must not be cached.
    pub(super) key: Option<Digest>,
    /// The directory to run in, if flags may make the step write files that are to be kept.
    pub(super) kept_directory: Option<PathBuf>,
}

impl LinkStep<'_> {
    /// The step's output as `read_back` takes it, and its warnings.
    ///
    /// Unless they are cached, `make` writes the output into the directory that it is given, and
    /// returns the warnings.
    pub(super) fn cached_or_made<T>(
        &self,
        make: impl FnOnce(&Path) -> Result<String, RunError>,
        read_back: impl Fn(Arc<[u8]>) -> Result<T>,
    ) -> Result<(T, String)> {
        let context = self.context;
        if let Some(StoredOutput { bytes, stderr }) = self.cached()
            && let Ok(output) = read_back(bytes.into())
        {
            context.report(Event::Queued { cached: 1, jobs: 0 });
            return Ok((output, stderr));
        }
        context.report(Event::Queued { cached: 0, jobs: 1 });
        let label = JobLabel {
            source: self.library.to_owned(),
            target: self.target.to_owned(),
            why: "its device code has not been linked before".to_owned(),
        };
        context.report(Event::Started(&label));

        let (bytes, stderr) = self.run(make)?;
        let output = read_back(Arc::clone(&bytes))?;
        if let Some(key) = self.key {
            context.warn_if_not_stored(
                context
                    .portable
                    .store
                    .put(key, StoredOutput::fields(&bytes, &stderr)),
            );
        }
        context.report(Event::Finished {
            job: &label,
            route: Route::Driver,
            has_stopped_early: false,
            pch: &[],
        });
        Ok((output, stderr))
    }

    /// The stored output, if there is one and it may be used.
    fn cached(&self) -> Option<StoredOutput> {
        // The cache is the only shortcut of such a step, so an audit does without it.
        if self.context.machine.audits {
            return None;
        }
        StoredOutput::from_fields(self.context.portable.store.get(self.key?)?)
    }

    /// Calls `make` in a directory, and reads the output. After a failure the directory is kept, so
    /// that the user can run the command.
    fn run(
        &self,
        make: impl FnOnce(&Path) -> Result<String, RunError>,
    ) -> Result<(Arc<[u8]>, String)> {
        let scratch = TempPath::directory_in(self.context.runner.scratch())?;
        let directory = self.kept_directory.as_deref().unwrap_or(scratch.path());
        match separate_fatal(make(directory))? {
            Ok(stderr) => Ok((fs::read(&directory.join(OUTPUT))?.into(), stderr)),
            Err(mut failure) => {
                if self.kept_directory.is_none() {
                    failure.command.directory = Some(self.context.runner.keep(directory));
                }
                let help = failure
                    .finished
                    .stderr
                    .contains("undefined")
                    .then_some(UNDEFINED_SYMBOL_HELP);
                let hint = Hint { note: None, help };
                Err(errors::of_program(
                    &format!("link {} for {}", self.library, self.target),
                    &failure,
                    hint,
                ))
            }
        }
    }
}

/// Runs a command in a directory, and returns its warnings.
pub(super) fn run_in(
    context: &Context<'_>,
    directory: &Path,
    command: Command,
) -> Result<String, RunError> {
    let command = Command {
        directory: Some(directory.to_owned()),
        ..command
    };
    let finished = context.runner.run(&command)?;
    if !finished.status.success() {
        return Err(RunError::Rejected(Box::new(FailedRun::new(
            command, finished,
        ))));
    }
    Ok(finished.stderr)
}

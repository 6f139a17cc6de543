//! Running the compiler once, and collecting its output and the files that it read.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::failure::{FailedRun, RunError};
use crate::compile::cache::Inputs;
use crate::compile::context::Context;
use crate::compile::recipe::{Recipe, for_frontend};
use crate::cxx::depfile;
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::sys::ProcessOutput;
use crate::sys::fs::{self, TempPath};

/// What a run of the compiler made.
#[derive(Debug)]
pub(crate) struct CompilerOutput {
    pub(crate) bytes: Vec<u8>,
    pub(crate) inputs: Arc<Inputs>,
    pub(crate) stderr: String,
}

/// A run of the compiler that is about to start.
pub(crate) struct Invocation<'a> {
    context: &'a Context<'a>,
    recipe: &'a Recipe<'a>,
    /// The arguments that follow the recipe's. The output is not among them.
    arguments: &'a [String],
    /// A precompiled header, and the files that it was made from.
    pch: Option<(&'a Path, &'a Inputs)>,
    /// The output file, if what the compiler writes beside it is to be kept.
    output: Option<PathBuf>,
    /// Arguments for the front end, beside those that every run has.
    for_frontend: &'a [String],
}

impl<'a> Invocation<'a> {
    /// A run with these arguments after those of the recipe.
    pub(crate) fn new(
        context: &'a Context<'a>,
        recipe: &'a Recipe<'a>,
        arguments: &'a [String],
    ) -> Self {
        Self {
            context,
            recipe,
            arguments,
            pch: None,
            output: None,
            for_frontend: &[],
        }
    }

    /// Puts a precompiled header before the source.
    pub(crate) fn with_pch(self, pch: Option<(&'a Path, &'a Inputs)>) -> Self {
        Self { pch, ..self }
    }

    /// Names the output. Without a name it goes to a scratch directory of its own, with all that is
    /// written beside it.
    pub(crate) fn with_output(self, output: Option<PathBuf>) -> Self {
        Self { output, ..self }
    }

    /// Gives the front end further arguments, which the command in an error does not show.
    pub(crate) fn with_frontend_arguments(self, for_frontend: &'a [String]) -> Self {
        Self {
            for_frontend,
            ..self
        }
    }

    /// Runs clang's driver.
    pub(crate) fn run(&self) -> Result<CompilerOutput, RunError> {
        self.run_through(|output, frontend_arguments| {
            let mut command = self.recipe.command(self.arguments);
            command.args.extend(for_frontend(frontend_arguments));
            command.args.extend(["-o".to_owned(), fs::text(output)]);
            self.context.runner.run(&command)
        })
    }

    /// Lets `compile` run the compiler in its own way, and collects what that wrote.
    ///
    /// `compile` gets the output file, and further arguments for clang's front end.
    pub(crate) fn run_through(
        &self,
        compile: impl FnOnce(&Path, Vec<String>) -> Result<ProcessOutput>,
    ) -> Result<CompilerOutput, RunError> {
        let directory = TempPath::directory_in(self.context.runner.scratch())?;
        let output = self
            .output
            .clone()
            .unwrap_or_else(|| directory.path().join("output.o"));
        let depfile = directory.path().join("output.d");
        let finished = compile(&output, self.frontend_arguments(&depfile))?;
        let inputs = self.inputs_listed_in(&depfile);
        if !finished.status.success() {
            return Err(RunError::Rejected(Box::new(FailedRun {
                command: self.recipe.command(self.arguments),
                finished,
                inputs: inputs.ok(),
            })));
        }
        let bytes = std::fs::read(&output).map_err(|cause| self.unusable("output", &cause))?;
        // If the directory is kept, only the files that the flags asked for should remain in it.
        let _ = std::fs::remove_file(&output);
        Ok(CompilerOutput {
            bytes,
            inputs: inputs?,
            stderr: finished.stderr,
        })
    }

    /// The front end's arguments for a dependency file and the PCH, and the caller's.
    fn frontend_arguments(&self, depfile: &Path) -> Vec<String> {
        // The driver passes `-MD` on to the host pass only, so the front end is asked directly.
        let mut arguments = [
            "-dependency-file",
            &fs::text(depfile),
            "-MT",
            "x",
            "-sys-header-deps",
        ]
        .map(String::from)
        .to_vec();
        if let Some((path, _)) = self.pch {
            arguments.extend(["-include-pch".into(), fs::text(path)]);
        }
        arguments.extend_from_slice(self.for_frontend);
        arguments
    }

    fn inputs_listed_in(&self, depfile: &Path) -> Result<Arc<Inputs>> {
        let listing =
            std::fs::read(depfile).map_err(|cause| self.unusable("dependency file", &cause))?;
        let listed =
            depfile::parse(&listing).map_err(|cause| self.unusable("dependency file", &cause))?;
        Ok(self.inputs(&listed))
    }

    /// The inputs of the run, given the files that the compiler listed. They are the same with and
    /// without a PCH.
    fn inputs(&self, listed: &[PathBuf]) -> Arc<Inputs> {
        let tracker = self.context.tracker;
        let mut files = Vec::new();
        let mut read = Vec::new();
        for name in listed {
            read.extend_from_slice(&tracker.files.listed.named(name));
        }
        for path in read.iter().chain(&self.recipe.named_files) {
            // What we generate is no input: the precompiled header and its source lie in the store,
            // and the probe for exports in the scratch directory.
            if !path.starts_with(self.context.local.store.directory())
                && !path.starts_with(self.context.runner.scratch())
            {
                files.push(tracker.files.at(path));
            }
        }
        if let Some((_, precompiled)) = self.pch {
            files.extend(precompiled.files.iter().cloned());
        }
        tracker.inputs(files, self.recipe)
    }

    /// The error for a compiler that reported success, and did not write a file that we can read.
    fn unusable(&self, what: &str, cause: &dyn std::fmt::Display) -> Error {
        let problem = Problem::new(format!(
            "the compiler succeeded, but left no usable {what}: {cause}"
        ));
        Error::new(
            ErrorKind::Compile,
            problem.with_command(self.recipe.command(self.arguments).for_shell()),
        )
    }
}

//! Getting the result of one job: from the cache, or from the compiler.

use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::cache::Cache;
use super::files::Files;
use super::inputs::{Inputs, Tracker};
use super::job::{Built, Job};
use super::pch::Precompiled;
use super::steps::Steps;
use super::{depfile, diagnostics, launcher, readback};
use crate::config::Machine;
use crate::error::{Error, ErrorKind, Result};
use crate::plan::{Recipe, Roots};
use crate::sys::{Command, Digest, Finished, Memo, Runner, Store, fs, lock};

/// What a build tells those who watch it.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the command watches"))]
pub(crate) enum Event<'a> {
    /// This many results came from the cache, and this many more jobs will run.
    Queued {
        cached: usize,
        jobs: usize,
    },
    Started {
        source: &'a str,
        target: &'a str,
        why: &'a str,
    },
    Finished,
}

pub(crate) type Observer<'a> = &'a (dyn Fn(Event<'_>) + Sync);

/// A compiler run that failed. Whether that ends the build is for the caller to say.
#[derive(Clone, Debug)]
pub(super) struct Failure {
    pub(super) command: Command,
    pub(super) finished: Finished,
}

/// What a compiler run wrote.
pub(super) struct Product {
    pub(super) bytes: Vec<u8>,
    pub(super) inputs: Arc<Inputs>,
    pub(super) stderr: String,
}

/// The state that all jobs of one build share.
pub(crate) struct Engine<'a> {
    pub(crate) runner: &'a Runner,
    pub(super) machine: &'a Machine,
    pub(super) observer: Observer<'a>,
    pub(super) tracker: Tracker<'a>,
    /// Holds nothing of this checkout or machine, so it can be shared.
    pub(super) shared: Cache<'a>,
    /// Holds precompiled headers and what else is of use in this output folder only.
    pub(super) local: Cache<'a>,
    pub(super) includes: launcher::Includes,
    /// The macros that the compiler predefines, by the question asked.
    pub(super) predefined: Memo<Digest, Result<Arc<str>>>,
    notes: Mutex<Vec<String>>,
}

impl<'a> Engine<'a> {
    /// Files that change after this call are taken as edited during the build.
    pub(crate) fn new(
        runner: &'a Runner,
        machine: &'a Machine,
        roots: &'a Roots,
        (shared, local): (&'a Store, &'a Store),
        observer: Observer<'a>,
    ) -> Self {
        let (tracker, shared, local) = (Tracker::new(Files::new(roots)), Cache::new(shared), Cache::new(local));
        let (includes, predefined, notes) = Default::default();
        Self { runner, machine, observer, tracker, shared, local, includes, predefined, notes }
    }

    /// Warnings about the build itself.
    pub(crate) fn notes(&self) -> Vec<String> {
        lock(&self.notes).clone()
    }

    /// Adds a warning, unless there is one with the same first line.
    pub(super) fn note(&self, note: String) {
        let mut notes = lock(&self.notes);
        if !notes.iter().any(|old| old.lines().next() == note.lines().next()) {
            notes.push(note);
        }
    }

    /// A cache that cannot be written costs time, and no more.
    pub(super) fn keep(&self, written: Result<()>) {
        if let Err(error) = written {
            self.note(format!("results are not being cached\n{error}"));
        }
    }

    /// The cached result of a job, or why it must run.
    pub(super) fn cached(&self, job: &Job<'_>) -> Result<Built, String> {
        let hit = self.shared.get(job.key, &job.recipe.search_path, &self.tracker).map_err(|why| {
            why.unwrap_or_else(|| match self.history(job) {
                None => "it has not been built before".into(),
                Some((toolchain, _)) if toolchain != job.recipe.toolchain.id.to_string() => {
                    "the toolchain changed".into()
                }
                Some(_) if job.image.is_none() => "its arguments or its device code changed".into(),
                Some(_) => "its arguments changed, or its result was not kept".into(),
            })
        })?;
        let built = <[_; 2]>::try_from(hit.fields)
            .ok()
            .and_then(|[bytes, stderr]| readback::accept(job, bytes, hit.inputs, String::from_utf8(stderr).ok()?).ok());
        built.ok_or_else(|| "its cache entry is damaged".into())
    }

    /// The toolchain with which a job of this name last ran here, and how long it took.
    pub(super) fn history(&self, job: &Job<'_>) -> Option<(String, Duration)> {
        let [toolchain, millis] = self.local.store.get_text(history_key(job))?.try_into().ok()?;
        Some((toolchain, Duration::from_millis(millis.parse().ok()?)))
    }

    /// Runs a job, reads its result back, and caches it.
    pub(super) fn compile(
        &self,
        job: &Job<'_>,
        pch: Option<&Precompiled>,
        steps: Option<&Steps>,
    ) -> Result<Result<Built, Failure>> {
        let started = Instant::now();
        let args = [&job.args[..], &[fs::text(&job.source.path)]].concat();
        let mut quick = launcher::compile(self, job, &args, pch)?;
        if quick.is_none() {
            quick = match steps {
                Some(steps) => {
                    self.collect(&job.recipe, &args, pch, |output, more| steps.run(self, job, output, more))?.ok()
                }
                None if pch.is_some() => self.produce(&job.recipe, &args, pch)?.ok(),
                None => None,
            };
        }
        // Errors, and warnings that lead through a precompiled header, come from a plain compile, so they read the same.
        if quick.take_if(|product| product.stderr.contains(&fs::text(self.local.store.folder()))).is_some() {
            pch.inspect(|pch| pch.has_warned.store(true, Ordering::Relaxed));
        }
        let product = match quick {
            Some(product) => product,
            None => match self.produce(&job.recipe, &args, None)? {
                Ok(product) => product,
                Err(failure) => return Ok(Err(failure)),
            },
        };
        let stderr = self.tracker.files.roots.portable_text(&product.stderr);
        let built = readback::accept(job, product.bytes, product.inputs, stderr)?;
        self.keep(self.shared.put(job.key, &built.inputs, &[&built.bytes, built.stderr.as_bytes()], &self.tracker));
        let history = [job.recipe.toolchain.id.to_string(), started.elapsed().as_millis().to_string()];
        self.keep(self.local.store.put(history_key(job), history));
        Ok(Ok(built))
    }

    /// Runs the compiler with a recipe and `args`, and collects its output and the files that it read.
    pub(super) fn produce(
        &self,
        recipe: &Recipe<'_>,
        args: &[String],
        pch: Option<&Precompiled>,
    ) -> Result<Result<Product, Failure>> {
        self.collect(recipe, args, pch, |output, more| {
            let output = ["-o".to_owned(), output.to_owned()];
            self.runner.run(&recipe.command(args.iter().cloned().chain(for_frontend(more)).chain(output)))
        })
    }

    /// Like [`Self::produce`], where `run` does the compile, given its output and more arguments for the front end.
    fn collect(
        &self,
        recipe: &Recipe<'_>,
        args: &[String],
        pch: Option<&Precompiled>,
        run: impl FnOnce(&str, Vec<String>) -> Result<Finished>,
    ) -> Result<Result<Product, Failure>> {
        let (output, depfile) = (self.runner.temporary("o"), self.runner.temporary("d"));
        // The driver passes `-MD` on to the host pass only.
        let dependencies =
            ["-dependency-file", &fs::text(depfile.path()), "-MT", "x", "-sys-header-deps"].map(String::from);
        let finished =
            run(&fs::text(output.path()), pch.iter().flat_map(|pch| pch.args()).chain(dependencies).collect())?;
        if !finished.status.success() {
            return Ok(Err(Failure { command: recipe.command(args), finished }));
        }
        let unusable = |what: &str, cause: &dyn std::fmt::Display| {
            let problem = format!(
                "the compiler succeeded, but left no usable {what}: {cause}\n{}",
                diagnostics::to_reproduce(&recipe.command(args))
            );
            Error::new(ErrorKind::Compile, problem)
        };
        let bytes = std::fs::read(output.path()).map_err(|cause| unusable("output", &cause))?;
        let listed =
            std::fs::read(depfile.path()).map_err(|cause| cause.to_string()).and_then(|text| depfile::parse(&text));
        let listed = listed.map_err(|cause| unusable("dependency file", &cause))?;
        Ok(Ok(Product { bytes, inputs: self.inputs_of(recipe, &listed, pch), stderr: finished.stderr }))
    }

    /// The same inputs for a compile with and without a precompiled header.
    fn inputs_of(&self, recipe: &Recipe<'_>, listed: &[PathBuf], pch: Option<&Precompiled>) -> Arc<Inputs> {
        let files = &self.tracker.files;
        let read = listed.iter().filter(|path| !path.starts_with(self.local.store.folder())).map(|path| files.at(path));
        let named = recipe.possible_inputs().map(|path| files.at(&path)).filter(|file| file.digest.is_some());
        let precompiled = pch.iter().flat_map(|pch| pch.inputs.files.iter().cloned());
        self.tracker.inputs(read.chain(named).chain(precompiled), &recipe.search_path)
    }
}

/// The driver's arguments that pass these on to the front end.
pub(super) fn for_frontend(args: impl IntoIterator<Item = String>) -> impl Iterator<Item = String> {
    args.into_iter().flat_map(|arg| ["-Xclang".to_owned(), arg])
}

fn history_key(job: &Job<'_>) -> Digest {
    Digest::of_all(["history", &job.cookbook.group.name, &job.source.name, &job.shown_target()])
}

//! The output directory, and the state that builds keep in it.

use std::fs::File;
use std::path::{Path, PathBuf};

use super::target_directory::{self, CACHE_TAG, CACHE_TAG_TEXT};
use crate::config::{Config, MachineSettings, Request, is_build_script};
use crate::emit::has_published_files;
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::path_text::PathText;
use crate::sys::fs::{self, TempPath};
use crate::sys::{Env, JobSlots, Runner, Store};
use crate::target::Target;
use crate::toolchain::{Prober, gpus_in_order, resolve_native, system_root};

/// The directory for our own state. No group's name has a dot, so no group's directory has this
/// name.
pub(super) const STATE: &str = ".hip-build";

/// The directory of the store for this machine, among the caches.
const LOCAL: &str = "local";

/// The file among that state that names the package whose outputs the directory holds.
const OWNER: &str = "package";

/// An output directory that one build has locked, with its caches and its runner of processes.
pub(crate) struct OutputDirectory {
    pub(crate) out_dir: PathBuf,
    pub(crate) runner: Runner,
    /// The cache that other checkouts can share.
    pub(super) portable: Store,
    /// Precompiled headers, probes and all else that is of use on this machine only.
    pub(super) local: Store,
    cache_limit: u64,
    // Fields are dropped in order. The lock must outlive every process, and a temporary directory
    // must outlive the lock.
    _lock: File,
    temporary: Option<TempPath>,
}

impl OutputDirectory {
    /// The output directory of a build: the one that was named, or Cargo's for a build script, or
    /// one below the target directory.
    pub(crate) fn default_directory(request: &Request, config: &Config, env: &Env) -> PathBuf {
        let directory = if let Some(named) = &request.out_dir {
            named.clone()
        } else if is_build_script(env)
            && let Some(of_cargo) = env.unwatched("OUT_DIR")
        {
            PathBuf::from(of_cargo)
        } else {
            target_directory::of_package(request, config, env)
        };
        fs::normalized(&fs::absolute(directory))
    }

    /// Opens the output directory of a package's build, with the caches of its target directory.
    pub(super) fn of_build(request: &Request, config: &Config, env: &Env) -> Result<Self> {
        let tag = |path: &Path| target_directory::tag_before_writing(path, request, config, env);
        let out_dir = Self::default_directory(request, config, env);
        tag(&out_dir)?;
        let common = target_directory::cache_in(request, config, env);
        for cache in common.iter().chain(&config.machine.cache_directory) {
            // A build can do without a cache that cannot be written.
            let _ = tag(cache);
        }
        let output = Self::open(&out_dir, common.as_deref(), &config.machine, env)?;
        output.claim_for(&config.package)?;
        Ok(output)
    }

    /// The name of the package that last built into a directory, if that is written there.
    pub(crate) fn owner_of(out_dir: &Path) -> Option<String> {
        let text = std::fs::read_to_string(out_dir.join(STATE).join(OWNER)).ok()?;
        let name = text.lines().next()?;
        (text == owner_text(name)).then(|| name.to_owned())
    }

    /// Fails if another package's outputs are here. A build would replace their `hip_build.rs`, and
    /// remove the others as stale.
    fn claim_for(&self, package: &str) -> Result<()> {
        if let Some(owner) = Self::owner_of(&self.out_dir)
            && owner != package
            && has_published_files(&self.out_dir, &self.list_of_outputs())
        {
            let cause = format!(
                "{} holds the outputs of the package `{owner}`, which a build of `{package}` would \
                 replace",
                self.out_dir.native()
            );
            let help = format!(
                "give each package a directory of its own, such as {}, or remove those outputs",
                self.out_dir.join(package).native()
            );
            let problem = Problem::new(cause).with_help(help);
            return Err(Error::new(ErrorKind::Config, problem));
        }
        fs::write_if_changed(&self.state(OWNER), owner_text(package).as_bytes())
    }

    /// Creates and locks the directory. This waits for any other build that has it.
    ///
    /// The caches lie in `common`, which other builds use too, or else in the directory itself.
    pub(super) fn open(
        out_dir: &Path,
        common: Option<&Path>,
        machine: &MachineSettings,
        env: &Env,
    ) -> Result<Self> {
        if !is_one_line(out_dir) {
            let cause = format!(
                "the output directory {:?} is not one line of UTF-8",
                fs::text(out_dir)
            );
            return Err(Error::new(
                ErrorKind::Config,
                Problem::new(cause).with_help("choose another directory"),
            ));
        }
        let state = out_dir.join(STATE);
        fs::create_directory(&state)?;
        if !is_build_script(env) {
            hide_from_packaging(&state)?;
        }
        let path = state.join("lock");
        let lock = File::options()
            .create(true)
            .append(true)
            .open(&path)
            .map_err(|cause| Error::io("write", &path, &cause))?;
        // Some network file systems have no locks. Without one, the scratch directories may be
        // another build's.
        if lock.lock().is_ok() {
            let _ = std::fs::remove_dir_all(state.join("scratch"));
        }
        let caches = common
            .filter(|directory| is_one_line(directory) && is_writable(&directory.join(LOCAL)))
            .unwrap_or(&state);
        let portable = machine.cache_directory.clone();
        let portable = portable.unwrap_or_else(|| caches.join("cache"));
        Ok(Self {
            out_dir: out_dir.to_owned(),
            runner: Runner::new(
                JobSlots::new(machine.jobs, env),
                env,
                &state.join("scratch"),
            )?,
            // Without shortcuts nothing is remembered, not even what a probe has found out.
            portable: Store::new(&portable).on_if(machine.takes_shortcuts()),
            local: Store::new(&caches.join(LOCAL)).on_if(machine.takes_shortcuts()),
            cache_limit: machine.cache_limit_bytes,
            _lock: lock,
            temporary: None,
        })
    }

    /// An output directory for work that publishes nothing. It is removed afterwards.
    pub(crate) fn temporary(machine: &MachineSettings, env: &Env) -> Result<Self> {
        let directory = TempPath::directory_in(&std::env::temp_dir())?;
        let mut output = Self::open(directory.path(), None, machine, env)?;
        output.temporary = Some(directory);
        Ok(output)
    }

    /// The listed targets, with this machine's GPUs in place of `native`. Finding those may take a
    /// program, and so a temporary directory.
    pub(crate) fn targets_of(config: &Config, env: &Env) -> Result<Vec<Target>> {
        let Some(listed) = &config.targets else {
            return Ok(Vec::new());
        };
        let mut list = &listed.list.value;
        if !list.has_native() {
            return Ok(list.targets().to_vec());
        }
        let runner = &Self::temporary(&config.machine, env)?.runner;
        if let Some(without_gpu) = &listed.without_gpu
            && gpus_in_order(system_root(), env, runner)?.is_empty()
        {
            list = without_gpu;
        }
        resolve_native(list, system_root(), env, runner)
    }

    /// What it takes to probe a toolchain, and to keep the answers here.
    pub(crate) fn prober<'a>(&'a self, env: &'a Env) -> Prober<'a> {
        Prober {
            env,
            runner: &self.runner,
            store: &self.local,
        }
    }

    /// The path of a file or directory among our own state.
    pub(super) fn state(&self, name: &str) -> PathBuf {
        self.out_dir.join(STATE).join(name)
    }

    /// The directory in which the linker finds our archives.
    pub(super) fn link_directory(&self) -> PathBuf {
        self.state("link")
    }

    /// The file that lists what we have published, by which the next build removes what is stale.
    pub(super) fn list_of_outputs(&self) -> PathBuf {
        self.state("outputs")
    }

    /// Removes the least recently used entries of each store that is over the limit.
    pub(super) fn trim(&self) {
        self.portable.trim(self.cache_limit);
        self.local.trim(self.cache_limit);
    }
}

/// The content of the file [`OWNER`]. With the hash, a damaged name is not taken for another's.
fn owner_text(package: &str) -> String {
    format!("{package}\n{}\n", blake3::hash(package.as_bytes()))
}

/// Whether a path can be written into a command line and a Cargo directive.
fn is_one_line(path: &Path) -> bool {
    path.to_str()
        .is_some_and(|path| !path.contains(['\n', '\r']))
}

/// Creates a directory if needed, and tries whether a file can be written in it.
fn is_writable(directory: &Path) -> bool {
    fs::write(TempPath::file_in(directory, "tmp").path(), b"").is_ok()
}

/// Keeps git, `cargo package` and backup programs from taking a directory that may lie in a package.
fn hide_from_packaging(directory: &Path) -> Result<()> {
    for (name, text) in [
        (".gitignore", "*\n"),
        (CACHE_TAG, CACHE_TAG_TEXT),
        // Where `package.include` is set, Cargo ignores git, but still leaves other packages out.
        (
            "Cargo.toml",
            "# This file keeps `cargo package` out of this directory.\n",
        ),
    ] {
        fs::write_if_changed(&directory.join(name), text.as_bytes())?;
    }
    Ok(())
}

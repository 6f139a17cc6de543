//! The output directory, and the state that builds keep in it.

use std::fs::File;
use std::path::{Path, PathBuf};

use crate::config::{Config, MachineSettings, Request, is_build_script};
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::sys::fs::{self, TempPath};
use crate::sys::{Env, JobSlots, Runner, Store};
use crate::target::Target;
use crate::toolchain::{Prober, resolve_native};

/// The directory of our own state, under a name that no group can have.
const STATE: &str = ".hip-build";

/// An output directory that one build has to itself.
pub(crate) struct OutputDirectory {
    pub(crate) out_dir: PathBuf,
    pub(crate) runner: Runner,
    pub(super) shared: Store,
    pub(super) local: Store,
    cache_limit: u64,
    // These two go last: the lock outlives every process, and the directory outlives the lock.
    _lock: File,
    temporary: Option<TempPath>,
}

impl OutputDirectory {
    /// The directory that was named; or Cargo's for a build script; or else one below the target
    /// directory.
    pub(crate) fn default_directory(request: &Request, config: &Config, env: &Env) -> PathBuf {
        let root = &config.root;
        let of_cargo = || {
            env.unwatched("OUT_DIR")
                .filter(|_| is_build_script(env))
                .map(PathBuf::from)
        };
        let directory = request
            .out_dir
            .clone()
            .or_else(of_cargo)
            .unwrap_or_else(|| {
                let top = root
                    .ancestors()
                    .find(|directory| directory.join("Cargo.lock").is_file())
                    .unwrap_or(root);
                let target = env
                    .unwatched("CARGO_TARGET_DIR")
                    .map_or_else(|| top.join("target"), PathBuf::from);
                target
                    .join("hip-build")
                    .join(Path::new(&config.package).file_name().unwrap_or_default())
            });
        fs::normalized(&fs::absolute(directory))
    }

    /// Takes the directory, after any other build that has it has ended.
    pub(crate) fn open(out_dir: &Path, machine: &MachineSettings, env: &Env) -> Result<Self> {
        if out_dir
            .to_str()
            .is_none_or(|path| path.contains(['\n', '\r']))
        {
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
        Ok(Self {
            out_dir: out_dir.to_owned(),
            runner: Runner::new(
                JobSlots::new(machine.jobs, env),
                env,
                &state.join("scratch"),
            )?,
            shared: Store::new(
                machine
                    .cache_directory
                    .as_ref()
                    .unwrap_or(&state.join("cache")),
            ),
            local: Store::new(&state.join("local")),
            cache_limit: machine.cache_limit_bytes,
            _lock: lock,
            temporary: None,
        })
    }

    /// A directory for work that publishes nothing. It is removed afterwards.
    pub(crate) fn temporary(machine: &MachineSettings, env: &Env) -> Result<Self> {
        let directory = TempPath::directory_in(&std::env::temp_dir())?;
        let mut output = Self::open(directory.path(), machine, env)?;
        output.temporary = Some(directory);
        Ok(output)
    }

    /// The listed targets, with this machine's GPUs in place of `native`.
    pub(crate) fn targets_of(config: &Config, env: &Env) -> Result<Vec<Target>> {
        match config.targets.as_ref().map(|list| &list.value) {
            Some(list) if list.has_native() => resolve_native(
                list,
                Path::new("/"),
                env,
                &Self::temporary(&config.machine, env)?.runner,
            ),
            list => Ok(list.map(|list| list.targets().to_vec()).unwrap_or_default()),
        }
    }

    pub(crate) fn prober<'a>(&'a self, env: &'a Env) -> Prober<'a> {
        Prober {
            env,
            runner: &self.runner,
            store: &self.local,
        }
    }

    /// A directory or file of our own.
    pub(super) fn state(&self, name: &str) -> PathBuf {
        self.out_dir.join(STATE).join(name)
    }

    /// The list of the files that we have published.
    pub(super) fn record(&self) -> PathBuf {
        self.state("outputs")
    }

    pub(super) fn trim(&self) {
        self.shared.trim(self.cache_limit);
        self.local.trim(self.cache_limit);
    }
}

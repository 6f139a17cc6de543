//! The output folder, and the state that builds keep in it.

use std::fs::File;
use std::path::{Path, PathBuf};

use crate::config::{Config, Machine, Request, is_build_script};
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::sys::fs::{self, Temporary};
use crate::sys::{Env, Runner, Slots, Store};
use crate::target::Target;
use crate::toolchain::{Prober, resolve_native};

/// The folder of our own state, under a name that no group can have.
const STATE: &str = ".hip-build";

/// An output folder that one build has to itself.
pub(crate) struct Workspace {
    pub(crate) out_dir: PathBuf,
    pub(crate) runner: Runner,
    pub(super) shared: Store,
    pub(super) local: Store,
    cache_limit: u64,
    // These two go last: the lock outlives every process, and the folder outlives the lock.
    _lock: File,
    temporary: Option<Temporary>,
}

impl Workspace {
    /// The folder that was named; or Cargo's for a build script; or else one below the target folder.
    pub(crate) fn default_folder(request: &Request, config: &Config, env: &Env) -> PathBuf {
        let root = &config.root;
        let of_cargo = || env.unwatched("OUT_DIR").filter(|_| is_build_script(env)).map(PathBuf::from);
        let folder = request.out_dir.clone().or_else(of_cargo).unwrap_or_else(|| {
            let top = root.ancestors().find(|folder| folder.join("Cargo.lock").is_file()).unwrap_or(root);
            let target = env.unwatched("CARGO_TARGET_DIR").map_or_else(|| top.join("target"), PathBuf::from);
            target.join("hip-build").join(Path::new(&config.package).file_name().unwrap_or_default())
        });
        fs::normalized(&fs::absolute(folder))
    }

    /// Takes the folder, after any other build that has it has ended.
    pub(crate) fn open(out_dir: &Path, machine: &Machine, env: &Env) -> Result<Self> {
        if out_dir.to_str().is_none_or(|path| path.contains(['\n', '\r'])) {
            let cause = format!("the output folder {:?} is not one line of UTF-8", fs::text(out_dir));
            return Err(Error::new(ErrorKind::Config, Problem::new(cause).with_help("choose another folder")));
        }
        let state = out_dir.join(STATE);
        fs::create_folder(&state)?;
        let path = state.join("lock");
        let lock =
            File::options().create(true).append(true).open(&path).map_err(|cause| Error::io("write", &path, &cause))?;
        // Some network file systems have no locks. Without one, the scratch folders may be another build's.
        if lock.lock().is_ok() {
            let _ = std::fs::remove_dir_all(state.join("scratch"));
        }
        Ok(Self {
            out_dir: out_dir.to_owned(),
            runner: Runner::new(Slots::new(machine.jobs, env), env, &state.join("scratch"))?,
            shared: Store::new(machine.cache_folder.as_ref().unwrap_or(&state.join("cache"))),
            local: Store::new(&state.join("local")),
            cache_limit: machine.cache_limit_bytes,
            _lock: lock,
            temporary: None,
        })
    }

    /// A folder for work that publishes nothing. It is removed afterwards.
    pub(crate) fn temporary(machine: &Machine, env: &Env) -> Result<Self> {
        let folder = Temporary::folder_in(&std::env::temp_dir())?;
        let mut workspace = Self::open(folder.path(), machine, env)?;
        workspace.temporary = Some(folder);
        Ok(workspace)
    }

    /// The listed targets, with this machine's GPUs in place of `native`.
    pub(crate) fn targets_of(config: &Config, env: &Env) -> Result<Vec<Target>> {
        match config.targets.as_ref().map(|list| &list.value) {
            Some(list) if list.has_native() => {
                resolve_native(list, Path::new("/"), env, &Self::temporary(&config.machine, env)?.runner)
            }
            list => Ok(list.map(|list| list.targets().to_vec()).unwrap_or_default()),
        }
    }

    pub(crate) fn prober<'a>(&'a self, env: &'a Env) -> Prober<'a> {
        Prober { env, runner: &self.runner, store: &self.local }
    }

    /// A folder or file of our own.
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

//! The settings that belong to a machine, and so come from the environment alone.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use super::cargo::build_script::is_build_script;
use super::given::problems::Problems;
use super::given::value::Origin;
use crate::path_text::PathText;
use crate::sys::{Env, PATH_VARIABLES, fs};

/// The default limit on the size of each cache directory.
const DEFAULT_CACHE_LIMIT_MIB: u64 = 2048;

/// How this machine runs a build. None of it changes the bytes of a real build.
#[derive(Clone, Debug)]
pub(crate) struct MachineSettings {
    /// The most compilers that run at once.
    pub(crate) jobs: Option<usize>,
    /// The directory of the cache, if it is not the default one.
    pub(crate) cache_directory: Option<PathBuf>,
    pub(crate) cache_limit_bytes: u64,
    /// The sccache or ccache through which the compiler runs.
    pub(crate) launcher: Option<PathBuf>,
    pub(crate) shortcuts: ShortcutChoice,
    /// Whether every result is compared with that of a plain compile.
    pub(crate) audits: bool,
    /// Whether the other jobs still run after a source has failed to compile.
    pub(crate) keeps_going: bool,
    /// Whether a package's prebuilt output may stand in for a build.
    pub(crate) uses_prebuilt: bool,
    /// The variable that asks for stubs, if one does.
    pub(crate) stub: Option<&'static str>,
}

/// The shortcuts that the user has left on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ShortcutChoice {
    All,
    /// From `HIPBUILD_PCH=0`.
    AllButPch,
    /// From `HIPBUILD_SHORTCUTS=none`: every job is one plain run of the driver.
    None,
}

impl MachineSettings {
    /// Reads the variables. One with a wrong value is reported, and counts as unset.
    pub(crate) fn read(env: &Env, problems: &mut Problems) -> Self {
        let stub = stub_variable(env, problems);
        check_paths(stub.is_some(), env, problems);
        let cache_limit_mib = read_positive("HIPBUILD_CACHE_LIMIT", "a size in MiB", env, problems)
            .unwrap_or(DEFAULT_CACHE_LIMIT_MIB);
        let jobs = read_positive("HIPBUILD_JOBS", "a number of jobs", env, problems);
        let shortcuts = read_shortcuts(env, problems);
        // A build that would not use the launcher must work even where that is missing.
        let launcher = if stub.is_none() && shortcuts != ShortcutChoice::None {
            find_launcher(env, problems)
        } else {
            None
        };
        Self {
            jobs,
            cache_directory: env.path("HIPBUILD_CACHE_DIR"),
            cache_limit_bytes: cache_limit_mib.saturating_mul(1 << 20),
            launcher,
            shortcuts,
            audits: read_switch("HIPBUILD_AUDIT", env, problems).unwrap_or(false),
            keeps_going: false,
            uses_prebuilt: read_switch("HIPBUILD_PREBUILT", env, problems).unwrap_or(true),
            stub,
        }
    }

    /// Whether a job may be anything but one plain run of the driver.
    pub(crate) fn takes_shortcuts(&self) -> bool {
        self.shortcuts != ShortcutChoice::None
    }
}

/// The variable that asks for stubs, if one does. `HIPBUILD_STUB=0` overrides `DOCS_RS`.
fn stub_variable(env: &Env, problems: &mut Problems) -> Option<&'static str> {
    let is_docs_rs = env.get("DOCS_RS").is_some();
    match read_switch("HIPBUILD_STUB", env, problems) {
        Some(true) => Some("HIPBUILD_STUB"),
        None if is_docs_rs => Some("DOCS_RS"),
        Some(false) | None => None,
    }
}

/// The choice that `HIPBUILD_SHORTCUTS` and `HIPBUILD_PCH` make together.
fn read_shortcuts(env: &Env, problems: &mut Problems) -> ShortcutChoice {
    let precompiles = read_switch("HIPBUILD_PCH", env, problems).unwrap_or(true);
    let name = "HIPBUILD_SHORTCUTS";
    if let Some(value) = env.get(name) {
        match value.trim().to_lowercase().as_str() {
            "none" => return ShortcutChoice::None,
            "all" => {}
            _ => {
                let cause = format!("{value:?} is not a choice of shortcuts");
                let fix = "set it to `none` or `all`";
                problems.add(&Origin::Variable(name.into()), &cause, fix);
            }
        }
    }
    if precompiles {
        ShortcutChoice::All
    } else {
        ShortcutChoice::AllButPch
    }
}

/// The value of a variable that turns something on or off.
fn read_switch(name: &'static str, env: &Env, problems: &mut Problems) -> Option<bool> {
    let value = env.get(name)?;
    match value.trim().to_lowercase().as_str() {
        "1" | "true" | "on" | "yes" => Some(true),
        "0" | "false" | "off" | "no" => Some(false),
        _ => {
            let cause = format!("{value:?} is neither on nor off");
            problems.add(&Origin::Variable(name.into()), &cause, "set it to 1 or 0");
            None
        }
    }
}

/// The value of a variable that holds a whole number above 0. `meaning` describes it in a message.
///
/// These numbers alter no output, so a change of one must not rerun a build script.
fn read_positive<T: FromStr + PartialOrd + From<u8>>(
    name: &'static str,
    meaning: &str,
    env: &Env,
    problems: &mut Problems,
) -> Option<T> {
    let value = env.unwatched(name).filter(|value| !value.is_empty())?;
    if let Ok(number) = value.trim().parse::<T>()
        && number > T::from(0)
    {
        return Some(number);
    }
    let cause = format!("{value:?} is not {meaning}");
    problems.add(
        &Origin::Variable(name.into()),
        &cause,
        "use a whole number, 1 or more",
    );
    None
}

/// The program in `HIPBUILD_LAUNCHER`.
fn find_launcher(env: &Env, problems: &mut Problems) -> Option<PathBuf> {
    let name = env.get("HIPBUILD_LAUNCHER")?;
    let found = env.which(&name).map(fs::absolute);
    if found.is_none() {
        let cause = format!("the launcher `{name}` was not found");
        let fix = "give the name or path of sccache or ccache, or unset the variable";
        problems.add(&Origin::Variable("HIPBUILD_LAUNCHER".into()), &cause, fix);
    }
    found
}

/// Reports each path in a variable that would not lead where the user means it to.
fn check_paths(is_stub: bool, env: &Env, problems: &mut Problems) {
    for (name, kind) in PATH_VARIABLES {
        // A stub needs no toolchain.
        if is_stub && name != "HIPBUILD_CACHE_DIR" {
            continue;
        }
        let value = env.unwatched(name).unwrap_or_default();
        for path in kind.paths_in(value.as_ref()) {
            let shown = path.native();
            let cause = if fs::text(&path).starts_with('~') {
                format!("the home directory in `{shown}` is not known")
            } else if !path.has_root() && has_left_users_directory(env) {
                format!(
                    "`{shown}` is a relative path, and a build script runs in its package's \
                     directory, not in yours"
                )
            } else {
                continue;
            };
            let fix = "give an absolute path; in the `[env]` of .cargo/config.toml, `relative = \
                       true` makes one";
            problems.add(&Origin::Variable(name.into()), &cause, fix);
        }
    }
}

/// Whether this is a build script that may run elsewhere than where Cargo was started. Cargo passes
/// on the shell's `PWD` unchanged.
fn has_left_users_directory(env: &Env) -> bool {
    if !is_build_script(env) {
        return false;
    }
    let directory_in = |name| Some(fs::resolved(Path::new(&env.unwatched(name)?)));
    let of_user = directory_in("PWD");
    of_user.is_none() || of_user != directory_in("CARGO_MANIFEST_DIR")
}

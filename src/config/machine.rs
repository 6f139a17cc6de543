//! The settings that belong to a machine, and so come from the environment alone.

use std::path::{Path, PathBuf};

use super::problems::Problems;
use super::value::Origin;
use crate::sys::{Env, fs};

/// The default bound on each cache directory, in MiB.
const DEFAULT_CACHE_LIMIT: u64 = 2048;

/// How this machine runs a build. None of it changes the bytes of a real build.
#[derive(Clone, Debug)]
pub(crate) struct MachineSettings {
    pub(crate) jobs: Option<usize>,
    pub(crate) cache_directory: Option<PathBuf>,
    pub(crate) cache_limit_bytes: u64,
    pub(crate) launcher: Option<PathBuf>,
    pub(crate) precompiles: bool,
    /// Whether every result is held against a plain compile.
    pub(crate) audits: bool,
    /// The variable that asks for stubs, if one does.
    pub(crate) stub: Option<&'static str>,
}

impl MachineSettings {
    pub(crate) fn read(env: &Env, problems: &mut Problems) -> Self {
        let docs = env.get("DOCS_RS").map(|_| "DOCS_RS");
        let stub =
            switch("HIPBUILD_STUB", env, problems).map_or(docs, |on| on.then_some("HIPBUILD_STUB"));
        let limit = count("HIPBUILD_CACHE_LIMIT", "a size in MiB", env, problems)
            .unwrap_or(DEFAULT_CACHE_LIMIT);
        Self {
            jobs: count("HIPBUILD_JOBS", "a number of jobs", env, problems),
            cache_directory: env.path("HIPBUILD_CACHE_DIR"),
            cache_limit_bytes: limit.saturating_mul(1 << 20),
            launcher: stub.is_none().then(|| launcher(env, problems)).flatten(),
            precompiles: switch("HIPBUILD_PCH", env, problems).unwrap_or(true),
            audits: switch("HIPBUILD_AUDIT", env, problems).unwrap_or(false),
            stub,
        }
    }
}

fn switch(name: &'static str, env: &Env, problems: &mut Problems) -> Option<bool> {
    let value = env.get(name)?;
    match value.trim().to_lowercase().as_str() {
        "1" | "true" | "on" | "yes" => return Some(true),
        "0" | "false" | "off" | "no" => return Some(false),
        _ => problems.add(
            &Origin::Variable(name),
            &format!("{value:?} is neither on nor off"),
            "set it to 1 or 0",
        ),
    }
    None
}

fn count<T: std::str::FromStr + PartialOrd + Default>(
    name: &'static str,
    what: &str,
    env: &Env,
    problems: &mut Problems,
) -> Option<T> {
    let value = env.get(name)?;
    let count = value
        .trim()
        .parse()
        .ok()
        .filter(|count| *count > T::default());
    if count.is_none() {
        problems.add(
            &Origin::Variable(name),
            &format!("{value:?} is not {what}"),
            "use a whole number, 1 or more",
        );
    }
    count
}

/// `HIPBUILD_LAUNCHER`, where an empty value means none; or else an sccache that wraps rustc.
fn launcher(env: &Env, problems: &mut Problems) -> Option<PathBuf> {
    let Some(name) = env.raw("HIPBUILD_LAUNCHER") else {
        let wrapper = env.unwatched("RUSTC_WRAPPER")?;
        return Path::new(&wrapper)
            .file_stem()
            .filter(|stem| *stem == "sccache")
            .and_then(|_| env.which(&wrapper));
    };
    let found = env.which(&name).map(fs::absolute);
    if found.is_none() && !name.is_empty() {
        let fix = "give the name or path of sccache or ccache, or unset the variable";
        problems.add(
            &Origin::Variable("HIPBUILD_LAUNCHER"),
            &format!("the launcher `{name}` was not found"),
            fix,
        );
    }
    found
}

//! Asking what this machine has, for the commands that have no output directory.

use std::path::Path;

use crate::config::{Headers, MachineSettings, Problems};
use crate::error::Result;
use crate::pipeline::OutputDirectory;
use crate::sys::Env;
use crate::target::{Target, TargetList};
use crate::toolchain::{Requirements, Search, Toolchain, choose, resolve_native};

/// The variables that turn every group into a stub.
pub(crate) const STUB_VARIABLES: [&str; 2] = ["HIPBUILD_STUB", "DOCS_RS"];

/// A temporary directory in which compilers can be probed.
pub(crate) struct Survey<'a> {
    pub(crate) env: &'a Env,
    output: OutputDirectory,
}

impl<'a> Survey<'a> {
    pub(crate) fn new(env: &'a Env) -> Result<Self> {
        // A wrong setting of jobs or caches does not hinder a probe, and a build reports it.
        let machine = MachineSettings::read(env, &mut Problems::default());
        Ok(Self {
            env,
            output: OutputDirectory::temporary(&machine, env)?,
        })
    }

    /// The toolchain that a build would use.
    pub(crate) fn choose(&self, headers: Headers, targets: &[Target]) -> Result<Toolchain> {
        choose(wanted(headers, targets), self.output.prober(self.env))
    }

    /// The toolchains from which a build would choose.
    pub(crate) fn search<'s>(
        &'s self,
        headers: Headers,
        targets: &'s [Target],
    ) -> Result<Search<'s>> {
        Search::new(wanted(headers, targets), self.output.prober(self.env))
    }

    /// The list with this machine's GPUs in place of `native`.
    pub(crate) fn resolve(&self, list: &TargetList) -> Result<Vec<Target>> {
        resolve_native(list, Path::new("/"), self.env, &self.output.runner)
    }

    /// This machine's GPUs, which may be none.
    pub(crate) fn gpus(&self) -> Vec<Target> {
        TargetList::parse("native")
            .ok()
            .and_then(|list| self.resolve(&list).ok())
            .unwrap_or_default()
    }
}

fn wanted(headers: Headers, targets: &[Target]) -> Requirements<'_> {
    Requirements {
        headers,
        targets,
        system: Path::new("/"),
    }
}

/// The environment without these variables.
pub(crate) fn without(env: &Env, names: &[&str]) -> Env {
    Env::new(
        env.all()
            .filter(|(name, _)| names.iter().all(|it| name != it)),
    )
}

/// Reads the value of a `--headers` flag.
pub(crate) fn parse_headers(word: &str) -> Result<Headers, &'static str> {
    [Headers::Hip, Headers::Builtin]
        .into_iter()
        .find(|it| it.to_string() == word)
        .ok_or("write `hip` or `builtin`")
}

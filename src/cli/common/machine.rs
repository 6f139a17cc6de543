//! Asking which toolchains and GPUs this machine has, for the commands that have no output
//! directory.

use crate::config::{Headers, MachineSettings, Problems};
use crate::error::Result;
use crate::pipeline::OutputDirectory;
use crate::sys::Env;
use crate::target::{Target, TargetList};
use crate::toolchain::{
    Prober, Requirements, Search, Toolchain, choose, gpus_in_order, resolve_native, system_root,
};

/// This machine, with a temporary directory in which its compilers can be probed.
pub(crate) struct LocalMachine<'a> {
    pub(crate) env: &'a Env,
    directory: OutputDirectory,
}

impl<'a> LocalMachine<'a> {
    pub(crate) fn new(env: &'a Env) -> Result<Self> {
        // A wrong setting of jobs or caches does not hinder a probe, and a build reports it.
        let mut ignored = Problems::default();
        let settings = MachineSettings::read(env, &mut ignored);
        Ok(Self {
            env,
            directory: OutputDirectory::temporary(&settings, env)?,
        })
    }

    /// What it takes to probe a toolchain.
    pub(crate) fn prober(&self) -> Prober<'_> {
        self.directory.prober(self.env)
    }

    /// The toolchain that a build would use.
    pub(crate) fn choose_toolchain(
        &self,
        headers: Headers,
        targets: &[Target],
    ) -> Result<Toolchain> {
        choose(requirements(headers, targets), self.prober())
    }

    /// The toolchains from which a build would choose.
    pub(crate) fn search_toolchains<'s>(
        &'s self,
        headers: Headers,
        targets: &'s [Target],
    ) -> Result<Search<'s>> {
        Search::new(requirements(headers, targets), self.prober())
    }

    /// The targets of `list`, with this machine's GPUs in place of `native`.
    pub(crate) fn resolve_native(&self, list: &TargetList) -> Result<Vec<Target>> {
        resolve_native(list, system_root(), self.env, &self.directory.runner)
    }

    /// This machine's GPUs in the order of the runtime's device numbers. There may be none.
    pub(crate) fn gpus_in_order(&self) -> Vec<Target> {
        gpus_in_order(system_root(), self.env, &self.directory.runner).unwrap_or_default()
    }

    /// This machine's GPUs, which may be none.
    pub(crate) fn gpus(&self) -> Vec<Target> {
        let Ok(native) = TargetList::parse("native") else {
            return Vec::new();
        };
        self.resolve_native(&native).unwrap_or_default()
    }
}

fn requirements(headers: Headers, targets: &[Target]) -> Requirements<'_> {
    Requirements {
        headers,
        targets,
        system: system_root(),
    }
}

/// Whether no part of the toolchain lacks this target.
pub(crate) fn can_build(toolchain: &Toolchain, target: &Target) -> bool {
    toolchain.lacks(target.processor()).is_none()
}

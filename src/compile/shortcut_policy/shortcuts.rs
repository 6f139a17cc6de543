//! The rules: one function for each shortcut.

use std::path::Path;

use super::obstacle::Obstacle;
use crate::compile::cache::{Cache, Inputs, SourceText};
use crate::compile::context::Context;
use crate::compile::job::{Job, Pass};
use crate::compile::recipe::Recipe;
use crate::config::flags::{FlagKind, Shortcut};
use crate::config::{MachineSettings, ShortcutChoice};
use crate::cxx::ir_text;

/// The shortcuts of one job. Each method gives the first obstacle, if there is one.
#[derive(Clone, Copy)]
pub(crate) struct Shortcuts<'j, 'a> {
    job: &'j Job<'a>,
    machine: &'a MachineSettings,
}

impl<'j, 'a> Shortcuts<'j, 'a> {
    pub(crate) fn of(job: &'j Job<'a>) -> Self {
        let machine = &job.setup.config.machine;
        Self { job, machine }
    }

    /// Whether its result may come from our cache, and go into it.
    pub(crate) fn cache(self) -> Result<(), Obstacle<'a>> {
        allowed(Shortcut::Cache, self.machine, &self.job.recipe)
    }

    /// Whether the toolchain's headers may be precompiled for it.
    pub(crate) fn pch(self) -> Result<(), Obstacle<'a>> {
        allowed(Shortcut::Pch, self.machine, &self.job.recipe)?;
        if self.machine.shortcuts == ShortcutChoice::AllButPch {
            return Err(Obstacle::Variable("HIPBUILD_PCH=0"));
        }
        if self.job.setup.group.settings.debug {
            return Err(Obstacle::DebugInformation);
        }
        if self.job.recipe.toolchain.hip.is_none() {
            return Err(Obstacle::BuiltinHeaders);
        }
        Ok(())
    }

    /// Whether we may start clang's front end and lld for it, without the driver.
    pub(crate) fn frontend(self) -> Result<(), Obstacle<'a>> {
        allowed(Shortcut::Frontend, self.machine, &self.job.recipe)?;
        if !matches!(self.job.pass, Pass::Device(_)) {
            return Err(Obstacle::OneStep);
        }
        if self.job.recipe.toolchain.compiler.is_wrapper {
            return Err(Obstacle::WrappedCompiler);
        }
        Ok(())
    }

    /// Whether it may stop after the front end, and take an earlier result that had the same IR.
    pub(crate) fn early_stop(self) -> Result<(), Obstacle<'a>> {
        self.cache()?;
        if !matches!(self.job.pass, Pass::Device(_)) {
            return Err(Obstacle::NoCodeObject);
        }
        if self.launcher().is_ok() {
            return Err(Obstacle::Launcher);
        }
        // The options with which we have LLVM print the IR would change what the user has it print.
        let mut flags = self.job.recipe.flags.iter();
        let prints =
            flags.find(|flag| flag.kind == FlagKind::Backend && flag.value().contains("print"));
        if let Some(flag) = prints {
            return Err(Obstacle::Flag(flag));
        }
        self.frontend()
    }

    /// The same, for a run of it that read these files and made this IR. The obstacle is something
    /// in those files by which equal IR could give other warnings.
    pub(crate) fn early_stop_with(self, inputs: &Inputs, ir: &[u8]) -> Result<(), Obstacle<'a>> {
        let text = SourceText::new(&self.job.recipe, inputs);
        if let Some(mention) = text.unknown_diagnostic_pragma() {
            return Err(Obstacle::DiagnosticPragma(mention));
        }
        if ir_text::has_positions(ir)
            && let Some(mention) = text.assembly_in_system_header()
        {
            return Err(Obstacle::SystemAssembly(mention));
        }
        Ok(())
    }

    /// Whether it may run through sccache or ccache. The answer is that program.
    pub(crate) fn launcher(self) -> Result<&'a Path, Obstacle<'a>> {
        // A launcher is a cache, and knows no more of a flag's effects than ours does.
        self.cache()?;
        let launcher = self.machine.launcher.as_deref();
        let launcher = launcher.ok_or(Obstacle::NoLauncher)?;
        match self.job.pass {
            Pass::Device(_) | Pass::Bitcode(_) => Ok(launcher),
            Pass::Host | Pass::Types(_) => Err(Obstacle::NoDeviceCode),
        }
    }
}

/// The cache for a job's result, and for all else that is found out about the job, if it may have
/// one.
pub(crate) fn cache_for<'c, 'a>(context: &'c Context<'a>, job: &Job<'_>) -> Option<&'c Cache<'a>> {
    let is_allowed = Shortcuts::of(job).cache().is_ok();
    is_allowed.then_some(&context.portable)
}

/// Whether one image of a source may speak for others in its bindings. An audit describes each.
#[cfg(feature = "bindings")]
pub(crate) fn may_describe_images_together(machine: &MachineSettings) -> bool {
    machine.takes_shortcuts() && !machine.audits
}

/// Whether one member of a family may speak for the others in the source check, where the text only
/// asks for any of them.
pub(crate) fn may_check_members_together(machine: &MachineSettings) -> bool {
    machine.takes_shortcuts()
}

/// Whether the cache may hold the result of a run that has a recipe and is no job, such as a link.
pub(crate) fn may_cache(machine: &MachineSettings, recipe: &Recipe<'_>) -> bool {
    allowed(Shortcut::Cache, machine, recipe).is_ok()
}

/// The rule that all shortcuts have in common: neither the user nor a flag stands against it.
fn allowed<'a>(
    shortcut: Shortcut,
    machine: &MachineSettings,
    recipe: &Recipe<'a>,
) -> Result<(), Obstacle<'a>> {
    if !machine.takes_shortcuts() {
        return Err(Obstacle::Variable("HIPBUILD_SHORTCUTS=none"));
    }
    match recipe.flag_against(shortcut) {
        Some(flag) => Err(Obstacle::Flag(flag)),
        None => Ok(()),
    }
}

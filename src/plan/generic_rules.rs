//! Whether a group may use a generic, by its settings, what the runtime loads and what the
//! toolchain builds.
//!
//! Each check fails with a reason that the user sees, in the plan or in an error. The first one to
//! fail gives the reason, so their order matters.

use super::group::LeftOutTarget;
use crate::config::flags::{self, Flag, Shortcut};
use crate::config::{Collapse, GroupConfig};
use crate::target::{Processor, Runtime, Target, release};
use crate::toolchain::Toolchain;

/// Everything that decides whether a group uses a generic, except for what its sources contain.
pub(super) struct GenericRules<'a> {
    pub(super) group: &'a GroupConfig,
    pub(super) toolchain: Option<&'a Toolchain>,
    /// The oldest runtime that must load the group.
    pub(super) runtime: Runtime,
    /// The targets that get an image, before any of them shares one.
    pub(super) built: &'a [Target],
    pub(super) left_out: &'a [LeftOutTarget],
}

impl GenericRules<'_> {
    /// The generic that may replace a listed chip, or why there is none.
    pub(super) fn generic_for(&self, chip: &Target) -> Result<&'static Processor, String> {
        let info = chip
            .info()
            .ok_or("this chip is newer than hip-build's table")?;
        let generic = info.generic().ok_or("no generic target covers this chip")?;
        self.check_collapse_setting(info, generic)?;
        self.check_loadable(generic)?;
        self.check_loaded_for_chip(chip, generic)?;
        if let Some(toolchain) = self.toolchain
            && let Some(reason) = toolchain.lacks(generic.name())
        {
            return Err(reason);
        }
        check_target_settings(chip, generic)?;
        self.check_required_features(generic)?;
        self.check_left_out_chips(generic)?;
        self.check_gpu_tables(chip, generic)?;
        self.check_flags(generic)?;
        Ok(generic)
    }

    /// Checks that an image of this generic could be loaded at all. This also applies to a generic
    /// that the user lists.
    pub(super) fn check_loadable(&self, generic: &'static Processor) -> Result<(), String> {
        let min_hip = self.runtime.version();
        if min_hip < release::GENERICS {
            return Err(format!(
                "`min-hip` is {min_hip}, and HIP loads generic targets from {}",
                release::GENERICS
            ));
        }
        if !self.runtime.loads_generic(generic) {
            let system = if self.runtime.is_on_windows() {
                " on Windows"
            } else {
                ""
            };
            return Err(format!(
                "HIP {min_hip} (`min-hip`){system} loads {} for no chip",
                generic.name()
            ));
        }
        if self.group.settings.compresses() && min_hip < release::COMPRESSED_GENERICS {
            return Err(format!(
                "with `compress`, generic targets need `min-hip` {}, and it is {min_hip}",
                release::COMPRESSED_GENERICS
            ));
        }
        let tables = self.group.gpu_tables(&generic.into());
        let versions_in_flags = self.group.sources.iter().filter_map(|source| {
            flags::code_object_version(self.group.flags.with(Some(source), &tables))
        });
        if let Some(version) = versions_in_flags.min()
            && version < 6
        {
            return Err(format!(
                "the flag -mcode-object-version={version} rules out generic targets, which need \
                 version 6"
            ));
        }
        Ok(())
    }

    /// Checks that `collapse` allows generics, and allows what this chip would lose in its generic.
    fn check_collapse_setting(&self, chip: &Processor, generic: &Processor) -> Result<(), String> {
        let collapse = self.group.settings.collapse;
        if collapse == Collapse::None {
            return Err("`collapse` is \"none\"".into());
        }
        if collapse == Collapse::Safe
            && let Some(loss) = chip.loss()
        {
            return Err(format!("{} would lose {loss}", generic.name()));
        }
        Ok(())
    }

    /// Checks that we can count on the runtime to load the generic for this particular chip.
    fn check_loaded_for_chip(&self, chip: &Target, generic: &Processor) -> Result<(), String> {
        if self.runtime.generic_for(chip).is_none() {
            return Err(format!(
                "HIP {} (`min-hip`) or a later one does not load {} for it",
                self.runtime.version(),
                generic.name()
            ));
        }
        if self.runtime.is_on_windows() && self.group.settings.collapse == Collapse::Safe {
            return Err(
                "on Windows the display driver's runtime may not load generic targets".into(),
            );
        }
        Ok(())
    }

    fn check_required_features(&self, generic: &Processor) -> Result<(), String> {
        let name = generic.name();
        for &feature in &self.group.settings.requires {
            if !generic.has(feature) {
                return Err(format!("{name} lacks {feature}, which the group requires"));
            }
        }
        Ok(())
    }

    /// Checks that the runtime would not load the generic for a chip that the group leaves out.
    fn check_left_out_chips(&self, generic: &Processor) -> Result<(), String> {
        let name = generic.name();
        for LeftOutTarget { target, .. } in self.left_out {
            if self.runtime.generic_for(target).map(Processor::name) == Some(name) {
                return Err(format!(
                    "{name} would also serve {target}, which the group leaves out"
                ));
            }
        }
        Ok(())
    }

    /// Checks that the generic has the settings under `gpus` of every chip that would get its image.
    fn check_gpu_tables(&self, chip: &Target, generic: &'static Processor) -> Result<(), String> {
        let target = Target::from(generic);
        if let Some(table) = self.group.gpu_table_between(chip, &target) {
            return Err(format!("{table} is for it, and not for all of {target}"));
        }
        for member in target.members() {
            let own = member.with_settings(chip.sramecc(), chip.xnack());
            let has_image = self.built.contains(&member) || self.built.contains(&own);
            if !has_image && let Some(table) = self.group.gpu_table_between(&member, &target) {
                return Err(format!(
                    "{target} would also serve {member}, which has the settings of {table}"
                ));
            }
        }
        Ok(())
    }

    /// Checks that each of the user's device flags does the same for the generic as for its chips.
    fn check_flags(&self, generic: &'static Processor) -> Result<(), String> {
        let name = generic.name();
        let flags = self
            .group
            .flags_under(&self.group.gpu_tables(&generic.into()));
        for flag in flags.filter(|flag| flag.reaches_device()) {
            if let Some(processor) = xarch_processor(flag) {
                if generic.members().any(|member| member.name() == processor) {
                    return Err(format!("the flag `{flag}` would not reach {name}"));
                }
                if processor == name {
                    return Err(format!(
                        "the flag `{flag}` is for {name}, and not for this chip"
                    ));
                }
            }
            if !flag.kind.allows(Shortcut::Collapse) {
                return Err(format!(
                    "hip-build does not know what the flag `{flag}` would do to {name}"
                ));
            }
        }
        Ok(())
    }
}

/// Checks that the generic has each of the xnack and sramecc settings that the chip's ID states.
fn check_target_settings(chip: &Target, generic: &Processor) -> Result<(), String> {
    let lacks_xnack = chip.xnack().is_some() && !generic.supports_xnack();
    let lacks_sramecc = chip.sramecc().is_some() && !generic.supports_sramecc();
    if lacks_xnack || lacks_sramecc {
        return Err(format!(
            "{} cannot state its xnack and sramecc settings",
            generic.name()
        ));
    }
    Ok(())
}

/// The chip or generic that an `-Xarch_` limits the flag to, without its xnack and sramecc
/// settings.
fn xarch_processor(flag: &Flag) -> Option<&str> {
    flag.target()?.split(':').next()
}

//! Which listed chips share a generic, by what the runtime loads and the toolchain builds.

use std::collections::BTreeMap;

use super::image::{self, Image};
use crate::config::flags::{self, Flag, Shortcut};
use crate::config::{Collapse, GroupConfig};
use crate::lists::comma_separated;
use crate::target::{Processor, Runtime, Target, release};
use crate::toolchain::Toolchain;

/// All that decides whether a group uses a generic, short of its sources.
pub(super) struct Rules<'a> {
    pub(super) group: &'a GroupConfig,
    pub(super) toolchain: Option<&'a Toolchain>,
    pub(super) runtime: Runtime,
    pub(super) is_for_windows: bool,
    pub(super) left_out: &'a [(Target, String)],
}

impl Rules<'_> {
    /// Why no image of this generic could be loaded, even if the user lists it.
    pub(super) fn against_loading(&self, generic: &Processor) -> Option<String> {
        let (name, version) = (generic.name(), self.runtime.version());
        if version < release::GENERICS {
            Some(format!(
                "`min-hip` is {version}, and HIP loads generic targets from {}",
                release::GENERICS
            ))
        } else if !self.runtime.loads_generic(generic) {
            let system = if self.is_for_windows {
                " on Windows"
            } else {
                ""
            };
            Some(format!(
                "HIP {version} (`min-hip`){system} loads {name} for no chip"
            ))
        } else if self.group.settings.compresses() && version < release::COMPRESSED_GENERICS {
            Some(format!(
                "with `compress`, generic targets need `min-hip` {}, and it is {version}",
                release::COMPRESSED_GENERICS
            ))
        } else {
            let versions = self
                .group
                .sources
                .iter()
                .filter_map(|it| flags::code_object_version(self.group.flags_of(it)));
            let version = versions.min().filter(|version| *version < 6)?;
            Some(format!(
                "the flag -mcode-object-version={version} rules out generic targets, which need \
                 version 6"
            ))
        }
    }

    /// The generic that may stand in for a chip, or why there is none.
    fn generic_for(&self, chip: &Target) -> Result<&'static Processor, String> {
        let policy = self.group.settings.collapse;
        let info = chip
            .info()
            .ok_or("this chip is newer than hip-build's table")?;
        let generic = info.generic().ok_or("no generic target covers this chip")?;
        let name = generic.name();
        if policy == Collapse::None {
            return Err("`collapse` is \"none\"".into());
        }
        if let Some(loss) = info.loss().filter(|_| policy == Collapse::Safe) {
            return Err(format!("{name} would lose {loss}"));
        }
        if let Some(reason) = self.against_loading(generic) {
            return Err(reason);
        }
        if self.runtime.generic_for(chip).is_none() {
            return Err(format!(
                "HIP {} (`min-hip`) or a later one does not load {name} for it",
                self.runtime.version()
            ));
        }
        if self.is_for_windows && policy == Collapse::Safe {
            return Err(
                "on Windows the display driver's runtime may not load generic targets".into(),
            );
        }
        if let Some(lack) = self.toolchain.and_then(|toolchain| toolchain.lacks(name)) {
            return Err(lack);
        }
        if (chip.xnack().is_some() && !generic.supports_xnack())
            || (chip.sramecc().is_some() && !generic.supports_sramecc())
        {
            return Err(format!(
                "{name} cannot state its xnack and sramecc settings"
            ));
        }
        if let Some(feature) = self
            .group
            .settings
            .requires
            .iter()
            .find(|feature| !generic.has(**feature))
        {
            return Err(format!("{name} lacks {feature}, which the group requires"));
        }
        if let Some((other, _)) = self.left_out.iter().find(|it| {
            self.runtime
                .generic_for(&it.0)
                .is_some_and(|it| it.name() == name)
        }) {
            return Err(format!(
                "{name} would also serve {other}, which the group leaves out"
            ));
        }
        for flag in self.group.all_flags().filter(|flag| flag.reaches_device()) {
            if is_for_member(flag, generic) {
                return Err(format!("the flag `{flag}` would not reach {name}"));
            }
            if processor_of(flag) == Some(name) {
                return Err(format!(
                    "the flag `{flag}` is for {name}, and not for this chip"
                ));
            }
            if !flag.kind.allows(Shortcut::Collapse) {
                return Err(format!(
                    "hip-build does not know what the flag `{flag}` would do to {name}"
                ));
            }
        }
        Ok(generic)
    }

    /// Turns one image for each listed target into the images of the group.
    pub(super) fn collapse(&self, listed: Vec<Image>) -> Vec<Image> {
        let mut images = Vec::new();
        let mut families = BTreeMap::<&str, (&'static Processor, Vec<Image>)>::new();
        for mut image in listed {
            if image.target.is_generic() {
                image.reason = "listed as a generic".into();
                images.push(image);
                continue;
            }
            match self.generic_for(&image.target) {
                Ok(generic) => families
                    .entry(generic.name())
                    .or_insert((generic, Vec::new()))
                    .1
                    .push(image),
                Err(reason) => images.push(Image { reason, ..image }),
            }
        }
        for (generic, chips) in families.into_values() {
            add_family(generic, chips, &mut images);
        }
        for image in images.iter_mut().filter(|image| image.target.is_generic()) {
            let is_listed = |chip: &Target| {
                image
                    .serves
                    .iter()
                    .any(|it| it.processor() == chip.processor())
            };
            image.covers = image
                .members_loaded_by(self.runtime)
                .filter(|chip| !is_listed(chip))
                .collect();
            image.reason += &loss_of(image);
        }
        // A chip with an image of its own does not get the generic.
        let exact: Vec<_> = images.iter().map(|image| image.target.clone()).collect();
        for image in &mut images {
            image
                .covers
                .retain(|chip| !exact.iter().any(|it| it.processor() == chip.processor()));
        }
        image::sort(&mut images);
        images
    }
}

/// Whether an `-Xarch_` limits the flag to one of the generic's chips.
fn is_for_member(flag: &Flag, generic: &Processor) -> bool {
    generic
        .members()
        .any(|member| Some(member.name()) == processor_of(flag))
}

/// The chip or generic that an `-Xarch_` limits the flag to, without its xnack and sramecc
/// settings.
fn processor_of(flag: &Flag) -> Option<&str> {
    flag.target()?.split(':').next()
}

/// Gives each of a generic's listed chips to an image of it, or keeps it exact where it cannot
/// share one.
fn add_family(generic: &'static Processor, mut chips: Vec<Image>, images: &mut Vec<Image>) {
    let stated = |target: &Target| (target.sramecc().is_some(), target.xnack().is_some());
    // The first chip shapes the generic, so the most ordinary one goes first.
    chips.sort_by_key(|chip| (stated(&chip.target), !chip.is_default_wave_size));
    for chip in chips {
        let target =
            Target::from(generic).with_settings(chip.target.sramecc(), chip.target.xnack());
        let sibling = images
            .iter()
            .find(|image| image.target.processor() == generic.name());
        let conflict = sibling.and_then(|sibling| {
            if sibling.wave_size() != chip.wave_size() {
                Some(format!("its wave size is not that of {}", sibling.target))
            } else if stated(&sibling.target) != stated(&target) {
                Some(format!("it states other settings than {}", sibling.target))
            } else {
                None
            }
        });
        if let Some(reason) = conflict {
            images.push(Image { reason, ..chip });
        } else if let Some(image) = images.iter_mut().find(|image| image.target == target) {
            image.serves.push(chip.target.clone());
            image.exact.push(chip);
        } else {
            let mut image = Image {
                target,
                reason: "generic".into(),
                exact: vec![chip.clone()],
                ..chip
            };
            image.macros.features = generic.features().collect();
            images.push(image);
        }
    }
}

/// What the listed chips give up by getting a generic image.
fn loss_of(image: &Image) -> String {
    let mut losses = BTreeMap::<&str, Vec<&Target>>::new();
    for chip in if image.is_listed() {
        [&image.serves[..], &image.covers]
    } else {
        [&image.serves[..], &[]]
    }
    .into_iter()
    .flatten()
    {
        if let Some(loss) = chip.info().and_then(Processor::loss) {
            losses.entry(loss).or_default().push(chip);
        }
    }
    if losses.is_empty() {
        return ", with no instruction lost".into();
    }
    losses.iter().fold(String::new(), |text, (loss, chips)| {
        text + &format!("; on {} it loses {loss}", comma_separated(chips))
    })
}

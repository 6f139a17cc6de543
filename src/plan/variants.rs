//! The images of a module whose source has variants for some GPUs.

use super::image::{self, Image};
use super::verdict::Verdict;
use crate::config::{Source, Variant};
use crate::target::{Processor, Target};

/// The images of the module that has these files, each with the variant that it is compiled from.
/// It fails with a target that none of the files is for.
pub(super) fn images_of(files: &[Source], of_group: &[Image]) -> Result<Vec<Image>, Target> {
    let mut images = Vec::new();
    for image in of_group {
        images.extend(without_chips_that_have_variants(image, of_group, files));
    }
    for image in &mut images {
        let Some(file) = file_for(&image.target, files) else {
            return Err(image.serves.first().unwrap_or(&image.target).clone());
        };
        if file.variant != Variant::Default {
            image.variant = Some(file.path.clone());
        }
        for chip in &mut image.exact {
            chip.variant.clone_from(&image.variant);
        }
    }
    image::sort(&mut images);
    Ok(images)
}

/// The one of a module's files that the image for a target is compiled from.
pub(crate) fn file_for<'a>(target: &Target, files: &'a [Source]) -> Option<&'a Source> {
    let fitting = files.iter().filter(|file| file.variant.fits(target));
    fitting.max_by_key(|file| file.variant.rank())
}

/// What replaces an image, so that no chip gets a generic that is compiled from another file than its own.
fn without_chips_that_have_variants(
    image: &Image,
    of_group: &[Image],
    files: &[Source],
) -> Vec<Image> {
    let path_for = |target: &Target| file_for(target, files).map(|file| &file.path);
    let has_variant = |chip: &Target| path_for(chip) != path_for(&image.target);
    let mut generic = image.clone();
    let mut chips: Vec<Image> = Vec::new();
    for exact in image
        .exact
        .iter()
        .filter(|exact| has_variant(&exact.target))
    {
        chips.push(Image {
            reason: "it has a variant of its own".into(),
            ..exact.clone()
        });
        generic.exact.retain(|other| other.target != exact.target);
        generic.serves.retain(|other| *other != exact.target);
    }

    let reached = unlisted_members(image, of_group);
    for unlisted in reached.iter().filter(|chip| has_variant(chip)) {
        if !image.is_listed() {
            let reason = format!("{unlisted} has a variant of its own, and is not listed");
            chips.extend(generic.given(Some(Verdict::Differs(reason))));
            return chips;
        }
        generic.covers.retain(|other| other != unlisted);
        chips.push(image_of_member(unlisted, image));
    }
    if !generic.serves.is_empty() {
        chips.push(generic);
    }
    chips
}

/// The chips that get a generic's image without being listed, under `min-hip` or a later runtime.
fn unlisted_members(generic: &Image, of_group: &[Image]) -> Vec<Target> {
    let is_listed = |chip: &Processor| {
        let mut served = of_group.iter().flat_map(|image| &image.serves);
        served.any(|target| target.processor() == chip.name())
    };
    let members = generic
        .target
        .info()
        .into_iter()
        .flat_map(Processor::members);
    let reached = members.filter(|chip| chip.ever_gets_its_generic() && !is_listed(chip));
    reached.map(Target::from).collect()
}

/// An image for a chip that only a listed generic asks for.
fn image_of_member(chip: &Target, generic: &Image) -> Image {
    let target = chip.with_settings(generic.target.sramecc(), generic.target.xnack());
    let mut image = Image {
        serves: vec![target.clone()],
        covers: Vec::new(),
        reason: format!(
            "it has a variant of its own, and {} is listed",
            generic.target
        ),
        exact: Vec::new(),
        target,
        ..generic.clone()
    };
    if let Some(processor) = chip.info() {
        image.macros.features = processor.features().collect();
    }
    image
}

//! Whether stored images give each GPU the code that a compile for it would.
//!
//! The planner says what each GPU would get. A chip's own image is always as good, since the plain
//! compile defines what is right. A generic is as good only where the planner would choose it too.

use super::entry::{Entry, StoredCode};
use super::wanted::Wanted;
use crate::config::Collapse;
use crate::cxx::RawText;
use crate::lists::{comma_separated, distinct};
use crate::plan::{Image, Planner};
use crate::target::{Processor, Runtime, Target, release};

/// The starts of the macros that tell whether xnack and sramecc are stated.
const SETTING_MACROS: [&str; 2] = ["__amdgcn_feature_", "__amdgcn_target_id"];

/// Fails with the reason, as a part of a sentence, unless the images of `entry` cover the build.
pub(super) fn check(entry: &Entry, code: &StoredCode, wanted: &Wanted<'_>) -> Result<(), String> {
    check_host(wanted)?;
    if entry.spec.coverage == wanted.spec.coverage && !wanted.group.settings.any_host {
        return Ok(());
    }
    check_min_hip(entry, code, wanted)?;
    check_library(entry, code, wanted)?;

    // The entry is used whole, so what it has for further GPUs must be right too.
    let asked = wanted
        .targets
        .iter()
        .filter(|target| !(wanted.config.is_optional(target) && code.lacked.contains(target)));
    for gpu in distinct(asked.chain(code.served_targets())) {
        if gpu.info().is_some() {
            check_gpu(gpu, entry, code, wanted)?;
        } else {
            check_unknown_chip(gpu, entry, code, wanted)?;
        }
    }
    Ok(())
}

/// The runtime by whose rules the images are judged: the oldest that the build asks for.
fn runtime(code: &StoredCode, wanted: &Wanted<'_>) -> Runtime {
    let stated = wanted.group.settings.min_hip.as_ref();
    let version = stated.map_or(code.min_hip, |given| given.value);
    Runtime::new(version).on_windows(wanted.config.is_for_windows())
}

fn check_host(wanted: &Wanted<'_>) -> Result<(), String> {
    let host = wanted.config.host_or_this_machine();
    let result = wanted.group.check_host(&host);
    result.map_err(|_| format!("it is not for {host}"))
}

fn check_min_hip(entry: &Entry, code: &StoredCode, wanted: &Wanted<'_>) -> Result<(), String> {
    let stored = code.min_hip;
    if let Some(stated) = &wanted.group.settings.min_hip {
        if stated.value < stored {
            return Err(format!(
                "`min-hip` is `{}`, and it needs HIP {stored}",
                stated.value
            ));
        }
    } else if !entry.spec.coverage.get("min-hip").is_empty() && stored > release::OLDEST_FOR_STORING
    {
        return Err(format!("`min-hip` is not set, and it needs HIP {stored}"));
    }
    Ok(())
}

/// A library's list of images does not show all that is in it: some sources may have a generic in
/// place of a chip, and without any image, `requires` decides the macros of its host code.
fn check_library(entry: &Entry, code: &StoredCode, wanted: &Wanted<'_>) -> Result<(), String> {
    if !wanted.group.kind.is_library() {
        return Ok(());
    }
    let (stored, now) = (&entry.spec.coverage, &wanted.spec.coverage);
    let may_have_generics =
        code.min_hip >= release::GENERICS && stored.get("collapse") != [Collapse::None.to_string()];
    let key = if code.images.is_empty() {
        "requires"
    } else if may_have_generics && wanted.group.settings.collapse != Collapse::All {
        "collapse"
    } else {
        return Ok(());
    };
    now.change_of(key, stored).map_or(Ok(()), Err)
}

/// Only a compiler could plan for a chip that our table lacks. So it must have been listed before,
/// under the same settings.
fn check_unknown_chip(
    chip: &Target,
    entry: &Entry,
    code: &StoredCode,
    wanted: &Wanted<'_>,
) -> Result<(), String> {
    if wanted.group.builds_for(chip) && code.served_targets().all(|served| served != chip) {
        return Err(no_image(chip, &code.images));
    }
    let stored = entry.spec.coverage_of_any_list();
    let changes = wanted.spec.coverage_of_any_list().changes_since(&stored);
    changes.into_iter().next().map_or(Ok(()), Err)
}

/// Holds the images of every source against the plan for one listed target.
fn check_gpu(
    gpu: &Target,
    entry: &Entry,
    code: &StoredCode,
    wanted: &Wanted<'_>,
) -> Result<(), String> {
    let runtime = runtime(code, wanted);
    let targets = with_members_that_differ(gpu, code, wanted);
    let mut planner = Planner::new(wanted.config, &targets);
    let plan = planner.plan_for(wanted.group, None, runtime);
    if planner.finish().is_err() {
        return Err(format!("the settings do not allow a build for {gpu}"));
    }
    for images in [&code.images]
        .into_iter()
        .chain(code.images_of_sources.values())
    {
        for left_out in plan.narrowed() {
            if image_for(left_out, images, runtime).is_some() {
                return Err(format!(
                    "it has code for {left_out}, which `only` or `requires` leaves out"
                ));
            }
        }
        for planned in plan.images() {
            let members = planned.covers().iter().filter(|_| planned.is_listed());
            for device in planned.serves().iter().chain(members) {
                let device = device.with_settings(gpu.sramecc(), gpu.xnack());
                let stored = image_for(&device, images, runtime);
                let stored = stored.ok_or_else(|| no_image(&device, images))?;
                check_image(stored, planned, &device, wanted)?;
                check_settings(stored, &device, entry, wanted)?;
            }
        }
    }
    Ok(())
}

/// A target, and the stored members of its generic to which `gpus` gives other settings. The generic
/// is right for the target only beside their images.
fn with_members_that_differ(gpu: &Target, code: &StoredCode, wanted: &Wanted<'_>) -> Vec<Target> {
    let mut targets = vec![gpu.clone()];
    let Some(generic) = gpu.info().and_then(Processor::generic).map(Target::from) else {
        return targets;
    };
    for member in generic.members() {
        let is_stored = code.served_targets().any(|served| *served == member);
        let differs = wanted.group.gpu_table_between(&member, &generic).is_some();
        if is_stored && differs && member.processor() != gpu.processor() {
            targets.push(member);
        }
    }
    targets
}

/// The image that the runtime loads for a device.
fn image_for<'a>(device: &Target, images: &'a [Image], runtime: Runtime) -> Option<&'a Image> {
    let targets: Vec<_> = images.iter().map(|image| image.target().clone()).collect();
    // Whether a generic may be compressed is the planner's to say.
    let is_compressed = false;
    Some(&images[runtime.select(device, &targets, is_compressed)?])
}

/// Fails unless the `stored` image gives a device the code of the `planned` one.
fn check_image(
    stored: &Image,
    planned: &Image,
    device: &Target,
    wanted: &Wanted<'_>,
) -> Result<(), String> {
    let target = stored.target();
    if stored.wave_size() != planned.wave_size() {
        return Err(format!(
            "`wave-size` gives {device} waves of {}, and its image has {}",
            planned.wave_size(),
            stored.wave_size()
        ));
    }
    let mut flags = wanted.group.all_flags();
    if let Some(flag) = flags.find(|flag| {
        let reaches = |image: &Image| flag.target() == Some(&image.target().to_string());
        flag.target().is_some() && reaches(planned) != reaches(stored)
    }) {
        return Err(format!("the flag `{flag}` tells {device} from {target}"));
    }
    if !target.is_generic() {
        return Ok(());
    }
    let reason = if target.processor() != planned.target().processor() {
        planned.reason()
    } else if stored.differs_from_members && !planned.is_listed() {
        "a source has other code there"
    } else {
        return Ok(());
    };
    Err(format!("it has only {target} for {device}, and {reason}"))
}

/// An image that leaves xnack or sramecc open serves a device that states them, unless a source could
/// tell the difference.
fn check_settings(
    stored: &Image,
    device: &Target,
    entry: &Entry,
    wanted: &Wanted<'_>,
) -> Result<(), String> {
    let target = stored.target();
    if (target.xnack(), target.sramecc()) == (device.xnack(), device.sramecc()) {
        return Ok(());
    }
    let words = entry.spec.code.iter().flat_map(|(_, words)| words);
    let files = entry.files.inputs.keys();
    let files = files.filter_map(|path| std::fs::read(wanted.config.anchors.local(path)).ok());
    for text in words.map(|word| word.clone().into_bytes()).chain(files) {
        let text = RawText::new(text);
        if let Some(name) = SETTING_MACROS
            .iter()
            .find(|name| !text.words_with(name).is_empty())
        {
            return Err(format!(
                "it has only {target} for {device}, and a source has `{name}`"
            ));
        }
    }
    Ok(())
}

fn no_image(device: &Target, images: &[Image]) -> String {
    let targets = comma_separated(images.iter().map(Image::target));
    format!("`targets` asks for {device}, and it has only [{targets}]")
}

//! Describing each source: the images that are built, and then what other GPUs add.

use super::by_image::add_constants_by_image;
use super::description::Description;
use super::exports::{SourceExports, Subject, exported_names, find_exports};
use super::images::images_to_describe;
use super::job::{Side, nothing_wanted};
use super::other_constants::add_missing_constants;
use super::other_gpus::describe_for_other_gpus;
use super::tasks::{Task, run_tasks};
use crate::bindings::{self, Wanted};
use crate::compile::context::Context;
use crate::compile::device::DeviceCode;
use crate::error::{Error, ErrorKind, Result};

/// Describes each source, whose variants must follow one another. All must have an image.
pub(crate) fn describe<'a>(
    context: &'a Context<'a>,
    sources: &[&DeviceCode<'a>],
) -> Result<Vec<Description>> {
    let by_source: Vec<_> = sources.chunk_by(|a, b| a.is_of_same_source(b)).collect();
    let mut descriptions = describe_built_images(context, &by_source)?;
    let mut rest = &mut descriptions[..];
    for of_group in by_source.chunk_by(|a, b| a[0].is_of_same_group(b[0])) {
        let own;
        (own, rest) = rest.split_at_mut(of_group.len());
        // A library's functions are host code, which must be the same for all GPUs.
        if !of_group[0][0].unit.setup.group.kind.is_library() {
            add_other_gpus(context, of_group, own)?;
            add_constants_by_image(context, of_group, own)?;
        }
    }
    Ok(descriptions)
}

fn describe_built_images<'a>(
    context: &'a Context<'a>,
    by_source: &[&[&DeviceCode<'a>]],
) -> Result<Vec<Description>> {
    let mut descriptions: Vec<_> = by_source.iter().map(|_| Description::default()).collect();
    let mut files = Vec::new();
    for (source, variants) in by_source.iter().enumerate() {
        files.extend(variants.iter().map(|&code| (source, code)));
    }

    // A name that is rejected costs a failed job, so only those of a file's first image are looked for
    // in its others.
    let firsts: Vec<_> = files
        .iter()
        .map(|(_, code)| Subject::first_image_of(code))
        .collect();
    let (mut subjects, mut owners) = (Vec::new(), Vec::new());
    for (&(source, code), found) in files.iter().zip(find_exports(context, &firsts)?) {
        descriptions[source].rejected_exports.extend(found.rejected);
        if !code.unit.source.has_bindings && found.names.is_empty() {
            continue;
        }
        for image in images_to_describe(context, code, &found.names) {
            subjects.push(Subject {
                setup: code.unit.setup,
                source: code.unit.source,
                image: image.clone(),
                names: found.names.clone(),
            });
            owners.push((source, code));
        }
    }
    let exports = find_exports(context, &subjects)?;
    let mut tasks = Vec::new();
    for ((subject, found), (source, code)) in subjects.iter().zip(&exports).zip(owners) {
        add_tasks(&mut tasks, source, code, subject, found);
    }

    let mut images = vec![Vec::new(); by_source.len()];
    for (task, image) in tasks
        .iter()
        .zip(run_tasks(context, &tasks, &mut descriptions)?)
    {
        images[task.source].push(image);
    }
    let mut problems = Vec::new();
    for (source, images) in images.into_iter().enumerate() {
        match bindings::merge_images(&images) {
            Ok(interface) => descriptions[source].interface = interface,
            Err(error) => {
                let path = by_source[source][0].unit.shown_source();
                problems.extend(error.about(&path).into_problems());
            }
        }
    }
    Error::if_any(ErrorKind::Check, problems)?;
    Ok(descriptions)
}

/// Adds the passes that describe one image of a source, with what is read from each.
fn add_tasks<'q, 'a>(
    tasks: &mut Vec<Task<'q, 'a>>,
    source: usize,
    code: &DeviceCode<'a>,
    subject: &'q Subject<'a>,
    exports: &'q SourceExports,
) {
    let Subject { setup, image, .. } = subject;
    let (has_bindings, is_library) = (subject.source.has_bindings, setup.group.kind.is_library());
    let is_shipped = code.images.iter().any(|own| own.target == image.target);
    // Host code sees no more of an image than our macros.
    let mut of_source = tasks.iter().rev().take_while(|task| task.source == source);
    let has_host =
        of_source.any(|task| task.side == Side::Host && task.subject.image.macros == image.macros);

    let wanted = Wanted {
        exports: &exports.names,
        ..nothing_wanted(setup)
    };
    let mut add = |side, wanted| {
        tasks.push(Task {
            source,
            subject,
            exports,
            side,
            wanted,
        });
    };
    if !is_library || !subject.names.is_empty() {
        let kernels = has_bindings && !is_library && is_shipped;
        add(Side::Device, Wanted { kernels, ..wanted });
    }
    if is_library && is_shipped && !has_host {
        add(
            Side::Host,
            Wanted {
                functions: has_bindings,
                ..wanted
            },
        );
    }
}

/// Gives the descriptions of one group of modules what their sources define only for other GPUs.
fn add_other_gpus<'a>(
    context: &'a Context<'a>,
    modules: &[&[&DeviceCode<'a>]],
    descriptions: &mut [Description],
) -> Result<()> {
    let mut missing = exported_names(modules[0][0].unit.setup);
    missing.retain(|name| {
        !descriptions
            .iter()
            .any(|it| it.interface.has_constant(name))
    });
    let others = describe_for_other_gpus(context, modules, !missing.is_empty())?;
    for other in &others {
        let description = &mut descriptions[other.module];
        description.inputs.push(other.inputs.clone());
        let Some(image) = &other.described else {
            continue;
        };
        for problem in description
            .interface
            .add_from_other_gpu(image, other.is_authors)
        {
            if other.is_authors {
                description.warnings.push(problem);
            } else {
                context.note(
                    &problem
                        .about(&modules[other.module][0].unit.shown_source())
                        .to_string(),
                );
            }
        }
    }
    add_missing_constants(context, modules, &others, &missing, descriptions)
}

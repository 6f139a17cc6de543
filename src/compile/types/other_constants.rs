//! Looking for exported constants that a source has only for some GPUs, as beside a kernel under `#if`.
//!
//! This is done only for a name that the first image of no source has, which would fail the build.

use super::description::Description;
use super::exports::{Subject, find_exports};
use super::job::{Side, nothing_wanted};
use super::other_gpus::OtherGpu;
use super::tasks::{Task, run_tasks};
use crate::bindings::{self, Wanted};
use crate::compile::context::Context;
use crate::compile::device::DeviceCode;
use crate::error::Result;

/// Adds each of the `missing` names that a module has in a further image, or for one of the `others`.
pub(super) fn add_missing_constants<'a>(
    context: &'a Context<'a>,
    modules: &[&[&DeviceCode<'a>]],
    others: &[OtherGpu<'a>],
    missing: &[String],
    descriptions: &mut [Description],
) -> Result<()> {
    if missing.is_empty() {
        return Ok(());
    }
    let setup = modules[0][0].unit.setup;
    let (mut subjects, mut sources) = (Vec::new(), Vec::new());
    for (module, variants) in modules.iter().enumerate() {
        for code in *variants {
            for (image, result) in code.images.iter().zip(&code.results).skip(1) {
                subjects.push(Subject::new(
                    setup,
                    code.unit.source,
                    image,
                    &result.inputs,
                    missing,
                ));
                sources.push(module);
            }
        }
    }
    let built_count = subjects.len();
    for other in others.iter().filter(|other| other.described.is_some()) {
        subjects.push(Subject::new(
            setup,
            other.file,
            &other.image,
            &other.inputs,
            missing,
        ));
        sources.push(other.module);
    }

    let found = find_exports(context, &subjects)?;
    let (mut built, mut not_built) = (Vec::new(), Vec::new());
    for (position, (subject, exports)) in subjects.iter().zip(&found).enumerate() {
        if exports.names.is_empty() {
            continue;
        }
        let tasks = if position < built_count {
            &mut built
        } else {
            &mut not_built
        };
        tasks.push(Task {
            source: sources[position],
            subject,
            exports,
            side: Side::Device,
            wanted: Wanted {
                exports: &exports.names,
                ..nothing_wanted(setup)
            },
        });
    }

    // The images that are built must agree on a constant. Of the other GPUs, the first speaks for all.
    for tasks in built
        .chunk_by(|a, b| a.source == b.source)
        .chain(not_built.chunks(1))
    {
        let source = tasks[0].source;
        let merged = bindings::merge_images(&run_tasks(context, tasks, descriptions)?)
            .map_err(|error| error.about(&modules[source][0].unit.shown_source()))?;
        descriptions[source].interface.add_constants(&merged);
    }
    Ok(())
}

//! Reading the names of `export-by-image` from each image of a module.

use super::description::Description;
use super::exports::{Subject, find_exports};
use super::job::{Side, nothing_wanted};
use super::tasks::{Task, run_tasks};
use crate::bindings::{ImageValues, Wanted};
use crate::compile::context::Context;
use crate::compile::device::DeviceCode;
use crate::error::Result;
use crate::lists::distinct;

/// Gives the descriptions of one group of modules each name's value in each of their images.
pub(super) fn add_constants_by_image<'a>(
    context: &'a Context<'a>,
    modules: &[&[&DeviceCode<'a>]],
    descriptions: &mut [Description],
) -> Result<()> {
    let setup = modules[0][0].unit.setup;
    let given = &setup.spec.settings.export_by_image;
    let names = distinct(given.iter().map(|name| name.value.clone()));
    if names.is_empty() {
        return Ok(());
    }

    let (mut subjects, mut owners) = (Vec::new(), Vec::new());
    for (module, variants) in modules.iter().enumerate() {
        for code in *variants {
            for (image, result) in code.images.iter().zip(&code.results) {
                // A generic gives its chips their code, but a macro that no code uses can still differ.
                let chips = image
                    .exact
                    .iter()
                    .filter(|it| image.serves.contains(&it.target));
                for asked in [image].into_iter().chain(chips) {
                    let source = code.unit.source;
                    subjects.push(Subject::new(setup, source, asked, &result.inputs, &names));
                    owners.push((module, image));
                }
            }
        }
    }
    let found = find_exports(context, &subjects)?;
    let mut tasks = Vec::new();
    for ((subject, exports), (module, _)) in subjects.iter().zip(&found).zip(&owners) {
        descriptions[*module]
            .rejected_exports
            .extend(exports.rejected.clone());
        if !exports.names.is_empty() {
            tasks.push(Task {
                source: *module,
                subject,
                exports,
                side: Side::Device,
                wanted: Wanted {
                    exports: &exports.names,
                    ..nothing_wanted(setup)
                },
            });
        }
    }

    let mut answers = run_tasks(context, &tasks, descriptions)?.into_iter();
    let mut by_module = vec![Vec::new(); modules.len()];
    for ((subject, exports), (module, image)) in subjects.iter().zip(&found).zip(owners) {
        let answer = (!exports.names.is_empty()).then(|| answers.next());
        by_module[module].push(ImageValues {
            image: image.target.to_string(),
            asked_for: subject.image.target.to_string(),
            interface: answer.flatten().map(|it| it.interface).unwrap_or_default(),
        });
    }
    for ((description, values), variants) in descriptions.iter_mut().zip(by_module).zip(modules) {
        let added = description
            .interface
            .add_constants_by_image(&names, &values);
        added.map_err(|error| error.about(&variants[0].unit.shown_source()))?;
    }
    Ok(())
}

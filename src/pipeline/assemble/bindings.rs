//! Generating the Rust for the groups that have `bindings` or `export`.

use super::Bindings;
use super::described::Described;
use super::named_in_settings;
use crate::bindings::{self, SourceModules};
use crate::compile::{self, Context, DeviceCode, GroupSetup};
use crate::config::GroupConfig;
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::plan::{self, Image};

/// The bindings of all groups. A shard only puts the compiler's answers into the cache.
pub(super) fn generate<'a>(
    context: &'a Context<'a>,
    groups: &[GroupConfig],
    device_code: &'a [DeviceCode<'a>],
    is_shard: bool,
) -> Result<Bindings> {
    let mut generated = Bindings::default();
    let wanted = device_code.iter();
    let wanted = wanted.filter(|code| code.unit.setup.group.needs_types());
    let (mut sources, without_images): (Vec<_>, Vec<_>) =
        wanted.partition(|code| !code.images.is_empty());
    let stand_ins = stand_in_code(context, &without_images)?;
    sources.extend(&stand_ins);
    let descriptions = compile::describe(context, &sources)?;
    if is_shard {
        return Ok(generated);
    }

    let mut described = Vec::new();
    for (variants, mut description) in sources
        .chunk_by(|a, b| a.is_of_same_source(b))
        .zip(descriptions)
    {
        let path = variants[0].unit.shown_source();
        let about_source = |problem: Problem| problem.about(&path).to_string();
        let interface = &mut description.interface;
        description.warnings.extend(interface.settle_variables());
        generated
            .warnings
            .extend(description.warnings.drain(..).map(about_source));
        generated
            .notes
            .extend(interface.note_about_sets().map(about_source));
        described.push(Described {
            variants,
            description,
        });
    }
    generated
        .warnings
        .extend(named_in_settings::check(groups, &described)?);
    for of_group in described.chunk_by(|a, b| a.variants[0].is_of_same_group(b.variants[0])) {
        let group = of_group[0].unit().setup.group;
        let text = if group.kind.is_library() {
            library_text(group, of_group, &mut generated.warnings)?
        } else {
            modules_text(group, of_group)?
        };
        generated.by_group.insert(group.name.clone(), text);
        let inputs = of_group
            .iter()
            .flat_map(|source| source.description.inputs.clone());
        generated
            .inputs
            .insert(group.name.clone(), inputs.collect());
    }
    Ok(generated)
}

/// Device code for the sources of groups that `only` or `requires` leaves without a listed GPU.
fn stand_in_code<'a>(
    context: &'a Context<'a>,
    sources: &[&'a DeviceCode<'a>],
) -> Result<Vec<DeviceCode<'a>>> {
    let mut units = Vec::new();
    for of_group in sources.chunk_by(|a, b| a.is_of_same_group(b)) {
        let image = stand_in_image(of_group[0].unit.setup)?;
        units.extend(of_group.iter().map(|code| (code.unit, image.clone())));
    }
    compile::stand_in_code(context, units)
}

fn stand_in_image(setup: &GroupSetup<'_>) -> Result<Image> {
    plan::any_image_of(setup.group, setup.config, setup.toolchain).ok_or_else(|| {
        let message = format!(
            "the group `{}` can have no bindings, since the toolchain knows no GPU that it is for",
            setup.group.name
        );
        let help = "check its `only` and `requires`, or choose a newer toolchain";
        Error::new(ErrorKind::Config, Problem::new(message).with_help(help))
    })
}

/// The Rust modules of the sources of a group of modules.
fn modules_text(group: &GroupConfig, described: &[Described<'_>]) -> Result<String> {
    let mut modules = SourceModules::new(group);
    let mut problems = Vec::new();
    for source in described {
        let (unit, description) = (source.unit(), &source.description);
        let results = source.variants.iter().flat_map(|code| &code.results);
        let compiled = results.filter_map(|result| result.compiled.as_ref());
        let images: Vec<_> = compiled.map(|compiled| &*compiled.object).collect();
        if let Err(error) = modules.add(unit.source, &description.interface, &images) {
            problems.extend(error.about(&unit.shown_source()).into_problems());
        }
    }
    Error::if_any(ErrorKind::Check, problems)?;
    Ok(modules.into_text())
}

/// The items that the Rust module of a library gains.
fn library_text(
    group: &GroupConfig,
    described: &[Described<'_>],
    warnings: &mut Vec<String>,
) -> Result<String> {
    let library = format!("the library `{}`", group.name);
    let mut sources = Vec::new();
    for source in described {
        let (unit, description) = (source.unit(), &source.description);
        sources.push((unit.shown_source(), &description.interface));
    }
    let interface = bindings::merge_sources(&sources).map_err(|error| error.about(&library))?;
    if group.has_bindings() {
        let about_functions = interface.warnings_about_functions().into_iter();
        warnings.extend(about_functions.map(|problem| problem.about(&library).to_string()));
    }
    bindings::library_bindings(&interface, group.settings.is_shared)
        .map_err(|error| error.about(&library))
}

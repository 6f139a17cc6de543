//! Generating the Rust for the groups that have `bindings` or `export`.

use super::Bindings;
use super::described::Described;
use super::named_in_settings;
use crate::bindings::{self, Interface, SourceModules};
use crate::compile::{self, Context, Description, DeviceCode, GroupSetup};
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
    let stand_ins = stand_in_code(context, device_code)?;
    let sources = sources_to_describe(device_code, &stand_ins);
    let descriptions = compile::describe(context, &sources)?;
    if is_shard {
        return Ok(generated);
    }

    let described = checked_descriptions(groups, &sources, descriptions, &mut generated)?;
    for of_group in by_group(&described) {
        let group = of_group[0].unit().setup.group;
        let text = if group.kind.is_library() {
            let interface = library_interface(group, of_group, &mut generated.warnings)?;
            bindings::library_bindings(&interface, group.settings.is_shared)
                .map_err(|error| error.about(&shown_library(group)))?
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

/// The bindings of all groups as one file that needs nothing else, and the warnings about them.
#[cfg(feature = "cli")]
pub(in crate::pipeline) fn generate_standalone<'a>(
    context: &'a Context<'a>,
    groups: &[GroupConfig],
    device_code: &'a [DeviceCode<'a>],
) -> Result<(String, Vec<String>)> {
    let mut generated = Bindings::default();
    let stand_ins = stand_in_code(context, device_code)?;
    let sources = sources_to_describe(device_code, &stand_ins);
    let descriptions = compile::describe(context, &sources)?;
    let described = checked_descriptions(groups, &sources, descriptions, &mut generated)?;

    let mut file = bindings::StandaloneFile::new();
    let mut sorted: Vec<_> = by_group(&described).collect();
    sorted.sort_by_key(|of_group| &of_group[0].unit().setup.group.name);
    for of_group in sorted {
        let group = of_group[0].unit().setup.group;
        let added = if group.kind.is_library() {
            let interface = library_interface(group, of_group, &mut generated.warnings)?;
            file.add_library(group, &interface)
        } else {
            // The types must fit the images, as in a build.
            modules_text(group, of_group)?;
            let named = of_group
                .iter()
                .map(|it| (it.unit().source.name.as_str(), &it.description.interface));
            file.add_modules(group, &named.collect::<Vec<_>>())
        };
        added.map_err(|error| error.about(&format!("the group `{}`", group.name)))?;
    }
    let of_file = file.warnings.iter().map(Problem::to_string);
    generated.warnings.extend(of_file);
    Ok((file.text, generated.warnings))
}

/// The sources of the groups that need types: those with images, and then the `stand_ins`.
fn sources_to_describe<'s, 'a>(
    device_code: &'s [DeviceCode<'a>],
    stand_ins: &'s [DeviceCode<'a>],
) -> Vec<&'s DeviceCode<'a>> {
    let mut sources = Vec::from_iter(device_code);
    sources.retain(|code| code.unit.setup.group.needs_types() && !code.images.is_empty());
    sources.extend(stand_ins);
    sources
}

/// Pairs each source with its description, and checks that they have what the settings name.
/// `generated` gains the warnings and the notes.
fn checked_descriptions<'d>(
    groups: &[GroupConfig],
    sources: &'d [&'d DeviceCode<'d>],
    descriptions: Vec<Description>,
    generated: &mut Bindings,
) -> Result<Vec<Described<'d>>> {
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
    Ok(described)
}

fn by_group<'s, 'd>(described: &'s [Described<'d>]) -> impl Iterator<Item = &'s [Described<'d>]> {
    described.chunk_by(|a, b| a.variants[0].is_of_same_group(b.variants[0]))
}

/// Device code for the sources of groups that `only` or `requires` leaves without a listed GPU.
fn stand_in_code<'a>(
    context: &'a Context<'a>,
    device_code: &'a [DeviceCode<'a>],
) -> Result<Vec<DeviceCode<'a>>> {
    let mut sources = Vec::from_iter(device_code);
    sources.retain(|code| code.unit.setup.group.needs_types() && code.images.is_empty());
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

fn shown_library(group: &GroupConfig) -> String {
    format!("the library `{}`", group.name)
}

/// The interface that all sources of a library have together.
fn library_interface(
    group: &GroupConfig,
    described: &[Described<'_>],
    warnings: &mut Vec<String>,
) -> Result<Interface> {
    let library = shown_library(group);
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
    Ok(interface)
}

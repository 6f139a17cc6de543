//! `targets`: what each GPU in a list is and can do.

use serde_json::{Value, json};

use super::common::gpus;
use super::error::CommandError;
use super::ui::console::Console;
use super::ui::table::{TextTable, list_cell, optional_cell};
use crate::lists::comma_separated;
use crate::target::{Feature, Processor, Target};

#[derive(Debug, clap::Args)]
pub(super) struct TargetsArguments {
    /// Chips, generics, families or triples [default: every known target]
    list: Vec<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(arguments: &TargetsArguments, console: &Console) -> Result<(), CommandError> {
    let targets = if arguments.list.is_empty() {
        Processor::all().iter().map(Target::from).collect()
    } else {
        gpus::resolve(&arguments.list, console)?
    };
    for target in &targets {
        if target.info().is_none() {
            console.warning(format_args!(
                "{target} is not in this version's table; it builds if the compiler knows it"
            ));
        }
    }
    if arguments.json {
        let targets: Value = targets.iter().map(target_to_json).collect();
        console.print_json(json!({ "targets": targets }));
    } else {
        print_targets(&targets, console);
    }
    Ok(())
}

/// Prints a table of the targets, and below it the members of each generic target.
fn print_targets(targets: &[Target], console: &Console) {
    let titles = [
        "target",
        "generation",
        "wave",
        "settings",
        "generic",
        "features",
    ];
    let mut table = TextTable::new(titles);
    for target in targets {
        table.add_row(target_to_row(target));
    }
    console.print(table);
    for target in targets {
        if let Some(info) = target.info()
            && info.is_generic()
        {
            let members = comma_separated(members(info));
            console.print(format_args!("{} stands for {members}", info.name()));
        }
    }
}

fn target_to_row(target: &Target) -> [String; 6] {
    let info = target.info();
    [
        target.to_string(),
        optional_cell(info.map(Processor::generation)),
        list_cell(&info.map(wave_sizes).unwrap_or_default(), ", "),
        list_cell(&info.map(settings).unwrap_or_default(), " "),
        optional_cell(info.and_then(Processor::generic).map(Processor::name)),
        list_cell(&info.map(features).unwrap_or_default(), " "),
    ]
}

fn target_to_json(target: &Target) -> Value {
    let info = target.info();
    json!({
        "id": target.to_string(),
        "processor": target.processor(),
        "known": info.is_some(),
        "generic": target.is_generic(),
        "generation": info.map(|info| info.generation().to_string()),
        "wave_size": info.map(|info| info.default_wave_size().lanes()),
        "wave_sizes": info.map(wave_sizes).unwrap_or_default(),
        "features": info.map(features).unwrap_or_default(),
        "settings": info.map(settings).unwrap_or_default(),
        "sramecc": target.sramecc(),
        "xnack": target.xnack(),
        "member_of": info.and_then(Processor::generic).map(Processor::name),
        "members": info.map(members).unwrap_or_default(),
    })
}

fn wave_sizes(info: &Processor) -> Vec<u32> {
    info.wave_sizes().iter().map(|size| size.lanes()).collect()
}

fn features(info: &Processor) -> Vec<&'static str> {
    info.features().map(Feature::name).collect()
}

fn members(info: &Processor) -> Vec<&'static str> {
    info.members().map(Processor::name).collect()
}

/// The settings that a target ID may state for this processor.
fn settings(info: &Processor) -> Vec<&'static str> {
    let mut settings = Vec::new();
    if info.supports_sramecc() {
        settings.push("sramecc");
    }
    if info.supports_xnack() {
        settings.push("xnack");
    }
    settings
}

//! `targets`: what each GPU in a list is and can do.

use serde_json::{Value, json};

use crate::cli::common::gpus;
use crate::cli::failure::Failure;
use crate::cli::ui::output::{Output, list};
use crate::cli::ui::table::{Table, or_dash};
use crate::target::{Feature, Processor, Target};

#[derive(Debug, clap::Args)]
pub(super) struct Arguments {
    /// Chips, generics, families or triples [default: every known target]
    list: Vec<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(arguments: &Arguments, output: &Output) -> Result<(), Failure> {
    let targets = if arguments.list.is_empty() {
        Processor::all().iter().map(Target::from).collect()
    } else {
        gpus::resolve(&arguments.list, output)?
    };
    for target in targets.iter().filter(|target| target.info().is_none()) {
        output.warning(format_args!(
            "{target} is not in this version's table; it builds if the compiler knows it"
        ));
    }
    if arguments.json {
        output.json(json!({ "targets": targets.iter().map(to_json).collect::<Value>() }));
        return Ok(());
    }
    let mut table = Table::new([
        "target",
        "generation",
        "wave",
        "settings",
        "generic",
        "features",
    ]);
    for target in &targets {
        table.row(to_row(target));
    }
    output.print(table);
    for generic in targets
        .iter()
        .filter_map(Target::info)
        .filter(|info| info.is_generic())
    {
        output.print(format_args!(
            "{} stands for {}",
            generic.name(),
            list(members(generic), usize::MAX)
        ));
    }
    Ok(())
}

fn to_row(target: &Target) -> [String; 6] {
    let info = target.info();
    let words = |words: Option<Vec<&str>>| {
        or_dash(
            words
                .filter(|words| !words.is_empty())
                .map(|words| words.join(" ")),
        )
    };
    [
        target.to_string(),
        or_dash(info.map(Processor::generation)),
        or_dash(info.map(|info| list(wave_sizes(info), usize::MAX))),
        words(info.map(settings)),
        or_dash(info.and_then(Processor::generic).map(Processor::name)),
        words(info.map(features)),
    ]
}

fn to_json(target: &Target) -> Value {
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

/// The settings that its target ID may state.
fn settings(info: &Processor) -> Vec<&'static str> {
    [
        info.supports_sramecc().then_some("sramecc"),
        info.supports_xnack().then_some("xnack"),
    ]
    .into_iter()
    .flatten()
    .collect()
}

//! `plan`: the images that a build would make, and why.

use serde_json::{Value, json};

use crate::cli::common::package::Overrides;
use crate::cli::failure::Failure;
use crate::cli::ui::output::{BOLD, Output, count, list, paint};
use crate::cli::ui::table::Table;
use crate::error::Problem;
use crate::pipeline;
use crate::plan::{GroupPlan, Image, Plan, SourcePlan};
use crate::sys::{Env, fs};
use crate::target::Target;

#[derive(Debug, clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    overrides: Overrides,
    /// Use no compiler: assume one that knows every chip, and sources that ask for none
    #[arg(long)]
    unchecked: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(arguments: &Arguments, output: &Output) -> Result<(), Failure> {
    let (request, env) = (arguments.overrides.request(), Env::of_process());
    let plan = if arguments.unchecked {
        pipeline::plan_unchecked(&request, &env)
    } else {
        pipeline::plan(&request, &env)
    };
    let plan = plan.map_err(|error| match error.kind() {
        crate::ErrorKind::Toolchain => Failure::failed(
            Problem::new(error.to_string()).with_note("`plan --unchecked` needs no toolchain"),
        ),
        _ => error.into(),
    })?;
    for warning in plan.warnings() {
        output.warning(warning);
    }
    if arguments.json {
        output.json(to_json(&plan));
    } else {
        output.print(
            plan.groups()
                .iter()
                .map(describe)
                .collect::<Vec<_>>()
                .join("\n\n"),
        );
    }
    Ok(())
}

/// The fields that `plan` and `build` share.
pub(super) fn to_json(plan: &Plan) -> Value {
    let names = |targets: &[Target]| targets.iter().map(ToString::to_string).collect::<Value>();
    let image = |image: &Image| {
        json!({
            "target": image.target().to_string(),
            "generic": image.target().is_generic(),
            "wave_size": image.wave_size().lanes(),
            "features": image.features().iter().map(|feature| feature.name()).collect::<Value>(),
            "serves": names(image.serves()),
            "covers": names(image.covers()),
            "reason": image.reason(),
        })
    };
    let images = |images: &[Image]| images.iter().map(image).collect::<Value>();
    let source = |it: &SourcePlan| json!({ "name": it.name(), "path": fs::text(it.path()), "images": images(it.images()) });
    let group = |group: &GroupPlan| {
        json!({
            "name": group.name(),
            "kind": kind(group),
            "stub": group.stub_reason(),
            "min_hip": group.min_hip().to_string(),
            "left_out": group.left_out().map(|(it, reason)| json!({ "target": it.to_string(), "reason": reason })).collect::<Value>(),
            "images": images(group.images()),
            "sources": group.sources().iter().map(source).collect::<Value>(),
        })
    };
    json!({ "groups": plan.groups().iter().map(group).collect::<Value>(), "warnings": plan.warnings() })
}

fn kind(group: &GroupPlan) -> &'static str {
    if group.is_library() {
        "library"
    } else {
        "module"
    }
}

/// A table for each set of sources that have the same images.
fn describe(group: &GroupPlan) -> String {
    let title = paint(BOLD, format_args!("{} {}", kind(group), group.name()));
    if let Some(reason) = group.stub_reason() {
        return format!("{title}: not compiled, since {reason}");
    }
    let mut lines = vec![format!(
        "{title}: {}, for HIP {} and later",
        count(group.sources().len(), "source"),
        group.min_hip()
    )];
    lines.extend(
        group
            .left_out()
            .map(|(target, reason)| format!("  leaves out {target}: {reason}")),
    );
    let mut sets = Vec::<(String, Vec<&str>)>::new();
    for source in group.sources() {
        let table = table(source.images());
        match sets.iter_mut().find(|set| set.0 == table) {
            Some(set) => set.1.push(source.name()),
            None => sets.push((table, vec![source.name()])),
        }
    }
    lines.extend(
        sets.into_iter()
            .map(|(table, names)| format!("  {}\n{table}", list(names, 12))),
    );
    lines.join("\n")
}

fn table(images: &[Image]) -> String {
    let names = |targets: &[Target]| {
        if targets.is_empty() {
            "-".into()
        } else {
            list(targets, usize::MAX)
        }
    };
    let mut table = Table::new(["image", "wave", "serves", "also covers", "why"]).indented(4);
    for image in images {
        let (target, size) = (image.target().to_string(), image.wave_size().to_string());
        table.row([
            target,
            size,
            names(image.serves()),
            names(image.covers()),
            image.reason().to_owned(),
        ]);
    }
    table.to_string()
}

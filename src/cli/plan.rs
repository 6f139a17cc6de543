//! `plan`: the images that a build would make, and why.

use serde_json::{Value, json};

use super::common::flags::BuildFlags;
use super::common::packages::Selection;
use super::common::script_run::settings_of_build;
use super::error::CommandError;
use super::plan_shortcuts::{shortcuts_to_json, shortcuts_to_text};
use super::ui::console::Console;
use super::ui::style::{BOLD, paint};
use super::ui::table::{TextTable, list_cell};
use super::ui::text::{SOURCES_SHOWN, count, shortened_list, to_strings};
use crate::error::{Error, ErrorKind, Problem};
use crate::lists::grouped_by;
use crate::pipeline;
use crate::plan::{GroupPlan, Image, Plan, SourcePlan};
use crate::sys::{Env, fs};

#[derive(Debug, clap::Args)]
pub(super) struct PlanArguments {
    #[command(flatten)]
    flags: BuildFlags,
    /// Use no compiler: assume one that knows every chip, and sources that ask for none
    #[arg(long)]
    unchecked: bool,
    /// Show which shortcuts each source may take, and why not
    #[arg(short, long, conflicts_with = "unchecked")]
    verbose: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(arguments: &PlanArguments, console: &Console) -> Result<(), CommandError> {
    Selection::to_build(&arguments.flags, None)?.run_each(console, |request| {
        let (request, env) =
            &settings_of_build(&arguments.flags, request, Env::of_process(), console)?;
        let result = if arguments.unchecked {
            pipeline::plan_unchecked(request, env).map(|plan| (plan, Vec::new()))
        } else if arguments.verbose || arguments.json {
            pipeline::plan_with_shortcuts(request, env)
        } else {
            pipeline::plan(request, env).map(|plan| (plan, Vec::new()))
        };
        let (plan, shortcuts) = result.map_err(suggest_unchecked)?;
        for warning in plan.warnings() {
            console.warning(warning);
        }
        if arguments.json {
            let mut report = plan_to_json(&plan);
            report["shortcuts"] = shortcuts.iter().map(shortcuts_to_json).collect();
            return Ok(Some(report));
        }
        let mut groups: Vec<_> = plan.groups().iter().map(group_to_text).collect();
        if !shortcuts.is_empty() {
            groups.push(shortcuts_to_text(&shortcuts));
        }
        console.print(groups.join("\n\n"));
        Ok(None)
    })
}

/// Adds to an error about the toolchain that a plan can be had without one.
fn suggest_unchecked(error: Error) -> CommandError {
    if error.kind() != ErrorKind::Toolchain {
        return error.into();
    }
    let note = "`plan --unchecked` needs no toolchain";
    CommandError::failed(Problem::new(error.to_string()).with_note(note))
}

/// The fields that the reports of `plan` and `build` share.
pub(super) fn plan_to_json(plan: &Plan) -> Value {
    json!({
        "groups": plan.groups().iter().map(group_to_json).collect::<Value>(),
        "warnings": plan.warnings(),
    })
}

fn group_to_json(group: &GroupPlan) -> Value {
    let mut left_out = Vec::new();
    for (target, reason) in group.left_out() {
        left_out.push(json!({ "target": target.to_string(), "reason": reason }));
    }
    json!({
        "name": group.name(),
        "kind": group_kind_name(group),
        "shared": group.is_shared_library(),
        "stub": group.stub_reason(),
        "min_hip": group.min_hip().to_string(),
        "left_out": left_out,
        "images": group.images().iter().map(image_to_json).collect::<Value>(),
        "sources": group.sources().iter().map(source_to_json).collect::<Value>(),
    })
}

fn source_to_json(source: &SourcePlan) -> Value {
    json!({
        "name": source.name(),
        "path": fs::text(source.path()),
        "images": source.images().iter().map(image_to_json).collect::<Value>(),
    })
}

fn image_to_json(image: &Image) -> Value {
    json!({
        "target": image.target().to_string(),
        "generic": image.target().is_generic(),
        "wave_size": image.wave_size().lanes(),
        "features": image.features().iter().map(|feature| feature.name()).collect::<Value>(),
        "serves": to_strings(image.serves()),
        "covers": to_strings(image.covers()),
        "reason": image.reason(),
        "variant": image.variant().map(fs::text),
    })
}

fn group_kind_name(group: &GroupPlan) -> &'static str {
    if group.is_library() {
        "library"
    } else {
        "module"
    }
}

/// A title, the targets that are left out, and a table for each set of sources that have the same
/// images.
fn group_to_text(group: &GroupPlan) -> String {
    let title = paint(BOLD, format!("{} {}", group_kind_name(group), group.name()));
    if let Some(reason) = group.stub_reason() {
        return format!("{title}: not compiled, since {reason}");
    }
    let sources = count(group.sources().len(), "source");
    let min_hip = group.min_hip();
    let mut lines = vec![format!("{title}: {sources}, for HIP {min_hip} and later")];
    for (target, reason) in group.left_out() {
        lines.push(format!("  leaves out {target}: {reason}"));
    }
    for (table, sources) in grouped_by(group.sources(), |source| image_table(source).to_string()) {
        let names = shortened_list(sources.iter().map(|source| source.name()), SOURCES_SHOWN);
        lines.push(format!("  {names}"));
        lines.push(table);
    }
    lines.join("\n")
}

/// The images of a source. If any comes from a variant, each has its file.
fn image_table(source: &SourcePlan) -> TextTable {
    let has_variants = source
        .images()
        .iter()
        .any(|image| image.variant().is_some());
    let mut headings = vec!["image", "wave", "serves", "also covers", "why"];
    if has_variants {
        headings.insert(1, "file");
    }
    let mut table = TextTable::new(headings).indented(4);
    for image in source.images() {
        let mut cells = vec![
            image.target().to_string(),
            image.wave_size().to_string(),
            list_cell(image.serves(), ", "),
            list_cell(image.covers(), ", "),
            image.reason().to_owned(),
        ];
        if has_variants {
            let file = image.variant().unwrap_or(source.path()).file_name();
            cells.insert(1, file.unwrap_or_default().display().to_string());
        }
        table.add_row(cells);
    }
    table
}

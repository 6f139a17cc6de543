//! `compile-commands`: the database from which clangd learns how each kernel is compiled.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::cli::common::package::Overrides;
use crate::cli::common::survey::{STUB_VARIABLES, without};
use crate::cli::failure::Failure;
use crate::cli::ui::output::{GOOD, Output, count, paint};
use crate::compile::{Goal, TranslationUnit};
use crate::error::{Error, Problem};
use crate::pipeline::PreparedBuild;
use crate::plan::Image;
use crate::sys::{Env, fs};

/// Every entry of ours has an argument that starts like this.
const MARK: &str = "-DHIPBUILD_WAVE_SIZE=";

#[derive(Debug, clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    overrides: Overrides,
    /// The file to write [default: the one that clangd finds beside the manifest]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(arguments: &Arguments, output: &Output) -> Result<(), Failure> {
    let env = without(&Env::of_process(), &STUB_VARIABLES);
    // The commands name our headers in the output directory, so a temporary one will not do.
    let build = PreparedBuild::open(&arguments.overrides.request(), &env, Goal::Build)?;
    for group in build.plan.groups() {
        if let Some(reason) = group.stub_reason() {
            output.warning(format_args!(
                "the group `{}` is left out, since {reason}",
                group.name()
            ));
        }
    }
    let setups = build.group_setups();
    let (mut entries, mut sources) = (Vec::<Value>::new(), Vec::new());
    for unit in build.units(&setups) {
        let (file, Some(image)) = (fs::text(&unit.source.path), first_chip(&unit)) else {
            continue;
        };
        if entries.iter().all(|entry| entry["file"] != file) {
            entries.push(entry(&unit, image));
            sources.push(json!({ "path": file, "group": unit.plan.name(), "target": image.target().to_string() }));
        }
    }

    let path = arguments.output.as_ref().map_or_else(
        || build.config.root.join("compile_commands.json"),
        fs::absolute,
    );
    let mut others = read(&path)?;
    let is_ours = |old: &Value| {
        let mut words = old["arguments"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_str);
        old["directory"] == fs::text(&build.config.root) && words.any(|word| word.starts_with(MARK))
    };
    others.retain(|old| !is_ours(old) && entries.iter().all(|new| new["file"] != old["file"]));
    let kept = others.len();
    entries.extend(others);
    fs::write_if_changed(
        &fs::resolved(&path),
        format!("{:#}\n", Value::from(entries)).as_bytes(),
    )?;

    if arguments.json {
        output.json(json!({ "path": fs::text(&path), "sources": sources, "kept": kept }));
    } else {
        output.print(format_args!(
            "{} {} to {}",
            paint(GOOD, "Wrote"),
            count(sources.len(), "command"),
            path.display()
        ));
    }
    Ok(())
}

/// An editor shows one image of a file. A chip's has the macros that the source tests, where a
/// generic's has not.
fn first_chip<'a>(unit: &TranslationUnit<'a>) -> Option<&'a Image> {
    unit.planned
        .first()
        .map(|image| image.exact.first().unwrap_or(image))
}

/// A module's source is read as device code, and a library's as host code, which has its kernels
/// too.
fn entry(unit: &TranslationUnit<'_>, image: &Image) -> Value {
    let TranslationUnit { setup, source, .. } = unit;
    let recipe = if setup.group.kind.is_library() {
        setup.host_recipe(source, &image.macros)
    } else {
        setup.device_recipe(source, image)
    };
    let (compiler, file) = (
        fs::text(&setup.toolchain.compiler.path),
        fs::text(&source.path),
    );
    let words: Vec<_> = [compiler]
        .into_iter()
        .chain(recipe.arguments())
        .chain(["-c".into(), file.clone()])
        .collect();
    json!({ "directory": fs::text(&setup.config.root), "file": file, "arguments": words })
}

/// The entries that the file has already.
fn read(path: &Path) -> Result<Vec<Value>, Failure> {
    match std::fs::read(path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        Err(cause) => Err(Error::io("read", path, &cause).into()),
        Ok(bytes) if bytes.is_empty() => Ok(Vec::new()),
        Ok(bytes) => serde_json::from_slice(&bytes).map_err(|cause| {
            let fix = "remove it, or name another file with --output";
            Failure::input(
                Problem::new(format!(
                    "{} is not a compilation database: {cause}",
                    path.display()
                ))
                .with_help(fix),
            )
        }),
    }
}

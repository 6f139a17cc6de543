//! `compile-commands`: the database from which clangd learns how each kernel is compiled.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::common::environment::env_without_stub_variables;
use super::common::flags::BuildFlags;
use super::common::packages::Selection;
use super::common::script_run::settings_of_build;
use super::error::CommandError;
use super::ui::console::Console;
use super::ui::style::{GOOD, paint};
use super::ui::text::count;
use crate::compile::{Goal, TranslationUnit};
use crate::config::Request;
use crate::error::{Error, Problem};
use crate::path_text::PathText;
use crate::pipeline::PreparedBuild;
use crate::plan::Image;
use crate::sys::fs;

/// Every entry that this command writes has an argument that starts like this.
const OWN_ARGUMENT: &str = "-DHIPBUILD_WAVE_SIZE=";

#[derive(Debug, clap::Args)]
pub(super) struct CompileCommandsArguments {
    #[command(flatten)]
    flags: BuildFlags,
    /// The file to write [default: the one that clangd finds beside the manifest]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// The command that an editor is given for one source.
struct EditorCommand {
    file: String,
    group: String,
    target: String,
    /// The compiler, followed by its arguments.
    arguments: Vec<String>,
}

pub(super) fn run(
    arguments: &CompileCommandsArguments,
    console: &Console,
) -> Result<(), CommandError> {
    let selection = Selection::to_build(&arguments.flags, None)?;
    selection.run_each(console, |request| {
        write_for_package(request, arguments, console)
    })
}

/// Writes the commands of one package, and returns the report if JSON is asked for.
fn write_for_package(
    request: &Request,
    arguments: &CompileCommandsArguments,
    console: &Console,
) -> Result<Option<Value>, CommandError> {
    let env = env_without_stub_variables();
    let (request, env) = settings_of_build(&arguments.flags, request, env, console)?;
    // The commands name our headers in the output directory, so a temporary one will not do.
    let build = PreparedBuild::open(&request, &env, Goal::Build)?;
    for group in build.groups().map(|group| group.plan) {
        if let Some(reason) = group.stub_reason() {
            let name = group.name();
            console.warning(format_args!(
                "the group `{name}` is left out, since {reason}"
            ));
        }
    }
    let commands = editor_commands(&build);
    let path = match &arguments.output {
        Some(path) => fs::absolute(path),
        None => build.config.root.join("compile_commands.json"),
    };
    let kept = update_database(&path, &build.config.root, &commands)?;

    if arguments.json {
        return Ok(Some(json!({
            "path": fs::text(&path),
            "sources": commands.iter().map(source_to_json).collect::<Value>(),
            "kept": kept,
        })));
    }
    console.print(format_args!(
        "{} {} to {}",
        paint(GOOD, "Wrote"),
        count(commands.len(), "command"),
        path.native()
    ));
    Ok(None)
}

/// One command for each source. A source that is in several groups gets that of the first.
fn editor_commands(build: &PreparedBuild<'_>) -> Vec<EditorCommand> {
    let setups = build.group_setups();
    let mut commands: Vec<EditorCommand> = Vec::new();
    for unit in build.units(&setups) {
        let file = fs::text(&unit.source.path);
        if commands.iter().any(|command| command.file == file) {
            continue;
        }
        if let Some(image) = image_to_show(&unit) {
            commands.push(EditorCommand {
                file,
                group: unit.plan.name().to_owned(),
                target: image.target().to_string(),
                arguments: command_line(&unit, image),
            });
        }
    }
    commands
}

/// The one image of a source that an editor shows. It is the first chip's, since a generic target
/// lacks the macros that the source tests.
fn image_to_show<'a>(unit: &TranslationUnit<'a>) -> Option<&'a Image> {
    let first = *unit.planned.first()?;
    Some(first.exact.first().unwrap_or(first))
}

/// The compiler and its arguments. A module's source is read as device code. A library's is read
/// as host code, which includes its kernels.
fn command_line(unit: &TranslationUnit<'_>, image: &Image) -> Vec<String> {
    let TranslationUnit { setup, source, .. } = unit;
    let recipe = if setup.group.kind.is_library() {
        setup.host_recipe(source, &image.macros)
    } else {
        setup.device_recipe(source, image)
    };
    let mut words = vec![fs::text(&setup.toolchain.compiler.path)];
    words.extend(recipe.arguments());
    words.push("-c".to_owned());
    words.push(fs::text(&source.path));
    words
}

/// Writes `commands` into the database at `path`, in place of the earlier ones of the package in
/// `root`. Entries of other tools and packages stay, and their number is returned.
fn update_database(
    path: &Path,
    root: &Path,
    commands: &[EditorCommand],
) -> Result<usize, CommandError> {
    let directory = fs::text(root);
    let mut entries = Vec::new();
    for command in commands {
        entries.push(json!({
            "directory": directory,
            "file": command.file,
            "arguments": command.arguments,
        }));
    }
    let mut kept = 0;
    for old in read_database(path)? {
        let is_replaced = commands.iter().any(|command| old["file"] == command.file);
        if !is_replaced && !is_own_entry(&old, &directory) {
            entries.push(old);
            kept += 1;
        }
    }
    let text = format!("{:#}\n", Value::from(entries));
    fs::write_if_changed(&fs::resolved(path), text.as_bytes())?;
    Ok(kept)
}

/// Whether an earlier run wrote this entry for the package in `directory`.
fn is_own_entry(entry: &Value, directory: &str) -> bool {
    let Some(arguments) = entry["arguments"].as_array() else {
        return false;
    };
    let mut words = arguments.iter().filter_map(Value::as_str);
    entry["directory"] == directory && words.any(|word| word.starts_with(OWN_ARGUMENT))
}

/// The entries that the database has already. A missing or empty file has none.
fn read_database(path: &Path) -> Result<Vec<Value>, CommandError> {
    let bytes = match std::fs::read(path) {
        Ok(bytes) => bytes,
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        Err(cause) => return Err(Error::io("read", path, &cause).into()),
    };
    if bytes.is_empty() {
        return Ok(Vec::new());
    }
    serde_json::from_slice(&bytes).map_err(|cause| {
        let message = format!("{} is not a compilation database: {cause}", path.native());
        let fix = "remove it, or name another file with --output";
        CommandError::bad_input(Problem::new(message).with_help(fix))
    })
}

fn source_to_json(command: &EditorCommand) -> Value {
    json!({ "path": command.file, "group": command.group, "target": command.target })
}

//! `bindings`: Rust for a package's kernels that can be committed, and that a CUDA build can use too.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::common::environment::env_without_stub_variables;
use super::common::flags::BuildFlags;
use super::common::packages::Selection;
use super::common::script_run::settings_of_build;
use super::error::CommandError;
use super::ui::console::Console;
use super::ui::progress::{Progress, Verbosity};
use super::ui::style::{GOOD, paint};
use crate::bindings::StandaloneFile;
use crate::error::{Error, Problem};
use crate::path_text::PathText;
use crate::pipeline;
use crate::sys::{Env, fs};

#[derive(Debug, clap::Args)]
pub(super) struct BindingsArguments {
    #[command(flatten)]
    flags: BuildFlags,
    /// The Rust file to write
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// Write nothing, and fail if the file is stale
    #[arg(long)]
    check: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(arguments: &BindingsArguments, console: &Console) -> Result<(), CommandError> {
    let selection = Selection::to_build(&arguments.flags, None)?;
    let [(_, request)] = &selection.packages[..] else {
        let problem = Problem::new("one file cannot hold the bindings of several packages");
        return Err(CommandError::bad_input(
            problem.with_help("name one with -p"),
        ));
    };
    let path = &arguments.output;
    let stored = stored_text(path)?;

    let env = env_without_stub_variables();
    let (request, env) = settings_of_build(&arguments.flags, request, env, console)?;
    let progress = Progress::new(console, Verbosity::Normal, &Env::of_process());
    let result = pipeline::standalone_bindings(&request, &env, &|event| progress.on_event(event));
    // The bar has to go before an error is printed.
    progress.finish();
    let (text, warnings) = result?;
    for warning in &warnings {
        console.warning(warning);
    }

    // Git may have converted the line endings.
    let is_current = stored.lines().eq(text.lines());
    if arguments.check && !is_current {
        return Err(CommandError::failed(stale(path, &stored, &text)));
    }
    if !is_current {
        fs::write_if_changed(&fs::resolved(&fs::absolute(path)), text.as_bytes())?;
    }
    if arguments.json {
        let path = fs::text(&fs::absolute(path));
        console.print_json(json!({ "path": path, "changed": !is_current, "warnings": warnings }));
    } else if is_current {
        let verb = paint(GOOD, "     Checked");
        console.eprint(format_args!("{verb} {} is up to date", path.native()));
    } else {
        console.print(format_args!("{} {}", paint(GOOD, "Wrote"), path.native()));
    }
    Ok(())
}

/// What the file has now, which is nothing if it is missing. It fails for a file that is not ours.
fn stored_text(path: &Path) -> Result<String, CommandError> {
    let text = match std::fs::read_to_string(path) {
        Ok(text) => text.trim_start_matches('\u{feff}').to_owned(),
        Err(cause) if cause.kind() == ErrorKind::NotFound => String::new(),
        Err(cause) => return Err(CommandError::bad_input(Error::io("read", path, &cause))),
    };
    if !text.trim().is_empty() && !StandaloneFile::is_own(&text) {
        let cause = format!("{} was not written by this command", path.native());
        let help = "remove it, or name another file with --output";
        return Err(CommandError::bad_input(Problem::new(cause).with_help(help)));
    }
    Ok(text)
}

fn stale(path: &Path, stored: &str, text: &str) -> Problem {
    let pairs = stored.lines().zip(text.lines());
    let same_lines = pairs.take_while(|(old, new)| old == new).count();
    let mut problem = Problem::new(format!("{} is missing or empty", path.native()));
    if !stored.is_empty() {
        let line = same_lines + 1;
        problem = Problem::new(format!("{} is stale from line {line} on", path.native()));
        if let Some(expected) = text.lines().nth(same_lines) {
            problem = problem.with_note(format!("the sources give: {}", expected.trim()));
        }
    }
    problem.with_help("run this command without --check, and commit the file")
}

//! Running other programs, with errors that name the command.

use std::path::Path;
use std::process::Command;
use std::thread::ScopedJoinHandle;

use crate::{Result, repository};

/// A command for the Cargo that runs this program, in the repository's root.
pub(crate) fn cargo() -> Command {
    let program = std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into());
    let mut command = Command::new(program);
    command.current_dir(repository());
    command
}

/// A command for Cargo in `examples/`. The examples share a target directory and these settings
/// with the tests' crates, so `hip-build` is compiled once for all of them.
pub(crate) fn cargo_in_examples() -> Command {
    let mut command = cargo();
    command
        .current_dir(repository().join("examples"))
        .env("CARGO_TARGET_DIR", repository().join("target/downstream"))
        .env("CARGO_PROFILE_DEV_DEBUG", "false")
        .env("CARGO_INCREMENTAL", "0");
    command
}

/// Runs a command that must succeed, and lets it print to this terminal.
pub(crate) fn run(command: &mut Command) -> Result {
    let status = command
        .status()
        .map_err(|error| format!("cannot start `{}`: {error}", show(command)))?;
    if !status.success() {
        return Err(format!("`{}` failed ({status})", show(command)).into());
    }
    Ok(())
}

/// Runs a command quietly and returns its standard output. If it fails, the error holds all that
/// it printed.
pub(crate) fn read(command: &mut Command) -> Result<String> {
    let output = command
        .output()
        .map_err(|error| format!("cannot start `{}`: {error}", show(command)))?;
    let stdout = String::from_utf8_lossy(&output.stdout);
    if output.status.success() {
        return Ok(stdout.into_owned());
    }
    let status = output.status;
    let printed = format!("{stdout}{}", String::from_utf8_lossy(&output.stderr));
    let printed = printed.trim_end();
    Err(format!("`{}` failed ({status}):\n{printed}", show(command)).into())
}

/// Waits for a thread that runs programs beside this one. An error calls it `name` if it has panicked.
pub(crate) fn join<T>(thread: ScopedJoinHandle<'_, Result<T>>, name: &str) -> Result<T> {
    thread.join().map_err(|_| format!("{name} has panicked"))?
}

/// A command as a message shows it: without the program's directory, and with no quoting.
pub(crate) fn show(command: &Command) -> String {
    let mut words = Vec::new();
    if let Some(program) = Path::new(command.get_program()).file_name() {
        words.push(program.to_string_lossy());
    }
    for argument in command.get_args() {
        words.push(argument.to_string_lossy());
    }
    words.join(" ")
}

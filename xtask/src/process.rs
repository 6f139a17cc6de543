//! Running other programs, with errors that give the command.

use std::process::Command;

use crate::Result;

/// The Cargo that runs this program, started in the repository's root.
pub(crate) fn cargo() -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.current_dir(crate::repository());
    command
}

/// Cargo for the examples. They share a target directory with the tests' crates, so `hip-build`
/// compiles once for all.
pub(crate) fn cargo_in_examples() -> Command {
    let mut command = cargo();
    command.current_dir(crate::repository().join("examples"));
    command.env(
        "CARGO_TARGET_DIR",
        crate::repository().join("target/downstream"),
    );
    command
        .env("CARGO_PROFILE_DEV_DEBUG", "false")
        .env("CARGO_INCREMENTAL", "0");
    command
}

/// Runs a command on this terminal.
pub(crate) fn run(command: &mut Command) -> Result {
    let status = command
        .status()
        .map_err(|error| format!("cannot start `{}`: {error}", show(command)))?;
    if status.success() {
        Ok(())
    } else {
        Err(format!("`{}` failed ({status})", show(command)).into())
    }
}

/// Runs a command quietly and returns its standard output. The error holds what it printed.
pub(crate) fn read(command: &mut Command) -> Result<String> {
    let output = command
        .output()
        .map_err(|error| format!("cannot start `{}`: {error}", show(command)))?;
    let stdout = String::from_utf8_lossy(&output.stdout);
    if output.status.success() {
        return Ok(stdout.into_owned());
    }
    let printed = format!("{stdout}{}", String::from_utf8_lossy(&output.stderr));
    Err(format!(
        "`{}` failed ({}):\n{}",
        show(command),
        output.status,
        printed.trim_end()
    )
    .into())
}

/// A command as one would type it, near enough for a message.
pub(crate) fn show(command: &Command) -> String {
    let program = std::path::Path::new(command.get_program());
    let words = program.file_name().into_iter().chain(command.get_args());
    words
        .map(|word| word.to_string_lossy())
        .collect::<Vec<_>>()
        .join(" ")
}

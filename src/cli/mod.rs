//! The `cargo hip-build` command.
//!
//! A project can make it the whole of its xtask, and so needs nothing installed:
//!
//! ```no_run
//! hip_build::cli::main();
//! ```

mod build;
mod common;
mod compile_commands;
mod doctor;
mod extract;
mod failure;
mod init;
mod inspect;
mod plan;
mod targets;
mod ui;
mod verify;

use std::ffi::OsString;

use clap::{Parser, Subcommand};

use failure::Failure;
use ui::output::{self, Color, Output};

/// Builds HIP kernels into fat binaries, and checks which AMD GPUs a binary serves
#[derive(Debug, Parser)]
#[command(name = "cargo-hip-build", bin_name = "cargo hip-build", version, styles = output::HELP_STYLES)]
#[command(
    after_help = "Exit status: 0 fine, 1 the build or the check failed, 2 bad usage, \
                  configuration or input file"
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    // Declared for the help and to refuse bad values. `Color::requested` reads it before parsing.
    #[arg(long, global = true, value_name = "WHEN", display_order = 100)]
    #[arg(help = "When to use colour; CARGO_TERM_COLOR sets the default")]
    color: Option<Color>,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Show the images that a build would make, and why
    Plan(plan::Arguments),
    /// Build a package's kernels outside Cargo
    Build(build::Arguments),
    /// Describe GPU targets
    Targets(targets::Arguments),
    /// Show the device code in files
    Inspect(inspect::Arguments),
    /// Write a file's code objects into a directory
    Extract(extract::Arguments),
    /// Check that every bundle in every file serves every listed GPU
    Verify(verify::Arguments),
    /// Explain the toolchain, try it, and say how to fix it
    Doctor(doctor::Arguments),
    /// Set a package up to build kernels
    Init(init::Arguments),
    /// Write the compilation database that clangd reads
    CompileCommands(compile_commands::Arguments),
}

impl Command {
    fn run(&self, output: &Output) -> Result<(), Failure> {
        match self {
            Self::Plan(arguments) => plan::run(arguments, output),
            Self::Build(arguments) => build::run(arguments, output),
            Self::Targets(arguments) => targets::run(arguments, output),
            Self::Inspect(arguments) => inspect::run(arguments, output),
            Self::Extract(arguments) => extract::run(arguments, output),
            Self::Verify(arguments) => verify::run(arguments, output),
            Self::Doctor(arguments) => doctor::run(arguments, output),
            Self::Init(arguments) => init::run(arguments, output),
            Self::CompileCommands(arguments) => compile_commands::run(arguments, output),
        }
    }
}

/// Runs the command that this process's arguments name, and exits.
///
/// The status is 0 if all is well, 1 if the build or the check failed, and 2 for bad usage,
/// configuration or input.
pub fn main() -> ! {
    let mut words: Vec<OsString> = std::env::args_os().collect();
    // Cargo passes on the word by which it found us.
    if words.get(1).is_some_and(|word| word == "hip-build") {
        words.remove(1);
    }
    let output = Output::new(Color::requested(&words));
    let outcome = match Arguments::try_parse_from(words) {
        Ok(arguments) => arguments.command.run(&output),
        Err(usage) if usage.use_stderr() => {
            output.eprint(usage.render().ansi().to_string().trim_end());
            Err(Failure::input_reported())
        }
        Err(help) => {
            output.print(help.render().ansi().to_string().trim_end());
            Ok(())
        }
    };
    std::process::exit(
        outcome
            .and(check_report_was_written(&output))
            .map_or_else(|failure| failure.report(&output), |()| 0),
    )
}

fn check_report_was_written(output: &Output) -> Result<(), Failure> {
    match output.write_error() {
        Some(error) => Err(Failure::failed(format_args!(
            "cannot write to standard output: {error}"
        ))),
        None => Ok(()),
    }
}

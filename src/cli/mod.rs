//! The `cargo hip-build` command.
//!
//! A project can make it the whole of its xtask, and so needs nothing installed:
//!
//! ```no_run
//! hip_build::cli::main();
//! ```

mod bindings;
mod build;
mod common;
mod compile_commands;
mod doctor;
mod error;
mod extract;
mod init;
mod inspect;
mod plan;
mod plan_shortcuts;
mod prebuild;
mod targets;
mod ui;
mod verify;

use std::ffi::OsString;

use clap::{Parser, Subcommand};

use self::error::CommandError;
use self::ui::console::{Color, Console};
use self::ui::style::HELP_STYLES;

/// Builds HIP kernels into fat binaries, and checks which AMD GPUs a binary serves
#[derive(Debug, Parser)]
#[command(name = "cargo-hip-build", bin_name = "cargo hip-build", version)]
#[command(styles = HELP_STYLES)]
#[command(
    after_help = "Exit status: 0 fine, 1 the build or the check failed, 2 bad usage, \
                  configuration or input file"
)]
struct Cli {
    #[command(subcommand)]
    command: CliCommand,
    // This field is declared only so that clap lists the flag and refuses bad values.
    // `Color::requested` reads the flag before parsing.
    #[arg(long, global = true, value_name = "WHEN", display_order = 100)]
    #[arg(help = "When to use colour; CARGO_TERM_COLOR sets the default")]
    color: Option<Color>,
}

#[derive(Debug, Subcommand)]
enum CliCommand {
    /// Show the images that a build would make, and why
    Plan(plan::PlanArguments),
    /// Build a package's kernels outside Cargo
    Build(build::BuildArguments),
    /// Store a package's output in it, so that its users need no compiler
    Prebuild(prebuild::PrebuildArguments),
    /// Write Rust for the kernels that can be committed, and serves a CUDA build too
    Bindings(bindings::BindingsArguments),
    /// Describe GPU targets
    Targets(targets::TargetsArguments),
    /// Show the device code in files
    Inspect(inspect::InspectArguments),
    /// Write a file's code objects into a directory
    Extract(extract::ExtractArguments),
    /// Check that every bundle in every file serves every listed GPU
    Verify(verify::VerifyArguments),
    /// Explain the toolchain, try it, and say how to fix it
    Doctor(doctor::DoctorArguments),
    /// Set a package up to build kernels
    Init(init::InitArguments),
    /// Write the compilation database that clangd reads
    CompileCommands(compile_commands::CompileCommandsArguments),
}

impl CliCommand {
    fn run(&self, console: &Console) -> Result<(), CommandError> {
        match self {
            Self::Plan(arguments) => plan::run(arguments, console),
            Self::Build(arguments) => build::run(arguments, console),
            Self::Prebuild(arguments) => prebuild::run(arguments, console),
            Self::Bindings(arguments) => bindings::run(arguments, console),
            Self::Targets(arguments) => targets::run(arguments, console),
            Self::Inspect(arguments) => inspect::run(arguments, console),
            Self::Extract(arguments) => extract::run(arguments, console),
            Self::Verify(arguments) => verify::run(arguments, console),
            Self::Doctor(arguments) => doctor::run(arguments, console),
            Self::Init(arguments) => init::run(arguments, console),
            Self::CompileCommands(arguments) => compile_commands::run(arguments, console),
        }
    }
}

/// Runs the command that this process's arguments name, and exits.
///
/// The status is 0 if all is well, 1 if the build or the check failed, and 2 for bad usage,
/// configuration or input.
pub fn main() -> ! {
    let mut words: Vec<OsString> = std::env::args_os().collect();
    // Cargo runs `cargo hip-build plan` as `cargo-hip-build hip-build plan`.
    if words.get(1).is_some_and(|word| word == "hip-build") {
        words.remove(1);
    }
    let console = Console::new(Color::requested(&words));
    let status = match run(words, &console) {
        Ok(()) => 0,
        Err(error) => {
            error.print(&console);
            error.exit_status()
        }
    };
    std::process::exit(status)
}

/// Parses the command line and runs the command. A report that could not be written is a failure.
fn run(words: Vec<OsString>, console: &Console) -> Result<(), CommandError> {
    match Cli::try_parse_from(words) {
        Ok(cli) => cli.command.run(console)?,
        Err(usage) if usage.use_stderr() => {
            console.eprint(usage.render().ansi().to_string().trim_end());
            return Err(CommandError::bad_input_already_printed());
        }
        // Clap returns the text of `--help` and `--version` as an error too.
        Err(help) => console.print(help.render().ansi().to_string().trim_end()),
    }
    if let Some(error) = console.stdout_error() {
        return Err(CommandError::failed(format!(
            "cannot write to standard output: {error}"
        )));
    }
    Ok(())
}

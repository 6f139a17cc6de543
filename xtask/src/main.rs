//! Development commands: `cargo xtask <command>`.

mod apt;
mod bench;
mod ci;
mod codegen;
mod demo;
mod process;
mod setup;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod simulate;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod windows;

use std::path::Path;
use std::process::ExitCode;

/// The result of a command. The error is a message for the developer.
type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

const HELP: &str = "\
Usage: cargo xtask <COMMAND>

Commands:
  demo                  Build and run the demo crate, installing clang if there is none
  setup [DIR]           Install the test toolchains, by default into target/toolchains
  ci                    Set up, lint and test
  simulate GPU EXAMPLE  Run an example through AMD's runtime on a pretend GPU (x86-64 Linux)
  windows [CHECK...]    Run builds and the command as Windows programs, under Wine (x86-64 Linux)
  bench [ROW]           Time builds against Ninja and clang; `bench --help` lists the rows
  codegen               Refresh the target table from the installed compilers

Any other command goes to `cargo hip-build`; `cargo xtask help` lists those.";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args_os()
        .skip(1)
        .map(|word| word.to_string_lossy().into_owned())
        .collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let result = match arguments[..] {
        ["demo"] => demo::run(),
        ["setup"] => setup::run(&setup::default_directory()),
        ["setup", directory] if !directory.starts_with('-') => setup::run(Path::new(directory)),
        ["ci"] => ci::run(),
        #[cfg(all(target_os = "linux", target_arch = "x86_64"))]
        ["simulate", gpus, example] => simulate::run(gpus, example),
        #[cfg(all(target_os = "linux", target_arch = "x86_64"))]
        ["windows", ref checks @ ..] => windows::run(checks),
        ["bench", ref rest @ ..] => bench::run(rest),
        ["codegen", ref compilers @ ..] => codegen::run(compilers),
        ["-h" | "--help"] => {
            println!("{HELP}");
            Ok(())
        }
        [] | ["demo" | "setup" | "ci" | "simulate", ..] => {
            eprintln!("{HELP}");
            return ExitCode::from(2);
        }
        _ => hip_build::cli::main(),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

/// The root of this repository.
fn repository() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().unwrap_or(xtask)
}

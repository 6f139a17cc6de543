//! The command, run as a user runs it.

mod compile_commands;
mod doctor;
mod extract;
mod frame;
mod init;
mod inspect;
mod kpack;
mod targets;
mod verify;
#[cfg(target_os = "linux")]
mod verify_asked_now;
mod verify_package;
#[cfg(target_os = "linux")]
mod verify_records;
#[cfg(target_os = "linux")]
mod verify_runtime;

use std::path::Path;
use std::process::Command;

/// The command, to be run in `directory` with no colour settings from outside.
pub(crate) fn command(directory: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-hip-build"));
    for variable in ["CARGO_TERM_COLOR", "NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE"] {
        command.env_remove(variable);
    }
    command.current_dir(directory);
    command
}

/// How a run ended.
#[derive(Debug)]
pub(crate) struct Outcome {
    pub(crate) status: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Outcome {
    pub(crate) fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self {
            status: output.status.code().expect("no signal ends the command"),
            stdout,
            stderr,
        }
    }

    #[track_caller]
    pub(crate) fn json(&self) -> serde_json::Value {
        let report: serde_json::Value =
            serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("{self:?}"));
        assert_eq!(report["schema"], 1);
        report
    }

    /// Both streams and the status, for a snapshot.
    pub(crate) fn transcript(&self) -> String {
        format!(
            "{}--- stderr\n{}--- status {}\n",
            self.stdout, self.stderr, self.status
        )
    }
}

/// Runs the command in `directory` with the words of `line`.
pub(crate) fn hip_build(directory: &Path, line: &str) -> Outcome {
    Outcome::of(command(directory).args(line.split_whitespace()))
}

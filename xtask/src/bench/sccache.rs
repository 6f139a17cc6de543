//! The row that builds through sccache, with a server and an empty cache of its own.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use super::context::Bench;
use super::machine::isolated_command;
use super::ours;
use super::project::GroupKind;
use super::report::Goal;
use crate::{Result, process, setup};

/// Compares a cold build through sccache with the baseline, which runs clang directly.
pub(super) fn cold(bench: &mut Bench) -> Result {
    let program = setup::default_directory().join("launchers/bin/sccache");
    if !program.exists() {
        bench.report.note(&format!(
            "skipped: `cargo xtask setup` has not installed {}",
            program.display()
        ));
        return Ok(());
    }
    let time_without = bench.baseline()?.build.seconds;

    let server = Server::start(program, bench.machine.scratch_path("sccache-store"))?;
    let project = bench.create_small_project("sccache", GroupKind::Modules)?;
    let mut command = ours::command(&bench.machine, &project);
    server.set_environment(&mut command);
    command.env("HIPBUILD_LAUNCHER", &server.program);
    let time_with = ours::run(&mut command)?.seconds;

    let stored = server.count_stored_results()?;
    let text = format!("sccache stored {stored} results (goal: it is really used)");
    bench.report.check(stored > 0, &text);
    bench.report.figure(
        &format!("{time_with:.1} s through sccache, {time_without:.1} s without"),
        time_without / time_with,
        "of the speed",
        Goal::AtLeast(0.5),
    );
    Ok(())
}

/// A running sccache server, which is stopped when this is dropped.
struct Server {
    program: PathBuf,
    cache_directory: PathBuf,
    /// This directory holds the socket, whose path must be short, and an empty configuration.
    home: TempDir,
}

impl Server {
    fn start(program: PathBuf, cache_directory: PathBuf) -> Result<Self> {
        let server = Self {
            program,
            cache_directory,
            home: tempfile::tempdir()?,
        };
        fs::write(server.home.path().join("config"), "")?;
        process::read(server.command().arg("--start-server"))?;
        Ok(server)
    }

    /// Makes any sccache that `command` runs use this server.
    fn set_environment(&self, command: &mut Command) {
        command
            .env("SCCACHE_DIR", &self.cache_directory)
            .env("SCCACHE_CONF", self.home.path().join("config"))
            .env("SCCACHE_SERVER_UDS", self.home.path().join("socket"));
    }

    /// An `sccache` command that controls this server.
    fn command(&self) -> Command {
        let mut command = isolated_command(&self.program);
        self.set_environment(&mut command);
        command
    }

    fn count_stored_results(&self) -> Result<u64> {
        let text = process::read(self.command().args(["--show-stats", "--stats-format=json"]))?;
        let report: serde_json::Value = serde_json::from_str(&text)?;
        let Some(count) = report["stats"]["cache_writes"].as_u64() else {
            return Err(format!("sccache gave no count of writes: {text}").into());
        };
        Ok(count)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Err(error) = process::read(self.command().arg("--stop-server")) {
            eprintln!("warning: {error}");
        }
    }
}

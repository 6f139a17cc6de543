//! The row that builds through sccache, with a server and an empty cache of its own.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use super::machine::isolated;
use super::project::Kind;
use super::report::Goal;
use super::{Bench, ours};
use crate::{Result, process, setup};

pub(super) fn cold(bench: &mut Bench) -> Result {
    let program = setup::default_directory().join("launchers/bin/sccache");
    if !program.exists() {
        bench.report.note(format_args!(
            "skipped: `cargo xtask setup` has not installed {}",
            program.display()
        ));
        return Ok(());
    }
    let direct = bench.baseline()?.1.seconds;
    let server = Server::start(program, bench.machine.directory("sccache-store"))?;
    let mut command = ours::command(
        &bench.machine,
        &bench.small_kernels("sccache", Kind::Modules)?,
    );
    let through = ours::build(
        server
            .configure(&mut command)
            .env("HIPBUILD_LAUNCHER", &server.program),
    )?
    .seconds;
    let stored = server.stored()?;
    bench.report.check(
        stored > 0,
        format_args!("sccache stored {stored} results (goal: it is really used)"),
    );
    let context = format_args!("{through:.1} s through sccache, {direct:.1} s without");
    bench.report.figure(
        context,
        direct / through,
        "of the speed",
        Goal::AtLeast(0.5),
    );
    Ok(())
}

/// Stops when dropped.
struct Server {
    program: PathBuf,
    store: PathBuf,
    /// Holds the socket, whose path must be short, and an empty configuration.
    home: TempDir,
}

impl Server {
    fn start(program: PathBuf, store: PathBuf) -> Result<Self> {
        let server = Self {
            program,
            store,
            home: tempfile::tempdir()?,
        };
        fs::write(server.home.path().join("config"), "")?;
        process::read(server.command().arg("--start-server"))?;
        Ok(server)
    }

    fn configure<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command
            .env("SCCACHE_DIR", &self.store)
            .env("SCCACHE_CONF", self.home.path().join("config"));
        command.env("SCCACHE_SERVER_UDS", self.home.path().join("socket"))
    }

    fn command(&self) -> Command {
        let mut command = isolated(&self.program);
        self.configure(&mut command);
        command
    }

    fn stored(&self) -> Result<u64> {
        let text = process::read(self.command().args(["--show-stats", "--stats-format=json"]))?;
        let report: serde_json::Value = serde_json::from_str(&text)?;
        Ok(report["stats"]["cache_writes"]
            .as_u64()
            .ok_or_else(|| format!("sccache gave no count of writes: {text}"))?)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Err(error) = process::read(self.command().arg("--stop-server")) {
            eprintln!("warning: {error}");
        }
    }
}

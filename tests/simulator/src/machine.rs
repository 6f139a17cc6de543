//! A computer with a HIP runtime and some pretend GPUs.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use crate::Result;
use crate::driver::{Dispatches, Driver};
use crate::gpu::Gpu;
use crate::hip::Hip;
use crate::remote::{CALL_SERVER, Remote};
use crate::runtime::Runtime;

/// A runtime, the GPUs that it sees, and the environment of the programs that use them.
pub struct Machine {
    runtime: Runtime,
    gpus: Vec<Gpu>,
    variables: Vec<(OsString, OsString)>,
    dispatches: Dispatches,
}

impl Machine {
    /// A machine with the GPUs of a list such as `gfx90a:sramecc+,gfx1201`.
    pub fn new(runtime: &Runtime, gpus: &str) -> Result<Self> {
        Ok(Self {
            runtime: runtime.clone(),
            gpus: gpus.split(',').map(Gpu::parse).collect::<Result<_>>()?,
            variables: Vec::new(),
            dispatches: Dispatches::Interpret,
        })
    }

    /// Sets a variable for the programs that run on this machine.
    #[must_use]
    pub fn variable(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.variables.push((name.into(), value.into()));
        self
    }

    /// Makes every kernel finish without running. No data moves then, since copies are kernels too.
    #[must_use]
    pub fn without_running_kernels(mut self) -> Self {
        self.dispatches = Dispatches::Skip;
        self
    }

    /// Runs a program to its end. It is an error if a kernel cannot be run, but not if the program
    /// fails.
    pub fn run(&self, program: &Path, arguments: &[&str]) -> Result<Output> {
        let mut driver = Driver::new(&self.gpus, self.dispatches)?;
        let mut command = self.command(program, &driver);
        command.args(arguments).stdin(Stdio::null());
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        let child = command.spawn()?;
        driver.serve(child.id())?;
        let output = child.wait_with_output()?;
        driver.finish()?;
        Ok(output)
    }

    /// Starts a process whose HIP functions the caller can call.
    pub fn start_hip(&self) -> Result<Hip> {
        let mut driver = Driver::new(&self.gpus, self.dispatches)?;
        let mut command = self.command(Path::new(CALL_SERVER), &driver);
        // The runtime prints a line for each GPU and each bundle that it refuses.
        command.stderr(Stdio::null());
        let mut remote = Remote::start(command)?;
        driver.serve(remote.process_id())?;
        remote.load_library("libamdhip64.so")?;
        Hip::new(remote, driver)
    }

    fn command(&self, program: &Path, driver: &Driver) -> Command {
        let mut command = self.runtime.command(program);
        command.env("SIMULATOR_DIR", driver.directory());
        // These keep comgr's files out of the user's directories.
        command.env("AMD_COMGR_CACHE_DIR", driver.directory().join("comgr"));
        command.env("TMPDIR", driver.directory());
        command.envs(self.variables.iter().cloned());
        command
    }
}

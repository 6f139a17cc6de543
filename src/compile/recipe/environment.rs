//! The toolchain and the places with which a group's flags are tried, before any source is
//! compiled.

use std::path::Path;

use crate::config::Host;
use crate::error::Result;
use crate::sys::{ProcessOutput, fs};
use crate::toolchain::{Prober, Toolchain};

/// A toolchain, and the places that a group's compiles start from.
#[derive(Clone, Copy)]
pub(crate) struct GroupEnvironment<'a> {
    pub(crate) toolchain: &'a Toolchain,
    pub(crate) prober: Prober<'a>,
    /// The package's directory.
    pub(crate) root: &'a Path,
    /// The directory with `include` and `builtin`, which hold our own headers.
    pub(crate) own_headers: &'a Path,
    /// Absent if the program is for the compiler's own host.
    pub(crate) host: Option<&'a Host>,
}

impl GroupEnvironment<'_> {
    /// Runs the compiler on an empty source without any installation, in the package's directory as
    /// real compiles are.
    pub(super) fn run_on_empty_source(&self, arguments: &[&str]) -> Result<ProcessOutput> {
        let runner = self.prober.runner;
        let source = runner.temporary("hip");
        fs::write(source.path(), b"")?;
        let path = fs::text(source.path());
        let mut command = self
            .toolchain
            .command([&["-nogpuinc", "-nogpulib", "-x", "hip", &path], arguments].concat());
        command.directory = Some(self.root.to_owned());
        runner.run(&command)
    }
}

//! Linking clang's own support library, for host code that converts bfloat16 numbers.
//!
//! Clang turns those conversions into calls. rustc links GCC's support library, which has them only
//! from GCC 13 on.

use std::path::PathBuf;

use super::link::LinkLine;
use crate::bundle::undefined_symbols;
use crate::config::Host;
use crate::error::{Problem, Result};
use crate::path_text::PathText;
use crate::sys::{Runner, fs};
use crate::toolchain::Toolchain;

/// The functions that convert to and from bfloat16.
const CONVERSIONS: [&str; 6] = [
    "__extendbfsf2",
    "__truncdfbf2",
    "__trunchfbf2",
    "__truncsfbf2",
    "__trunctfbf2",
    "__truncxfbf2",
];

const FIRST_GCC_WITH_CONVERSIONS: u64 = 13;

/// What it takes to link a library's host objects, beyond what their settings call for.
#[derive(Default)]
pub(crate) struct CompilerRt {
    /// Whether the objects call a conversion.
    pub(crate) is_needed: bool,
    /// Clang's library, if they do and it is installed.
    library: Option<PathBuf>,
    /// It says that the library is needed and not installed.
    pub(crate) warning: Option<String>,
}

impl CompilerRt {
    /// Links compiler-rt if one of the objects calls a conversion.
    pub(crate) fn for_objects<'a>(
        objects: impl Iterator<Item = &'a [u8]>,
        toolchain: &Toolchain,
        host: &Host,
        runner: &Runner,
    ) -> Result<Self> {
        let mut called = objects.flat_map(undefined_symbols);
        let Some(function) = called.find(|name| CONVERSIONS.contains(&name.as_str())) else {
            return Ok(Self::default());
        };
        let library = path_of_library(toolchain, host, runner)?;
        let mut needed = Self {
            is_needed: true,
            ..Self::default()
        };
        if library.is_file() {
            needed.library = Some(library);
            return Ok(needed);
        }
        if toolchain.compiler.gcc_version() >= Some(FIRST_GCC_WITH_CONVERSIONS) {
            return Ok(needed);
        }
        let problem = Problem::new(format!(
            "host code calls `{function}` to convert a bfloat16, and linking may fail: GCC has that \
             function only from version {FIRST_GCC_WITH_CONVERSIONS}, and clang's {} is missing",
            library.native()
        ))
        .with_help("install compiler-rt (Debian: the package libclang-rt-N-dev for clang N)");
        needed.warning = Some(problem.to_string());
        Ok(needed)
    }

    /// Adds the library to a link, if it is needed and installed.
    pub(crate) fn add_to(&self, line: &mut LinkLine) {
        if let Some(library) = &self.library {
            line.add_archive(library);
        }
    }
}

/// Where the compiler expects the library for `host`, whether or not it is there.
fn path_of_library(toolchain: &Toolchain, host: &Host, runner: &Runner) -> Result<PathBuf> {
    let mut command = toolchain.command(["--rtlib=compiler-rt", "--print-libgcc-file-name"]);
    command.args.extend(toolchain.compiler.target_flag(host));
    let printed = runner.run(&command)?.stdout;
    Ok(fs::resolved(printed.trim().as_ref()))
}

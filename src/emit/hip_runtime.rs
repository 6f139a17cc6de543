//! Finding the HIP runtime library, `libamdhip64`, against which a library is linked.

use std::path::PathBuf;

use crate::config::Host;
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::lists::comma_separated;
use crate::sys::Env;
use crate::toolchain::{HipInstallation, Toolchain};

/// The path of the HIP runtime for `host`: the one in `HIPBUILD_LIB_DIR`, or else that of the
/// chosen installation. No other place is searched.
pub(crate) fn runtime(toolchain: &Toolchain, host: &Host, env: &Env) -> Result<PathBuf> {
    if let Some(directory) = env.path("HIPBUILD_LIB_DIR") {
        if let Some(library) = HipInstallation::runtime_in(&directory, host) {
            return Ok(library);
        }
        return Err(not_found(format!(
            "HIPBUILD_LIB_DIR is set to `{}`, which has no HIP runtime (libamdhip64)",
            directory.display()
        )));
    }
    if toolchain.compiler.is_cross_to(host) {
        return Err(not_found(format!(
            "the installed HIP runtime (libamdhip64) is not for {host}"
        )));
    }

    let directories = match &toolchain.hip {
        Some(hip) => hip.runtime_directories(host.architecture()),
        None => Vec::new(),
    };
    for directory in &directories {
        if let Some(library) = HipInstallation::runtime_in(directory, host) {
            return Ok(library);
        }
    }
    let tried = comma_separated(directories.iter().map(|directory| directory.display()));
    Err(not_found(format!(
        "the HIP runtime (libamdhip64) is not in {tried}"
    )))
}

/// The error for a missing runtime, which has the same fix whatever its cause.
fn not_found(cause: String) -> Error {
    let problem = Problem::new(cause).with_help(
        "set HIPBUILD_LIB_DIR to its directory, or install it (Debian: the package \
         libamdhip64-dev)",
    );
    Error::new(ErrorKind::Toolchain, problem)
}

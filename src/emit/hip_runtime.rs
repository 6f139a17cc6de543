//! Finding the HIP runtime library, `libamdhip64`, against which a library is linked.

use std::path::{Path, PathBuf};

use crate::config::Host;
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::lists::comma_separated;
use crate::path_text::PathText;
use crate::plan::GroupPlan;
use crate::sys::{Env, fs};
use crate::target::HipVersion;
use crate::toolchain::{HipInstallation, Prober, Toolchain, runtime_roots, system_root};

/// The path of the HIP runtime for `host`: the one in `HIPBUILD_LIB_DIR`, or else that of the
/// chosen installation. No other place is searched.
pub(crate) fn runtime(toolchain: &Toolchain, host: &Host, env: &Env) -> Result<PathBuf> {
    let roots = toolchain.hip.iter().map(|hip| hip.root.clone());
    let is_cross = toolchain.compiler.is_cross_to(host);
    runtime_below(&roots.collect::<Vec<_>>(), is_cross, host, env)
}

/// The runtime of a `toolchain` that has HIP's headers. Without one, it is the one in
/// `HIPBUILD_LIB_DIR`, or else that of the first installation that a build would try.
pub(crate) fn any_runtime(
    toolchain: Option<&Toolchain>,
    host: &Host,
    prober: Prober<'_>,
) -> Result<PathBuf> {
    if let Some(toolchain) = toolchain.filter(|toolchain| toolchain.hip.is_some()) {
        return runtime(toolchain, host, prober.env);
    }
    let is_cross = !Host::of_this_machine().is_same_system_as(host);
    runtime_below(
        &runtime_roots(system_root(), prober),
        is_cross,
        host,
        prober.env,
    )
}

/// The warning for a runtime that is older than a group's `min-hip`, as far as its name shows that.
pub(crate) fn old_runtime_warning(runtime: &Path, group: &GroupPlan) -> Option<String> {
    let mut files = vec![fs::resolved(runtime)];
    files.extend(fs::newest_first(runtime.parent()?, "libamdhip64.so."));
    let version = files.iter().find_map(|file| version_in_name(file))?;
    let (name, min_hip) = (group.name(), group.min_hip());
    let message = format!(
        "the link uses {}, which is of HIP {version}, but the code of `{name}` is for \
         HIP {min_hip} and later",
        runtime.native()
    );
    let help = "set `min-hip` to the oldest release that must load it, or HIPBUILD_LIB_DIR to a \
                newer runtime";
    (version < min_hip).then(|| Problem::new(message).with_help(help).to_string())
}

/// The major version of a runtime, as far as its name or its installation shows that.
pub(crate) fn major_version(runtime: &Path) -> Option<u32> {
    let directory = runtime.parent()?;
    let mut files = vec![fs::resolved(runtime)];
    files.extend(fs::newest_first(directory, "libamdhip64.so."));
    for file in files {
        if let [64, major, ..] = fs::numbers_in_name(&file)[..] {
            return major.try_into().ok();
        }
    }
    // The import library of Windows has no version in its name.
    HipInstallation::version_at(directory.parent()?).map(HipVersion::major)
}

/// The release in a name such as `libamdhip64.so.6.4.43484`.
fn version_in_name(library: &Path) -> Option<HipVersion> {
    let [64, major, minor, ..] = fs::numbers_in_name(library)[..] else {
        return None;
    };
    Some(HipVersion::new(
        major.try_into().ok()?,
        minor.try_into().ok()?,
    ))
}

/// The runtime in `HIPBUILD_LIB_DIR`, or else in the first of the installations at `roots`.
fn runtime_below(roots: &[PathBuf], is_cross: bool, host: &Host, env: &Env) -> Result<PathBuf> {
    if let Some(directory) = env.path("HIPBUILD_LIB_DIR") {
        if let Some(library) = HipInstallation::runtime_in(&directory, host) {
            return Ok(library);
        }
        return Err(not_found(format!(
            "HIPBUILD_LIB_DIR is set to `{}`, which has no HIP runtime (libamdhip64)",
            directory.native()
        )));
    }
    if is_cross {
        return Err(not_found(format!(
            "the installed HIP runtime (libamdhip64) is not for {host}"
        )));
    }

    let mut directories = Vec::new();
    for root in roots {
        directories.extend(HipInstallation::runtime_directories(
            root,
            host.architecture(),
        ));
    }
    for directory in &directories {
        if let Some(library) = HipInstallation::runtime_in(directory, host) {
            return Ok(library);
        }
    }
    let tried = comma_separated(directories.iter().map(|directory| directory.native()));
    Err(not_found(format!(
        "the HIP runtime (libamdhip64) is not in {tried}"
    )))
}

/// The error for a missing runtime, which has the same fix whatever its cause.
fn not_found(cause: String) -> Error {
    let help = if cfg!(windows) {
        "set HIPBUILD_LIB_DIR to the directory of amdhip64.lib, which AMD's HIP SDK and wheels have in `lib`"
    } else {
        "set HIPBUILD_LIB_DIR to its directory, or install it (Debian: the package libamdhip64-dev)"
    };
    let problem = Problem::new(cause).with_help(help);
    Error::new(ErrorKind::Toolchain, problem)
}

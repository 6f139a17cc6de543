//! The directives that link libraries into a Rust program, and into all that depends on it.

use std::path::{Path, PathBuf};

use super::Directive;
use crate::config::GroupConfig;
use crate::config::Host;
use crate::config::flags::Flag;
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::lists::{comma_separated, distinct};
use crate::sys::Env;
use crate::toolchain::{HipInstallation, OpenMpRuntime, Prober, Toolchain};

/// The link lines for the archives of `libraries` in `out_dir`, in the order that a linker needs.
pub(crate) fn link_directives(
    libraries: &[&GroupConfig],
    toolchain: &Toolchain,
    out_dir: &Path,
    host: &Host,
    prober: Prober<'_>,
) -> Result<Vec<Directive>> {
    let env = prober.env;
    let runtime = runtime(toolchain, host, env)?;
    let file = runtime.file_name().unwrap_or_default().to_string_lossy();
    let hip = if file.contains(".so.") {
        format!("dylib:+verbatim={file}")
    } else {
        "dylib=amdhip64".into()
    };
    // No symbol refers to the constructor that registers a fat binary, so a linker would drop an
    // object with only kernels.
    let archives = libraries
        .iter()
        .map(|group| format!("static:+whole-archive={}", group.name));
    let further = libraries
        .iter()
        .flat_map(|group| group.settings.link.iter().cloned());
    let mut names: Vec<_> = archives.chain(further).collect();
    let mut directories = vec![out_dir.to_owned()];
    directories.extend(runtime.parent().map(Path::to_owned));
    for openmp in openmp_runtimes(libraries, toolchain, host, prober)? {
        let kind = if openmp.is_static {
            "static:-bundle"
        } else {
            "dylib"
        };
        names.push(format!("{kind}={}", openmp.name));
        directories.push(openmp.directory);
    }
    names.push(hip);
    names.extend(cpp_runtime(host, env));
    let searches = distinct(directories).into_iter().map(Directive::LinkSearch);
    Ok(searches
        .chain(distinct(names).into_iter().map(Directive::LinkLibrary))
        .collect())
}

/// The OpenMP runtimes that the flags of `libraries` call for. One that the user names in `link`
/// replaces them.
fn openmp_runtimes(
    libraries: &[&GroupConfig],
    toolchain: &Toolchain,
    host: &Host,
    prober: Prober<'_>,
) -> Result<Vec<OpenMpRuntime>> {
    let mut flag_lists = Vec::new();
    for group in libraries {
        if group
            .settings
            .link
            .iter()
            .any(|entry| OpenMpRuntime::is_name(library_name(entry)))
        {
            return Ok(Vec::new());
        }
        for source in &group.sources {
            let flags = OpenMpRuntime::flags_among(group.flags_of(source));
            flag_lists.push(
                flags
                    .into_iter()
                    .flat_map(Flag::bare_arguments)
                    .cloned()
                    .collect::<Vec<_>>(),
            );
        }
    }
    let mut runtimes = Vec::new();
    for flags in distinct(flag_lists)
        .iter()
        .filter(|flags| !flags.is_empty())
    {
        runtimes.extend(OpenMpRuntime::find(flags, toolchain, host, prober)?);
    }
    Ok(runtimes)
}

/// The `NAME` in rustc's `[KIND[:MODIFIERS]=]NAME`.
fn library_name(entry: &str) -> &str {
    entry.split_once('=').map_or(entry, |(_kind, name)| name)
}

/// The HIP runtime in `HIPBUILD_LIB_DIR`, or else that of the chosen installation, and never
/// another.
pub(crate) fn runtime(toolchain: &Toolchain, host: &Host, env: &Env) -> Result<PathBuf> {
    let is_cross = toolchain.compiler.is_cross_to(host);
    let architecture = host.architecture();
    let named = env.path("HIPBUILD_LIB_DIR");
    let installed = toolchain
        .hip
        .iter()
        .filter(|_| !is_cross)
        .flat_map(|hip| hip.runtime_directories(architecture));
    let directories = named
        .clone()
        .map_or_else(|| installed.collect(), |directory| vec![directory]);
    directories
        .iter()
        .find_map(|directory| HipInstallation::runtime_in(directory, host))
        .ok_or_else(|| {
            let places = comma_separated(directories.iter().map(|directory| directory.display()));
            let cause = match named {
                Some(_) => format!(
                    "HIPBUILD_LIB_DIR is set to `{places}`, which has no HIP runtime (libamdhip64)"
                ),
                None if is_cross => {
                    format!("the installed HIP runtime (libamdhip64) is not for {host}")
                }
                None => format!("the HIP runtime (libamdhip64) is not in {places}"),
            };
            let fix = "set HIPBUILD_LIB_DIR to its directory, or install it (Debian: the package \
                       libamdhip64-dev)";
            Error::new(ErrorKind::Toolchain, Problem::new(cause).with_help(fix))
        })
}

/// The C++ library of the target, which `CXXSTDLIB` overrides as it does for `cc`.
fn cpp_runtime(host: &Host, env: &Env) -> Option<String> {
    let default =
        (!host.is_msvc()).then(|| if host.uses_libcxx() { "c++" } else { "stdc++" }.to_owned());
    env.for_target("CXXSTDLIB", host.triple())
        .pop()
        .map(|named| named.1)
        .or(default)
        .filter(|name| !name.is_empty())
}

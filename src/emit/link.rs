//! The directives that link libraries into a Rust program, and into all that depends on it.

use std::path::Path;

use super::directives::Directive;
use super::hip_runtime::runtime;
use crate::config::{GroupConfig, Host};
use crate::error::Result;
use crate::lists::distinct;
use crate::sys::Env;
use crate::toolchain::{OpenMpRuntime, Prober, Toolchain};

/// The directives that link the archives of `libraries` in `out_dir` and all that those need, in
/// the order that a linker needs.
pub(crate) fn link_directives(
    libraries: &[&GroupConfig],
    toolchain: &Toolchain,
    out_dir: &Path,
    host: &Host,
    prober: Prober<'_>,
) -> Result<Vec<Directive>> {
    let hip_runtime = runtime(toolchain, host, prober.env)?;
    let mut directories = vec![out_dir.to_owned()];
    if let Some(directory) = hip_runtime.parent() {
        directories.push(directory.to_owned());
    }

    // Each entry is in rustc's form `[KIND[:MODIFIERS]=]NAME`.
    let mut entries = Vec::new();
    for group in libraries {
        // No symbol refers to the constructor that registers a fat binary, so without
        // `+whole-archive` a linker would drop an object that has only kernels.
        entries.push(format!("static:+whole-archive={}", group.name));
    }
    for group in libraries {
        entries.extend_from_slice(&group.settings.link);
    }
    for openmp in openmp_runtimes(libraries, toolchain, host, prober)? {
        entries.push(openmp_entry(&openmp));
        directories.push(openmp.directory);
    }
    entries.push(hip_runtime_entry(&hip_runtime));
    if let Some(name) = cpp_library(host, prober.env) {
        entries.push(name);
    }

    let mut directives = Vec::new();
    directives.extend(distinct(directories).into_iter().map(Directive::LinkSearch));
    directives.extend(distinct(entries).into_iter().map(Directive::LinkLibrary));
    Ok(directives)
}

/// The entry that links the HIP runtime at `path`. A linker finds a file with a version in its name
/// only if it is given the whole name.
fn hip_runtime_entry(path: &Path) -> String {
    let file_name = path.file_name().unwrap_or_default().to_string_lossy();
    if file_name.contains(".so.") {
        format!("dylib:+verbatim={file_name}")
    } else {
        "dylib=amdhip64".to_owned()
    }
}

/// The entry that links an OpenMP runtime.
fn openmp_entry(openmp: &OpenMpRuntime) -> String {
    if openmp.is_static {
        format!("static:-bundle={}", openmp.name)
    } else {
        format!("dylib={}", openmp.name)
    }
}

/// The OpenMP runtimes that the flags of `libraries` call for. There are none if the user names one
/// in `link`, since that one replaces them.
fn openmp_runtimes(
    libraries: &[&GroupConfig],
    toolchain: &Toolchain,
    host: &Host,
    prober: Prober<'_>,
) -> Result<Vec<OpenMpRuntime>> {
    let mut argument_lists = Vec::new();
    for group in libraries {
        if names_openmp_runtime(&group.settings.link) {
            return Ok(Vec::new());
        }
        for source in &group.sources {
            let mut arguments = Vec::new();
            for flag in OpenMpRuntime::flags_among(group.flags_of(source)) {
                arguments.extend_from_slice(flag.bare_arguments());
            }
            if !arguments.is_empty() {
                argument_lists.push(arguments);
            }
        }
    }
    let mut runtimes = Vec::new();
    for arguments in distinct(argument_lists) {
        if let Some(openmp) = OpenMpRuntime::find(&arguments, toolchain, host, prober)? {
            runtimes.push(openmp);
        }
    }
    Ok(runtimes)
}

/// Whether one of the entries of a `link` setting is an OpenMP runtime.
fn names_openmp_runtime(entries: &[String]) -> bool {
    entries
        .iter()
        .any(|entry| OpenMpRuntime::is_name(library_name(entry)))
}

/// The `NAME` in rustc's `[KIND[:MODIFIERS]=]NAME`.
fn library_name(entry: &str) -> &str {
    entry.split_once('=').map_or(entry, |(_kind, name)| name)
}

/// The C++ library to link for `host`, if any. `CXXSTDLIB` overrides it as it does for the `cc`
/// crate, and an empty value means none.
fn cpp_library(host: &Host, env: &Env) -> Option<String> {
    match env.for_target("CXXSTDLIB", host.triple()).pop() {
        Some((_variable, name)) if name.is_empty() => None,
        Some((_variable, name)) => Some(name),
        None if host.is_msvc() => None,
        None if host.uses_libcxx() => Some("c++".to_owned()),
        None => Some("stdc++".to_owned()),
    }
}

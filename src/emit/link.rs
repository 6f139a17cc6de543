//! What a program, or a shared library, is linked with.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::archive::library_file_name;
use super::directives::Directive;
use crate::config::{Config, GroupConfig, Host};
use crate::error::Result;
use crate::lists::distinct;
use crate::sys::{Digest, Env, fs};
use crate::toolchain::{OpenMpRuntime, Prober, Toolchain};

/// An archive without any member.
const EMPTY_ARCHIVE: &[u8] = b"!<arch>\n";

/// Libraries in the order that a linker needs, and the directories that they are in.
#[derive(Debug, Default)]
pub(crate) struct LinkLine {
    directories: Vec<PathBuf>,
    /// Each is in rustc's form `[KIND[:MODIFIERS]=]NAME`.
    entries: Vec<String>,
}

impl LinkLine {
    /// The archives of static `libraries`, which [`provide_archives`] puts into `directory`.
    pub(crate) fn of_archives(
        libraries: &[&GroupConfig],
        config: &Config,
        directory: &Path,
        out_dir: &Path,
    ) -> Self {
        let mut line = Self::default();
        for group in libraries {
            line.directories
                .extend([directory.to_owned(), out_dir.to_owned()]);
            // No symbol refers to the constructor that registers a fat binary, so without
            // `+whole-archive` a linker would drop an object that has only kernels.
            let whole = |name: &str| format!("static:+whole-archive={name}");
            // rustc refuses a modifier for a library that the crate's Rust names too. The archive
            // with the plain name is empty, and so can do without.
            if has_link_attribute(&config.root, &group.name) {
                line.entries.push(format!("static={}", group.name));
            } else {
                line.entries.push(whole(&group.name));
            }
            line.entries.push(whole(&unique_name(group, config)));
        }
        line
    }

    /// Adds what groups of modules have in `link`. They have no host code that needs anything else.
    pub(crate) fn add_links_of_modules<'a>(
        &mut self,
        groups: impl Iterator<Item = &'a GroupConfig>,
    ) {
        for group in groups.filter(|group| !group.kind.is_library()) {
            self.entries.extend_from_slice(&group.settings.link);
        }
    }

    /// Adds the directory in which the HIP runtime at `path` lies, with the rest of its ROCm.
    pub(crate) fn add_directory_of(&mut self, runtime: Option<&Path>) {
        self.directories
            .extend(runtime.and_then(Path::parent).map(Path::to_owned));
    }

    /// Adds all that the host code of `libraries` needs, and the HIP runtime at `runtime`.
    pub(crate) fn add_dependencies(
        &mut self,
        libraries: &[&GroupConfig],
        runtime: Option<&Path>,
        toolchain: Option<&Toolchain>,
        host: &Host,
        prober: Prober<'_>,
    ) -> Result<()> {
        self.add_directory_of(runtime);
        for group in libraries {
            self.entries.extend_from_slice(&group.settings.link);
            if group.links_host_code() {
                // Our link looks for libraries there, so a change must rerun a build script.
                prober.env.get("LIBRARY_PATH");
            }
        }
        if let Some(toolchain) = toolchain {
            for openmp in openmp_runtimes(libraries, toolchain, host, prober)? {
                self.entries.push(openmp_entry(&openmp));
                self.directories.push(openmp.directory);
            }
        }
        self.entries.extend(runtime.map(hip_runtime_entry));
        if !libraries.is_empty() {
            self.entries.extend(cpp_library(host, prober.env));
        }
        Ok(())
    }

    /// Adds a static library by its path.
    pub(super) fn add_archive(&mut self, path: &Path) {
        self.directories.extend(path.parent().map(Path::to_owned));
        let name = path.file_name().unwrap_or_default().display();
        self.entries
            .push(format!("static:-bundle,+verbatim={name}"));
    }

    /// The directives that have Cargo link a program, and all that depends on it.
    pub(crate) fn into_directives(self) -> Vec<Directive> {
        let directories = distinct(self.directories)
            .into_iter()
            .map(Directive::LinkSearch);
        let entries = distinct(self.entries)
            .into_iter()
            .map(Directive::LinkLibrary);
        directories.chain(entries).collect()
    }

    /// The arguments for clang's link of a shared library.
    pub(crate) fn into_arguments(self) -> Vec<String> {
        let directories = self.directories.iter();
        let mut arguments: Vec<_> = directories
            .map(|path| format!("-L{}", fs::text(path)))
            .collect();
        for entry in &self.entries {
            let (kind, name) = entry.split_once('=').unwrap_or(("", entry));
            arguments.push(if kind.contains("+verbatim") {
                format!("-l:{name}")
            } else if kind.starts_with("static") {
                format!("-l:lib{name}.a")
            } else {
                format!("-l{name}")
            });
        }
        arguments
    }
}

/// Whether the Rust below `src` of the package in `root` has a `#[link]` for this library.
fn has_link_attribute(root: &Path, library: &str) -> bool {
    let name = format!("name=\"{library}\"");
    for file in WalkDir::new(root.join("src")).into_iter().flatten() {
        if file.path().extension() != Some("rs".as_ref()) {
            continue;
        }
        let text = std::fs::read_to_string(file.path()).unwrap_or_default();
        let code: String = text.split_whitespace().collect();
        let mut attributes = code.split("link(").skip(1);
        if attributes.any(|rest| rest.split(')').next().unwrap_or(rest).contains(&name)) {
            return true;
        }
    }
    false
}

/// A name for a library's archive that no other crate of a program has.
fn unique_name(group: &GroupConfig, config: &Config) -> String {
    let digest = Digest::of_all([&config.package, &config.compatible_version]).to_string();
    format!("{}-{digest:.16}", group.name)
}

/// Copies the archive of each library from `out_dir` into `directory`, under a unique name.
///
/// rustc unpacks the archives of all crates into one directory, so of two with the same name it
/// would link one twice. The plain name gets an empty archive, which keeps a crate's own
/// `#[link(name = "ops")]` working.
pub(crate) fn provide_archives(
    libraries: &[&GroupConfig],
    config: &Config,
    host: &Host,
    directory: &Path,
    out_dir: &Path,
) -> Result<()> {
    for group in libraries {
        let plain = library_file_name(&group.name, false, host);
        let unique = library_file_name(&unique_name(group, config), false, host);
        fs::write_if_changed(&directory.join(unique), &fs::read(&out_dir.join(&plain))?)?;
        fs::write_if_changed(&directory.join(plain), EMPTY_ARCHIVE)?;
    }
    Ok(())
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

//! Finding a compiler, headers and device libraries that belong together, and asking what they can
//! do.

mod advice;
mod chips;
mod choose;
mod commands;
mod compiler;
mod explicit;
mod fingerprint;
mod fitness;
mod hipcc;
mod install;
mod native;
mod openmp;
mod places;
mod probe;
mod shared_libraries;
#[cfg(all(test, unix))]
mod tests;
mod trial;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub(crate) use advice::advice;
pub(crate) use chips::ChipCapabilities;
#[cfg(feature = "cli")]
pub(crate) use choose::{Candidate, Search};
pub(crate) use choose::{Requirements, choose};
pub(crate) use commands::{commands_in, is_lld};
pub(crate) use compiler::Compiler;
pub(crate) use hipcc::setting_in_place_of;
pub(crate) use install::HipInstallation;
pub(crate) use native::resolve_native;
pub(crate) use openmp::OpenMpRuntime;
pub(crate) use probe::Prober;
pub(crate) use trial::{configuration_files_in, include_directories_in};

use crate::sys::{Command, Digest};
use crate::target::Target;

/// A compiler with the HIP installation that it uses.
#[derive(Clone, Debug)]
pub(crate) struct Toolchain {
    pub(crate) compiler: Compiler,
    /// The hipcc that named this compiler, and the flags that it passes to it.
    pub(crate) hipcc: Option<(PathBuf, Vec<String>)>,
    /// Absent with the built-in headers.
    pub(crate) hip: Option<HipInstallation>,
    /// What led to the compiler and to the installation.
    #[cfg_attr(
        not(feature = "cli"),
        allow(dead_code, reason = "only `doctor` shows it")
    )]
    pub(crate) why: String,
    /// Changes with all that can change an output, other than arguments and included files.
    pub(crate) id: Digest,
    pub(crate) warnings: Vec<String>,
    /// The programs on `PATH` whose links led to the installation.
    found_through: Vec<PathBuf>,
    /// What the compiler said about the listed chips that our table lacks.
    learned: BTreeMap<String, ChipCapabilities>,
}

impl Toolchain {
    /// The compiler with these arguments, in an environment that cannot alter it unseen.
    pub(crate) fn command(&self, args: impl IntoIterator<Item = impl Into<String>>) -> Command {
        probe::clang_command(&self.compiler.path, args)
    }

    /// Says which part cannot build for this processor, if one cannot.
    pub(crate) fn lacks(&self, processor: &str) -> Option<String> {
        if !self.compiler.knows(processor) {
            return Some(format!("{} does not know {processor}", self.compiler));
        }
        let libraries = &self.hip.as_ref()?.device_libraries;
        let has_version = !processor.ends_with("-generic") || self.has_code_object_version(6);
        let is_there =
            has_version && libraries.has("oclc_isa_version_", processor.trim_start_matches("gfx"));
        (!is_there).then(|| {
            format!(
                "the device libraries in {} lack {processor}",
                libraries.directory.display()
            )
        })
    }

    /// Whether the device libraries serve this code object version.
    pub(crate) fn has_code_object_version(&self, version: u32) -> bool {
        let Some(libraries) = self.hip.as_ref().map(|hip| &hip.device_libraries) else {
            return true;
        };
        libraries.has("oclc_abi_version_", &format!("{version}00"))
    }

    /// What the compiler said about a chip that our table lacks.
    pub(crate) fn learned(&self, target: &Target) -> Option<&ChipCapabilities> {
        self.learned.get(target.processor())
    }

    /// Whether a file lies among the compiler's or the installation's headers.
    pub(crate) fn holds(&self, path: &Path) -> bool {
        path.starts_with(&self.compiler.resource_directory)
            || self
                .hip
                .as_ref()
                .is_some_and(|hip| path.starts_with(hip.include_directory()))
    }

    /// The paths by which its parts were reached, the installation first. Any may lead through a
    /// symlink.
    pub(crate) fn named_paths(&self) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        if let Some(hip) = &self.hip {
            paths.extend([hip.root.clone(), hip.device_libraries.directory.clone()]);
        }
        paths.extend(self.found_through.iter().cloned());
        if let Some((hipcc, _flags)) = &self.hipcc {
            paths.push(hipcc.clone());
        }
        paths.push(self.compiler.path.clone());
        paths
    }

    /// The programs and libraries whose change must rerun a build script.
    pub(crate) fn files(&self) -> Vec<PathBuf> {
        let libraries = self
            .hip
            .iter()
            .flat_map(|hip| [&hip.device_libraries.directory]);
        let hipcc = self.hipcc.iter().map(|hipcc| &hipcc.0);
        self.compiler
            .files
            .iter()
            .chain(hipcc)
            .chain(libraries)
            .cloned()
            .collect()
    }
}

//! What a toolchain consists of, and what it can build.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::chips::ChipCapabilities;
use super::compiler::Compiler;
use super::install::{HipInstallation, MATH_LIBRARY};
use super::probe::clang_command;
use crate::path_text::PathText;
use crate::sys::{Command, Digest};
use crate::target::Target;

/// A compiler with the HIP installation that it uses.
#[derive(Clone, Debug)]
pub(crate) struct Toolchain {
    pub(crate) compiler: Compiler,
    /// The hipcc that named this compiler, and the flags that it passes to it.
    pub(crate) hipcc: Option<(PathBuf, Vec<String>)>,
    /// The installation. There is none with the built-in headers.
    pub(crate) hip: Option<HipInstallation>,
    /// Why this compiler and this installation were chosen, in words.
    #[cfg_attr(
        not(feature = "cli"),
        allow(dead_code, reason = "only `doctor` shows it")
    )]
    pub(crate) why: String,
    /// A hash of everything that can change an output, other than arguments and included files.
    pub(crate) id: Digest,
    pub(crate) warnings: Vec<String>,
    /// The programs whose symlinks led to the installation or to the compiler.
    pub(super) found_through: Vec<PathBuf>,
    /// Whether the user has picked it by means of `PATH`, so that another `PATH` may mean another.
    pub(crate) is_picked_by_path: bool,
    /// What the compiler said about the listed chips that our table lacks, by processor name.
    pub(super) learned: BTreeMap<String, ChipCapabilities>,
}

impl Toolchain {
    /// The command that runs the compiler with these arguments. The variables that would alter the
    /// compiler without our knowledge are cleared.
    pub(crate) fn command(&self, args: impl IntoIterator<Item = impl Into<String>>) -> Command {
        clang_command(&self.compiler.path, args)
    }

    /// Says which part of the toolchain cannot build for this processor, if one cannot.
    pub(crate) fn lacks(&self, processor: &str) -> Option<String> {
        if !self.compiler.knows(processor) {
            return Some(format!("{} does not know {processor}", self.compiler));
        }
        let Some(hip) = &self.hip else {
            // The built-in headers need no device libraries.
            return None;
        };
        let libraries = &hip.device_libraries;
        // A generic target needs code object version 6.
        let has_version = !processor.ends_with("-generic") || self.has_code_object_version(6);
        if has_version && libraries.support_processor(processor) {
            return None;
        }
        Some(format!(
            "the device libraries in {} lack {processor}",
            libraries.directory.native()
        ))
    }

    /// Whether the device libraries, if any are used, support this code object version.
    pub(crate) fn has_code_object_version(&self, version: u32) -> bool {
        match &self.hip {
            Some(hip) => hip.device_libraries.support_code_object_version(version),
            None => true,
        }
    }

    /// The major version of the compiler, and that of the clang which built the device libraries, if
    /// both are known.
    pub(crate) fn clang_versions(&self) -> Option<(u32, u32)> {
        let libraries = &self.hip.as_ref()?.device_libraries;
        let bitcode = std::fs::read(libraries.directory.join(MATH_LIBRARY)).ok()?;
        Some((
            clang_version_in(&self.compiler.version)?,
            clang_version_in(&String::from_utf8_lossy(&bitcode))?,
        ))
    }

    /// What the compiler said about a chip that our table lacks.
    pub(crate) fn learned(&self, target: &Target) -> Option<&ChipCapabilities> {
        self.learned.get(target.processor())
    }

    /// Whether a file lies among the compiler's or the installation's headers.
    pub(crate) fn holds(&self, path: &Path) -> bool {
        if path.starts_with(&self.compiler.resource_directory) {
            return true;
        }
        self.hip
            .as_ref()
            .is_some_and(|hip| path.starts_with(hip.include_directory()))
    }

    /// The paths by which the parts of the toolchain were reached, the installation first. Any of
    /// them may lead through a symlink.
    pub(crate) fn named_paths(&self) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        if let Some(hip) = &self.hip {
            paths.push(hip.root.clone());
            paths.push(hip.device_libraries.directory.clone());
        }
        paths.extend_from_slice(&self.found_through);
        if let Some((hipcc, _flags)) = &self.hipcc {
            paths.push(hipcc.clone());
        }
        paths.push(self.compiler.path.clone());
        paths
    }

    /// The programs and libraries whose change must rerun a build script.
    pub(crate) fn files(&self) -> Vec<PathBuf> {
        let mut files = self.compiler.files.clone();
        if let Some((hipcc, _flags)) = &self.hipcc {
            files.push(hipcc.clone());
        }
        if let Some(hip) = &self.hip {
            files.push(hip.device_libraries.directory.clone());
        }
        files
    }
}

/// The major version in the first line with which a clang names itself, here or in what it built.
fn clang_version_in(text: &str) -> Option<u32> {
    let (_, version) = text.split_once("clang version ")?;
    version.split('.').next()?.parse().ok()
}

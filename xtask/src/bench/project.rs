//! A scratch crate of kernels, which we and the peers both build.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use super::machine::{TARGETS, files_in, workload_directory};
use crate::Result;

/// The name of the crate's one group, and of the directory with its sources.
pub(super) const GROUP: &str = "kernels";

/// What the kernels are built into.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum GroupKind {
    /// One fat binary for each source.
    Modules,
    /// One static library, with host code.
    Library,
}

/// A crate in the scratch directory, with one group of kernels.
#[derive(Clone)]
pub(super) struct Project {
    pub(super) root: PathBuf,
    pub(super) kind: GroupKind,
    /// The chips to build for, separated by spaces.
    pub(super) targets: String,
    /// The macros that are defined as 1.
    pub(super) defines: Vec<&'static str>,
}

impl Project {
    /// Writes the manifest, and copies the workload's headers and these sources.
    pub(super) fn create(root: PathBuf, kind: GroupKind, sources: &[PathBuf]) -> Result<Self> {
        Self::with_headers(root, kind, sources, &workload_directory().join("include"))
    }

    /// The same with the headers of another directory.
    pub(super) fn with_headers(
        root: PathBuf,
        kind: GroupKind,
        sources: &[PathBuf],
        headers: &Path,
    ) -> Result<Self> {
        copy_into(&root.join("include"), &files_in(headers)?)?;
        copy_into(&root.join(GROUP), sources)?;
        fs::write(root.join("Cargo.toml"), manifest(kind))?;
        Ok(Self {
            root,
            kind,
            targets: TARGETS.into(),
            defines: Vec::new(),
        })
    }

    /// Defines a macro as 1, for us and for the peers.
    pub(super) fn define(&mut self, name: &'static str) -> Result {
        self.defines.push(name);
        self.add_setting(&format!("defines.{name} = 1"))
    }

    /// Adds a line to the table of the group.
    pub(super) fn add_setting(&self, line: &str) -> Result {
        self.edit("Cargo.toml", "sources =", &format!("{line}\nsources ="))
    }

    /// Replaces a text, which must be there, in one of its files.
    pub(super) fn edit(&self, file: &str, old: &str, new: &str) -> Result {
        let path = self.root.join(file);
        let text = fs::read_to_string(&path)?;
        if !text.contains(old) {
            return Err(format!("{file} has no {old:?} to edit").into());
        }
        Ok(fs::write(path, text.replacen(old, new, 1))?)
    }

    /// Adds a line to the top-level table of the settings.
    pub(super) fn add_top_level_setting(&self, line: &str) -> Result {
        let text = manifest(self.kind) + &format!("\n[package.metadata.hip-build]\n{line}\n");
        Ok(fs::write(self.root.join("Cargo.toml"), text)?)
    }

    pub(super) fn sources(&self) -> Result<Vec<PathBuf>> {
        files_in(&self.root.join(GROUP))
    }
}

fn manifest(kind: GroupKind) -> String {
    let table = match kind {
        GroupKind::Modules => "modules",
        GroupKind::Library => "libraries",
    };
    format!(
        r#"[package]
name = "bench"
version = "0.0.0"
edition = "2024"

[package.metadata.hip-build.{table}.{GROUP}]
sources = ["{GROUP}"]
include = ["include"]

[workspace]
"#
    )
}

/// Adds a numbered device variable to a source. That changes its code, and not just its text.
pub(super) fn add_device_variable(source: &Path, number: usize) -> Result {
    let mut file = fs::OpenOptions::new().append(true).open(source)?;
    writeln!(file, "\n__device__ int mark_{number} = {number};")?;
    Ok(())
}

/// A source's name without its directory and extension.
pub(super) fn stem(source: &Path) -> String {
    let stem = source.file_stem().unwrap_or_default();
    stem.to_string_lossy().into_owned()
}

/// The fat binaries in a directory, which must have at least one.
pub(super) fn bundles_in(directory: &Path) -> Result<Vec<PathBuf>> {
    let mut files = files_in(directory)?;
    files.retain(|file| file.extension().is_some_and(|suffix| suffix == "hipfb"));
    if files.is_empty() {
        return Err(format!("{} has no fat binary", directory.display()).into());
    }
    Ok(files)
}

fn copy_into(directory: &Path, files: &[PathBuf]) -> Result {
    fs::create_dir_all(directory)?;
    for file in files {
        fs::copy(file, directory.join(file.file_name().unwrap_or_default()))?;
    }
    Ok(())
}

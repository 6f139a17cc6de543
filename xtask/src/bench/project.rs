//! A scratch crate of kernels, which we and the peers both build.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use super::machine::{TARGETS, files_in, workload};
use crate::Result;

/// The name of the crate's one group, and of the directory with its sources.
pub(super) const GROUP: &str = "kernels";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Modules,
    Library,
}

#[derive(Clone)]
pub(super) struct Project {
    pub(super) root: PathBuf,
    pub(super) kind: Kind,
    pub(super) targets: String,
}

impl Project {
    /// Writes the manifest, and copies the workload's headers and these sources.
    pub(super) fn create(root: PathBuf, kind: Kind, sources: &[PathBuf]) -> Result<Self> {
        copy_into(
            &root.join("include"),
            &files_in(&workload().join("include"))?,
        )?;
        copy_into(&root.join(GROUP), sources)?;
        let table = if kind == Kind::Modules {
            "modules"
        } else {
            "libraries"
        };
        let manifest = format!(
            r#"[package]
name = "bench"
version = "0.0.0"
edition = "2024"

[package.metadata.hip-build.{table}.{GROUP}]
sources = ["{GROUP}"]
include = ["include"]

[workspace]
"#
        );
        fs::write(root.join("Cargo.toml"), manifest)?;
        Ok(Self {
            root,
            kind,
            targets: TARGETS.into(),
        })
    }

    pub(super) fn sources(&self) -> Result<Vec<PathBuf>> {
        files_in(&self.root.join(GROUP))
    }
}

/// Changes a source's code, and not just its text, by adding a device variable.
pub(super) fn mark(source: &Path, number: usize) -> Result {
    let mut file = fs::OpenOptions::new().append(true).open(source)?;
    Ok(writeln!(
        file,
        "\n__device__ int mark_{number} = {number};"
    )?)
}

/// A source's name without directory and suffix.
pub(super) fn stem(source: &Path) -> String {
    source
        .file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

/// The fat binaries in a directory.
pub(super) fn bundles_in(directory: &Path) -> Result<Vec<PathBuf>> {
    let mut files = files_in(directory)?;
    files.retain(|file| file.extension().is_some_and(|suffix| suffix == "hipfb"));
    if files.is_empty() {
        Err(format!("{} has no fat binary", directory.display()).into())
    } else {
        Ok(files)
    }
}

fn copy_into(directory: &Path, files: &[PathBuf]) -> Result {
    fs::create_dir_all(directory)?;
    for file in files {
        fs::copy(file, directory.join(file.file_name().unwrap_or_default()))?;
    }
    Ok(())
}

//! What the builder and the command line ask for, before any of it is checked.

use std::path::PathBuf;

use super::settings::Scope;
use super::value::{Given, Item, SettingEntry};

/// The calls that were made on a builder.
#[derive(Clone, Debug, Default)]
pub(crate) struct Request {
    /// Whether the manifest's `[package.metadata.hip-build]` counts.
    pub(crate) reads_metadata: bool,
    pub(crate) manifest_path: Option<PathBuf>,
    pub(crate) out_dir: Option<PathBuf>,
    pub(crate) entries: Vec<SettingEntry>,
    pub(crate) groups: Vec<GroupRequest>,
    /// Command-line flags, which outrank everything else.
    pub(crate) overrides: Vec<SettingEntry>,
    /// The Rust target, where Cargo's `TARGET` does not give it.
    pub(crate) triple: Option<String>,
    pub(crate) jobs: Option<usize>,
    /// Whether `--audit` is given.
    pub(crate) audits: bool,
    /// The Cargo features to turn on, where Cargo's variables do not give them.
    pub(crate) features: Option<FeatureRequest>,
}

/// The calls that were made on one group.
#[derive(Clone, Debug)]
pub(crate) struct GroupRequest {
    pub(crate) name: Given<String>,
    pub(crate) scope: Scope,
    pub(crate) entries: Vec<SettingEntry>,
    /// Paths with the flags that each alone gets.
    pub(crate) file_flags: Vec<(String, Item)>,
}

/// Cargo's three ways to choose features.
#[derive(Clone, Debug)]
pub(crate) struct FeatureRequest {
    pub(crate) names: Vec<Given<String>>,
    pub(crate) all: bool,
    pub(crate) default: bool,
}

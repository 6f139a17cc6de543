//! What the builder and the command line ask for, before any of it is checked.

use std::path::PathBuf;

use super::scope::Scope;
use super::value::{Given, Item, SettingEntry};

/// The calls that were made on a builder, or the arguments of a command.
#[derive(Clone, Debug, Default)]
#[expect(
    clippy::struct_excessive_bools,
    reason = "they are independent switches"
)]
pub(crate) struct Request {
    /// Whether the manifest's `[package.metadata.hip-build]` counts.
    pub(crate) reads_metadata: bool,
    pub(crate) manifest_path: Option<PathBuf>,
    pub(crate) out_dir: Option<PathBuf>,
    /// The settings from calls on the build, which count for every group.
    pub(crate) entries: Vec<SettingEntry>,
    pub(crate) groups: Vec<GroupRequest>,
    /// Command-line flags, which outrank everything else.
    pub(crate) overrides: Vec<SettingEntry>,
    /// The Rust target, where Cargo's `TARGET` does not give it.
    pub(crate) triple: Option<String>,
    /// The number in `--jobs`.
    pub(crate) jobs: Option<usize>,
    /// The number of jobs, unless `HIPBUILD_JOBS` gives one.
    pub(crate) default_jobs: Option<usize>,
    /// Whether `--audit` is given.
    pub(crate) audits: bool,
    /// Whether `--keep-going` is given.
    pub(crate) keeps_going: bool,
    /// The Cargo features to turn on, where Cargo's variables do not give them.
    pub(crate) features: Option<FeatureRequest>,
    /// The name of the Cargo profile, where this is no build script that Cargo has given one.
    pub(crate) profile: Option<String>,
    /// Where the build script ran, if the command has had Cargo run it and these are its calls.
    pub(crate) script: Option<ScriptDirectories>,
    /// Cargo's target directory, if Cargo has been asked for it.
    pub(crate) target_directory: Option<PathBuf>,
    /// Where Cargo keeps the output of build scripts, if it has said so. That is the target
    /// directory, unless `build.build-dir` names another.
    pub(crate) build_directory: Option<PathBuf>,
    /// The cache, unless `HIPBUILD_CACHE_DIR` names one.
    pub(crate) cache_directory: Option<PathBuf>,
    /// Whether the package's prebuilt output may stand in for a compile.
    pub(crate) uses_prebuilt: bool,
    /// Whether the output is to become the package's prebuilt output, and so must not depend on
    /// this machine's GPUs or on its release of HIP.
    pub(crate) is_for_storing: bool,
    /// Whether the build script tells Cargo nothing of what to link.
    pub(crate) links_nothing: bool,
    /// Whether groups, sources and targets may be missing, since a build script adds them.
    pub(crate) allows_gaps: bool,
}

/// The directories of one run of a build script.
#[derive(Clone, Debug)]
pub(crate) struct ScriptDirectories {
    /// Where its own build would have gone.
    pub(crate) out_dir: PathBuf,
    /// Where Cargo keeps the output of all build scripts of its profile.
    pub(crate) of_all_scripts: Option<PathBuf>,
}

/// What the builder's calls, or a table of the manifest, say about one group.
#[derive(Clone, Debug)]
pub(crate) struct GroupRequest {
    pub(crate) name: Given<String>,
    /// Whether it is under `modules` or under `libraries`.
    pub(crate) scope: Scope,
    pub(crate) entries: Vec<SettingEntry>,
    pub(crate) file_flags: Vec<FileFlag>,
}

impl GroupRequest {
    /// A group of which nothing is set yet.
    pub(crate) fn new(name: Given<String>, scope: Scope) -> Self {
        Self {
            name,
            scope,
            entries: Vec::new(),
            file_flags: Vec::new(),
        }
    }

    /// Whether both have the same name and scope.
    pub(crate) fn is_same_group(&self, other: &Self) -> bool {
        self.name.value == other.name.value && self.scope == other.scope
    }
}

/// Arguments that one source alone is compiled with.
#[derive(Clone, Debug)]
pub(crate) struct FileFlag {
    /// The path of the source, as it was given.
    pub(crate) source: String,
    pub(crate) arguments: Item,
}

/// Cargo's three ways to choose features.
#[derive(Clone, Debug)]
pub(crate) struct FeatureRequest {
    /// The names in `--features`.
    pub(crate) names: Vec<Given<String>>,
    /// Whether `--all-features` is given.
    pub(crate) all: bool,
    /// Whether the default features are on, as they are without `--no-default-features`.
    pub(crate) default: bool,
}

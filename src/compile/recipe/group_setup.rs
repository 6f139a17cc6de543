//! A group with its toolchain, from which the recipes of its passes are made.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::defaults::CompilerDefaults;
use super::roots::{CheckoutRoots, KeyedArguments};
use super::search_path::SearchPath;
use crate::config::flags::Flag;
use crate::config::{Config, GroupConfig, Host, OutputSpec, Source, join};
use crate::sys::{Digest, Memo};
use crate::target::HipVersion;
use crate::toolchain::Toolchain;

/// All that the compiles of one group have in common.
#[derive(Debug)]
pub(crate) struct GroupSetup<'a> {
    pub(crate) config: &'a Config,
    pub(crate) group: &'a GroupConfig,
    /// Recipes read this, and neither `config` nor `group`.
    pub(crate) spec: OutputSpec<'a>,
    pub(crate) toolchain: &'a Toolchain,
    pub(crate) defaults: &'a CompilerDefaults,
    pub(crate) roots: &'a CheckoutRoots,
    pub(crate) min_hip: HipVersion,
    /// The directory with `include` and `builtin`, which hold our own headers.
    pub(crate) own_headers: &'a Path,
    /// The arguments of its recipes, by their hash. Thousands of jobs have only a few different
    /// lists, so each is held once.
    pub(crate) argument_lists: Memo<Digest, Arc<KeyedArguments>>,
}

impl<'a> GroupSetup<'a> {
    /// The directories in which any source of the group looks for headers.
    pub(crate) fn include_directories(&self) -> BTreeSet<PathBuf> {
        let flags: Vec<_> = self.group.all_flags().collect();
        self.search_path(&flags).all().cloned().collect()
    }

    /// Whether a header is clang's, HIP's, the C or C++ library's, or one of the built-in ones.
    pub(crate) fn is_toolchain_header(&self, path: &Path) -> bool {
        self.defaults.toolchain_headers.contains(path)
    }

    /// The system on which the program runs.
    pub(crate) fn host(&self) -> &'a Host {
        &self.defaults.host
    }

    /// The `--target` flag of a cross build.
    pub(crate) fn target_flag(&self) -> Option<&'a str> {
        self.defaults.target_flag.as_deref()
    }

    /// The flag that gives a source its compilation unit ID, which clang puts into the names of
    /// symbols.
    ///
    /// The ID is the same in every checkout. A library's source has one that no other source of the
    /// program has. Modules are never linked, so those of a group have the same.
    pub(crate) fn cuid_flag(&self, source: &Source) -> String {
        let package = self.spec.package;
        let id = if self.spec.kind.is_library() {
            // Two versions of a package can be linked into one program.
            Digest::of_all([package, self.spec.name, &source.name])
                .with(self.spec.compatible_version)
        } else {
            Digest::of_all([package, self.spec.name])
        };
        format!("-cuid={id}")
    }

    /// The directories of our own headers and of HIP's.
    pub(super) fn system_directories(&self) -> Vec<PathBuf> {
        let mut directories = vec![self.own_headers.join("include")];
        match &self.toolchain.hip {
            None => directories.push(self.own_headers.join("builtin")),
            // To move one of the compiler's own directories forward would break the `#include_next`
            // of the C++ library.
            Some(hip)
                if self
                    .toolchain
                    .compiler
                    .include_directories
                    .contains(&hip.include_directory()) => {}
            // Clang would search the installation last, after any other HIP in the system's
            // directories.
            Some(hip) => directories.push(hip.include_directory()),
        }
        directories
    }

    /// The include path of a compile with these flags.
    pub(super) fn search_path(&self, flags: &[&Flag]) -> SearchPath {
        let root = self.spec.root;
        let own = self
            .spec
            .settings
            .include
            .iter()
            .map(|directory| join(root, &directory.value))
            .collect();
        let mut system = self.system_directories();
        system.extend(self.defaults.include_directories.iter().cloned());
        SearchPath::new(
            own,
            system,
            flags,
            root,
            Arc::clone(&self.defaults.toolchain_headers),
        )
    }
}

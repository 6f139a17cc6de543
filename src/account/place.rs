//! Whose a file is that a build read, which decides whether a record can speak for it.

use std::path::{Path, PathBuf};

use super::header_search::directories_of_variables;
use crate::compile::GroupSetup;
use crate::sys::{Env, fs};

/// Where a file or a directory belongs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    /// It was reached from the package's directory or from one of its build script's, though perhaps
    /// through `..`.
    Package,
    /// It is one of hip-build's own headers, and has this name among them.
    HipBuild(String),
    /// It was installed with the compiler, with ROCm or with the system. Users of stored output need
    /// not have it.
    Installed,
    /// It lies in a directory that `CPATH` or the like names.
    OfVariable,
    /// It was reached by an absolute path.
    Outside,
}

/// The directories by which the place of a file is known.
pub(super) struct Places<'a> {
    pub(super) setup: &'a GroupSetup<'a>,
    pub(super) of_variables: Vec<PathBuf>,
    /// Those of them whose files the compiler would not reach without the variable.
    only_of_variables: Vec<PathBuf>,
}

impl<'a> Places<'a> {
    pub(super) fn new(setup: &'a GroupSetup<'a>, env: &Env) -> Self {
        let of_variables = directories_of_variables(setup.spec.root, env);
        let mut only_of_variables = of_variables.clone();
        // `CPATH=/x:$CPATH` often leaves an empty item, which stands for the package's directory.
        only_of_variables.retain(|directory| {
            let stdio = directory.join("stdio.h");
            let is_of_c_library = stdio.is_file() && setup.is_toolchain_header(&stdio);
            !setup.spec.root.starts_with(directory) && !is_of_c_library
        });
        Self {
            setup,
            of_variables,
            only_of_variables,
        }
    }

    pub(super) fn of(&self, path: &Path) -> Place {
        let setup = self.setup;
        let is_in_any = |directories: &[PathBuf]| {
            directories
                .iter()
                .any(|directory| path.starts_with(directory))
        };
        if path.starts_with(setup.own_headers) {
            Place::HipBuild(fs::portable(&fs::normalized(path), setup.own_headers))
        } else if setup.toolchain.holds(path) || setup.is_toolchain_header(path) {
            Place::Installed
        } else if is_in_any(&self.only_of_variables) {
            Place::OfVariable
        } else if setup
            .spec
            .anchors
            .directories()
            .any(|it| path.starts_with(it))
        {
            Place::Package
        } else if is_in_any(&setup.toolchain.compiler.include_directories) {
            Place::Installed
        } else {
            Place::Outside
        }
    }
}

//! The folders in which a compile looks for headers, in the compiler's order.

use std::path::{Path, PathBuf};

use crate::config::join;
use crate::error::distinct;
use crate::sys::{Digest, fs};

/// An include path.
#[derive(Clone, Debug)]
pub(crate) struct SearchPath {
    /// `-iquote` folders, which only `"name"` searches.
    pub(crate) quoted: Vec<PathBuf>,
    pub(crate) angled: Vec<PathBuf>,
    /// Where forced includes are looked for before the path: in the working folder.
    pub(crate) forced: Vec<PathBuf>,
    /// The folders of the toolchain and of our own headers.
    system: Vec<PathBuf>,
    pub(crate) id: Digest,
}

impl SearchPath {
    /// The path that `args` give to a compiler that runs in `folder` and searches `defaults` by itself.
    pub(super) fn new(args: &[String], folder: &Path, defaults: &[PathBuf], ours: Vec<PathBuf>) -> Self {
        let named_by = |option: &str| -> Vec<_> {
            let value = |(index, arg): (usize, &String)| match arg.strip_prefix(option)? {
                "" => args.get(index + 1).map(|next| join(folder, next)),
                joined => Some(join(folder, joined)),
            };
            args.iter().enumerate().filter_map(value).collect()
        };
        let later = [named_by("-isystem"), defaults.to_vec(), named_by("-idirafter")].concat();
        // A folder that is given both ways is searched as a system folder.
        let first = [named_by("-I"), named_by("--include-directory=")]
            .concat()
            .into_iter()
            .filter(|folder| !later.contains(folder));
        let (quoted, angled) = (named_by("-iquote"), distinct(first.chain(later.clone())));
        let forced = named_by("-include");
        let id = Digest::of_all(
            quoted.iter().chain([&PathBuf::new()]).chain(&angled).chain(&forced).map(|folder| fs::text(folder)),
        );
        Self { quoted, angled, forced, system: [ours, defaults.to_vec()].concat(), id }
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &PathBuf> {
        self.quoted.iter().chain(&self.angled)
    }

    /// Whether a file or folder is the toolchain's or ours, and not the user's.
    pub(crate) fn is_system(&self, path: &Path) -> bool {
        self.system.iter().any(|folder| path.starts_with(folder))
    }
}

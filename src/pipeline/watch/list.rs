//! The paths that Cargo is given, so that it notices each kind of change.
//!
//! Cargo can only compare the time of a file, or of all below a directory. [`shallow`] and
//! [`dangling`] get more out of that. Where the system allows neither, as on Windows, a whole
//! directory is watched, and as a last resort the script runs in every build.

use std::collections::BTreeSet;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::surroundings::{Contents, Surroundings, entries_of, is_marked_as_output};
use super::{dangling, shallow};
use crate::error::Problem;
use crate::path_text::PathText;
use crate::sys::fs;

/// The most files and directories that we have Cargo walk, in every build, for one watched path.
const MOST_ENTRIES: usize = 50_000;

/// The same for a place that is only watched [where that is cheap](WatchList::where_cheap).
const MOST_CHEAP_ENTRIES: usize = 2_000;

/// The means that a list may use, beyond plain paths.
#[derive(Clone, Copy, Debug)]
pub(super) struct Means {
    pub(super) shallow_paths: bool,
    pub(super) dangling_links: bool,
}

/// What Cargo is to watch.
#[derive(Debug, Default)]
pub(in crate::pipeline) struct Watched {
    pub(in crate::pipeline) paths: BTreeSet<PathBuf>,
    /// Each says why the script runs in every build, and how to end that.
    pub(in crate::pipeline) warnings: Vec<String>,
}

/// Collects the changes that must rerun a build script.
pub(super) struct WatchList {
    pub(super) surroundings: Surroundings,
    means: Means,
    /// A directory of our own, which holds the dangling links.
    own_directory: PathBuf,
    paths: Vec<PathBuf>,
    missing: BTreeSet<PathBuf>,
    /// The directories of which Cargo walks all, with their symlinks resolved.
    whole: HashSet<PathBuf>,
    /// The directories and missing paths that have been dealt with.
    seen: HashSet<PathBuf>,
    /// Whether a directory that cannot be watched makes the script run in every build.
    insists: bool,
    unwatchable: Vec<PathBuf>,
    warnings: Vec<String>,
}

impl WatchList {
    pub(super) fn new(surroundings: Surroundings, own_directory: PathBuf, means: Means) -> Self {
        Self {
            surroundings,
            means,
            own_directory,
            paths: Vec::new(),
            missing: BTreeSet::new(),
            whole: HashSet::new(),
            seen: HashSet::new(),
            insists: true,
            unwatchable: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// Gives Cargo a path as it is. The script reruns when that is newer, or gone.
    pub(super) fn path(&mut self, path: PathBuf) {
        self.paths.push(path);
    }

    /// Watches a file that may or may not exist.
    pub(super) fn file(&mut self, path: &Path) {
        if !path.exists() {
            self.missing(path);
        } else if path.is_file() && !self.surroundings.is_settled(&fs::resolved(path)) {
            self.path(path.to_owned());
        }
    }

    /// Watches which entries a directory has. It need not exist.
    pub(super) fn entries(&mut self, directory: &Path) {
        if !directory.is_dir() {
            return self.file(directory);
        }
        let resolved = fs::resolved(directory);
        if !self.needs_no_watch(&resolved) && self.seen.insert(resolved) {
            self.shallow_or_whole(directory);
        }
    }

    /// Watches the entries of a directory and of those below it, down to `depth` levels. Like the
    /// search for sources, it leaves out hidden directories and the output of builds.
    pub(super) fn tree(&mut self, top: &Path, depth: usize) {
        let mut visited = HashSet::new();
        let mut waiting = vec![(top.to_owned(), depth)];
        while let Some((directory, depth)) = waiting.pop() {
            let resolved = fs::resolved(&directory);
            if self.needs_no_watch(&resolved) || !visited.insert(resolved) {
                continue;
            }
            if directory.is_dir() && self.contents_of(&directory) == Contents::Quiet {
                self.add_whole(&directory);
                continue;
            }
            self.entries(&directory);
            if depth > 1 {
                let below = searched_directories_in(&directory).into_iter();
                waiting.extend(below.map(|path| (path, depth - 1)));
            }
        }
    }

    /// Watches where a symlink to a directory leads. Cargo takes the link's own time if it is given
    /// the link.
    pub(super) fn link_to_directory(&mut self, link: &Path) {
        if self.seen.insert(link.to_owned()) {
            self.shallow_or_whole(link);
        }
    }

    /// Makes the script run in every build. `problem` says why.
    pub(super) fn always(&mut self, problem: &Problem) {
        self.warnings.push(problem.to_string());
    }

    /// Adds places that are not worth a long walk, or a run of the script in every build. That only
    /// makes a difference on a system where whole directories must be watched.
    pub(super) fn where_cheap(&mut self, add: impl FnOnce(&mut Self)) {
        self.insists = false;
        add(self);
        self.insists = true;
    }

    /// How many missing paths have a link so far, if they can have one.
    pub(super) fn number_of_links(&self) -> Option<usize> {
        self.means.dangling_links.then_some(self.missing.len())
    }

    /// Whether a new file in a directory without symlinks is noticed already, or is of no concern.
    pub(super) fn needs_no_watch(&self, resolved: &Path) -> bool {
        self.surroundings.is_settled(resolved)
            || resolved.ancestors().any(|above| self.whole.contains(above))
    }

    /// Writes the dangling links, and gives all paths.
    pub(super) fn finish(mut self) -> Watched {
        let missing: Vec<_> = std::mem::take(&mut self.missing).into_iter().collect();
        if !missing.is_empty() {
            let directory = self.own_directory.join("missing");
            if dangling::write_links(&directory, &missing).is_ok() {
                self.path(directory);
            } else {
                // Some file systems have no symlinks.
                for path in &missing {
                    self.nearest_directory_above(path);
                }
            }
        }
        if let Some(directory) = self.unwatchable.first() {
            self.warnings.push(cannot_watch(directory).to_string());
        }
        if !self.warnings.is_empty() {
            // Cargo runs a script every time if it is to watch a path that does not exist.
            self.path(self.own_directory.join("always-runs"));
        }
        Watched {
            paths: BTreeSet::from_iter(self.paths),
            warnings: self.warnings,
        }
    }

    /// Watches for a path that does not exist yet.
    fn missing(&mut self, path: &Path) {
        if self.surroundings.is_settled(&fs::resolved(path)) {
            return;
        }
        if self.means.dangling_links {
            self.missing.insert(fs::absolute(path));
        } else {
            self.nearest_directory_above(path);
        }
    }

    fn nearest_directory_above(&mut self, missing: &Path) {
        if let Some(directory) = missing.ancestors().find(|path| path.is_dir())
            && self.seen.insert(missing.to_owned())
        {
            self.entries(directory);
        }
    }

    fn shallow_or_whole(&mut self, directory: &Path) {
        if self.means.shallow_paths
            && let Some(spelling) = shallow::spelling_of(directory)
        {
            self.path(spelling);
        } else if self.contents_of(directory) != Contents::Unwatchable {
            self.add_whole(directory);
        } else if self.insists {
            self.unwatchable.push(directory.to_owned());
        } else {
            // A later caller may insist on this directory.
            self.seen.remove(&fs::resolved(directory));
        }
    }

    fn add_whole(&mut self, directory: &Path) {
        self.whole.insert(fs::resolved(directory));
        self.path(directory.to_owned());
    }

    fn contents_of(&self, directory: &Path) -> Contents {
        let most = if self.insists {
            MOST_ENTRIES
        } else {
            MOST_CHEAP_ENTRIES
        };
        self.surroundings.contents_of(directory, most)
    }
}

/// The directories in a directory that are neither hidden nor the output of builds.
fn searched_directories_in(directory: &Path) -> Vec<PathBuf> {
    let mut entries = entries_of(directory);
    entries.retain(|path| {
        let name = path.file_name().unwrap_or_default();
        !name.as_encoded_bytes().starts_with(b".") && path.is_dir() && !is_marked_as_output(path)
    });
    entries
}

fn cannot_watch(directory: &Path) -> Problem {
    Problem::new(format!(
        "the build script runs in every build, since a new file in {} could change the kernels, \
         and Cargo cannot watch that directory",
        directory.native()
    ))
    .with_note(format!(
        "it holds the output of builds, a file dated in the future, or more than {MOST_ENTRIES} \
         entries"
    ))
    .with_help(
        "keep sources and headers in directories of their own, such as `kernels`, and name a \
         toolchain by a path without symlinks",
    )
}

//! One entry of `sources` or `exclude`, and the search for the files that it selects.

use std::path::{Component, Path, PathBuf};

use glob::{MatchOptions, Pattern};
use walkdir::WalkDir;

use crate::config::given::paths::{is_build_output, join};
use crate::config::given::problems::Problems;
use crate::config::given::value::{Given, Origin};
use crate::path_text::PathText;
use crate::sys::fs;

/// With these options `*` stays within a name, and matches a leading dot too.
const GLOB_OPTIONS: MatchOptions = MatchOptions {
    case_sensitive: true,
    require_literal_separator: true,
    require_literal_leading_dot: false,
};

/// A file, a directory or a pattern, split where its first wildcard is.
#[derive(Clone)]
pub(in crate::config) struct PathPattern {
    /// The path up to the first part that has a wildcard, or the whole path if none has.
    pub(in crate::config) start: PathBuf,
    /// The rest, which paths below `start` must match.
    pub(in crate::config) glob: Option<Pattern>,
    origin: Origin,
}

impl PathPattern {
    /// Parses a path that starts at `root`. Reports a pattern that is not valid.
    pub(in crate::config) fn parse(
        given: &Given<String>,
        root: &Path,
        problems: &mut Problems,
    ) -> Option<Self> {
        let origin = given.origin.clone();
        let path = fs::simplified(PathBuf::from(&given.value));
        let parts: Vec<_> = path.components().collect();
        let Some(glob_start) = start_of_glob(&parts, root) else {
            return Some(Self {
                start: join(root, &given.value),
                glob: None,
                origin,
            });
        };
        let literal_part: PathBuf = parts[..glob_start].iter().collect();
        let glob_part: PathBuf = parts[glob_start..].iter().collect();
        // `portable` gives the forward slashes that a glob needs.
        match Pattern::new(&fs::portable(&glob_part, Path::new(""))) {
            Ok(glob) => Some(Self {
                start: join(root, literal_part),
                glob: Some(glob),
                origin,
            }),
            Err(error) => {
                let cause = format!("`{}` is not a valid pattern: {}", given.value, error.msg);
                let fix = "use `*` within a name and `**` as a whole directory name";
                problems.add(&origin, &cause, fix);
                None
            }
        }
    }

    /// Whether `path` matches. Without a glob, `start` and all that is below it do.
    pub(in crate::config) fn matches(&self, path: &Path) -> bool {
        let Ok(below) = path.strip_prefix(&self.start) else {
            return false;
        };
        match &self.glob {
            Some(glob) => glob.matches_path_with(below, GLOB_OPTIONS),
            None => true,
        }
    }

    /// Searches the directory `start` for the files that this selects.
    pub(in crate::config) fn find_files(
        &self,
        excluded: &[Self],
        problems: &mut Problems,
    ) -> Vec<PathBuf> {
        let walk = WalkDir::new(&self.start)
            .follow_links(true)
            .sort_by_file_name()
            .max_depth(self.max_depth())
            .into_iter()
            .filter_entry(|entry| !self.skips(entry.path(), excluded));
        let mut files = Vec::new();
        for entry in walk {
            match entry {
                Ok(entry) => {
                    if !entry.file_type().is_dir() && self.selects(entry.path()) {
                        files.push(entry.into_path());
                    }
                }
                Err(error) => self.report_unreadable(&error, excluded, problems),
            }
        }
        files
    }

    /// How far below `start` a selected file can be.
    pub(in crate::config) fn max_depth(&self) -> usize {
        match &self.glob {
            Some(glob) if !glob.as_str().contains("**") => glob.as_str().split('/').count(),
            _ => usize::MAX,
        }
    }

    /// Whether the search leaves out `path` and all below it, because it is hidden, a build's
    /// output or excluded. `start` itself is never left out.
    fn skips(&self, path: &Path, excluded: &[Self]) -> bool {
        if path == self.start {
            return false;
        }
        let is_hidden = path
            .file_name()
            .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        is_hidden || is_build_output(path) || excluded.iter().any(|pattern| pattern.matches(path))
    }

    /// Whether a file that the search finds is a source. A directory selects files by their suffix.
    fn selects(&self, file: &Path) -> bool {
        if self.glob.is_some() {
            return self.matches(file);
        }
        file.extension()
            .is_some_and(|suffix| suffix == "hip" || suffix == "cu")
    }

    /// Reports an error of the search, unless it is about a path that could not give a source.
    fn report_unreadable(
        &self,
        error: &walkdir::Error,
        excluded: &[Self],
        problems: &mut Problems,
    ) {
        let path = error.path().unwrap_or(&self.start);
        let is_dangling_link = path.is_symlink() && error.loop_ancestor().is_none();
        if self.skips(path, excluded) || (is_dangling_link && !self.selects(path)) {
            return;
        }
        let reason = if let Some(ancestor) = error.loop_ancestor() {
            format!("it is a symlink loop back to {}", ancestor.native())
        } else if let Some(io_error) = error.io_error() {
            io_error.to_string()
        } else {
            error.to_string()
        };
        let cause = format!("cannot read {}: {reason}", path.native());
        problems.add(
            &self.origin,
            &cause,
            "fix or remove it, or name it in `exclude`",
        );
    }
}

/// The index of the first of a path's `parts` that belongs to a glob, if any does.
///
/// `\\?\` and a directory named `[x]` only look like wildcards. So the parts that exist below
/// `root` as they are written are taken literally.
fn start_of_glob(parts: &[Component<'_>], root: &Path) -> Option<usize> {
    let first_wildcard = parts
        .iter()
        .position(|part| part.as_os_str().to_string_lossy().contains(['*', '?', '[']))?;
    for index in first_wildcard..parts.len() {
        let literal: PathBuf = parts[..=index].iter().collect();
        if !root.join(literal).exists() {
            return Some(index);
        }
    }
    None
}

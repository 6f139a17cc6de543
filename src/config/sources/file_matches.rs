//! The sources that a table under `files` is for, and which of two such tables is the narrower.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::list::Source;
use super::path_pattern::PathPattern;
use super::variants::{Variant, default_file_of};
use crate::config::given::problems::Problems;
use crate::config::given::value::Given;
use crate::path_text::PathText;
use crate::sys::fs;

/// What a table is named after. A later kind is narrower than an earlier one, whatever they match.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum NameKind {
    #[default]
    DirectoryOrPattern,
    File,
    Variant,
}

/// How much the text of a name pins down. It decides between names that match the same sources.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Detail {
    /// The number of parts of the path before any wildcard.
    depth: usize,
    /// The number of characters after those parts that are neither `*` nor `/`.
    fixed_characters: usize,
    stars: Reverse<usize>,
}

/// The sources that the name of one table matches.
#[derive(Default)]
pub(in crate::config) struct FileMatches {
    /// Their positions among the group's sources.
    pub(in crate::config) positions: BTreeSet<usize>,
    kind: NameKind,
    detail: Detail,
}

impl FileMatches {
    /// Matches a file, a directory or a pattern. It is a problem if it matches nothing.
    pub(in crate::config) fn find(
        given: &Given<String>,
        sources: &SourceIndex,
        root: &Path,
        problems: &mut Problems,
    ) -> Self {
        let Some(mut pattern) = PathPattern::parse(given, root, problems) else {
            return Self::default();
        };
        pattern.start = fs::normalized(&pattern.start);
        let positions = sources.positions(&pattern.start, |path| pattern.matches(path));
        if positions.is_empty() {
            let cause = format!("`{}` matches no source of this group", given.value);
            let fix = format!(
                "paths start at {}; for a source that a feature adds, use `features.NAME.files`",
                root.native()
            );
            problems.add(&given.origin, &cause, &fix);
        }

        let kind = if pattern.glob.is_some() || pattern.start.is_dir() {
            NameKind::DirectoryOrPattern
        } else if default_file_of(&pattern.start) == pattern.start {
            NameKind::File
        } else {
            NameKind::Variant
        };
        let glob = pattern.glob.as_ref().map_or("", |glob| glob.as_str());
        let detail = Detail {
            depth: pattern.start.components().count(),
            fixed_characters: glob.chars().filter(|c| !matches!(c, '*' | '/')).count(),
            stars: Reverse(glob.matches('*').count()),
        };
        Self {
            positions,
            kind,
            detail,
        }
    }

    /// A key that puts each table after all that it is narrower than.
    pub(in crate::config) fn sort_key(&self) -> impl Ord + use<> {
        (self.kind, Reverse(self.positions.len()), self.detail)
    }

    /// Of two patterns that each match a source which the other does not, neither is the narrower.
    pub(in crate::config) fn is_narrower_than(&self, other: &Self) -> bool {
        if self.kind != other.kind {
            return self.kind > other.kind;
        }
        let is_within = self.positions.difference(&other.positions).next().is_none();
        is_within && self.sort_key() > other.sort_key()
    }
}

/// A group's sources in the order of their paths, so that thousands of tables need not each try
/// every one.
pub(in crate::config) struct SourceIndex {
    /// Each path with the position of its source. A variant is also there under its default file.
    paths: Vec<(PathBuf, usize)>,
}

impl SourceIndex {
    pub(in crate::config) fn new(sources: &[Source]) -> Self {
        let mut paths = Vec::new();
        for (position, source) in sources.iter().enumerate() {
            let path = fs::normalized(&source.path);
            if source.variant != Variant::Default {
                paths.push((default_file_of(&path), position));
            }
            paths.push((path, position));
        }
        paths.sort();
        Self { paths }
    }

    /// The positions of the sources at or below `start` whose path is `wanted`, and of their variants.
    pub(in crate::config) fn positions(
        &self,
        start: &Path,
        wanted: impl Fn(&Path) -> bool,
    ) -> BTreeSet<usize> {
        let first = self
            .paths
            .partition_point(|(path, _)| path.as_path() < start);
        let below = self.paths[first..]
            .iter()
            .take_while(|(path, _)| path.starts_with(start));
        below
            .filter(|(path, _)| wanted(path))
            .map(|(_, position)| *position)
            .collect()
    }
}

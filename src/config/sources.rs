//! From `sources` and `exclude` to the files of a group, each with its name.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};
use walkdir::WalkDir;

use super::flags::UserFlags;
use super::names;
use super::problems::{Problems, is_one_line};
use super::settings::{Scope, Settings};
use super::value::Given;
use crate::sys::{Digest, fs};

pub(super) const GLOB_OPTIONS: MatchOptions = MatchOptions {
    case_sensitive: true,
    require_literal_separator: true,
    require_literal_leading_dot: false,
};

/// One file to compile.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    pub(crate) path: PathBuf,
    /// Distinct within the group, and fit for a file name.
    pub(crate) name: String,
    /// Flags for this file alone.
    pub(crate) flags: UserFlags,
}

/// The files of a group, and the directories in which a new file would join it.
#[derive(Debug, Default)]
pub(super) struct Listing {
    pub(super) sources: Vec<Source>,
    pub(super) directories: Vec<PathBuf>,
}

/// A listed path, split where its first wildcard is.
struct Listed {
    start: PathBuf,
    pattern: Option<Pattern>,
}

impl Listed {
    fn parse(given: &Given<String>, root: &Path, problems: &mut Problems) -> Option<Self> {
        let literal = join(root, &given.value);
        let parts: Vec<_> = Path::new(&given.value).components().collect();
        let wildcard = parts
            .iter()
            .position(|part| part.as_os_str().to_string_lossy().contains(['*', '?', '[']));
        // `\\?\` and a directory named `[x]` are not wildcards, so the search starts below all that
        // exists.
        let exists = |count: usize| {
            root.join(parts[..count].iter().collect::<PathBuf>())
                .exists()
        };
        let Some(wildcard) =
            wildcard.and_then(|first| (first..parts.len()).find(|at| !exists(at + 1)))
        else {
            return Some(Self {
                start: literal,
                pattern: None,
            });
        };
        let start = join(root, parts[..wildcard].iter().collect::<PathBuf>());
        let pattern = Pattern::new(&fs::shown(
            &parts[wildcard..].iter().collect::<PathBuf>(),
            Path::new(""),
        ));
        let pattern = pattern.map_err(|error| {
            let cause = format!("`{}` is not a valid pattern: {}", given.value, error.msg);
            problems.add(
                &given.origin,
                &cause,
                "use `*` within a name and `**` as a whole directory name",
            );
        });
        Some(Self {
            start,
            pattern: Some(pattern.ok()?),
        })
    }

    fn matches(&self, path: &Path) -> bool {
        let Ok(below) = path.strip_prefix(&self.start) else {
            return false;
        };
        self.pattern
            .as_ref()
            .is_none_or(|pattern| pattern.matches_path_with(below, GLOB_OPTIONS))
    }

    /// The files that this selects in its directory, outside hidden and excluded places and Cargo's
    /// output.
    fn walk(
        &self,
        given: &Given<String>,
        excluded: &[Self],
        problems: &mut Problems,
    ) -> Vec<PathBuf> {
        let depth = self
            .pattern
            .as_ref()
            .map(Pattern::as_str)
            .filter(|it| !it.contains("**"));
        let walk = WalkDir::new(&self.start)
            .follow_links(true)
            .sort_by_file_name();
        let walk = walk.max_depth(depth.map_or(usize::MAX, |pattern| pattern.split('/').count()));
        let is_wanted = |path: &Path| {
            let is_hidden = path
                .file_name()
                .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
            path == self.start
                || !(is_hidden
                    || path.join("CACHEDIR.TAG").exists()
                    || excluded.iter().any(|it| it.matches(path)))
        };
        let is_selected = |path: &Path| match self.pattern {
            Some(_) => self.matches(path),
            None => path
                .extension()
                .is_some_and(|suffix| suffix == "hip" || suffix == "cu"),
        };
        let mut files = Vec::new();
        for entry in walk
            .into_iter()
            .filter_entry(|entry| is_wanted(entry.path()))
        {
            match entry {
                Ok(entry) if !entry.file_type().is_dir() && is_selected(entry.path()) => {
                    files.push(entry.into_path());
                }
                Ok(_) => {}
                Err(error) => {
                    let path = error.path().unwrap_or(&self.start);
                    let is_dangling = path.is_symlink() && error.loop_ancestor().is_none();
                    if !is_wanted(path) || (is_dangling && !is_selected(path)) {
                        continue;
                    }
                    let cause = match (error.loop_ancestor(), error.io_error()) {
                        (Some(ancestor), _) => {
                            format!("it is a symlink loop back to {}", ancestor.display())
                        }
                        (_, cause) => cause.map_or_else(|| error.to_string(), ToString::to_string),
                    };
                    let cause = format!("cannot read {}: {cause}", path.display());
                    problems.add(
                        &given.origin,
                        &cause,
                        "fix or remove it, or name it in `exclude`",
                    );
                }
            }
        }
        files
    }
}

/// A path from a setting. `.` parts go, so that one file has one spelling.
pub(crate) fn join(root: &Path, path: impl AsRef<Path>) -> PathBuf {
    root.join(path).components().collect()
}

/// Lists the sources of a group below `root`. A listed file is there even if it is missing, with a
/// problem.
pub(super) fn list(
    settings: &Settings,
    scope: Scope,
    root: &Path,
    problems: &mut Problems,
) -> Listing {
    let excluded: Vec<_> = settings
        .exclude
        .iter()
        .filter_map(|given| Listed::parse(given, root, problems))
        .collect();
    let mut directories = Vec::new();
    let mut found = BTreeMap::new();
    for given in &settings.sources {
        let Some(listed) = Listed::parse(given, root, problems) else {
            continue;
        };
        let before = problems.count();
        let (files, base) = if listed.start.is_dir() {
            (
                listed.walk(given, &excluded, problems),
                listed.start.as_path(),
            )
        } else {
            let is_excluded = listed
                .start
                .ancestors()
                .any(|path| excluded.iter().any(|it| it.matches(path)));
            if is_excluded {
                continue;
            }
            let file = listed.pattern.is_none().then(|| listed.start.clone());
            (Vec::from_iter(file), listed.start.parent().unwrap_or(root))
        };
        if files.is_empty() && problems.count() == before {
            let cause = match listed.pattern {
                Some(_) => format!("the pattern `{}` matches no file", given.value),
                None => format!("the directory `{}` has no .hip or .cu file", given.value),
            };
            let fix = format!(
                "paths start at {}; check `exclude` too, and list other suffixes by pattern",
                root.display()
            );
            problems.add(&given.origin, &cause, &fix);
        }
        for path in files {
            check_readable(&path, given, root, problems);
            let name = names::plain(&fs::shown(&path.with_extension(""), base));
            found
                .entry(fs::normalized(&path))
                .or_insert(given.with(Source {
                    path,
                    name,
                    flags: UserFlags::default(),
                }));
        }
        directories.push(base.to_owned());
    }
    Listing {
        sources: with_distinct_names(found.into_values().collect(), scope, root, problems),
        directories,
    }
}

fn check_readable(path: &Path, given: &Given<String>, root: &Path, problems: &mut Problems) {
    let shown = fs::shown(path, root);
    let opened = match path.metadata() {
        Ok(metadata) if !metadata.is_file() => {
            Err(std::io::Error::other("it is not a regular file"))
        }
        _ => std::fs::File::open(path),
    };
    if !path.to_str().is_some_and(is_one_line) {
        let cause =
            format!("the name {shown:?} is not one line of UTF-8, so Cargo cannot watch the file");
        problems.add(&given.origin, &cause, "rename the file");
    } else if let Err(cause) = opened {
        let fix = format!(
            "check its name and permissions; paths start at {}",
            root.display()
        );
        problems.add(
            &given.origin,
            &format!("cannot read the source `{shown}`: {cause}"),
            &fix,
        );
    }
}

/// Modules are known by their names, so a clash is a problem. In a library it only takes a suffix.
fn with_distinct_names(
    found: Vec<Given<Source>>,
    scope: Scope,
    root: &Path,
    problems: &mut Problems,
) -> Vec<Source> {
    let mut named = BTreeMap::<String, Source>::new();
    for Given {
        value: mut source,
        origin,
    } in found
    {
        let constant = names::rust_constant(&source.name);
        if let Some(other) = named.get(&constant) {
            let (this, other) = (fs::shown(&source.path, root), fs::shown(&other.path, root));
            if scope == Scope::Module {
                let cause = format!("`{other}` and `{this}` would both be named `{constant}`");
                problems.add(
                    &origin,
                    &cause,
                    "rename one, or list a directory above both: names follow the path below it",
                );
            }
            source.name = format!(
                "{}_{:.8}",
                source.name,
                Digest::of(this.as_bytes()).to_string()
            );
        }
        named.insert(names::rust_constant(&source.name), source);
    }
    named.into_values().collect()
}

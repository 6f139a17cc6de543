//! From `sources` and `exclude` to the files of a group, each with its name.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use super::names;
use super::path_pattern::PathPattern;
use super::variants::{self, Variant};
use crate::config::flags::UserFlags;
use crate::config::given::convert::is_one_line;
use crate::config::given::problems::Problems;
use crate::config::given::scope::Scope;
use crate::config::given::value::{Given, Origin};
use crate::config::ranks::ranked_tables::RankedTables;
use crate::path_text::PathText;
use crate::sys::{Digest, fs};

/// One file to compile.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    pub(crate) path: PathBuf,
    /// A name that is fit for a file name. Only the variants of one module share it.
    pub(crate) name: String,
    /// The GPUs that it is for, among the files of its name.
    pub(crate) variant: Variant,
    /// The flags for this file alone.
    pub(crate) flags: UserFlags,
    /// Whether Rust gets types for its kernels or functions. The variants of a module agree in this.
    pub(crate) has_bindings: bool,
}

/// A directory in which a new file may join a group. It need not exist.
#[derive(Clone, Debug)]
pub(crate) struct SearchedDirectory {
    pub(crate) path: PathBuf,
    /// How far below it such a file can be: 1 for its own entries.
    pub(crate) depth: usize,
}

/// The files of a group, and the directories in which a new file would join it.
#[derive(Debug)]
pub(in crate::config) struct SourceList {
    pub(in crate::config) sources: Vec<Source>,
    pub(in crate::config) directories: Vec<SearchedDirectory>,
}

/// What one entry of `sources` selects.
struct SelectedFiles {
    files: Vec<PathBuf>,
    /// The directory that was searched, or that holds the one file. A source's name is its path
    /// from here.
    directory: PathBuf,
    /// It is absent for a file that is named outright.
    searched: Option<SearchedDirectory>,
}

/// Lists the sources of a group, whose paths start at `root`.
///
/// A file that is named outright is in the list even if it is missing, which is reported.
pub(in crate::config) fn list(
    ranked: &RankedTables<'_>,
    has_variants: bool,
    scope: Scope,
    root: &Path,
    problems: &mut Problems,
) -> SourceList {
    // Each entry is kept with the position of its table.
    let mut entries = Vec::new();
    let mut all_excluded = Vec::new();
    for (rank, table) in ranked.tables.iter().enumerate() {
        let own = table.own_settings();
        entries.extend(own.sources.into_iter().map(|given| (rank, given)));
        for given in &own.exclude {
            all_excluded.extend(PathPattern::parse(given, root, problems).map(|it| (rank, it)));
        }
    }

    let mut directories = Vec::new();
    // A file that several entries select is one source, which the first of them names.
    let mut sources_by_path = BTreeMap::new();
    for (rank, given) in &entries {
        let Some(pattern) = PathPattern::parse(given, root, problems) else {
            continue;
        };
        let (mut excluded, mut of_lower_rank) = (Vec::new(), Vec::new());
        for (rank_of_exclusion, exclusion) in &all_excluded {
            if ranked.outranks(*rank, *rank_of_exclusion) {
                of_lower_rank.push(exclusion.clone());
            } else {
                excluded.push(exclusion.clone());
            }
        }
        let is_new = |file: &Path| !sources_by_path.contains_key(&fs::normalized(file));
        excluded.extend(still_excluded(&pattern, &excluded, of_lower_rank, &is_new));

        let Some(selected) = select_files(given, &pattern, &excluded, root, problems) else {
            continue;
        };
        let mut files = selected.files;
        if has_variants {
            let unlisted = variants::unlisted_variants(&files).into_iter();
            files.extend(unlisted.filter(|file| !is_excluded(file, &excluded)));
        }
        for path in files {
            check_readable(&path, &given.origin, root, problems);
            let (mut variant, mut named_after) = (Variant::Default, path.clone());
            if has_variants {
                variant = Variant::of_file(&path);
                named_after = variants::default_file_of(&path);
            }
            let stem = fs::portable(&named_after.with_extension(""), &selected.directory);
            let source = Source {
                path,
                name: names::sanitized(&stem),
                variant,
                flags: UserFlags::default(),
                has_bindings: false,
            };
            sources_by_path
                .entry(fs::normalized(&source.path))
                .or_insert(given.with(source));
        }
        // The variants of a file that is named outright lie beside it.
        let of_variants = has_variants.then_some(SearchedDirectory {
            path: selected.directory,
            depth: 1,
        });
        directories.extend(selected.searched.or(of_variants));
    }
    let sources = sources_by_path.into_values().collect();
    SourceList {
        sources: with_distinct_names(sources, scope, root, problems),
        directories,
    }
}

/// Those exclusions `of_lower_rank` that hold for an entry of `sources` all the same.
///
/// They may trim what the entry adds, as `**/old` does to a directory that a feature brings. They
/// give way where they would leave it nothing to add, since that is how a source is made optional.
fn still_excluded(
    entry: &PathPattern,
    binding: &[PathPattern],
    mut of_lower_rank: Vec<PathPattern>,
    is_new: &dyn Fn(&Path) -> bool,
) -> Vec<PathPattern> {
    if of_lower_rank.is_empty() {
        return of_lower_rank;
    }
    let mut added = vec![entry.start.clone()];
    if entry.start.is_dir() {
        added = entry.find_files(binding, &mut Problems::default());
    }
    added.retain(|file| is_new(file));
    if added.is_empty() {
        return of_lower_rank;
    }
    let leave_nothing =
        |exclusions: &[PathPattern]| added.iter().all(|file| is_excluded(file, exclusions));
    // A file that is named outright comes back with all its variants.
    if entry.start.is_dir() {
        of_lower_rank.retain(|exclusion| !leave_nothing(std::slice::from_ref(exclusion)));
    }
    if leave_nothing(&of_lower_rank) {
        of_lower_rank.clear();
    }
    of_lower_rank
}

/// The files of one entry of `sources`. Reports an entry that selects nothing.
///
/// Returns `None` for a file that is excluded.
fn select_files(
    given: &Given<String>,
    pattern: &PathPattern,
    excluded: &[PathPattern],
    root: &Path,
    problems: &mut Problems,
) -> Option<SelectedFiles> {
    let earlier_problems = problems.count();
    let is_search = pattern.glob.is_some() || pattern.start.is_dir();
    let searched = is_search.then(|| SearchedDirectory {
        path: pattern.start.clone(),
        depth: pattern.max_depth(),
    });
    let selected = if pattern.start.is_dir() {
        SelectedFiles {
            files: pattern.find_files(excluded, problems),
            directory: pattern.start.clone(),
            searched,
        }
    } else if is_excluded(&pattern.start, excluded) {
        return None;
    } else {
        let files = match pattern.glob {
            Some(_) => Vec::new(),
            None => vec![pattern.start.clone()],
        };
        let directory = pattern.start.parent().unwrap_or(root).to_owned();
        SelectedFiles {
            files,
            directory,
            searched,
        }
    };

    if selected.files.is_empty() && problems.count() == earlier_problems {
        let cause = match pattern.glob {
            Some(_) => format!("the pattern `{}` matches no file", given.value),
            None => format!("the directory `{}` has no .hip or .cu file", given.value),
        };
        let fix = format!(
            "paths start at {}; check `exclude` too, and list other suffixes by pattern",
            root.native()
        );
        problems.add(&given.origin, &cause, &fix);
    }
    Some(selected)
}

/// Whether one of the `excluded` patterns matches `file` or a directory above it.
fn is_excluded(file: &Path, excluded: &[PathPattern]) -> bool {
    file.ancestors()
        .any(|path| excluded.iter().any(|pattern| pattern.matches(path)))
}

/// Reports a source that cannot be opened, or whose name cannot be given to Cargo.
fn check_readable(path: &Path, origin: &Origin, root: &Path, problems: &mut Problems) {
    let shown = fs::shown(path, root);
    if !path.to_str().is_some_and(is_one_line) {
        let cause =
            format!("the name {shown:?} is not one line of UTF-8, so Cargo cannot watch the file");
        problems.add(origin, &cause, "rename the file");
    } else if let Err(error) = open_regular_file(path) {
        let cause = format!("cannot read the source `{shown}`: {error}");
        let fix = format!(
            "check its name and permissions; paths start at {}",
            root.native()
        );
        problems.add(origin, &cause, &fix);
    }
}

fn open_regular_file(path: &Path) -> io::Result<std::fs::File> {
    if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return Err(io::Error::other("it is not a regular file"));
    }
    std::fs::File::open(path)
}

/// The sources with names that differ in Rust, in the order of those names.
///
/// A program refers to a module by its name, so two modules of one name are a problem. In a
/// library, the later source only gets a suffix.
fn with_distinct_names(
    sources: Vec<Given<Source>>,
    scope: Scope,
    root: &Path,
    problems: &mut Problems,
) -> Vec<Source> {
    let mut by_constant = BTreeMap::<String, Vec<Source>>::new();
    for given in sources {
        let mut source = given.value;
        if names::is_device_of_windows(&source.name) {
            let path = fs::shown(&source.path, root);
            let cause = format!("the outputs of `{path}` would be named `{}`", source.name);
            problems.add(&given.origin, &cause, names::WHY_NO_DEVICE);
        }
        let constant = names::rust_constant(&source.name);
        let mut same_named = by_constant.get(&constant).into_iter().flatten();
        if let Some(other) = same_named.find(|other| !are_variants(other, &source)) {
            if scope == Scope::Module {
                let (cause, fix) = clash_of_names(other, &source, root);
                problems.add(&given.origin, &cause, fix);
            }
            let digest = Digest::of(fs::portable(&source.path, root).as_bytes()).to_string();
            source.name = format!("{}_{digest:.8}", source.name);
        }
        let constant = names::rust_constant(&source.name);
        by_constant.entry(constant).or_default().push(source);
    }
    by_constant.into_values().flatten().collect()
}

/// The cause and the fix, for two modules that have one name in Rust.
fn clash_of_names(first: &Source, second: &Source, root: &Path) -> (String, &'static str) {
    let constant = names::rust_constant(&second.name);
    let [first_path, second_path] = [first, second].map(|source| fs::shown(&source.path, root));
    let both = format!("`{first_path}` and `{second_path}`");
    if first.variant == second.variant && first.variant != Variant::Default {
        let cause = format!("{both} are both `{constant}` for the same GPUs");
        return (cause, "keep one, or rename it");
    }
    let fix = "rename one, or list a directory above both: names follow the path below it";
    (format!("{both} would both be named `{constant}`"), fix)
}

/// Whether two files are for different GPUs, and else have the same path.
fn are_variants(first: &Source, second: &Source) -> bool {
    let default_file = |source: &Source| fs::normalized(&variants::default_file_of(&source.path));
    first.variant != second.variant && default_file(first) == default_file(second)
}

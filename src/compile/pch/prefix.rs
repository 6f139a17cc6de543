//! The toolchain headers with which a source is sure to begin.
//!
//! A PCH stands before the source. That changes nothing if the source would have included the same
//! headers in the same order, with nothing before them but macros that those headers do not
//! mention. We follow the first lines of the source and of its own headers while they have one of
//! the forms in [`plain_lines`], and stop at the first that has not.

use std::path::{Path, PathBuf};

use crate::compile::cache::InputTracker;
use crate::compile::job::Job;
use crate::compile::recipe::{Recipe, files_named};
use crate::compile::shortcut_policy::precompilable_headers::{self, KnownHeader};
use crate::cxx::plain_lines::{self, Directive, PlainStart};
use crate::sys::fs;

/// How deep the project's headers are followed.
const MAX_DEPTH: usize = 8;

/// How the names of include guards end, but for underscores.
const GUARD_ENDINGS: [&str; 6] = ["_H", "_HH", "_HPP", "_HXX", "_CUH", "_INCLUDED"];

/// The headers from the list with which a source begins, in their order.
#[derive(Clone, Debug, Default)]
pub(super) struct Prefix {
    pub(super) headers: Vec<KnownHeader>,
    /// The macros that the source defines or tests on the way.
    macros: Vec<EarlyMacro>,
    /// The file and the line at which it ends, unless the source has nothing else.
    pub(super) end: Option<(PathBuf, usize)>,
}

/// A file of the project within which a prefix ends, and the state in which it was entered.
#[derive(Clone, Debug)]
pub(super) struct OpenFile {
    pub(super) path: PathBuf,
    /// The prefix up to its `#include`.
    pub(super) before: Prefix,
    /// The files that had said `#pragma once`.
    pub(super) read_once: Vec<PathBuf>,
    /// Whether those two are all that the file could tell of what came before it.
    pub(super) is_state_known: bool,
}

/// How a source begins, as far as its plain lines show.
#[derive(Clone, Debug)]
pub(super) struct PlainPrefix {
    pub(super) prefix: Prefix,
    /// The files in which the preprocessor may see the prefix go on, the innermost last. There are
    /// none if it ends at code.
    pub(super) open_files: Vec<OpenFile>,
}

/// A macro that comes before some of those headers. A PCH whose files have its name cannot be used.
#[derive(Clone, Debug)]
struct EarlyMacro {
    name: String,
    /// How many of the headers come before it.
    position: usize,
}

impl PlainPrefix {
    /// Finds the prefix of a source, which starts with the forced includes of its recipe.
    pub(super) fn of(job: &Job<'_>, tracker: &InputTracker) -> Self {
        let recipe = &job.recipe;
        let mut reader = PrefixReader {
            recipe,
            tracker,
            is_for_windows: job.setup.host().is_windows(),
            prefix: Prefix::default(),
            open_files: Vec::new(),
            directories: vec![recipe.directory.to_owned()],
            read_once: Vec::new(),
            has_float_limits: false,
        };
        // The compiler looks for a forced include as if a file in its working directory had it in
        // quotes.
        if recipe
            .forced_includes
            .iter()
            .all(|name| reader.include(name, true).is_some())
        {
            reader.directories.clear();
            reader.read_file(&job.source.path);
        }
        Self {
            prefix: reader.prefix,
            open_files: reader.open_files,
        }
    }
}

impl Prefix {
    /// The macros that come before the last of the first `count` headers.
    pub(super) fn macros_before(&self, count: usize) -> impl Iterator<Item = &str> {
        self.macros
            .iter()
            .filter(move |early| early.position < count)
            .map(|early| early.name.as_str())
    }

    /// A prefix whose macros are known to make no difference to its headers.
    pub(super) fn without_macros(headers: &[KnownHeader], end: Option<(PathBuf, usize)>) -> Self {
        Self {
            headers: headers.to_vec(),
            macros: Vec::new(),
            end,
        }
    }

    /// All macros that the source defines or tests on the way.
    pub(super) fn macros(&self) -> impl Iterator<Item = &str> {
        self.macros_before(usize::MAX)
    }

    /// Leaves out a header that is known to do nothing.
    pub(super) fn remove(&mut self, header: KnownHeader) {
        let Some(index) = self.headers.iter().position(|listed| *listed == header) else {
            return;
        };
        self.headers.remove(index);
        for early in self
            .macros
            .iter_mut()
            .filter(|early| early.position > index)
        {
            early.position -= 1;
        }
    }
}

/// Follows the start of a source, and builds up its prefix.
///
/// Each step returns `None` where the prefix ends, so that `?` stops the reading there.
struct PrefixReader<'a> {
    recipe: &'a Recipe<'a>,
    tracker: &'a InputTracker,
    is_for_windows: bool,
    prefix: Prefix,
    open_files: Vec<OpenFile>,
    /// The directory of each file that is being read, the innermost last.
    directories: Vec<PathBuf>,
    /// The files that have said `#pragma once`.
    read_once: Vec<PathBuf>,
    /// Whether one of [`precompilable_headers::FLOAT_LIMITS`] has been passed over.
    has_float_limits: bool,
}

impl PrefixReader<'_> {
    /// Follows the plain lines at the start of a file. The prefix goes on after it only if those
    /// are the whole file.
    fn read_file(&mut self, path: &Path) -> Option<()> {
        let identity = fs::resolved(path);
        if self.read_once.contains(&identity) {
            return Some(());
        }
        let file = self.tracker.files.at(path);
        if file.digest.is_none() || self.directories.len() > MAX_DEPTH {
            return None;
        }
        let start = plain_lines::read(file.text.original());
        let directory = path.parent()?;
        // On Windows, a file's includes are also looked for beside the files that included it.
        let has_own_search = self.directories.iter().all(|other| other == directory);
        self.open_files.push(OpenFile {
            path: path.to_owned(),
            before: self.prefix.clone(),
            read_once: self.read_once.clone(),
            is_state_known: !self.has_float_limits && (has_own_search || !self.is_for_windows),
        });
        self.directories.push(directory.to_owned());

        if let Err(line) = self.follow(&start, &identity) {
            // If it has ended in a file that this line includes, that is the place.
            self.prefix.end.get_or_insert((path.to_owned(), line));
            return None;
        }
        self.directories.pop();
        self.open_files.pop();
        Some(())
    }

    /// Follows the start of one file. The error is the line at which the prefix ends.
    fn follow(&mut self, start: &PlainStart<'_>, file: &Path) -> Result<(), usize> {
        // For each open condition, this says whether it is sure to hold.
        let mut conditions = Vec::new();
        for (index, &(line, directive)) in start.directives.iter().enumerate() {
            let is_sure = !conditions.contains(&false);
            match directive {
                Directive::Include { name, is_quoted } if is_sure => {
                    self.include(name, is_quoted).ok_or(line)?;
                }
                Directive::PragmaOnce if is_sure => self.read_once.push(file.to_owned()),
                Directive::Include { .. } | Directive::PragmaOnce => return Err(line),
                Directive::Define(name) => self.add_macro(name).ok_or(line)?,
                Directive::IfUndefined(name) => {
                    let next = start.directives.get(index + 1).map(|(_, next)| *next);
                    let is_guard = next == Some(Directive::Define(name));
                    conditions.push(is_guard && !self.may_be_defined(name));
                    self.add_macro(name).ok_or(line)?;
                }
                Directive::EndIf => {
                    conditions.pop().ok_or(line)?;
                }
            }
        }
        if let Some(end) = start.end {
            if end.is_code && !conditions.contains(&false) {
                self.open_files.clear();
            }
            return Err(end.number);
        }
        if !conditions.is_empty() {
            return Err(1);
        }
        Ok(())
    }

    /// Follows one `#include`: a listed toolchain header joins the prefix, and a header of the
    /// project is read.
    fn include(&mut self, name: &str, is_quoted: bool) -> Option<()> {
        let search = &self.recipe.search_path;
        let mut nearby = Vec::new();
        if is_quoted {
            // Every compiler looks beside the including file first.
            if let [beside] = &files_named(name, self.directories.last())[..] {
                return self.read_file(beside);
            }
            // On Windows, clang goes on to look beside the files that included that one.
            nearby = files_named(name, self.directories.iter().chain(&search.quoted));
        }
        if nearby.is_empty() && precompilable_headers::FLOAT_LIMITS.contains(&name) {
            return self.pass_over_float_limits();
        }
        if nearby.is_empty()
            && let Some(header) = precompilable_headers::header_named(name)
        {
            // If the project has a header of this name on its path, the PCH is found to hold it,
            // and is not used.
            if !self.prefix.headers.contains(&header) {
                self.prefix.headers.push(header);
            }
            return Some(());
        }
        // With several candidates, we would have to know the order of the search.
        let [only] = &search.candidates(name, is_quoted)[..] else {
            return None;
        };
        if search.is_toolchain_header(only) || nearby.iter().any(|other| other != only) {
            return None;
        }
        self.read_file(only)
    }

    /// Goes on past `<cfloat>` or `<float.h>`, unless the project has a header of either name.
    fn pass_over_float_limits(&mut self) -> Option<()> {
        let search = &self.recipe.search_path;
        for name in precompilable_headers::FLOAT_LIMITS {
            if !search
                .candidates(name, true)
                .iter()
                .all(|path| search.is_toolchain_header(path))
            {
                return None;
            }
        }
        self.has_float_limits = true;
        Some(())
    }

    /// Notes a macro that the source defines or tests. The prefix ends if a toolchain header might
    /// use it unseen.
    fn add_macro(&mut self, name: &str) -> Option<()> {
        // A toolchain header could reach the macro through the value of another.
        let mut values = self
            .recipe
            .definitions
            .iter()
            .filter_map(|definition| definition.split_once('='));
        if !is_project_name(name) || values.any(|(_, value)| value.contains(name)) {
            return None;
        }
        self.prefix.macros.push(EarlyMacro {
            name: name.to_owned(),
            position: self.prefix.headers.len(),
        });
        Some(())
    }

    /// Whether the command line or an earlier line may define a macro.
    ///
    /// If a toolchain header defines it, that header's PCH has the name and is not used.
    fn may_be_defined(&self, name: &str) -> bool {
        // No PCH has `<float.h>`, so its macros would go unnoticed. Of those, only its own guards
        // look like one.
        if self.has_float_limits && (!is_like_guard(name) || name.contains("FLOAT")) {
            return true;
        }
        self.recipe
            .definitions
            .iter()
            .any(|definition| definition.contains(name))
            || self.prefix.macros.iter().any(|early| early.name == name)
    }
}

/// Whether a name has a form that the toolchain leaves to projects, so that its headers do not
/// paste it together.
fn is_project_name(name: &str) -> bool {
    if name.contains(|letter: char| letter.is_ascii_lowercase()) {
        return false;
    }
    is_like_guard(name)
        || (name.starts_with(|letter: char| letter.is_ascii_uppercase())
            && !name.starts_with("HIP"))
}

/// Whether a name ends as those of include guards do.
fn is_like_guard(name: &str) -> bool {
    GUARD_ENDINGS
        .iter()
        .any(|ending| name.trim_end_matches('_').ends_with(ending))
}

#[cfg(test)]
mod tests {
    use super::{EarlyMacro, Prefix, is_project_name};

    #[test]
    fn only_upper_case_names_and_guards_are_the_projects() {
        for name in [
            "TILE",
            "BLOCK_2D",
            "COMMON_H",
            "__COMMON_CUH__",
            "HIP_UTILS_HPP",
        ] {
            assert!(is_project_name(name), "{name}");
        }
        for name in [
            "tile",
            "sinf",
            "_GNU_SOURCE",
            "__HIP_NO_HALF_OPERATORS__",
            "HIP_ENABLE_WARP_SYNC_BUILTINS",
        ] {
            assert!(!is_project_name(name), "{name}");
        }
    }

    #[test]
    fn a_macro_counts_only_for_the_headers_after_it() {
        let macros = vec![
            EarlyMacro {
                name: "A".into(),
                position: 0,
            },
            EarlyMacro {
                name: "B".into(),
                position: 2,
            },
        ];
        let mut prefix = Prefix {
            headers: vec!["cmath", "cstdio", "vector"],
            macros,
            end: None,
        };
        assert_eq!(prefix.macros_before(2).collect::<Vec<_>>(), ["A"]);
        prefix.remove("cmath");
        assert_eq!(prefix.macros_before(2).collect::<Vec<_>>(), ["A", "B"]);
    }
}

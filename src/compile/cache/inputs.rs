//! All that a compile read, and all that it might read instead if it ran again.
//!
//! The compiler lists the files that it read. It does not list the places where it looked in vain,
//! and a new file in one of those changes the result as an edit does. We do not work out which
//! `#include` looked where. Instead, every name under which a file could have been found is tried
//! in every directory that could have been searched.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use super::files::{File, Files};
use crate::compile::recipe::{Recipe, Roots, SearchPath};
use crate::cxx::has_include;
use crate::sys::{Digest, Memo, fs};

/// How far from our clock a file system's may be for an edit to be noticed.
const CLOCK_SKEW: Duration = Duration::from_secs(2);

/// The files behind one result.
#[derive(Debug)]
pub(crate) struct Inputs {
    /// In the order of their portable paths.
    pub(crate) files: Vec<Arc<File>>,
    /// Those of them that are not the toolchain's headers.
    pub(crate) own_files: Vec<Arc<File>>,
    /// The header names that `__has_include` asks for.
    sought: BTreeSet<String>,
    /// The portable paths of files that were not read, and have a name that was looked for.
    namesakes: BTreeSet<String>,
    /// The roots that an own file spells out, as in `#include "/home/a/crate/v.h"`.
    ///
    /// In another checkout such a line leads to the same file, and not to the copy that the
    /// portable path names.
    spelled_roots: BTreeSet<String>,
    /// The hash of all that.
    pub(crate) id: Digest,
}

impl Inputs {
    pub(crate) fn has(&self, file: &File) -> bool {
        self.files
            .binary_search_by(|listed| listed.portable.cmp(&file.portable))
            .is_ok()
    }

    /// The record from which [`Tracker::restore`] gets these inputs back.
    pub(super) fn to_record(&self) -> Vec<Vec<u8>> {
        let mut record = vec![
            as_lines(&self.sought),
            as_lines(&self.namesakes),
            as_lines(&self.spelled_roots),
        ];
        for file in &self.files {
            let digest = file.digest.as_ref().map_or(&[0; 32][..], AsRef::as_ref);
            record.push([digest, file.portable.as_bytes()].concat());
        }
        record
    }
}

fn as_lines(names: &BTreeSet<String>) -> Vec<u8> {
    names
        .iter()
        .map(String::as_str)
        .collect::<Vec<_>>()
        .join("\n")
        .into_bytes()
}

fn from_lines(field: &[u8]) -> BTreeSet<String> {
    String::from_utf8_lossy(field)
        .lines()
        .map(str::to_owned)
        .collect()
}

/// Why stored inputs no longer hold. Each path is portable.
#[derive(Clone, Debug)]
pub(crate) enum Change {
    Edited(String),
    Gone(String),
    /// A file is new that the compiler may now find first.
    Shadowed(String),
    /// The result is from another checkout, and a file names one of the two by its absolute path.
    OtherCheckout,
    /// The record cannot be read.
    Damaged,
}

/// How a file stands to a search path.
#[derive(Debug)]
struct Placement {
    is_own: bool,
    /// The names under which a search of the path finds it.
    names: Vec<PathBuf>,
    /// The other files with one of those names, anywhere on the path.
    namesakes: Vec<String>,
    spelled_roots: Vec<String>,
}

/// Makes and checks [`Inputs`].
#[derive(Debug)]
pub(crate) struct Tracker {
    pub(crate) files: Files,
    started: SystemTime,
    /// By search path, and then by portable path.
    placements: Memo<Digest, Arc<Memo<String, Arc<Placement>>>>,
}

impl Tracker {
    /// Files that change after this call are taken as edited during the build.
    pub(crate) fn new(roots: Roots) -> Self {
        Self {
            files: Files::new(roots),
            started: SystemTime::now(),
            placements: Memo::default(),
        }
    }

    /// The inputs of a compile with this recipe that read these files.
    pub(crate) fn inputs(
        &self,
        files: impl IntoIterator<Item = Arc<File>>,
        recipe: &Recipe<'_>,
    ) -> Arc<Inputs> {
        let by_path: BTreeMap<_, _> = files
            .into_iter()
            .map(|file| (file.portable.clone(), file))
            .collect();
        let mut sought = BTreeSet::from_iter(
            has_include::questions_in(recipe.definitions_as_text().as_bytes()).names,
        );
        for file in by_path.values() {
            sought.extend(file.questions().names.iter().cloned());
        }
        self.with_namesakes(by_path.into_values().collect(), sought, &recipe.search_path)
    }

    /// The inputs in a record if they are still so, or else the first thing that changed.
    pub(super) fn restore(
        &self,
        record: &[Vec<u8>],
        search: &SearchPath,
    ) -> Result<Arc<Inputs>, Change> {
        let [sought, namesakes, spelled_roots, stored_files @ ..] = record else {
            return Err(Change::Damaged);
        };
        let mut files = Vec::new();
        for field in stored_files {
            let (digest, portable) = field.split_at_checked(32).ok_or(Change::Damaged)?;
            let file = self.files.named(&String::from_utf8_lossy(portable));
            match file.digest {
                None => return Err(Change::Gone(file.portable.clone())),
                Some(now) if now.as_ref() != digest => {
                    return Err(Change::Edited(file.portable.clone()));
                }
                Some(_) => files.push(file),
            }
        }
        let inputs = self.with_namesakes(files, from_lines(sought), search);
        if inputs.spelled_roots != from_lines(spelled_roots) {
            return Err(Change::OtherCheckout);
        }
        let before = from_lines(namesakes);
        if let Some(new) = inputs.namesakes.difference(&before).next() {
            return Err(Change::Shadowed(new.clone()));
        }
        if let Some(gone) = before.difference(&inputs.namesakes).next() {
            return Err(Change::Gone(gone.clone()));
        }
        Ok(inputs)
    }

    /// Whether no input changed during this run. If one did, the compiler may have read other bytes
    /// than we hashed.
    pub(crate) fn are_unchanged(&self, inputs: &Inputs) -> bool {
        inputs.files.iter().all(|file| self.is_as_hashed(file))
            && inputs.namesakes.iter().all(|path| {
                self.changed_before_build(&self.files.roots.local(path))
                    .is_some()
            })
    }

    fn is_as_hashed(&self, file: &File) -> bool {
        let Some(changed) = self
            .changed_before_build(&file.path)
            .filter(|_| file.digest.is_some())
        else {
            return false;
        };
        // A file system's clock is coarse, so an edit early in the run can bear a time before it.
        // The content tells.
        changed + CLOCK_SKEW < self.started
            || std::fs::read(&file.path).ok().as_deref().map(Digest::of) == file.digest
    }

    /// When the file last changed, unless that was during this run.
    fn changed_before_build(&self, path: &Path) -> Option<SystemTime> {
        let this_run = self.started..SystemTime::now() + CLOCK_SKEW;
        fs::changed_at(path).filter(|time| !this_run.contains(time))
    }

    /// `files` must be in the order of their portable paths.
    fn with_namesakes(
        &self,
        files: Vec<Arc<File>>,
        sought: BTreeSet<String>,
        search: &SearchPath,
    ) -> Arc<Inputs> {
        let known = self.placements.get(&search.id, Arc::default);
        let placements: Vec<_> = files
            .iter()
            .map(|file| known.get(&file.portable, || Arc::new(self.place(file, search))))
            .collect();
        let own = files
            .iter()
            .zip(&placements)
            .filter(|(_, placement)| placement.is_own);
        let own_files: Vec<_> = own.map(|(file, _)| Arc::clone(file)).collect();

        let mut namesakes: BTreeSet<String> = placements
            .iter()
            .flat_map(|it| it.namesakes.iter().cloned())
            .collect();
        for directory in search.all() {
            namesakes.extend(
                self.files
                    .existing_in(directory, sought.iter().map(Path::new)),
            );
        }
        // A quoted name is first looked for beside the file that has it, and a forced include in
        // the working directory.
        let mut near_directories: BTreeSet<&Path> = own_files
            .iter()
            .filter_map(|file| file.path.parent())
            .collect();
        near_directories.insert(&self.files.roots.package);
        for directory in near_directories {
            let found_by = placements
                .iter()
                .flat_map(|placement| &placement.names)
                .map(PathBuf::as_path);
            namesakes.extend(
                self.files
                    .existing_in(directory, found_by.chain(sought.iter().map(Path::new))),
            );
        }
        namesakes.retain(|path| {
            files
                .binary_search_by(|file| file.portable.cmp(path))
                .is_err()
        });

        let spelled_roots = placements
            .iter()
            .flat_map(|placement| placement.spelled_roots.iter().cloned())
            .collect();
        let mut inputs = Inputs {
            files,
            own_files,
            sought,
            namesakes,
            spelled_roots,
            id: Digest::of(b""),
        };
        inputs.id = Digest::of_all(inputs.to_record());
        Arc::new(inputs)
    }

    fn place(&self, file: &File, search: &SearchPath) -> Placement {
        let names: Vec<_> = search
            .all()
            .filter_map(|directory| file.path.strip_prefix(directory).ok())
            .collect();
        let mut namesakes = Vec::new();
        for directory in search.all() {
            namesakes.extend(self.files.existing_in(directory, names.iter().copied()));
        }
        namesakes.retain(|path| *path != file.portable);
        let is_own = !search.is_toolchain_header(&file.path);
        Placement {
            is_own,
            spelled_roots: if is_own {
                self.files.roots.spelled_in(file.text.bytes())
            } else {
                Vec::new()
            },
            names: names.into_iter().map(Path::to_owned).collect(),
            namesakes,
        }
    }
}

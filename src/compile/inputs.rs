//! All that a compile read, and all that it would read instead if it ran again.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use super::files::{File, Files};
use super::text::HeaderName;
use crate::plan::SearchPath;
use crate::sys::{Digest, Memo, fs};

/// How far from our clock a file system's may be for an edit to be noticed.
const CLOCK_SKEW: Duration = Duration::from_secs(2);

/// The files behind one result.
#[derive(Debug)]
pub(crate) struct Inputs {
    /// In the order of their portable paths.
    pub(crate) files: Vec<Arc<File>>,
    /// Files that an `#include` or a `__has_include` would find before, or without, those that were read.
    /// A new one changes the result as an edit does.
    rivals: BTreeSet<String>,
    /// The hash of both.
    pub(crate) id: Digest,
}

impl Inputs {
    /// The record from which [`Tracker::restore`] gets these inputs back.
    pub(super) fn fields(&self) -> Vec<Vec<u8>> {
        fields(&self.files, &self.rivals)
    }
}

fn fields(files: &[Arc<File>], rivals: &BTreeSet<String>) -> Vec<Vec<u8>> {
    let of_file = |file: &Arc<File>| {
        [file.digest.as_ref().map_or(&[0; 32][..], AsRef::as_ref), file.portable.as_bytes()].concat()
    };
    let rivals = rivals.iter().map(String::as_str).collect::<Vec<_>>().join("\n");
    [rivals.into_bytes()].into_iter().chain(files.iter().map(of_file)).collect()
}

type RivalsByFile = Memo<String, Arc<[String]>>;

/// Makes and checks [`Inputs`].
#[derive(Debug)]
pub(super) struct Tracker<'a> {
    pub(super) files: Files<'a>,
    started: SystemTime,
    /// By search path.
    rivals: Memo<Digest, Arc<RivalsByFile>>,
}

impl<'a> Tracker<'a> {
    pub(super) fn new(files: Files<'a>) -> Self {
        Self { files, started: SystemTime::now(), rivals: Memo::default() }
    }

    pub(super) fn inputs(&self, files: impl IntoIterator<Item = Arc<File>>, search: &SearchPath) -> Arc<Inputs> {
        let by_name: BTreeMap<_, _> = files.into_iter().map(|file| (file.portable.clone(), file)).collect();
        let known = self.rivals.get(&search.id, Arc::default);
        let mut rivals = BTreeSet::new();
        for file in by_name.values() {
            let of_file = known.get(&file.portable, || self.rivals_of(file, search));
            rivals.extend(of_file.iter().filter(|rival| !by_name.contains_key(*rival)).cloned());
        }
        rivals.extend(self.existing(search.forced.iter().cloned()).filter(|rival| !by_name.contains_key(rival)));
        let files: Vec<_> = by_name.into_values().collect();
        for from in files.iter().filter(|file| !search.is_system(&file.path) && has_computed_include(file)) {
            // Its name may be that of any header that was found along the path.
            let names =
                files.iter().flat_map(|file| search.all().filter_map(|folder| file.path.strip_prefix(folder).ok()));
            rivals.extend(self.existing(names.map(|name| from.path.with_file_name(name))));
        }
        Arc::new(Inputs { id: Digest::of_all(fields(&files, &rivals)), files, rivals })
    }

    /// The inputs in a record if they are still so, or else the first thing that changed.
    pub(super) fn restore(&self, record: &[Vec<u8>], search: &SearchPath) -> Result<Arc<Inputs>, String> {
        let shown = |portable: &str| self.files.roots.shown_text(portable);
        let damaged = || "its cache entry is damaged".to_owned();
        let (rivals, stored) = record.split_first().ok_or_else(damaged)?;
        let mut files = Vec::new();
        for field in stored {
            let (digest, name) = field.split_at_checked(32).ok_or_else(damaged)?;
            let file = self.files.named(&String::from_utf8_lossy(name));
            match file.digest {
                None => return Err(format!("{} is gone", shown(&file.portable))),
                Some(now) if now.as_ref() != digest => return Err(format!("{} changed", shown(&file.portable))),
                Some(_) => files.push(file),
            }
        }
        let inputs = self.inputs(files, search);
        let before: BTreeSet<_> = String::from_utf8_lossy(rivals).lines().map(str::to_owned).collect();
        if let Some(new) = inputs.rivals.difference(&before).next() {
            return Err(format!("{} is new on the include path", shown(new)));
        }
        before.difference(&inputs.rivals).next().map_or(Ok(()), |gone| Err(format!("{} is gone", shown(gone))))?;
        Ok(inputs)
    }

    /// Whether no input changed during this run. If one did, the compiler may have read other bytes than we hashed.
    pub(super) fn are_settled(&self, inputs: &Inputs) -> bool {
        let during = self.started..SystemTime::now() + CLOCK_SKEW;
        let settled_at = |path: &Path| fs::changed_at(path).filter(|time| !during.contains(time));
        // A file system's clock is coarse, so an edit early in the run can bear a time before it. The content tells.
        let is_as_hashed = |file: &File, time: SystemTime| {
            time + CLOCK_SKEW < self.started || std::fs::read(&file.path).ok().as_deref().map(Digest::of) == file.digest
        };
        let is_settled = |file: &File| settled_at(&file.path).is_some_and(|time| is_as_hashed(file, time));
        inputs.files.iter().all(|file| file.digest.is_some() && is_settled(file))
            && inputs.rivals.iter().all(|rival| settled_at(&self.files.roots.local(rival)).is_some())
    }

    fn rivals_of(&self, file: &File, search: &SearchPath) -> Arc<[String]> {
        let mut places = Vec::new();
        for (index, folder) in search.all().enumerate() {
            if let Ok(name) = file.path.strip_prefix(folder) {
                places.extend(search.all().take(index).map(|earlier| earlier.join(name)));
            }
        }
        if let Some(folder) = file.path.parent().filter(|_| !search.is_system(&file.path)) {
            for line in file.outline() {
                places.extend(line.included().filter(|it| it.is_quoted).map(|it| folder.join(it.name)));
                let asked = line.operand.split("__has_include").skip(1);
                for operand in asked.filter_map(|rest| Some(rest.split_once('(')?.1.trim_start())) {
                    let folders = [folder].into_iter().chain(search.all().map(PathBuf::as_path));
                    match HeaderName::parse(operand) {
                        Some((header, _)) => places.extend(folders.map(|folder| folder.join(&header.name))),
                        // A macro may name any header of the project.
                        None => places.extend(folders.filter(|folder| !search.is_system(folder)).flat_map(headers_in)),
                    }
                }
            }
        }
        self.existing(places.into_iter()).collect()
    }

    fn existing(&self, places: impl Iterator<Item = PathBuf>) -> impl Iterator<Item = String> {
        places
            .filter(|place| place.is_file())
            .map(|place| self.files.roots.portable(&place.components().collect::<PathBuf>()))
    }
}

fn has_computed_include(file: &File) -> bool {
    file.outline().iter().any(|line| line.directive == "include" && line.included().is_none())
}

/// The headers in a folder and in those directly below it.
fn headers_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let is_header = |path: &PathBuf| {
        path.extension().is_some_and(|it| ["h", "hh", "hpp", "cuh", "inc"].iter().any(|suffix| it == *suffix))
    };
    walkdir::WalkDir::new(folder).max_depth(2).into_iter().flatten().map(walkdir::DirEntry::into_path).filter(is_header)
}

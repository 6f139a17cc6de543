//! Putting a build's files into the output directory.
//!
//! No file appears there before all are made, and no file of an earlier build is left behind.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use crate::config::join;
use crate::error::{Error, Result};
use crate::sys::fs::{self, TempPath};

/// The files of a build, which wait in a staging directory until all are made.
#[derive(Debug)]
pub(crate) struct Outputs {
    out_dir: PathBuf,
    staging: TempPath,
    /// The path of each file in the staging directory, by its name relative to the output
    /// directory.
    staged: BTreeMap<String, PathBuf>,
}

/// A staged file that has to be moved into the output directory.
struct FileMove<'a> {
    from: &'a Path,
    to: PathBuf,
}

impl Outputs {
    /// Starts with no files. `scratch` must be on the file system of `out_dir`, since files are
    /// moved by renaming.
    pub(crate) fn new(out_dir: &Path, scratch: &Path) -> Result<Self> {
        Ok(Self {
            out_dir: out_dir.to_owned(),
            staging: TempPath::directory_in(scratch)?,
            staged: BTreeMap::new(),
        })
    }

    /// Adds a file, and returns where it can be read until it is published.
    pub(crate) fn stage(&mut self, name: &str, content: &[u8]) -> Result<PathBuf> {
        let path = self.staging.path().join(self.staged.len().to_string());
        std::fs::write(&path, content)
            .map_err(|cause| Error::io("write", &self.out_dir.join(name), &cause))?;
        self.staged.insert(name.to_owned(), path.clone());
        Ok(path)
    }

    /// Moves all files into the output directory, removes the stale ones of the earlier build, and
    /// returns the paths of the files of this build.
    ///
    /// `record` is the file that lists which files in the output directory are ours.
    pub(crate) fn publish(self, record: &Path) -> Result<Vec<PathBuf>> {
        let stale_names = self.stale_names(record);
        // Every failure that can be foreseen comes before the first earlier output is touched.
        let moves = self.prepare_moves(&stale_names)?;
        // A build that is killed halfway must leave a record of both its own files and the old
        // ones.
        self.write_record(record, &stale_names)?;

        // Stale files go first. On a file system that ignores case, a stale name may be another
        // spelling of a new one.
        for name in &stale_names {
            let _ = std::fs::remove_file(self.out_dir.join(name));
        }
        for FileMove { from, to } in moves {
            std::fs::rename(from, &to).map_err(|cause| Error::io("write", &to, &cause))?;
        }
        self.remove_emptied_directories(&stale_names);

        // If this fails, the record still lists removed files, which does no harm.
        let _ = self.write_record(record, &[]);
        let paths = self.staged.keys().map(|name| join(&self.out_dir, name));
        Ok(paths.collect())
    }

    /// The files that `record` lists and that this build has not made.
    fn stale_names(&self, record: &Path) -> Vec<String> {
        let recorded = std::fs::read_to_string(record).unwrap_or_default();
        let mut names = Vec::new();
        for name in recorded.lines() {
            if !self.staged.contains_key(name) && stays_inside_directory(name) {
                names.push(name.to_owned());
            }
        }
        names
    }

    /// Finds the files that have to be moved, checks their destinations, and creates their
    /// directories.
    fn prepare_moves(&self, stale_names: &[String]) -> Result<Vec<FileMove<'_>>> {
        let mut moves = Vec::new();
        for (name, from) in &self.staged {
            let to = self.out_dir.join(name);
            if to.is_dir() {
                let cause = std::io::ErrorKind::IsADirectory.into();
                return Err(Error::io("write", &to, &cause));
            }
            // An unchanged file stays and keeps its time stamp, so that nothing is rebuilt from it.
            // But where case is ignored, it would be removed as a stale file of another spelling.
            let is_unchanged = fs::has_content(&to, &fs::read(from)?);
            let may_be_removed = stale_names
                .iter()
                .any(|stale| stale.eq_ignore_ascii_case(name));
            if !is_unchanged || may_be_removed {
                fs::create_parent_directory(&to)?;
                moves.push(FileMove { from, to });
            }
        }
        Ok(moves)
    }

    /// Writes the names of this build's files and then `stale_names` to `record`, one a line.
    fn write_record(&self, record: &Path, stale_names: &[String]) -> Result<()> {
        let names = self.staged.keys().chain(stale_names);
        let names: Vec<_> = names.map(String::as_str).collect();
        fs::write_if_changed(record, names.join("\n").as_bytes())
    }

    /// Removes the subdirectories that held nothing but stale files.
    fn remove_emptied_directories(&self, stale_names: &[String]) {
        for name in stale_names {
            if let Some(directory) = self.out_dir.join(name).parent()
                && directory != self.out_dir
            {
                // This fails unless the directory is empty.
                let _ = std::fs::remove_dir(directory);
            }
        }
    }
}

/// Whether any file that `record` lists is still in the output directory.
pub(crate) fn has_published_files(out_dir: &Path, record: &Path) -> bool {
    let recorded = std::fs::read_to_string(record).unwrap_or_default();
    recorded.lines().any(|name| out_dir.join(name).is_file())
}

/// Whether `name` is a relative path that cannot lead out of the directory to which it is joined.
fn stays_inside_directory(name: &str) -> bool {
    Path::new(name)
        .components()
        .all(|part| matches!(part, Component::Normal(_)))
}

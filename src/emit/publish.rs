//! Putting a build's files into the output directory: none before all are made, and none left from
//! an earlier build.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use crate::error::{Error, Result};
use crate::sys::fs::{self, TempPath};

/// The files of a build, waiting in a directory beside their places.
#[derive(Debug)]
pub(crate) struct Outputs {
    out_dir: PathBuf,
    staging: TempPath,
    /// By their names from the output directory.
    staged: BTreeMap<String, PathBuf>,
}

impl Outputs {
    /// `scratch` must be on the file system of `out_dir`.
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

    /// Moves all files into place. `record` is the file that lists what is ours in the output
    /// directory.
    pub(crate) fn publish(self, record: &Path) -> Result<Vec<PathBuf>> {
        let earlier = std::fs::read_to_string(record).unwrap_or_default();
        let is_inside = |name: &str| {
            Path::new(name)
                .components()
                .all(|part| matches!(part, Component::Normal(_)))
        };
        let stale: Vec<_> = earlier
            .lines()
            .filter(|name| !self.staged.contains_key(*name) && is_inside(name))
            .collect();
        let list = |more: &[&str]| {
            self.staged
                .keys()
                .map(String::as_str)
                .chain(more.iter().copied())
                .collect::<Vec<_>>()
                .join("\n")
        };
        // Whatever can be seen to fail is done before the first earlier output is touched.
        let mut changed = Vec::new();
        for (name, staged) in &self.staged {
            let path = self.out_dir.join(name);
            if path.is_dir() {
                return Err(Error::io(
                    "write",
                    &path,
                    &std::io::ErrorKind::IsADirectory.into(),
                ));
            }
            // An unchanged file keeps its time stamp, so that what is built from it stays fresh.
            if !fs::has_content(&path, &fs::read(staged)?)
                || stale.iter().any(|it| it.eq_ignore_ascii_case(name))
            {
                path.parent().map_or(Ok(()), fs::create_directory)?;
                changed.push((staged, path));
            }
        }
        // A build that is killed halfway leaves a record of both its own files and the old ones.
        fs::write_if_changed(record, list(&stale).as_bytes())?;

        // Stale files go first: where case is ignored, one may be a new file under another
        // spelling.
        let stale: Vec<_> = stale.iter().map(|name| self.out_dir.join(name)).collect();
        for path in &stale {
            let _ = std::fs::remove_file(path);
        }
        for (staged, path) in changed {
            std::fs::rename(staged, &path).map_err(|cause| Error::io("write", &path, &cause))?;
        }
        for directory in stale
            .iter()
            .filter_map(|path| path.parent())
            .filter(|directory| *directory != self.out_dir)
        {
            // This fails unless the directory is empty.
            let _ = std::fs::remove_dir(directory);
        }
        // A record that still lists removed files does no harm.
        let _ = fs::write_if_changed(record, list(&[]).as_bytes());
        Ok(self
            .staged
            .keys()
            .map(|name| self.out_dir.join(name))
            .collect())
    }
}

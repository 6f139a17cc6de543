//! File operations whose errors name the path, and writes that are whole or absent.

use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{SystemTime, UNIX_EPOCH};

use crate::error::{Error, Result};

pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).map_err(|cause| Error::io("read", path, &cause))
}

pub(crate) fn create_directory(path: &Path) -> Result<()> {
    std::fs::create_dir_all(path).map_err(|cause| Error::io("create the directory", path, &cause))
}

/// Writes a file and its directory. A reader, or the build after a kill, sees the old content or
/// the new.
pub(crate) fn write(path: &Path, content: &[u8]) -> Result<()> {
    let temporary = path.with_file_name(format!("{}.tmp", unique_name()));
    path.parent().map_or(Ok(()), create_directory)?;
    std::fs::write(&temporary, content)
        .and_then(|()| std::fs::rename(&temporary, path))
        .map_err(|cause| {
            let _ = std::fs::remove_file(&temporary);
            Error::io("write", path, &cause)
        })
}

/// Like [`write`], but a file that has this content already keeps its time stamp.
pub(crate) fn write_if_changed(path: &Path, content: &[u8]) -> Result<()> {
    if has_content(path, content) {
        Ok(())
    } else {
        write(path, content)
    }
}

pub(crate) fn has_content(path: &Path, content: &[u8]) -> bool {
    std::fs::read(path).is_ok_and(|old| old == content)
}

/// A file name that no other thread, process or machine picks.
pub(crate) fn unique_name() -> String {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    let now = SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .unwrap_or_default()
        .as_nanos();
    format!(
        "{:x}-{now:x}-{}",
        std::process::id(),
        COUNT.fetch_add(1, Ordering::Relaxed)
    )
}

/// The path from the root, with no link resolved.
pub(crate) fn absolute(path: impl AsRef<Path>) -> PathBuf {
    std::path::absolute(&path).unwrap_or_else(|_| path.as_ref().to_owned())
}

/// The path with its links resolved, or as it is if it does not exist.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    // On Windows the resolved form starts with `\\?\`, which few tools accept.
    if cfg!(windows) {
        normalized(path)
    } else {
        path.canonicalize().unwrap_or_else(|_| normalized(path))
    }
}

/// The path without `.` and `..`, worked out from its text alone.
pub(crate) fn normalized(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for part in path.components() {
        match (part, result.components().next_back()) {
            (Component::ParentDir, Some(Component::Normal(_))) => drop(result.pop()),
            (Component::CurDir, _) => {}
            _ => result.push(part),
        }
    }
    result
}

/// A path as the text of an argument or a message.
pub(crate) fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

/// A path as users know it: from `base` where it lies below it, and with forward slashes there.
pub(crate) fn shown(path: &Path, base: &Path) -> String {
    path.strip_prefix(base).map_or_else(
        |_| text(path),
        |below| text(below).replace(std::path::MAIN_SEPARATOR, "/"),
    )
}

/// The entries of a directory whose names start with `prefix`, highest version first. A missing
/// directory has none.
pub(crate) fn newest_first(directory: &Path, prefix: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(directory).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries
        .filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix))
        .map(|it| it.path())
        .collect();
    paths.sort_by_cached_key(|path| (std::cmp::Reverse(numbers_in_name(path)), path.clone()));
    paths
}

/// The numbers in a file name: `[6, 3, 3]` for `rocm-6.3.3`.
pub(crate) fn numbers_in_name(path: &Path) -> Vec<u64> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.split(|c: char| !c.is_ascii_digit())
        .filter_map(|number| number.parse().ok())
        .collect()
}

/// When the file last changed. On Unix no program can set this time back.
pub(crate) fn changed_at(path: &Path) -> Option<SystemTime> {
    let metadata = std::fs::metadata(path).ok()?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        let (seconds, nanos) = (
            metadata.ctime().try_into().ok()?,
            metadata.ctime_nsec().try_into().ok()?,
        );
        UNIX_EPOCH.checked_add(std::time::Duration::new(seconds, nanos))
    }
    #[cfg(not(unix))]
    metadata.modified().ok()
}

/// A file or directory that is removed when this value is dropped.
#[derive(Debug)]
pub(crate) struct TempPath(PathBuf);

impl TempPath {
    /// A new, empty directory below `parent`.
    pub(crate) fn directory_in(parent: &Path) -> Result<Self> {
        let path = parent.join(unique_name());
        create_directory(parent)?;
        // One that exists is someone else's, which matters where all users can write.
        std::fs::create_dir(&path)
            .map_err(|cause| Error::io("create the directory", &path, &cause))?;
        Ok(Self(path))
    }

    /// A free name in `directory`.
    pub(crate) fn file_in(directory: &Path, suffix: &str) -> Self {
        Self(directory.join(format!("{}.{suffix}", unique_name())))
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for TempPath {
    fn drop(&mut self) {
        if std::fs::remove_file(&self.0).is_err() {
            let _ = std::fs::remove_dir_all(&self.0);
        }
    }
}

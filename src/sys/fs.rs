//! File operations whose errors name the path, atomic writes, and helpers for paths.

use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{SystemTime, UNIX_EPOCH};

use crate::error::{Error, Result};
use crate::path_text::PathText;

pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).map_err(|cause| Error::io("read", path, &cause))
}

/// Creates a directory and its parents, unless they exist.
pub(crate) fn create_directory(path: &Path) -> Result<()> {
    std::fs::create_dir_all(path).map_err(|cause| Error::io("create the directory", path, &cause))
}

/// Creates the directory in which the file `path` is to lie.
pub(crate) fn create_parent_directory(path: &Path) -> Result<()> {
    match path.parent() {
        Some(parent) => create_directory(parent),
        None => Ok(()),
    }
}

/// Writes a file atomically, and creates its directory if needed. A reader, or the build after a
/// kill, sees either the old content or the new.
pub(crate) fn write(path: &Path, content: &[u8]) -> Result<()> {
    create_parent_directory(path)?;
    let temporary = path.with_file_name(format!("{}.tmp", unique_name()));
    let written =
        std::fs::write(&temporary, content).and_then(|()| std::fs::rename(&temporary, path));
    if let Err(cause) = written {
        let _ = std::fs::remove_file(&temporary);
        return Err(Error::io("write", path, &cause));
    }
    Ok(())
}

/// Like [`write()`], but a file that has this content already keeps its time stamp.
pub(crate) fn write_if_changed(path: &Path, content: &[u8]) -> Result<()> {
    if has_content(path, content) {
        Ok(())
    } else {
        write(path, content)
    }
}

/// Whether the file can be read and holds exactly `content`.
pub(crate) fn has_content(path: &Path, content: &[u8]) -> bool {
    std::fs::read(path).is_ok_and(|old| old == content)
}

/// A file name that no other thread, process or machine picks.
pub(crate) fn unique_name() -> String {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    let process = std::process::id();
    let since_epoch = SystemTime::now().duration_since(UNIX_EPOCH);
    let nanoseconds = since_epoch.unwrap_or_default().as_nanos();
    let count = COUNT.fetch_add(1, Ordering::Relaxed);
    format!("{process:x}-{nanoseconds:x}-{count}")
}

/// The absolute form of a path, with no symlink resolved.
pub(crate) fn absolute(path: impl AsRef<Path>) -> PathBuf {
    simplified(std::path::absolute(&path).unwrap_or_else(|_| path.as_ref().to_owned()))
}

/// The path in the form that compilers take.
///
/// On Windows, `canonicalize` gives build scripts paths that start with `\\?\`. In those, `..` and
/// `/` mean nothing, so a source with such a path could not include `../common.h`.
pub(crate) fn simplified(path: PathBuf) -> PathBuf {
    if cfg!(windows)
        && let Some(simple) = path.to_str().and_then(without_verbatim_prefix)
    {
        return simple.into();
    }
    path
}

/// The usual spelling of a Windows path that starts with `\\?\`, if it has one.
fn without_verbatim_prefix(path: &str) -> Option<String> {
    let rest = path.strip_prefix(r"\\?\")?;
    if let Some(share) = rest.strip_prefix(r"UNC\") {
        return Some(format!(r"\\{share}"));
    }
    let starts_with_drive = rest.get(1..3) == Some(r":\");
    starts_with_drive.then(|| rest.to_owned())
}

/// The path with its symlinks resolved. If it does not exist, and on Windows, it is only
/// [`normalized`].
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
        let follows_name = matches!(result.components().next_back(), Some(Component::Normal(_)));
        match part {
            Component::CurDir => {}
            Component::ParentDir if follows_name => {
                result.pop();
            }
            _ => result.push(part),
        }
    }
    result
}

/// The [`normalized`] path, unless a symlink before a `..` makes that lead to another place.
pub(crate) fn tidied(path: &Path) -> PathBuf {
    let short = normalized(path);
    if short == path || resolved(&short) == resolved(path) {
        short
    } else {
        path.to_owned()
    }
}

/// A path as the text of an argument or a message.
pub(crate) fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

/// A path as it is shown to users: relative to `base` if it lies below that, and with the separator of
/// this system throughout.
pub(crate) fn shown(path: &Path, base: &Path) -> String {
    path.strip_prefix(base).unwrap_or(path).native()
}

/// A path as every system writes it into a record: relative to `base` and with forward slashes if it
/// lies below `base`, and otherwise as it is.
pub(crate) fn portable(path: &Path, base: &Path) -> String {
    match path.strip_prefix(base) {
        Ok(relative) => text(relative).replace(std::path::MAIN_SEPARATOR, "/"),
        Err(_) => text(path),
    }
}

/// The entries of a directory whose names start with `prefix`, sorted by the version number in the
/// name, the highest first. A directory that cannot be read has none.
pub(crate) fn newest_first(directory: &Path, prefix: &str) -> Vec<PathBuf> {
    let Ok(entries) = std::fs::read_dir(directory) else {
        return Vec::new();
    };
    let mut paths = Vec::new();
    for entry in entries.flatten() {
        if entry.file_name().to_string_lossy().starts_with(prefix) {
            paths.push(entry.path());
        }
    }
    paths.sort_by_key(|path| (std::cmp::Reverse(numbers_in_name(path)), path.clone()));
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
        let seconds = metadata.ctime().try_into().ok()?;
        let nanoseconds = metadata.ctime_nsec().try_into().ok()?;
        UNIX_EPOCH.checked_add(std::time::Duration::new(seconds, nanoseconds))
    }
    #[cfg(not(unix))]
    metadata.modified().ok()
}

/// A file or directory that is removed when this value is dropped.
#[derive(Debug)]
pub(crate) struct TempPath {
    path: PathBuf,
}

impl TempPath {
    /// A new, empty directory below `parent`.
    pub(crate) fn directory_in(parent: &Path) -> Result<Self> {
        let path = parent.join(unique_name());
        create_directory(parent)?;
        // This fails if the directory exists. It would then be someone else's, which matters where
        // all users can write to `parent`.
        std::fs::create_dir(&path)
            .map_err(|cause| Error::io("create the directory", &path, &cause))?;
        Ok(Self { path })
    }

    /// An unused file name in `directory`. The file is not created.
    pub(crate) fn file_in(directory: &Path, suffix: &str) -> Self {
        let path = directory.join(format!("{}.{suffix}", unique_name()));
        Self { path }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for TempPath {
    fn drop(&mut self) {
        if std::fs::remove_file(&self.path).is_err() {
            let _ = std::fs::remove_dir_all(&self.path);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::without_verbatim_prefix;

    #[test]
    fn a_verbatim_windows_path_gets_its_usual_spelling() {
        for (path, usual) in [
            (r"\\?\C:\crate\k", Some(r"C:\crate\k")),
            (r"\\?\UNC\server\share\k", Some(r"\\server\share\k")),
            (r"\\?\Volume{1}\k", None),
            (r"\\server\share\k", None),
            (r"C:\crate", None),
        ] {
            assert_eq!(without_verbatim_prefix(path).as_deref(), usual);
        }
    }
}

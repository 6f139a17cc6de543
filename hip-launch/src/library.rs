//! Finding the HIP runtime's library.
//!
//! The program's memory and streams belong to the runtime that its binding of HIP uses, and a second
//! runtime would not know them. So one that is loaded already comes before any other.

use std::path::{Path, PathBuf};

use libloading::Library;

/// The name without a version comes first, since bindings link or open that one.
#[cfg(not(windows))]
pub(crate) const NAMES: [&str; 3] = ["libamdhip64.so", "libamdhip64.so.7", "libamdhip64.so.6"];

/// On Windows, the name without a version is mostly that of HIP 5.
#[cfg(windows)]
pub(crate) const NAMES: [&str; 3] = ["amdhip64_7.dll", "amdhip64_6.dll", "amdhip64.dll"];

/// The variables that name an installation.
const ROOT_VARIABLES: [&str; 2] = ["ROCM_PATH", "HIP_PATH"];

/// The directory of an installation that has the runtime.
const SUBDIRECTORY: &str = if cfg!(windows) { "bin" } else { "lib" };

/// The runtime that the program has loaded already, with its name.
pub(crate) fn already_loaded() -> Option<(&'static str, Library)> {
    let mut names = NAMES.into_iter();
    names.find_map(|name| Some((name, open_if_loaded(name)?)))
}

#[cfg(unix)]
fn open_if_loaded(name: &str) -> Option<Library> {
    use libloading::os::unix;
    // SAFETY: with this flag nothing is loaded, so no initialiser runs.
    let library = unsafe { unix::Library::open(Some(name), unix::RTLD_LAZY | libc::RTLD_NOLOAD) };
    library.ok().map(Library::from)
}

#[cfg(windows)]
fn open_if_loaded(name: &str) -> Option<Library> {
    let library = libloading::os::windows::Library::open_already_loaded(name);
    library.ok().map(Library::from)
}

/// Loads one of the [`candidates`].
///
/// # Safety
///
/// The library's initialisers run.
pub(crate) unsafe fn open(path: &Path) -> Result<Library, libloading::Error> {
    // AMD's runtime needs the DLLs beside it, where Windows looks only if it is told to, and only for an
    // absolute path with backslashes.
    #[cfg(windows)]
    if path.components().count() > 1
        && let Ok(absolute) = std::path::absolute(path)
    {
        use libloading::os::windows;
        let flags = windows::LOAD_WITH_ALTERED_SEARCH_PATH;
        // SAFETY: the caller vouches for the library.
        return unsafe { windows::Library::load_with_flags(absolute, flags) }.map(Library::from);
    }
    // SAFETY: as above.
    unsafe { Library::new(path) }
}

/// The files to try in turn: those of a named installation, those that the system's loader finds by
/// their names alone, and those of ROCm's usual place.
pub(crate) fn candidates() -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for variable in ROOT_VARIABLES {
        if let Some(root) = std::env::var_os(variable).filter(|root| !root.is_empty()) {
            paths.extend(installed_in(root.into()));
        }
    }
    paths.extend(NAMES.map(PathBuf::from));
    if cfg!(unix) {
        paths.extend(installed_in("/opt/rocm".into()));
    }
    paths
}

fn installed_in(mut root: PathBuf) -> Vec<PathBuf> {
    root.push(SUBDIRECTORY);
    let paths = NAMES.into_iter().map(|name| root.join(name));
    paths.filter(|path| path.exists()).collect()
}

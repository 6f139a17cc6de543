//! Making Cargo notice that a symlink of the toolchain has come to point elsewhere.
//!
//! Cargo follows a link to a file and compares the time of the target, which for a packaged
//! compiler is long past. But when it walks a watched directory, it also takes the time of each
//! link in it, and of the directory itself if that is a link. It follows links as it walks, and it
//! walks on every `cargo build`, so not every directory can be watched.

use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use super::build_output::BuildOutput;
use crate::sys::fs;

/// The most files and directories that we have Cargo walk for one link.
const MAX_ENTRIES: usize = 50_000;

/// How many links Linux follows before it gives up on a path.
const MAX_LINKS: usize = 40;

/// The file that marks the directory of a Cargo profile, such as `target/debug`.
const CARGO_LOCK: &str = ".cargo-lock";

/// The directories that Cargo must watch to notice a change of any symlink on the way to `paths`.
pub(super) fn paths_to_watch(paths: &[PathBuf], output: &BuildOutput) -> Vec<PathBuf> {
    let mut watched = Vec::new();
    let mut tried = Vec::new();
    for path in paths {
        for link in links_behind(path) {
            // The walk of a watched directory sees the links in it.
            if watched
                .iter()
                .any(|directory: &PathBuf| link.starts_with(fs::resolved(directory)))
            {
                continue;
            }
            let Some(directory) = directory_that_shows(&link) else {
                continue;
            };
            if tried.contains(&directory) {
                continue;
            }
            if output.can_watch(&directory) && is_small_and_stable(&directory, output) {
                watched.push(directory.clone());
            }
            tried.push(directory);
        }
    }
    watched
}

/// The directory in whose walk Cargo takes the link's own time stamp.
fn directory_that_shows(link: &Path) -> Option<PathBuf> {
    if link.is_dir() {
        Some(link.to_owned())
    } else {
        link.parent().map(Path::to_owned)
    }
}

/// Every symlink that the system follows to reach `path`, in any of its components. Each is given
/// by a path that has no other link in it.
fn links_behind(path: &Path) -> Vec<PathBuf> {
    let mut links = Vec::new();
    let mut reached = PathBuf::new();
    let mut rest = path.to_owned();
    while links.len() < MAX_LINKS {
        let mut components = rest.components();
        let Some(next) = components.next() else { break };
        if next == Component::ParentDir {
            reached.pop();
        } else if next != Component::CurDir {
            reached.push(next);
        }
        let after = components.as_path();
        rest = match std::fs::read_link(&reached) {
            Ok(target) => {
                links.push(reached.clone());
                reached.pop();
                target.join(after)
            }
            Err(_) => after.to_owned(),
        };
    }
    links
}

/// Whether Cargo's walk of `directory` is short, and meets nothing that would be newer than every
/// run of the script.
fn is_small_and_stable(directory: &Path, output: &BuildOutput) -> bool {
    let now = SystemTime::now();
    // Like Cargo, we pass over loops and what cannot be read.
    for (count, entry) in walkdir::WalkDir::new(directory)
        .follow_links(true)
        .into_iter()
        .flatten()
        .enumerate()
    {
        if count == MAX_ENTRIES || entry.file_name() == CARGO_LOCK {
            return false;
        }
        if entry.path_is_symlink() && is_built(&fs::resolved(entry.path()), output) {
            return false;
        }
        let modified = entry
            .metadata()
            .ok()
            .and_then(|metadata| metadata.modified().ok());
        if modified.is_some_and(|modified| modified > now) {
            return false;
        }
    }
    true
}

/// Whether builds write this file or directory, as they do the program behind
/// `~/bin/app -> target/debug/app`.
fn is_built(resolved: &Path, output: &BuildOutput) -> bool {
    output.overlaps(resolved)
        || resolved
            .ancestors()
            .any(|directory| directory.join(CARGO_LOCK).exists())
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::symlink;
    use std::time::Duration;

    use super::*;

    /// A tree in which `bin/clang` leads to a file through three more links.
    fn tree() -> (tempfile::TempDir, PathBuf) {
        let directory = tempfile::tempdir().unwrap();
        let top = fs::resolved(directory.path());
        fs::write(&top.join("opt/rocm-1/bin/clang-22"), b"").unwrap();
        for (link, target) in [
            ("bin/clang", top.join("alternatives/clang")),
            ("alternatives/clang", "../opt/rocm/bin/clang".into()),
            ("opt/rocm", "./rocm-1".into()),
            ("opt/rocm-1/bin/clang", "clang-22".into()),
        ] {
            fs::create_directory(top.join(link).parent().unwrap()).unwrap();
            symlink(target, top.join(link)).unwrap();
        }
        (directory, top)
    }

    fn watched(top: &Path) -> Vec<String> {
        let output = BuildOutput::new(&top.join("out"), None);
        paths_to_watch(&[top.join("bin/clang")], &output)
            .iter()
            .map(|path| fs::shown(path, top))
            .collect()
    }

    #[test]
    fn each_link_of_a_chain_is_seen_once() {
        let (_directory, top) = tree();
        assert_eq!(watched(&top), ["bin", "alternatives", "opt/rocm"]);
        symlink("loop", top.join("loop")).unwrap();
        assert_eq!(links_behind(&top.join("loop")).len(), MAX_LINKS);
    }

    #[test]
    fn a_directory_that_would_rerun_the_script_for_ever_is_not_watched() {
        let (_directory, top) = tree();
        fs::write(&top.join("out/hip_build.rs"), b"").unwrap();
        symlink(top.join("out"), top.join("bin/latest")).unwrap();
        assert_eq!(watched(&top), ["alternatives", "opt/rocm"]);

        let from_the_future = std::fs::File::create(top.join("alternatives/notes")).unwrap();
        from_the_future
            .set_modified(SystemTime::now() + Duration::from_secs(3600))
            .unwrap();
        assert_eq!(watched(&top), ["opt/rocm"]);
    }

    #[test]
    fn a_tree_that_is_too_large_gives_way_to_the_links_in_it() {
        let (_directory, top) = tree();
        // Links to one directory make a large walk out of few files.
        for number in 0..250 {
            fs::write(&top.join(format!("many/{number}")), b"").unwrap();
            symlink(top.join("many"), top.join(format!("opt/rocm-1/{number}"))).unwrap();
        }
        assert_eq!(watched(&top), ["bin", "alternatives", "opt/rocm-1/bin"]);
    }
}

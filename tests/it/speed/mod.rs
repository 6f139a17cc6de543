//! All that makes a build fast, and must not change its result.

mod cache;
mod edits;
mod launchers;
mod precompiled;
mod shards;
mod target_directory;

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::support::project::Project;

/// Builds with an empty output directory, and returns the jobs that ran.
fn rebuild(project: &Project) -> Vec<String> {
    let _ = std::fs::remove_dir_all(project.beside("out"));
    project.build(&[]).compiled()
}

/// Demands the same files with the same bytes, and names the first that differs.
#[track_caller]
fn assert_same(a: &BTreeMap<PathBuf, Vec<u8>>, b: &BTreeMap<PathBuf, Vec<u8>>) {
    assert_eq!(a.keys().collect::<Vec<_>>(), b.keys().collect::<Vec<_>>());
    assert_eq!(
        a.iter()
            .find(|(name, bytes)| b[*name] != **bytes)
            .map(|(name, _)| name),
        None
    );
}

/// A kernel after these lines, which stores `value`.
fn storing(lines: &str, value: &str) -> String {
    format!("{lines}\nextern \"C\" __global__ void store(int* p) {{ *p = {value}; }}\n")
}

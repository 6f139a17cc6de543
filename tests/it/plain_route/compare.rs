//! Building a package with every shortcut, and by the plain route.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::report::Report;
use crate::support::project::Project;
use crate::support::toolchains::Toolchain;

/// An empty package that compiles one job at a time. Headers are precompiled only if jobs have to
/// wait.
pub(super) fn serial_project(toolchain: &Toolchain) -> Project {
    let mut project = Project::new(toolchain);
    project.set("HIPBUILD_JOBS", "1");
    project
}

/// Builds both ways, demands the same files and warnings, and returns the report of the build with
/// shortcuts.
///
/// That build's files are left in the output directory, and the plain route's in `plain` beside it.
#[track_caller]
pub(super) fn build_both_ways(project: &mut Project) -> Report {
    let plain = build_plainly(project);
    let plain_files = project.outputs();
    std::fs::rename(project.beside("out"), project.beside("plain")).unwrap();

    let fast = Report::of_build(project);
    assert_same_files(&project.outputs(), &plain_files);
    assert_eq!(
        fast.warnings(),
        plain.warnings(),
        "the warnings differ from the plain route's"
    );
    fast
}

/// Like [`build_both_ways`], but the build with shortcuts has the cache of those before it.
#[track_caller]
pub(super) fn rebuild_both_ways(project: &mut Project) -> Report {
    let fast = Report::of_build(project);
    let fast_files = project.outputs();
    // The plain route neither reads the cache nor changes it.
    let plain = build_plainly(project);
    assert_same_files(&fast_files, &project.outputs());
    assert_eq!(fast.warnings(), plain.warnings());
    fast
}

/// Builds by the plain route alone.
#[track_caller]
pub(super) fn build_plainly(project: &mut Project) -> Report {
    let plain = Report::of_build(project.set("HIPBUILD_SHORTCUTS", "none"));
    project.unset("HIPBUILD_SHORTCUTS");
    plain.assert_plain_route();
    plain
}

#[track_caller]
pub(super) fn assert_same_files(
    files: &BTreeMap<PathBuf, Vec<u8>>,
    plain_files: &BTreeMap<PathBuf, Vec<u8>>,
) {
    assert_eq!(
        files.keys().collect::<Vec<_>>(),
        plain_files.keys().collect::<Vec<_>>()
    );
    let mut differing = Vec::new();
    for (name, bytes) in files {
        if *bytes != plain_files[name] {
            differing.push(name);
        }
    }
    assert!(
        differing.is_empty(),
        "these files differ from the plain route's: {differing:?}"
    );
}

pub(super) fn contains(bytes: &[u8], part: &[u8]) -> bool {
    bytes.windows(part.len()).any(|window| window == part)
}

//! `HIPBUILD_SHORTCUTS=none` makes every job one plain run of the driver, with no cache.

use std::path::Path;

use super::compare::{assert_same_files, serial_project};
use super::report::{HIP_HEADER, Report};
use crate::support::project::{Project, kernel};
use crate::support::shell::{log_runs, logged_runs, script};
use crate::support::toolchains;

const SOURCES: [&str; 3] = ["a", "b", "c"];

/// Builds a group `k` with every shortcut and then with none, and demands the same plan and files.
/// Returns the report of the build with shortcuts.
fn assert_plain_and_equal(group: &str) -> Option<Report> {
    let mut project = serial_project(&toolchains::clang22_hip7()?);
    project.manifest(&format!("targets = 'gfx1200 gfx1201'\n{group}"));
    for name in SOURCES {
        project.write(&format!("k/{name}.hip"), kernel(name));
    }
    let fast = Report::of_build(&project);
    fast.assert_precompiled(&SOURCES, HIP_HEADER);
    let fast_files = project.outputs();

    // The cache is full now, and a launcher is at hand. Neither may be used.
    let trace = project.beside("launched");
    let body = format!("touch '{}'; exec \"$@\"", trace.display());
    let launcher = script(&project.beside("ccache"), &body);
    project.set("HIPBUILD_LAUNCHER", launcher);
    let plain = Report::of_build(project.set("HIPBUILD_SHORTCUTS", "none"));
    plain.assert_plain_route();
    assert_eq!(plain.json["cached"], 0);
    assert_eq!(plain.jobs().len(), fast.jobs().len());
    assert!(!trace.exists());
    assert_eq!(plain.json["groups"], fast.json["groups"]);
    assert!(plain.is_collapsed("a"));
    assert_same_files(&fast_files, &project.outputs());
    Some(fast)
}

#[test]
fn modules_have_the_same_bytes() {
    let fast = need!(assert_plain_and_equal("modules.k.sources = ['k']"));
    assert!(fast.used_frontend("a"));
}

#[test]
fn a_library_has_the_same_bytes() {
    let fast = need!(assert_plain_and_equal("libraries.k.sources = ['k']"));
    assert!(fast.used_frontend("a"));
}

#[test]
fn a_relocatable_library_has_the_same_bytes() {
    let group = "libraries.k = { sources = ['k'], rdc = true }";
    let fast = need!(assert_plain_and_equal(group));
    assert!(fast.jobs().len() > 2 * SOURCES.len(), "nothing was linked");
}

#[test]
fn the_compiler_sees_one_plain_run_for_each_job_in_every_build() {
    let toolchain = need!(toolchains::clang22_hip7());
    let mut project = serial_project(&toolchain);
    log_runs(&mut project, &toolchain);
    project.modules("gfx90a", "");
    for name in SOURCES {
        project.write(&format!("k/{name}.hip"), kernel(name));
    }
    let cache = project.beside("cache");
    project.set("HIPBUILD_CACHE_DIR", &cache);
    project.set("HIPBUILD_SHORTCUTS", " None ");

    for builds in 1..=2 {
        Report::of_build(&project).assert_plain_route();
        let runs = logged_runs(&project);
        assert!(!runs.contains("-pch"), "{runs}");
        let mut compiles = runs.lines().filter(|run| run.contains("/k/"));
        assert!(!compiles.any(|run| run.contains("-mllvm")), "{runs}");
        for name in SOURCES {
            let source = format!("k/{name}.hip");
            let compiles = runs.lines().filter(|run| run.contains(&source));
            assert_eq!(compiles.count(), builds, "{runs}");
        }
    }
    assert!(!has_records(&cache));

    project.unset("HIPBUILD_SHORTCUTS");
    Report::of_build(&project).assert_precompiled(&SOURCES, HIP_HEADER);
    assert!(has_records(&cache));
}

fn has_records(cache: &Path) -> bool {
    let entries = walkdir::WalkDir::new(cache).min_depth(3);
    entries.into_iter().flatten().next().is_some()
}

#[test]
fn another_value_is_refused() {
    let mut project = Project::bare();
    project.modules("gfx90a", "").write("k/a.hip", "");
    let run = project.set("HIPBUILD_SHORTCUTS", "off").build(&[]);
    run.says(2, &["HIPBUILD_SHORTCUTS", "\"off\"", "`none` or `all`"]);
}

#[test]
fn a_shard_is_refused_since_it_would_keep_nothing() {
    let mut project = Project::new(&need!(toolchains::clang22_builtin()));
    project.modules("gfx90a", "").write("k/a.hip", "");
    project.set("HIPBUILD_SHORTCUTS", "none");
    let run = project.build(&["--shard", "1/2"]);
    run.says(2, &["HIPBUILD_SHORTCUTS=none", "--shard"]);
}

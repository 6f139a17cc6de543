//! Each key of the table of settings is changed after `prebuild`, and has the effect that its row
//! declares. The effects are read from the manual, which a unit test holds to the table.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::build_without_compiler;
use crate::support::project::{Project, Run, kernel};
use crate::support::toolchains;

const MANUAL: &str = include_str!("../../../docs/prebuilt.md");

/// The settings that are stored. Each change replaces the line of its key, or is added.
const STORED: &str = "\
    targets = 'gfx90a gfx1201'
    min-hip = '6.4'
    prebuilt = 'stored'
    modules.k.headers = 'builtin'
    modules.k.sources = 'k'
    libraries.ops.sources = 'ops.cu'
    libraries.ops.only = 'gfx90a'";

/// Each key with a change of it. For a key of coverage, the stored images still cover the build.
const CHANGES: [(&str, &str); 45] = [
    ("targets", "targets = 'gfx90a gfx1200'"),
    ("targets-env", "targets-env = 'FEWER_GPUS'"),
    ("prebuilt", "prebuilt = './stored'"),
    ("features", "features.on.optional = true"),
    (
        "overrides",
        "features = { on.overrides = 'off', off.debug = true }",
    ),
    ("profile", "profile.release.optional = true"),
    (
        "modules",
        "modules.off = { sources = 'k', required-features = 'off' }",
    ),
    (
        "libraries",
        "libraries.off = { sources = 'k', required-features = 'off' }",
    ),
    ("collapse", "modules.k.collapse = 'all'"),
    ("min-hip", "min-hip = '7.0'"),
    ("wave-size", "wave-size = { gfx90a = 64 }"),
    ("headers", "modules.k.headers = 'hip'"),
    ("compress", "compress = true"),
    ("opt-level", "opt-level = 1"),
    ("debug", "debug = true"),
    ("std", "std = 'c++20'"),
    ("include", "include = 'more'"),
    ("precompile", "precompile = 'stdint.h'"),
    ("force-include", "force-include = 'more/first.h'"),
    ("defines", "defines = 'A'"),
    ("flags", "flags = '-ffast-math'"),
    ("gpus", "gpus.gfx90a.defines = 'A'"),
    ("budget", "budget.sgprs = 1"),
    ("bindings", "bindings = true"),
    ("export", "export = 'A'"),
    ("export-by-image", "modules.k.export-by-image = 'A'"),
    ("skip-kernels", "skip-kernels = 'fill'"),
    ("kernel-sets", "kernel-sets.Fill = 'fill'"),
    ("rust-types", "rust-types.int = 'u32'"),
    ("launch", "launch = true"),
    ("optional", "optional = true"),
    ("link-runtime", "link-runtime = false"),
    ("sources", "modules.k.sources = ['k', 'more']"),
    ("exclude", "modules.k.exclude = 'k/b.hip'"),
    ("files", "modules.k.files.'k/a.hip'.opt-level = 1"),
    ("variants", "modules.k.variants = true"),
    ("any-host", "modules.k.any-host = true"),
    ("only", "modules.k.only = 'gfx90a gfx12-generic'"),
    ("requires", "modules.k.requires = 'dot4'"),
    ("required-features", "modules.k.required-features = 'on'"),
    ("rdc", "libraries.ops.rdc = true"),
    ("kind", "libraries.ops.kind = 'shared'"),
    ("host-wave-size", "libraries.ops.host-wave-size = 32"),
    ("link-flags", "libraries.ops.link-flags = '--wrap=open'"),
    ("link", "libraries.ops.link = 'm'"),
];

/// For each key of coverage, a change after which they do not.
const UNCOVERED: [(&str, &str); 7] = [
    ("targets", "targets = 'gfx90a gfx1100'"),
    ("targets-env", "targets-env = 'MORE_GPUS'"),
    ("collapse", "collapse = 'none'"),
    ("min-hip", "min-hip = '6.2'"),
    ("wave-size", "wave-size = { gfx1201 = 64 }"),
    ("only", "modules.k.only = 'gfx90a'"),
    ("requires", "modules.k.requires = 'mfma'"),
];

/// Each key with its effect, from the manual's table.
fn declared_effects() -> Vec<(&'static str, &'static str)> {
    let mut effects = Vec::new();
    for effect in ["code", "coverage", "link", "check", "none"] {
        let start = format!("| {effect} |");
        let row = MANUAL
            .lines()
            .find(|line| line.starts_with(&start))
            .expect(effect);
        let keys = row.split('|').nth(2).unwrap().split(',');
        effects.extend(keys.map(|key| (key.trim().trim_matches('`'), effect)));
    }
    effects
}

fn change_for<'a>(key: &str, changes: &[(&str, &'a str)]) -> &'a str {
    let found = changes.iter().find(|(own, _)| *own == key);
    found
        .unwrap_or_else(|| panic!("add a change of `{key}` to this test"))
        .1
}

/// Writes the stored settings with one change.
fn apply<'a>(project: &'a Project, change: &str) -> &'a Project {
    let key_of = |line: &str| line.split('=').next().unwrap().trim().to_owned();
    let mut lines: Vec<_> = STORED
        .lines()
        .filter(|line| key_of(line) != key_of(change))
        .collect();
    lines.extend([change, "[features]\ndefault = ['on']\non = []\noff = []"]);
    project.manifest(&lines.join("\n"))
}

/// The fat binaries and the library of the last build.
fn code(project: &Project) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = project.outputs();
    files.retain(|name, _| name.starts_with("k") || name.ends_with("libops.a"));
    files
}

fn compile(project: &Project) -> Run {
    let mut command = project.command(&["build", "--out-dir=../out"]);
    Run::of(command.env("HIPBUILD_PREBUILT", "0"))
}

#[test]
fn each_key_has_the_effect_that_its_row_declares() {
    let mut project = Project::new(&need!(toolchains::clang22_hip64()));
    project
        .set("HIPBUILD_LIB_DIR", need!(toolchains::runtime()))
        .set("FEWER_GPUS", "gfx90a")
        .set("MORE_GPUS", "gfx90a gfx942");
    let cache = project.beside("cache");
    project.set("HIPBUILD_CACHE_DIR", cache);
    for file in ["k/a.hip", "k/b.hip", "more/c.hip", "ops.cu"] {
        project.write(file, kernel("fill"));
    }
    project.write("more/first.h", "");
    apply(&project, "").run(&["prebuild"]).says(0, &[]);
    build_without_compiler(&project, &[]).says(0, &[]);
    let stored = code(&project);
    let assert_is_refused = |change: &str| {
        build_without_compiler(apply(&project, change), &[])
            .says(1, &["cannot use prebuilt output"]);
        project
            .run(&["prebuild", "--check"])
            .says(1, &["cannot use prebuilt output"]);
    };
    let assert_serves = |change: &str| {
        build_without_compiler(apply(&project, change), &[]).says(0, &[]);
        assert!(code(&project) == stored, "{change}");
    };

    let effects = declared_effects();
    assert_eq!(effects.len(), CHANGES.len());
    for (key, effect) in effects {
        let change = change_for(key, &CHANGES);
        println!("{key} has the effect {effect}: {change}");
        match effect {
            "code" => assert_is_refused(change),
            "coverage" => {
                assert_serves(change);
                assert_is_refused(change_for(key, &UNCOVERED));
            }
            "check" => {
                build_without_compiler(apply(&project, change), &[])
                    .says(1, &["k/a.hip is over budget"]);
                project
                    .run(&["prebuild", "--check"])
                    .says(1, &["over budget"]);
                compile(&project).says(1, &["k/a.hip is over budget"]);
            }
            _ => {
                assert_serves(change);
                // A key that did change the code would be missed by the record.
                compile(&project).says(0, &[]);
                assert!(code(&project) == stored, "{change}");
            }
        }
    }
}

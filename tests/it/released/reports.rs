//! The JSON report of each command, from runs that between them fill its fields.

use std::process::Command;

use serde_json::{Value, json};

use super::bundles::{COMPRESSED, PLAIN};
use super::fields::assert_has_fields;
use super::fixture::{self, each, words};
use crate::support::project::{Project, kernel};
use crate::support::{run, toolchains};

/// The report of a command that must end with this status.
#[track_caller]
fn report(project: &Project, line: &str, status: i32) -> Value {
    let run = project.run(&words(&format!("{line} --json")));
    serde_json::from_str(&run.says(status, &[]).stdout).unwrap()
}

/// The stored bundles, one with a wrong entry ID, and an archive that has one in an object's section.
fn with_binaries() -> Option<Project> {
    let project = Project::bare();
    project.write("plain.hipfb", PLAIN).write("compressed.hipfb", COMPRESSED);

    let mut mislabelled = PLAIN.to_vec();
    let chip = PLAIN.windows(6).position(|bytes| bytes == b"gfx90a").unwrap();
    mislabelled[chip..chip + 6].copy_from_slice(b"gfx908");
    project.write("mislabelled.hipfb", mislabelled);

    let mut objcopy = Command::new(toolchains::program("llvm-objcopy-22")?);
    run(objcopy.current_dir(project.path("")).args(words("-I binary -O elf64-x86-64 plain.hipfb member.o")));
    let mut archiver = Command::new(toolchains::program("llvm-ar-22")?);
    run(archiver.current_dir(project.path("")).args(words("rc archive.a member.o")));
    Some(project)
}

#[test]
fn plan_and_build() {
    let project = fixture::package(Project::new(&need!(toolchains::clang22_builtin())));
    let built = [report(&project, "build", 0)];
    assert_has_fields("plan", &built);
    assert_has_fields("build", &built);
    assert_has_fields("plan", &[report(&project, "plan", 0)]);
}

#[test]
fn compile_commands() {
    let project = Project::new(&need!(toolchains::clang22_builtin()));
    project.modules("gfx1100", "").write("k/a.hip", kernel("a"));
    project.write("named.json", r#"[{ "directory": "/", "file": "other.c", "arguments": ["cc"] }]"#);
    let beside_manifest = report(&project, "compile-commands", 0);
    assert!(project.path("compile_commands.json").is_file());
    let named = report(&project, "compile-commands --output named.json", 0);
    assert_eq!(named["kept"], 1);
    assert_eq!(each(&named["sources"], "target"), ["gfx1100"]);
    assert_has_fields("compile-commands", &[beside_manifest, named]);
}

#[test]
fn doctor() {
    let mut with_hipcc = Project::new(&need!(toolchains::hipcc52()));
    with_hipcc.modules("gfx90a", "").write("k/a.hip", kernel("a"));
    let working = report(&with_hipcc, "doctor", 0);
    assert_eq!(working["ok"], true);
    assert_eq!(working["toolchains"][0]["headers"], "hip");
    assert_eq!(working["toolchains"][0]["trial"], json!(["gfx90a"]));

    with_hipcc.set("HIPBUILD_COMPILER", "no-such-compiler");
    let broken = report(&with_hipcc, "doctor", 1);
    assert_eq!(broken["ok"], false);

    // With two compilers and none named, the report lists the one that was not chosen. The stale path gives a warning.
    need!(toolchains::clang19_builtin());
    need!(toolchains::clang22_builtin());
    let mut outside = Project::bare();
    let nowhere = outside.beside("nowhere");
    outside.set("ROCM_PATH", nowhere).write("no-manifest", "");
    let discovered = report(&outside, "doctor --headers builtin --targets gfx1100", 0);
    assert_eq!(each(&discovered["toolchains"], "headers"), ["builtin"]);
    assert_eq!(each(&discovered["toolchains"][0]["targets"], "target"), ["gfx1100"]);

    assert_has_fields("doctor", &[working, broken, discovered]);
}

#[test]
fn init() {
    let mut project = Project::bare();
    project.set("HIPBUILD_COMPILER", "no-such-compiler");
    project.write("Cargo.toml", "[package]\nname = 'fresh'\n").write("kernels/saxpy.hip", "");
    let report = report(&project, "init --targets gfx1100", 0);
    for (path, action) in [("Cargo.toml", "edited"), ("build.rs", "created"), ("kernels/saxpy.hip", "kept")] {
        let file = report["files"].as_array().unwrap().iter().find(|file| file["path"] == path).expect(path);
        assert_eq!(file["action"], action);
    }
    assert_has_fields("init", &[report]);
}

#[test]
fn inspect() {
    let project = need!(with_binaries());
    let report = report(&project, "inspect --kernels archive.a compressed.hipfb mislabelled.hipfb missing", 2);
    assert_eq!(report["files"][0]["bundles"][0]["member"], "member.o");
    assert_eq!(report["files"][0]["bundles"][0]["section"], ".data");
    assert_eq!(report["files"][1]["bundles"][0]["compression"]["method"], "zstd");
    assert_eq!(report["files"][2]["bundles"][0]["images"][0]["mislabelled"], true);
    assert_has_fields("inspect", &[report]);
}

#[test]
fn extract() {
    let project = Project::bare();
    project.write("whole.hipfb", PLAIN).write("cut.hipfb", &PLAIN[..5000]);
    let whole = report(&project, "extract whole.hipfb --out-dir ../out", 0);
    let cut = report(&project, "extract cut.hipfb --out-dir ../out", 2);
    assert_has_fields("extract", &[whole, cut]);
}

#[test]
fn verify() {
    let project = need!(with_binaries());
    let failed = report(&project, "verify --targets gfx1100,gfx1201 archive.a compressed.hipfb mislabelled.hipfb", 1);
    assert_eq!(failed["ok"], false);
    assert_eq!(failed["min_hip"], "6.4");
    let unreadable = report(&project, "verify --targets gfx1201 missing", 2);

    // The package declares the bundle's kernels, so the bundle counts as its group's.
    project.modules("gfx1201", "").write("k/tiny.hip", include_str!("bundles/tiny.hip"));
    let passed = report(&project, "verify plain.hipfb", 0);
    assert_eq!(passed["ok"], true);
    assert_eq!(passed["targets"], json!(["gfx1201"]));
    assert_eq!(passed["files"][0]["bundles"][0]["groups"], json!(["k"]));
    assert_eq!(passed["files"][0]["bundles"][0]["gpus"][0]["images"], json!(["gfx12-generic"]));

    assert_has_fields("verify", &[failed, unreadable, passed]);
}

#[test]
fn targets() {
    let project = Project::bare();
    project.manifest("");
    let one = report(&project, "targets gfx942:sramecc+:xnack-", 0);
    let chip = &one["targets"][0];
    assert_eq!(chip["id"], "gfx942:sramecc+:xnack-");
    assert_eq!(chip["processor"], "gfx942");
    assert_eq!(chip["sramecc"], true);
    assert_eq!(chip["xnack"], false);
    assert_eq!(chip["wave_size"], 64);
    assert_eq!(chip["member_of"], "gfx9-4-generic");
    assert_has_fields("targets", &[one, report(&project, "targets", 0)]);
}

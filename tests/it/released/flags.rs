//! The subcommands, their flags and their exit statuses. `bundles` has what the flags that read files do.

use std::fs;

use super::bundles::PLAIN;
use super::fixture::{self, each, group, images, plan, words};
use crate::support::project::{Project, kernel};
use crate::support::toolchains;

const COMMON: &[&str] = &["--json", "--color auto", "--color always", "--color never"];
const PACKAGE: &[&str] =
    &["--manifest-path Cargo.toml", "--features host", "-F usual,host", "--all-features", "--no-default-features"];
const OVERRIDES: &[&str] = &[
    "--targets gfx90a --targets gfx1100,gfx1201",
    "--collapse safe",
    "--collapse all",
    "--collapse none",
    "--wave-size 0",
    "--wave-size gfx1100=64",
    "--min-hip 7.1",
    "--host x86_64-unknown-linux-gnu",
    "--jobs 1",
    "-j 1",
];

/// A project in which no compiler is found, so that no command spends time on one.
fn without_compiler() -> Project {
    let mut project = Project::bare();
    let nowhere = project.beside("nowhere");
    project.set("HIPBUILD_COMPILER", nowhere);
    project
}

/// Runs a command with each flag in turn. A flag that it does not know would give the status 2.
#[track_caller]
fn assert_takes(project: &Project, command: &str, flags: &[&[&str]], status: i32) {
    for flag in flags.concat() {
        let run = project.run(&words(&format!("{command} {flag}")));
        assert_eq!(run.status, Some(status), "`{command} {flag}`: {}", run.stderr);
    }
    assert_eq!(project.run(&words(&format!("{command} --no-such-flag"))).status, Some(2));
}

#[test]
fn every_flag_is_accepted() {
    let mut project = fixture::package(without_compiler());
    project.write("a.hipfb", PLAIN);
    assert_takes(&project, "plan --unchecked", &[COMMON, PACKAGE, OVERRIDES], 0);
    assert_takes(&project, "targets gfx90a gfx110X-all", &[COMMON], 0);
    assert_takes(&project, "inspect a.hipfb a.hipfb", &[COMMON, &["--kernels"]], 0);
    assert_takes(&project, "extract a.hipfb --out-dir ../images", &[COMMON], 0);
    assert_takes(&project, "verify a.hipfb a.hipfb --targets gfx1201", &[COMMON, PACKAGE, &["--min-hip 7.0"]], 0);

    // These get as far as looking for the compiler.
    let doctor = &["--targets gfx90a,gfx1100,gfx1201", "--headers hip", "--headers builtin"];
    assert_takes(&project, "doctor", &[COMMON, PACKAGE, doctor], 1);
    assert_takes(&project, "compile-commands", &[COMMON, PACKAGE, OVERRIDES, &["--output a.json", "-o a.json"]], 1);

    project.set("HIPBUILD_STUB", "1");
    let build = &["--out-dir ../out", "--shard 1/2", "--verbose", "-v"];
    assert_takes(&project, "build", &[COMMON, PACKAGE, OVERRIDES, build], 0);

    project.set("HIPBUILD_STUB", "0");
    assert_takes(&project, "init", &[COMMON], 0);
}

#[test]
fn help_and_version_are_printed() {
    let project = Project::bare();
    project.manifest("");
    let commands = ["plan", "build", "targets", "inspect", "extract", "verify", "doctor", "init", "compile-commands"];
    for command in commands {
        for line in [[command, "--help"], [command, "-h"], ["help", command]] {
            assert!(project.run(&line).says(0, &[]).stdout.contains(command), "{line:?}");
        }
    }
    // Cargo passes `hip-build` as the first word.
    for line in ["--version", "-V", "hip-build --version", "--color never --version"] {
        assert!(project.run(&words(line)).says(0, &[]).stdout.contains(env!("CARGO_PKG_VERSION")), "{line}");
    }
}

#[test]
fn color_decides_on_escape_codes() {
    let project = Project::bare();
    project.manifest("");
    assert!(project.run(&["--help", "--color", "always"]).stdout.contains('\x1b'));
    assert!(!project.run(&["--help", "--color", "never"]).stdout.contains('\x1b'));
}

#[test]
fn flags_outrank_variables() {
    let mut project = Project::bare();
    project.modules("gfx90a", "").write("k/a.hip", "");
    project.set("HIPBUILD_TARGETS", "gfx1030").set("HIPBUILD_COLLAPSE", "none");
    project.set("HIPBUILD_MIN_HIP", "6.4").set("HIPBUILD_WAVE_SIZE", "32");
    let report = plan(&project, "--targets gfx1100 --collapse all --min-hip 7.1 --wave-size 64");
    assert_eq!(images(group(&report, "k")), ["gfx11-generic/64"]);
    assert_eq!(group(&report, "k")["min_hip"], "7.1");
}

#[test]
fn host_names_the_system_of_the_program() {
    let project = Project::bare();
    project.modules("gfx1201", "").write("k/a.hip", "");
    // On Windows the runtime comes with the driver, so `safe` uses no generic there.
    for (host, image) in [("x86_64-unknown-linux-gnu", "gfx12-generic/32"), ("x86_64-pc-windows-msvc", "gfx1201/32")] {
        assert_eq!(images(group(&plan(&project, &format!("--host {host}")), "k")), [image]);
    }
}

#[test]
fn the_feature_flags_and_the_manifest_path_choose_the_groups() {
    let project = fixture::package(Project::bare());
    let cases = [
        ("--features host", true, true),
        ("--all-features", true, true),
        ("--no-default-features", false, false),
        ("--no-default-features -F host", false, true),
    ];
    for (flags, has_matrix, has_ops) in cases {
        let report = plan(&project, flags);
        assert_eq!(group(&report, "matrix")["stub"].is_null(), has_matrix, "{flags}");
        assert_eq!(group(&report, "ops")["stub"].is_null(), has_ops, "{flags}");
    }

    let other = Project::bare();
    other.modules("gfx90a", "").write("k/a.hip", "");
    let manifest = other.path("Cargo.toml");
    let report = project.run(&["plan", "--unchecked", "--json", "--manifest-path", manifest.to_str().unwrap()]).json();
    assert_eq!(each(&report["groups"], "name"), ["k"]);
}

#[test]
fn shards_fill_the_cache_for_a_build_into_the_default_folder() {
    let project = Project::new(&need!(toolchains::clang22_builtin()));
    project.modules("gfx90a gfx1100", "").write("k/a.hip", kernel("a"));
    let output = project.path("target/hip-build/sample/k/a.hipfb");
    for shard in ["1/2", "2/2"] {
        assert_eq!(project.run(&["build", "--json", "--shard", shard]).compiled().len(), 1);
        assert!(!output.exists());
    }
    assert_eq!(project.run(&["build", "--json"]).compiled(), [""; 0]);
    assert!(output.exists());
}

#[test]
fn init_writes_what_its_flags_ask_for() {
    // `init` only writes the address down, and fetches nothing.
    let cases = [("--path", "vendored", "builtin"), ("--git", "file:///hip-build.git", "hip")];
    for (flag, place, headers) in cases {
        let project = without_compiler();
        project.write("Cargo.toml", "[package]\nname = 'fresh'\nedition = '2024'\n");
        project.write("vendored/Cargo.toml", "[package]\nname = 'hip-build'\n");
        let settings = format!("--manifest-path Cargo.toml --targets gfx908 --headers {headers}");
        project.run(&words(&format!("init {settings} {flag} {place} --xtask --workflow"))).says(0, &[]);

        let manifest: toml_edit::DocumentMut = fs::read_to_string(project.path("Cargo.toml")).unwrap().parse().unwrap();
        assert_eq!(manifest["build-dependencies"]["hip-build"][flag.trim_start_matches('-')].as_str(), Some(place));
        assert_eq!(manifest["package"]["metadata"]["hip-build"]["headers"].as_str(), Some(headers));
        assert_eq!(images(group(&plan(&project, ""), "kernels")), ["gfx908/64"]);

        let files = [
            "build.rs",
            "kernels/saxpy.hip",
            "xtask/Cargo.toml",
            ".cargo/config.toml",
            ".github/workflows/kernels.yml",
        ];
        for file in files {
            assert!(project.path(file).is_file(), "no {file}");
        }
    }
}

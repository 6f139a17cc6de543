//! All builds with one target directory share one cache.

use std::path::{Path, PathBuf};

use crate::support::cargo::{self, Downstream, Outcome};
use crate::support::files_below;
use crate::support::project::{Project, Run, kernel};
use crate::support::shell::script;
use crate::support::toolchains::{self, Toolchain};

const HOST: &str = "x86_64-unknown-linux-gnu";

/// Builds with the variables of a build script, and returns the jobs that ran.
fn build_as_script(project: &mut Project, out_dir: &Path) -> Vec<String> {
    project
        .set("OUT_DIR", out_dir)
        .set("CARGO_PKG_NAME", "sample")
        .set("TARGET", HOST)
        .set("HOST", HOST);
    project.run(&["build", "--json"]).compiled()
}

/// Cargo's `OUT_DIR` below the directory of a profile.
fn out_dir_in(profile: &Path) -> PathBuf {
    profile.join("build/sample-0123456789abcdef/out")
}

fn one_kernel(toolchain: &Toolchain) -> Project {
    let project = Project::new(toolchain);
    project.modules("gfx90a", "").write("k/a.hip", kernel("a"));
    project
}

#[test]
fn cargo_and_the_command_compile_a_kernel_once() {
    let real = need!(toolchains::clang19_builtin());
    let tables = "[package.metadata.hip-build]\ntargets = 'gfx90a'\nheaders = 'builtin'\n\
                  modules.k.sources = 'k'";
    let downstream = Downstream::new("once", tables);
    // The target directory outlasts this test, so each run needs a kernel that is new to it.
    let unique = format!("// {:?}\n{}", std::time::SystemTime::now(), kernel("a"));
    downstream.write("k/a.hip", &unique);
    let log = downstream.root.join("log");
    let body = format!(
        "case \"$*\" in *k/a.hip*) echo >>'{}';; esac\nexec '{}' \"$@\"",
        log.display(),
        real.compiler.display()
    );
    let compiler = script(&downstream.root.join("wrapper/clang"), &body);
    let toolchain = Toolchain { compiler, ..real };

    let mut out_dirs = Vec::new();
    for arguments in [&["build"][..], &["clippy"], &["build", "--release"]] {
        let mut command = downstream.cargo(Some(&toolchain));
        command.env_remove("HIPBUILD_CACHE_DIR").args(arguments);
        let messages = Outcome::ok(command.arg("--message-format=json")).stdout;
        let executed = messages.lines().rfind(|line| line.contains("\"out_dir\""));
        out_dirs.push(executed.unwrap().to_owned());
        assert_eq!(std::fs::read(&log).unwrap().len(), 1, "{arguments:?}");
    }
    assert_ne!(out_dirs[0], out_dirs[2]);

    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_cargo-hip-build"));
    command
        .args(["build", "--json"])
        .current_dir(&downstream.root)
        .env("HIPBUILD_COMPILER", &toolchain.compiler)
        .env("CARGO_TARGET_DIR", cargo::target_directory());
    assert_eq!(Run::of(&mut command).compiled(), [""; 0]);
    // An output directory of the user's choice changes nothing about that.
    command.args(["--out-dir", "elsewhere"]);
    assert_eq!(Run::of(&mut command).compiled(), [""; 0]);
}

#[test]
fn the_cache_is_in_the_target_directory_with_and_without_a_triple() {
    let mut project = one_kernel(&need!(toolchains::clang19_builtin()));
    // This target directory is itself named for the triple.
    let target = project.beside(HOST);
    for (profile, jobs) in [("debug", 1), ("release", 0), (&format!("{HOST}/debug"), 0)] {
        let out_dir = out_dir_in(&target.join(profile));
        assert_eq!(build_as_script(&mut project, &out_dir).len(), jobs);
    }
    // This is what `cargo clean` does.
    std::fs::remove_dir_all(&target).unwrap();
    let out_dir = out_dir_in(&target.join("debug"));
    assert_eq!(build_as_script(&mut project, &out_dir).len(), 1);
}

#[test]
fn without_a_usable_target_directory_the_cache_is_in_the_output_directory() {
    let mut project = one_kernel(&need!(toolchains::clang19_builtin()));
    project.write(
        "../blocked/hip-build",
        "a file where our directory would be",
    );
    for (top, out_dir) in [
        ("blocked", out_dir_in(&project.beside("blocked/debug"))),
        ("foreign", project.beside("foreign/bin/build/script/out")),
    ] {
        assert_eq!(build_as_script(&mut project, &out_dir).len(), 1);
        assert_eq!(build_as_script(&mut project, &out_dir).len(), 0);
        for file in files_below(&project.beside(top)) {
            assert!(file.starts_with(&out_dir) || file.ends_with("blocked/hip-build"));
        }
    }
}

#[test]
fn a_build_with_exports_needs_nothing_of_the_cache() {
    let mut project = one_kernel(&need!(toolchains::clang19_builtin()));
    project.modules("gfx90a", "export = 'N'");
    project.write("k/a.hip", "constexpr int N = 7;");
    // Another build may remove any file of the cache at any time. Here none can be there at all.
    project.write("../target/hip-build/.cache/local/v2", "not a directory");
    let out_dir = out_dir_in(&project.beside("target/debug"));
    build_as_script(&mut project, &out_dir);
    let rust = std::fs::read_to_string(out_dir.join("hip_build.rs")).unwrap();
    assert!(rust.contains("const N: i32 = 7"), "{rust}");
}

#[test]
fn profiles_and_packages_share_precompiled_headers() {
    let toolchain = need!(toolchains::clang22_hip7());
    let mut first = Project::new(&toolchain);
    first
        .set("HIPBUILD_JOBS", "1")
        .modules("gfx90a", "include = 'k'");
    first
        .write("k/a.hip", kernel("a"))
        .write("k/b.hip", kernel("b"));
    let target = first.beside("target");
    build_as_script(&mut first, &out_dir_in(&target.join("debug")));
    let count_of_pchs = || {
        let is_pch = |path: &PathBuf| std::fs::read(path).unwrap().starts_with(b"CPCH");
        files_below(&target).into_iter().filter(is_pch).count()
    };
    let made = count_of_pchs();
    assert!(made > 0);

    // With a slot for each job no PCH is made, so they have one only if the first package's is found.
    let mut second = one_kernel(&toolchain);
    second
        .modules("gfx90a", "include = 'k'")
        .write("k/a.hip", kernel("other"));
    second.write("k/b.hip", kernel("b"));
    second
        .set("CARGO_TARGET_DIR", &target)
        .set("HIPBUILD_JOBS", "2");
    let report = second.build(&["--audit"]).json();
    assert_eq!(report["compiled"][0]["pch"][1], "hip/hip_runtime.h");
    assert_eq!(report["audited"]["jobs"], 2);
    assert_eq!(count_of_pchs(), made);

    // A header of the package in place of HIP's must not be passed over for that PCH.
    second.write("k/hip/hip_runtime.h", "#error this one was read");
    second.build(&[]).says(1, &["this one was read"]);
}

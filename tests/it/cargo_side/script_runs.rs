//! The command has Cargo run a build script that does real work, and builds what that asks for.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::support::cargo::{Downstream, Outcome, cargo, command_like, lock_file};
use crate::support::project::{Run, kernel};
use crate::support::report::{assert_warns_once, warnings};
use crate::support::toolchains::{self, Toolchain};
use crate::support::{repository, run};

/// A script that fills a template, and takes headers from both directories of a `-sys` crate.
const SCRIPT: &str = r#"
use std::{env, fs, path::Path};
fn main() {
    let tile = if cfg!(feature = "wide") { "64" } else { "16" };
    let source = Path::new(&env::var("OUT_DIR").unwrap()).join("gemm.hip");
    fs::write(&source, fs::read_to_string("gemm.in").unwrap().replace("@TILE@", tile)).unwrap();
    println!("cargo::rerun-if-changed=gemm.in");
    let mut build = hip_build::Build::from_metadata();
    build.include(env::var("DEP_TILES_INCLUDE").unwrap());
    build.flag(format!("-I{}", env::var("DEP_TILES_GENERATED").unwrap()));
    build.module("k").source(source).define("FROM_CONFIG", env::var("OF_CARGO").unwrap());
    build.compile();
}
"#;

/// Its code holds the paths of its own file and of a generated header.
const TEMPLATE: &str = "#include <tiles.h>\n#include <version.h>\nconstexpr int TILE = @TILE@;\n\
    extern \"C\" __global__ void gemm(const char** out) { out[TILE + ROWS + FROM_CONFIG] = __FILE__; out[0] = WHERE; }\n";

const SYS_SCRIPT: &str = r#"
fn main() {
    let out = std::env::var("OUT_DIR").unwrap();
    std::fs::write(format!("{out}/version.h"), "constexpr const char* WHERE = __FILE__;").unwrap();
    println!("cargo::metadata=generated={out}");
    println!("cargo::metadata=include={}/include", std::env::var("CARGO_MANIFEST_DIR").unwrap());
}
"#;

/// Writes the crate `tiles-sys` and a configuration of Cargo's that leads to it, into `directory`.
fn write_surroundings(directory: &Path) {
    let patch = format!(
        "env.OF_CARGO = '2'\n[patch.crates-io]\nhip-build.path = '{}'\ntiles-sys.path = 'tiles-sys'",
        repository().display()
    );
    let manifest =
        "[package]\nname = 'tiles-sys'\nversion = '1.0.0'\nedition = '2024'\nlinks = 'tiles'";
    for (name, text) in [
        (".cargo/config.toml", patch.as_str()),
        ("tiles-sys/Cargo.toml", manifest),
        ("tiles-sys/build.rs", SYS_SCRIPT),
        ("tiles-sys/src/lib.rs", ""),
        ("tiles-sys/include/tiles.h", "constexpr int ROWS = 4;\n"),
    ] {
        write(&directory.join(name), text);
    }
}

fn write(path: &Path, text: &str) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, text).unwrap();
}

/// The author's copy of a crate with that script.
struct Author {
    directory: tempfile::TempDir,
    toolchain: Toolchain,
}

impl Author {
    fn new(toolchain: Toolchain) -> Self {
        let directory = tempfile::tempdir().unwrap();
        write_surroundings(directory.path());
        let manifest = "[package]\nname = 'generating'\nversion = '1.0.0'\nedition = '2024'\n\
            [features]\nwide = []\n[dependencies]\ntiles-sys = '1'\n\
            [build-dependencies]\nhip-build = { version = '0.1', features = ['bindings'] }\n\
            [package.metadata.hip-build]\ntargets = 'gfx90a gfx1100'\nheaders = 'builtin'\n\
            min-hip = '6.4'\nprebuilt = 'prebuilt'\nexport = 'TILE'";
        let main = "include!(concat!(env!(\"OUT_DIR\"), \"/hip_build.rs\"));\n\
                    fn main() { print!(\"{} {}\", k::gemm::TILE, k::GEMM.images().len()); }";
        let author = Self {
            directory,
            toolchain,
        };
        for (name, text) in [
            ("Cargo.toml", manifest),
            ("Cargo.lock", lock_file()),
            ("build.rs", SCRIPT),
            ("gemm.in", TEMPLATE),
            ("src/main.rs", main),
        ] {
            write(&author.path(name), text);
        }
        author
    }

    fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join("generating").join(name)
    }

    fn cargo(&self) -> Command {
        let mut command = cargo(&self.path(""), Some(&self.toolchain));
        command.env("HIPBUILD_CACHE_DIR", self.directory.path().join("cache"));
        command
    }

    fn run(&self, args: &[&str]) -> Run {
        Run::of(&mut command_like(&self.cargo(), args))
    }

    /// The fat binary that `cargo build` makes.
    fn built_by_cargo(&self) -> Vec<u8> {
        let built = Outcome::ok(self.cargo().args(["build", "--message-format=json"]));
        let messages = built
            .stdout
            .lines()
            .map(|line| serde_json::from_str::<Value>(line).unwrap());
        let mut out_dirs =
            messages.filter_map(|message| message["out_dir"].as_str().map(PathBuf::from));
        out_dirs
            .find_map(|it| std::fs::read(it.join("k/gemm.hipfb")).ok())
            .unwrap()
    }

    /// Packages the crate, and unpacks it into `directory`.
    fn publish_to(&self, directory: &Path) -> PathBuf {
        let target = self.directory.path().join("target");
        Outcome::ok(
            self.cargo()
                .args(["package", "--no-verify", "--target-dir"])
                .arg(&target),
        );
        let archive = target.join("package/generating-1.0.0.crate");
        run(Command::new("tar")
            .arg("-xmf")
            .arg(archive)
            .current_dir(directory));
        directory.join("generating-1.0.0")
    }
}

#[test]
fn a_generated_source_is_built_alike_audited_prebuilt_and_published() {
    let author = Author::new(need!(toolchains::clang22_builtin()));
    let build = ["build", "--json", "--profile=dev", "--out-dir=../out"];
    let first = author.run(&build);
    assert_warns_once(&first, &["cannot use prebuilt output: there is none"]);
    // The run of the script has compiled nothing, or these would come from the cache.
    for gpu in ["gfx90a", "gfx1100"] {
        let end = format!("gemm.hip {gpu}");
        assert!(first.compiled().iter().any(|job| job.ends_with(&end)));
    }
    let of_command = std::fs::read(author.path("../out/k/gemm.hipfb")).unwrap();

    // Each fills the cache for the other, and has the same bytes without it.
    let cache = author.directory.path().join("cache");
    std::fs::remove_dir_all(&cache).unwrap();
    assert!(author.built_by_cargo() == of_command);
    let text = String::from_utf8_lossy(&of_command);
    assert!(text.contains("<out>/gemm.hip") && text.contains("<build>/tiles-sys"));
    let audited = author.run(&[&build[..], &["--audit"]].concat());
    assert_eq!(audited.compiled(), [""; 0]);
    assert!(audited.json()["audited"]["jobs"].as_u64() >= Some(2));
    let commands = author.run(&[
        "compile-commands",
        "--profile=dev",
        "--json",
        "-o=../db.json",
    ]);
    assert!(
        commands.json()["sources"][0]["path"]
            .as_str()
            .unwrap()
            .ends_with("out/gemm.hip")
    );

    assert_eq!(warnings(&author.run(&["prebuild", "--json"])), [""; 0]);
    let with_feature = ["prebuild", "--json", "--profile=dev", "--features=wide"];
    assert_eq!(warnings(&author.run(&with_feature)), [""; 0]);
    let record = std::fs::read_to_string(author.path("prebuilt/record.txt")).unwrap();
    assert_eq!(record.matches("\ngroup k ").count(), 2, "{record}");
    assert!(
        record.contains("<DEP_TILES_INCLUDE>/tiles.h") && !record.contains("/tmp"),
        "{record}"
    );
    author
        .run(&["prebuild", "--check", "--profile=dev"])
        .says(0, &[]);

    let user = tempfile::tempdir().unwrap();
    write_surroundings(user.path());
    let unpacked = author.publish_to(user.path());
    let without_compiler = |args: &[&str]| {
        let mut command = cargo(&unpacked, None);
        Outcome::of(command.env("HIPBUILD_COMPILER", "no-such-clang").args(args))
    };
    for (args, printed) in [
        (&["run"][..], "16 2"),
        (&["run", "--features=wide"], "64 2"),
    ] {
        let ran = without_compiler(args);
        assert_eq!(ran.stdout, printed, "{}", ran.stderr);
        assert!(!without_compiler(args).did_work());
    }

    // A stub takes the bindings that were stored for its own features.
    for (features, printed) in [("", "16 0"), ("wide", "64 0")] {
        let mut command = cargo(&unpacked, None);
        command
            .env("DOCS_RS", "1")
            .args(["run", "--features", features]);
        assert_eq!(Outcome::ok(&mut command).stdout, printed);
    }

    // The content counts, of the dependency's header as of the generated source.
    write(
        &user.path().join("tiles-sys/include/tiles.h"),
        "constexpr int ROWS = 8;\n",
    );
    let stale = without_compiler(&["check"]);
    assert!(
        stale.stderr.contains("<DEP_TILES_INCLUDE>/tiles.h changed"),
        "{}",
        stale.stderr
    );
    write(&author.path("gemm.in"), &format!("{TEMPLATE}// Edited.\n"));
    author
        .run(&["prebuild", "--check", "--profile=dev"])
        .says(1, &["<OUT_DIR>/gemm.hip changed"]);
}

#[test]
fn a_script_that_fails_or_never_calls_gives_a_clear_message() {
    let toolchain = need!(toolchains::clang19_builtin());
    let tables = "[features]\nhip = []\n[package.metadata.hip-build]\ntargets = 'gfx90a'\n\
                  headers = 'builtin'\nmodules.k.sources = 'a.hip'";
    let downstream = Downstream::new("silent-script", tables);
    downstream.write("a.hip", &kernel("a"));
    downstream.write("src/lib.rs", "");
    let plan = |script: &str, flags: &[&str]| {
        downstream.write("build.rs", &format!("fn main() {{\n{script}\n}}"));
        let mut command =
            downstream.command(Some(&toolchain), &["plan", "--json", "--profile=dev"]);
        Run::of(command.args(flags))
    };

    let branches = "if cfg!(feature = \"hip\") { hip_build::build() } else { println!(\"cargo::rustc-cfg=cuda\") }";
    plan(branches, &[]).says(
        2,
        &[
            "build.rs ends without a call",
            "--features",
            "--no-build-script",
        ],
    );
    assert_eq!(warnings(&plan(branches, &["--features=hip"])), [""; 0]);
    plan("panic!(\"no SDK here\");", &[])
        .says(1, &["build.rs has not called hip-build", "no SDK here"]);
    plan("hip_build::nothing();", &[]).says(1, &["cannot find function `nothing`"]);
    let wrong = "let mut build = hip_build::Build::from_metadata();\nbuild.wave_size(48);\nlet _ = build.try_compile();";
    plan(wrong, &[]).says(
        2,
        &["`wave-size` cannot be 48", "the builder call at build.rs:3"],
    );
}

#[test]
fn every_kind_of_call_reaches_the_command_and_flags_outrank_them() {
    let toolchain = need!(toolchains::clang19_builtin());
    let downstream = Downstream::new("all-calls", "");
    downstream.write(
        "a.hip",
        "static_assert(OF_FILE == 1 && SCALE > 1.5 && IS_ON && OF_PROFILE);",
    );
    let script = format!(
        r#"fn main() {{
            let mut build = hip_build::Build::new();
            build.targets(["gfx90a", "gfx1100"]).headers(hip_build::Headers::Builtin).compiler({:?});
            build.define("SCALE", 2.0).define("IS_ON", true).profile("dev", |dev| {{ dev.define("OF_PROFILE", 1); }});
            build.module("k").source("a.hip").file_flag("a.hip", "-DOF_FILE=1");
            build.compile();
        }}"#,
        toolchain.compiler
    );
    downstream.write("build.rs", &script);
    // Cargo now takes the script for fresh, and must run it again all the same.
    Outcome::ok(downstream.cargo(None).arg("check"));
    let flags = ["build", "--json", "--profile=dev", "--targets=gfx906"];
    assert_eq!(
        Run::of(&mut downstream.command(None, &flags)).compiled(),
        ["a.hip gfx906"]
    );
    Outcome::ok(downstream.cargo(None).arg("check"));
}

/// Writes a workspace of these members, each with the rest of its manifest and its build script.
fn write_workspace(directory: &Path, members: &[(&str, &str, &str)]) {
    let names: Vec<_> = members.iter().map(|(name, ..)| *name).collect();
    let workspace = format!(
        "[workspace]\nresolver = '2'\nmembers = {names:?}\ndependencies.hip-build.path = '{}'",
        repository().display()
    );
    write(&directory.join("Cargo.toml"), &workspace);
    write(&directory.join("Cargo.lock"), lock_file());
    for (name, tables, script) in members {
        let package = directory.join(name);
        let manifest = format!("[package]\nname = '{name}'\nedition = '2024'\n{tables}");
        write(&package.join("Cargo.toml"), &manifest);
        write(
            &package.join("build.rs"),
            &format!("fn main() {{ {script} }}"),
        );
        write(&package.join("src/lib.rs"), "");
        write(&package.join("a.hip"), "static_assert(SIZE == 1);");
    }
}

const ONE_SOURCE: &str =
    "[package.metadata.hip-build]\nheaders = 'builtin'\nmodules.k.sources = 'a.hip'";

#[test]
fn a_package_that_another_script_links_is_built_with_the_features_of_the_program() {
    let toolchain = need!(toolchains::clang19_builtin());
    let directory = tempfile::tempdir().unwrap();
    // The copy for the other script ends last, and so would have the last word.
    let of_both = "let is_big = cfg!(feature = \"big\");\n\
        if is_big { std::thread::sleep(std::time::Duration::from_secs(1)); }\n\
        hip_build::Build::from_metadata().define(\"SIZE\", 1 + u8::from(is_big)).compile();";
    let tables = format!(
        "[features]\nbig = []\n[build-dependencies]\nhip-build.workspace = true\n{ONE_SOURCE}"
    );
    let of_user = "[dependencies]\nused-twice.path = '../used-twice'\n\
        [build-dependencies]\nused-twice = { path = '../used-twice', features = ['big'] }";
    write_workspace(
        directory.path(),
        &[
            ("used-twice", &tables, of_both),
            ("uses-twice", of_user, ""),
        ],
    );
    let flags = [
        "build",
        "--workspace",
        "--profile=dev",
        "--targets=gfx90a",
        "--out-dir=out",
    ];
    Run::of(&mut command_like(
        &cargo(directory.path(), Some(&toolchain)),
        &flags,
    ))
    .says(0, &[]);
}

#[test]
fn a_script_is_run_that_builds_through_a_helper_after_a_dependency_without_targets() {
    let toolchain = need!(toolchains::clang19_builtin());
    let directory = tempfile::tempdir().unwrap();
    let of_user =
        format!("[build-dependencies]\nkernel-helper.path = '../kernel-helper'\n{ONE_SOURCE}");
    let of_helper = format!(
        "[dependencies]\nhip-build.workspace = true\n[build-dependencies]\nhip-build.workspace = true\n{ONE_SOURCE}"
    );
    let build = "hip_build::Build::from_metadata().define(\"SIZE\", 1).compile();";
    let members = [
        ("helped", of_user.as_str(), "kernel_helper::build();"),
        ("kernel-helper", &of_helper, build),
    ];
    write_workspace(directory.path(), &members);
    let library = directory.path().join("kernel-helper/src/lib.rs");
    write(&library, &format!("pub fn build() {{ {build} }}"));
    let flags = [
        "build",
        "--json",
        "--profile=dev",
        "--targets=gfx90a",
        "--out-dir=out",
    ];
    let in_package = cargo(&directory.path().join("helped"), Some(&toolchain));
    Run::of(&mut command_like(&in_package, &flags)).says(0, &["Running build.rs"]);
}

#[test]
fn a_script_whose_dependencies_cargo_cannot_list_is_not_passed_over() {
    let directory = tempfile::tempdir().unwrap();
    let tables = format!("[build-dependencies]\nabsent.path = '../../absent'\n{ONE_SOURCE}");
    write_workspace(
        directory.path(),
        &[("unlisted", &tables, "absent::build();")],
    );
    let plan = |flags: &[&str]| {
        let in_package = cargo(&directory.path().join("unlisted"), None);
        Run::of(command_like(&in_package, &["plan", "--unchecked", "--targets=gfx90a"]).args(flags))
    };
    plan(&[]).says(1, &["`cargo check` failed", "--no-build-script"]);
    plan(&["--no-build-script"]).says(0, &[]);
}

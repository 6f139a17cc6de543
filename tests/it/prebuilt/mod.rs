//! Prebuilt output: when it stands in for a build, and when it must not.

mod any_host;
mod coverage;
mod directory;
mod effects;
mod format_2;
mod inputs;
mod libraries;
mod published;
mod random_changes;
mod stored_format;

use std::fs;
use std::process::Command;

use crate::support::project::{Project, Run};
use crate::support::report::{assert_warns_once, warnings};
use crate::support::{files_below, run, rustc, toolchains};

const SETTINGS: &str = "prebuilt = 'stored'\nbindings = true\ninclude = ['include']";
const FEATURES: &str = "\n[features]\nsingle = []";
const SOURCE: &str = "#include \"shape.h\"\n#if __has_include(<tuning.h>)\n#endif\n\
                      __global__ void scale(Shape shape) {}\n";
const HEADER: &str = "struct Shape {\n  int rows;\n};\n";
const USES_BINDINGS: &str = "pub use k::a::{ScaleArgs, Shape};";

/// The directory of the group's entry, and then this text.
fn stored(rest: &str) -> String {
    format!(
        "stored/k.{}-unknown-linux-gnu{rest}",
        std::env::consts::ARCH
    )
}

/// A package with one module, whose output is stored.
fn prebuilt_package() -> Option<Project> {
    let project = Project::new(&toolchains::clang22_builtin()?);
    project
        .write("k/a.hip", SOURCE)
        .write("include/shape.h", HEADER);
    project.modules("gfx90a gfx1201", SETTINGS);
    assert_eq!(warnings(&project.run(&["prebuild", "--json"])), [""; 0]);
    Some(project)
}

/// The command on a machine where no compiler can be run.
fn without_compiler(project: &Project, arguments: &[&str]) -> Command {
    let mut command = project.command(arguments);
    command.env("HIPBUILD_COMPILER", "no-such-clang");
    command
}

/// Builds there, into an empty directory.
fn build_without_compiler(project: &Project, arguments: &[&str]) -> Run {
    let _ = fs::remove_dir_all(project.beside("out"));
    let arguments = [&["build", "--json", "--out-dir=../out"], arguments].concat();
    Run::of(&mut without_compiler(project, &arguments))
}

/// Replaces a text, which must be there, in a file of the package.
#[track_caller]
fn replace_in(project: &Project, file: &str, old: &str, new: &str) {
    let text = fs::read_to_string(project.path(file)).unwrap();
    assert!(text.contains(old), "no {old:?} in:\n{text}");
    project.write(file, text.replace(old, new));
}

/// Writes `own.bc`, an empty library of device bitcode, into a directory that is given from the
/// package's.
fn write_own_bitcode(project: &Project, directory: &str) -> Option<()> {
    project.write(&format!("{directory}/own.c"), "");
    let mut clang = Command::new(toolchains::program("clang-22")?);
    clang.args(["--target=amdgcn-amd-amdhsa", "-mcode-object-version=5"]);
    clang.args(["-nogpulib", "-emit-llvm", "-c", "own.c"]);
    run(clang.current_dir(project.path(directory)));
    Some(())
}

/// The names of the entries' directories.
fn entries(project: &Project) -> Vec<String> {
    let mut names = Vec::new();
    for entry in fs::read_dir(project.path("stored")).unwrap().flatten() {
        if entry.path().is_dir() {
            names.push(entry.file_name().into_string().unwrap());
        }
    }
    names.sort();
    names
}

#[test]
fn stored_output_is_that_of_a_build_and_needs_no_compiler() {
    let mut project = need!(prebuilt_package());
    assert_eq!(warnings(&build_without_compiler(&project, &[])), [""; 0]);
    let from_store = project.outputs();
    project.run(&["verify", "../out/k/a.hipfb"]).says(0, &[]);
    project.run(&["prebuild", "--check"]).says(0, &[]);
    let plan = Run::of(without_compiler(&project, &["plan", "--json"]).env("PATH", "")).json();
    assert_eq!(plan["groups"][0]["images"][0]["reason"], "prebuilt");
    assert!(!project.build(&["--audit"]).compiled().is_empty());

    fs::remove_dir_all(project.beside("out")).unwrap();
    project.set("HIPBUILD_PREBUILT", "0");
    let compiled = project.build(&["--min-hip=6.0"]);
    assert!(warnings(&compiled).is_empty() && !compiled.compiled().is_empty());
    assert!(project.outputs() == from_store);
}

#[test]
fn it_survives_another_folder_and_line_endings_that_git_has_converted() {
    let project = need!(prebuilt_package());
    let copy = Project::bare();
    for file in files_below(&project.path("")) {
        let name = file
            .strip_prefix(project.path(""))
            .unwrap()
            .to_str()
            .unwrap();
        let content = fs::read(&file).unwrap();
        if name.starts_with("target") {
            continue;
        }
        match std::str::from_utf8(&content) {
            Ok(text) if !text.contains('\0') => copy.write(name, text.replace('\n', "\r\n")),
            _ => copy.write(name, content),
        };
    }
    build_without_compiler(&copy, &[]).says(0, &[]);
    build_without_compiler(&project, &[]).says(0, &[]);
    assert!(copy.outputs() == project.outputs());
}

#[test]
fn each_change_of_a_file_is_named_and_nothing_stale_is_used() {
    let project = need!(prebuilt_package());
    for (path, content, change) in [
        (
            "include/shape.h",
            Some("struct Shape { int columns; };"),
            "include/shape.h changed",
        ),
        ("include/shape.h", None, "include/shape.h is gone"),
        ("k/shape.h", Some(HEADER), "k/shape.h is new"),
        ("include/tuning.h", Some(""), "include/tuning.h is new"),
        ("k/b.hip", Some(""), "the source k/b.hip is new"),
    ] {
        let before = fs::read(project.path(path));
        match content {
            Some(text) => fs::write(project.path(path), text).unwrap(),
            None => fs::remove_file(project.path(path)).unwrap(),
        }
        project.run(&["prebuild", "--check"]).says(1, &[change]);
        build_without_compiler(&project, &[]).says(1, &[change, "no-such-clang"]);
        match before {
            Ok(bytes) => fs::write(project.path(path), bytes).unwrap(),
            Err(_) => fs::remove_file(project.path(path)).unwrap(),
        }
    }

    project.write("include/shape.h", "struct Shape { int columns; };");
    assert_warns_once(
        &project.build(&[]),
        &["cannot use prebuilt output: include/shape.h changed"],
    );
    rustc::assert_compiles(
        &project,
        "pub const SHAPE: k::a::Shape = k::a::Shape { columns: 1 };",
    );
}

#[test]
fn builds_for_other_features_are_kept_until_they_are_stale() {
    let project = need!(prebuilt_package());
    project.modules(
        "gfx90a gfx1201",
        &format!("{SETTINGS}\nfeatures.single.defines = 'SINGLE'{FEATURES}"),
    );
    build_without_compiler(&project, &["-Fsingle"]).says(1, &["`defines` is `SINGLE=1`"]);
    project
        .write("stored/notes.txt", "mine")
        .run(&["prebuild", "-Fsingle"])
        .says(0, &[]);
    for arguments in [&[][..], &["-Fsingle"], &["--profile=dev"]] {
        build_without_compiler(&project, arguments).says(0, &[]);
    }

    replace_in(&project, "Cargo.toml", "'SINGLE'", "'SINGLE=2'");
    project
        .run(&["prebuild", "--check", "-Fsingle"])
        .says(1, &["is `SINGLE=2` and was `SINGLE=1`"]);

    project.write("k/a.hip", format!("{SOURCE}// An edit.\n"));
    project
        .run(&["prebuild", "--check"])
        .says(1, &[&stored(".features.single is stale")]);
    project
        .run(&["prebuild"])
        .says(0, &[&stored(".features.single is removed")]);
    assert!(
        !project.path(&stored(".features.single")).exists()
            && project.path("stored/notes.txt").exists()
    );
    project.run(&["prebuild", "--check"]).says(0, &[]);
}

#[test]
fn without_shortcuts_stored_output_serves_only_a_stub() {
    let mut project = need!(prebuilt_package());
    assert!(project.build(&[]).compiled().is_empty());
    project.set("HIPBUILD_SHORTCUTS", "none");
    assert!(!project.build(&[]).compiled().is_empty());

    project.set("DOCS_RS", "1");
    build_without_compiler(&project, &[]).says(0, &[]);
    rustc::assert_compiles(&project, USES_BINDINGS);
}

#[test]
fn a_stub_keeps_the_last_bindings_whatever_has_changed() {
    let mut project = need!(prebuilt_package());
    project
        .run(&["prebuild", "--bindings-only"])
        .says(0, &["users need a compiler again"]);
    assert!(!project.path(&stored("/a.hipfb")).exists());
    project.run(&["prebuild", "--check"]).says(0, &[]);
    let real = project.build(&[]);
    assert!(warnings(&real).is_empty() && !real.compiled().is_empty());

    project.set("DOCS_RS", "1");
    project.modules("gfx90a", &format!("{SETTINGS}\nprofile.dev.debug = true"));
    assert_eq!(
        warnings(&build_without_compiler(&project, &["--profile=dev"])).len(),
        1
    );
    rustc::assert_compiles(&project, USES_BINDINGS);
    project
        .run(&["prebuild", "--check"])
        .says(1, &["`debug` is `true`", "profile `dev`"]);

    // The bindings refer to the module of a source that is gone.
    fs::rename(project.path("k/a.hip"), project.path("k/b.hip")).unwrap();
    build_without_compiler(&project, &[]).says(0, &["last stored, though k/a.hip is gone"]);
    rustc::assert_compiles(&project, &format!("{USES_BINDINGS} pub use k::B;"));

    fs::remove_dir_all(project.path("stored")).unwrap();
    build_without_compiler(&project, &[]).says(0, &["the group `k` has no bindings"]);
    assert!(!rustc::check(&project, USES_BINDINGS).success);
}

#[test]
fn a_setting_that_the_build_script_could_not_use_is_refused() {
    let project = need!(prebuilt_package());
    let with =
        |tables: &str| project.modules("gfx90a", &format!("{SETTINGS}\ncompress = true\n{tables}"));
    let dependency = "[build-dependencies]\nours = { package = 'hip-build', version = '0.1', features = ['bindings'] }";
    for command in [&["prebuild"][..], &["prebuild", "--check"]] {
        let refused = with(dependency).run(command);
        refused.says(
            2,
            &["`compress` needs the Cargo feature `zstd`", "Cargo.toml:"],
        );
    }
    with("[build-dependencies]\nhip-build = '0.1'")
        .run(&["prebuild"])
        .says(2, &["`zstd`", "`bindings`"]);
    for tables in [
        format!("{dependency}\n[features]\ndefault = ['ours/zstd']"),
        "[build-dependencies]\nhip-build = { workspace = true, features = ['zstd'] }\n\
         [workspace.dependencies]\nhip-build = { version = '0.1', features = ['bindings'] }"
            .to_owned(),
    ] {
        with(&tables).run(&["prebuild"]).says(0, &[]);
        let report = build_without_compiler(&project, &[]).json();
        assert_eq!(report["groups"][0]["min_hip"], "6.2");
    }
}

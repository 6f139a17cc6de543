//! Prebuilt output: when it stands in for a build, and when it must not.

mod published;
mod stored_format;

use std::fs;

use crate::support::project::{Project, Run};
use crate::support::report::{assert_warns_once, warnings};
use crate::support::{files_below, rustc, toolchains};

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

/// Builds into an empty directory on a machine where no compiler can be run.
fn build_without_compiler(project: &Project, arguments: &[&str]) -> Run {
    let _ = fs::remove_dir_all(project.beside("out"));
    let mut command =
        project.command(&[&["build", "--json", "--out-dir=../out"], arguments].concat());
    Run::of(command.env("HIPBUILD_COMPILER", "no-such-clang"))
}

#[test]
fn stored_output_is_that_of_a_build_and_needs_no_compiler() {
    let mut project = need!(prebuilt_package());
    assert_eq!(warnings(&build_without_compiler(&project, &[])), [""; 0]);
    let from_store = project.outputs();
    project.run(&["verify", "../out/k/a.hipfb"]).says(0, &[]);
    project.run(&["prebuild", "--check"]).says(0, &[]);
    assert!(!project.build(&["--audit"]).compiled().is_empty());

    fs::remove_dir_all(project.beside("out")).unwrap();
    let compiled = project.set("HIPBUILD_PREBUILT", "0").build(&[]);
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
fn each_change_of_a_setting_is_named_and_other_targets_are_never_used() {
    let mut project = need!(prebuilt_package());
    for (arguments, change) in [
        (
            ["--targets", "gfx90a"],
            "`targets` is `gfx90a` and was `gfx90a gfx1201`",
        ),
        (
            ["--targets", "gfx90a gfx1200 gfx1201"],
            "`targets` is `gfx90a gfx1200 gfx1201`",
        ),
        (
            ["--collapse", "none"],
            "`collapse` is `none` and was not set",
        ),
        (["--wave-size", "64"], "`wave-size` is `64`"),
        (["--min-hip", "6.2"], "`min-hip` is `6.2`"),
        (
            ["--host", "x86_64-pc-windows-msvc"],
            "`host` is `x86_64-pc-windows-msvc`",
        ),
        (
            ["--host", "riscv64gc-unknown-linux-gnu"],
            "`host` is `riscv64gc",
        ),
    ] {
        build_without_compiler(&project, &arguments).says(1, &[change]);
    }
    for key in [
        "compress = true",
        "debug = true",
        "opt-level = 1",
        "std = 'c++20'",
        "defines = 'A'",
        "flags = '-ffast-math'",
        "force-include = 'shape.h'",
        "export = 'A'",
        "modules.k.headers = 'hip'",
        "modules.k.only = 'gfx90a'",
        "modules.k.requires = 'mfma'",
        "modules.k.variants = true",
        "modules.k.files.'k/a.hip'.opt-level = 1",
    ] {
        project.modules("gfx90a gfx1201", &format!("{SETTINGS}\n{key}"));
        let name = key
            .trim_start_matches("modules.k.")
            .split([' ', '.'])
            .next()
            .unwrap();
        project
            .run(&["prebuild", "--check"])
            .says(1, &[&format!("prebuilt output: `{name}")]);
    }
    project
        .set("HIPBUILD_FLAGS", "-DA")
        .modules("gfx90a gfx1201", SETTINGS);
    build_without_compiler(&project, &[]).says(1, &["`HIPBUILD_FLAGS` is `-DA`"]);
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

    let manifest = fs::read_to_string(project.path("Cargo.toml")).unwrap();
    project.write("Cargo.toml", manifest.replace("'SINGLE'", "'SINGLE=2'"));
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
fn a_stub_gets_the_stored_bindings_unless_they_are_stale() {
    let mut project = need!(prebuilt_package());
    project
        .run(&["prebuild", "--bindings-only"])
        .says(0, &["users need a compiler again"]);
    assert!(!project.path(&stored("/a.hipfb")).exists());
    project.run(&["prebuild", "--check"]).says(0, &[]);
    let real = project.build(&[]);
    assert!(warnings(&real).is_empty() && !real.compiled().is_empty());

    project.set("DOCS_RS", "1");
    build_without_compiler(&project, &[]).says(0, &[]);
    rustc::assert_compiles(&project, USES_BINDINGS);

    project.write("include/shape.h", "struct Shape {};");
    build_without_compiler(&project, &[]).says(0, &["the group `k` has no bindings"]);
    assert!(!rustc::check(&project, USES_BINDINGS).success);
}

#[test]
fn a_damaged_or_newer_record_is_a_clear_error() {
    let project = need!(prebuilt_package());
    let record = fs::read_to_string(project.path("stored/record.txt")).unwrap();
    let without_header: Vec<_> = record
        .lines()
        .filter(|line| !line.contains("shape.h"))
        .collect();
    for damaged in [
        "",
        &record[..record.len() / 2],
        &without_header.join("\n"),
        &record.replace(" 32 ", " 64 "),
    ] {
        project.write("stored/record.txt", damaged);
        project
            .build(&[])
            .says(2, &["record.txt is damaged", "HIPBUILD_PREBUILT=0"]);
        project
            .run(&["prebuild", "--check"])
            .says(1, &["record.txt is damaged"]);
    }
    project.run(&["prebuild"]).says(0, &[]);
    assert_eq!(
        fs::read_to_string(project.path("stored/record.txt")).unwrap(),
        record
    );

    project.write(&stored("/a.hipfb"), "damaged");
    project.build(&[]).says(2, &["a.hipfb is damaged"]);
    fs::remove_file(project.path(&stored("/a.hipfb"))).unwrap();
    project
        .run(&["prebuild", "--check"])
        .says(1, &["a.hipfb is missing"]);

    project.write("stored/record.txt", record.replace("format 1", "format 2"));
    for command in ["build", "prebuild"] {
        project
            .run(&[command])
            .says(2, &["has format 2", "upgrade hip-build"]);
    }
}

#[test]
fn prebuild_says_what_it_cannot_store() {
    let project = Project::new(&need!(toolchains::clang22_builtin()));
    project
        .write("k/a.hip", "asm(\".incbin \\\"k/a.hip\\\"\");")
        .modules("gfx90a", "");
    project
        .run(&["prebuild"])
        .says(2, &["names no directory", "prebuilt = "]);
    project.modules("gfx90a", "prebuilt = 'stored'");
    project
        .run(&["prebuild"])
        .says(1, &["cannot be prebuilt", "#embed"]);

    project.write("k/a.hip", "__global__ void a() {}");
    let manifest = fs::read_to_string(project.path("Cargo.toml")).unwrap();
    project.write(
        "Cargo.toml",
        manifest.replace("publish = false", "include = ['/k']"),
    );
    project
        .run(&["prebuild"])
        .says(0, &["`cargo package` would leave out stored/"]);
}

#[test]
fn a_directory_that_has_the_users_files_loses_none_and_their_changes_count() {
    let project = Project::new(&need!(toolchains::clang22_builtin()));
    project
        .write(
            "k/a.hip",
            "#define NAME \"value.h\"\n#include NAME\n__global__ void a() {}",
        )
        .write("stored/value.h", "")
        .write("stored/.gitattributes", "mine")
        .write("stored/record.txt", "mine")
        .modules("gfx90a", "prebuilt = 'stored'\ninclude = 'stored'");
    project
        .run(&["prebuild"])
        .says(2, &["record.txt is not a record of `prebuild`"]);
    fs::remove_file(project.path("stored/record.txt")).unwrap();
    project.run(&["prebuild"]).says(0, &[]);
    assert_eq!(
        fs::read(project.path("stored/.gitattributes")).unwrap(),
        b"mine"
    );
    project
        .run(&["prebuild", "--bindings-only"])
        .says(2, &["no group has bindings"]);

    project.write("k/value.h", "");
    project
        .run(&["prebuild", "--check"])
        .says(1, &["k/value.h is new"]);
    project.write("stored/value.h", "// An edit.");
    project
        .run(&["prebuild", "--check"])
        .says(1, &["stored/value.h changed"]);
}

#[test]
fn a_file_that_the_linker_finds_counts_for_a_shared_library() {
    let mut project = Project::new(&need!(toolchains::clang22_hip64()));
    project.set("HIPBUILD_LIB_DIR", need!(toolchains::runtime()));
    project
        .write("ops.cu", "extern \"C\" int one() { return 1; }")
        .write("own libs/libmine.a", "/* A linker script. */")
        .manifest(
            "targets = 'gfx90a'\nprebuilt = 'stored'\n\
             libraries.ops = { sources = 'ops.cu', kind = 'shared', link-flags = ['-Lown libs', '-lmine'] }",
        );
    project.run(&["prebuild"]).says(
        0,
        &["which is of HIP 6.3, but the code of `ops` is for HIP 6.4"],
    );
    project.run(&["prebuild", "--check"]).says(0, &[]);
    project.write("own libs/libmine.a", "/* Another. */");
    project
        .run(&["prebuild", "--check"])
        .says(1, &["own libs/libmine.a changed"]);
}

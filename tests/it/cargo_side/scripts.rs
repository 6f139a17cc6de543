//! Build scripts that do more than call `hip_build::build()`, and what the command makes of them.

use crate::support::cargo::{Downstream, Outcome, artifacts};
use crate::support::project::{Project, kernel};
use crate::support::report::warnings;
use crate::support::toolchains;

#[test]
fn cargo_is_not_asked_to_run_a_plain_script_or_under_no_build_script() {
    let mut project = Project::new(&need!(toolchains::clang22_builtin()));
    project.set("CARGO", "/no/such/cargo");
    project.write("k/a.hip", kernel("a")).modules("gfx90a", "");
    project.write(
        "build.rs",
        "//! Kernels.\nfn main() {\n    hip_build::build();\n}\n",
    );
    assert_eq!(warnings(&project.build(&[])), [""; 0]);

    project.write("build.rs", "fn main() { generate(); hip_build::build(); }");
    for command in [
        &["build"][..],
        &["plan"],
        &["prebuild"],
        &["compile-commands"],
        &["bindings", "-o=a.rs"],
    ] {
        project.run(command).says(1, &["cannot run `cargo check`"]);
    }
    assert_eq!(warnings(&project.build(&["--no-build-script"])), [""; 0]);
}

#[test]
fn verify_and_doctor_know_the_groups_and_targets_that_only_the_script_gives() {
    let toolchain = need!(toolchains::clang19_builtin());
    let tables = "[package.metadata.hip-build]\ntargets = 'gfx906'\nheaders = 'builtin'\nmodules.all.debug = false";
    let downstream = Downstream::new("scripted", tables);
    // A macro hides each kernel's name from any guess.
    downstream.write(
        "a.hip",
        "#define KERNEL(name) __global__ void name##_kernel() {}\nKERNEL(NAME)",
    );
    downstream.write(
        "build.rs",
        r#"fn main() {
            let mut build = hip_build::Build::from_metadata();
            build.targets(["gfx90a", "gfx1100"]).module("all").source("a.hip");
            build.module("matrix").source("a.hip").only(["gfx90a"]).opt_level(1);
            build.compile();
        }"#,
    );
    downstream.write("src/main.rs", "fn main() { println!(\"{:p}\", (scripted::all::A.bytes(), scripted::matrix::A.bytes()).0); std::hint::black_box(scripted::matrix::A.bytes()); }");
    let manifest = downstream.root.join("Cargo.toml");
    let package = format!("--manifest-path={}", manifest.display());
    let program = artifacts().join("scripted");
    let project = Project::new(&toolchain);
    let verify = || {
        project
            .write("empty", "")
            .run(&["verify", "--json", &package, program.to_str().unwrap()])
    };

    Outcome::ok(downstream.cargo(Some(&toolchain)).arg("build"));
    let report = verify().json();
    assert_eq!(report["targets"], serde_json::json!(["gfx90a", "gfx1100"]));
    assert!(report["files"].to_string().contains("matrix"), "{report}");
    project.run(&["doctor", &package]).says(0, &[]);
    project
        .run(&["plan", "--no-build-script", &package])
        .says(2, &["has no sources"]);

    // A variable that narrows a build does not narrow what is asked of it.
    Outcome::ok(
        downstream
            .cargo(Some(&toolchain))
            .arg("build")
            .env("HIPBUILD_TARGETS", "gfx90a"),
    );
    verify().says(1, &["gfx1100"]);
}

#[test]
fn a_second_compile_says_what_it_replaces_and_the_script_can_name_its_machine_settings() {
    let toolchain = need!(toolchains::clang19_builtin());
    let downstream = Downstream::new("twice", "");
    downstream.write("a.hip", &kernel("a"));
    let script = format!(
        r#"fn main() {{
            for name in ["first", "second"] {{
                let mut build = hip_build::Build::new();
                build.targets(["gfx90a"]).headers(hip_build::Headers::Builtin).module(name).source("a.hip");
                // No runtime is sought, since nothing is linked.
                build.link_runtime(true).cargo_metadata(false);
                build.compiler({:?}).jobs(1).cache_dir("cache").compile();
            }}
        }}"#,
        toolchain.compiler
    );
    downstream.write("build.rs", &script);
    let built = Outcome::ok(
        downstream
            .cargo(None)
            .env("HIPBUILD_LIB_DIR", "/none")
            .env_remove("HIPBUILD_CACHE_DIR")
            .arg("check"),
    );
    let count = built
        .stderr
        .matches("the second build replaces the outputs of the first")
        .count();
    assert_eq!(count, 1, "{}", built.stderr);
    assert!(downstream.root.join("cache").is_dir());

    downstream.write("build.rs", &script.replace("clang-19", "no-such-clang"));
    let failed = Outcome::of(downstream.cargo(None).arg("check"));
    assert!(
        !failed.success && failed.stderr.contains("no-such-clang"),
        "{}",
        failed.stderr
    );
}

#[test]
fn a_const_of_a_modules_bytes_compiles_for_docs_rs_and_is_no_fat_binary() {
    let mut project = Project::bare();
    project
        .set("DOCS_RS", "1")
        .write("k/a.hip", "")
        .modules("gfx90a", "");
    project.build(&[]).says(0, &[]);
    crate::support::rustc::run(
        &project,
        "const BYTES: &[u8] = k::A.bytes();\n\
         fn main() { assert!(BYTES.ends_with(b\"since DOCS_RS is set; unset it, and build again\") && k::A.try_bytes().is_err()); }",
    );
}

#[test]
fn a_package_for_rust_before_1_77_builds_and_can_fail() {
    let toolchain = need!(toolchains::clang19_builtin());
    let tables = "[package.metadata.hip-build]\ntargets = 'gfx90a'\nheaders = 'builtin'\nmodules.k.sources = 'a.hip'";
    let downstream = Downstream::new("old-rust", tables);
    downstream.edit(
        "Cargo.toml",
        "edition = '2024'",
        "edition = '2021'\nrust-version = '1.70'",
    );
    downstream.write("a.hip", "#warning seen");
    downstream.write(
        "src/lib.rs",
        "#![deny(unexpected_cfgs)]\nconst _: () = assert!(cfg!(hip_build = \"k\"));",
    );
    let check = || Outcome::of(downstream.cargo(Some(&toolchain)).arg("check"));
    let built = check();
    assert!(
        built.success && built.stderr.contains("seen"),
        "{}",
        built.stderr
    );

    // The crate itself would compile, so only the script can fail the build.
    downstream.write("src/lib.rs", "");
    downstream.write("a.hip", "int a = absent;");
    let script = "fn main() { hip_build::build(); eprintln!(\"went on\"); }";
    downstream.write("build.rs", script);
    let failed = check();
    let shown = &failed.stderr;
    assert!(
        !failed.success && shown.contains("exit status: 1"),
        "{shown}"
    );
    assert_eq!(shown.matches("undeclared identifier").count(), 1, "{shown}");
    assert!(
        !shown.contains("went on") && !shown.contains("cargo:"),
        "{shown}"
    );

    // Cargo names the script's program, which is no build script without Cargo's variables.
    let (_, named) = shown.split_once("exit successfully: `").unwrap();
    let (program, _) = named.split_once('`').unwrap();
    let mut alone = std::process::Command::new(program);
    let output = alone
        .env_clear()
        .current_dir(&downstream.root)
        .output()
        .unwrap();
    let shown = String::from_utf8_lossy(&output.stderr);
    assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0));
    assert!(
        shown.starts_with("error: ") && !shown.contains("went on"),
        "{shown}"
    );
}

//! The example `launch`, published with prebuilt output and built from its `.crate` file.

use std::fs;
use std::process::Command;

use crate::support::cargo::{Outcome, artifacts, cargo, lock_file};
use crate::support::project::Project;
use crate::support::{files_below, repository, run, toolchains};

/// The example as a package of its own, whose block size is in a header.
fn example() -> Option<Project> {
    let project = Project::new(&toolchains::clang22_builtin()?);
    let example = repository().join("examples/launch");
    for file in files_below(&example) {
        let name = file.strip_prefix(&example).unwrap().to_str().unwrap();
        let text = fs::read_to_string(&file).unwrap();
        let text = text
            .replace(
                "name = \"launch\"",
                "name = \"published\"\nversion = \"1.0.0\"",
            )
            .replace("edition.workspace = true", "edition = \"2024\"")
            .replace(
                "license.workspace = true\npublish.workspace = true",
                "license = \"MIT\"",
            )
            .replace("[lints]\nworkspace = true", "")
            .replace("path = \"../..\"", "version = \"0.1\"")
            .replace("headers = ", "prebuilt = \"prebuilt\"\nheaders = ")
            .replace("constexpr unsigned BLOCK = 256;", "#include \"block.h\"");
        project.write(name, text);
    }
    project.write("kernels/block.h", "constexpr unsigned BLOCK = 256;\n");
    // This stands in for the registry, and for the settings of the examples.
    let configuration =
        fs::read_to_string(repository().join("examples/.cargo/config.toml")).unwrap();
    let patch = format!(
        "[patch.crates-io]\nhip-build.path = '{}'",
        repository().display()
    );
    project.write("../.cargo/config.toml", format!("{configuration}\n{patch}"));
    project.write("Cargo.lock", lock_file());
    Some(project)
}

#[test]
fn a_published_crate_builds_and_runs_with_no_compiler() {
    let project = need!(example());
    project.run(&["prebuild"]).says(0, &[]);
    let target = project.beside("target");
    let mut package = cargo(&project.path(""), None);
    Outcome::ok(
        package
            .args(["package", "--no-verify", "--target-dir"])
            .arg(&target),
    );
    let mut tar = Command::new("tar");
    run(tar
        .arg("-xmf")
        .arg(target.join("package/published-1.0.0.crate"))
        .current_dir(project.beside("")));

    let unpacked = project.beside("published-1.0.0");
    let without_compiler = |command: &str| {
        let mut cargo = cargo(&unpacked, None);
        cargo.env("HIPBUILD_COMPILER", "no-such-clang").arg(command);
        cargo
    };
    let built = Outcome::ok(&mut without_compiler("build"));
    assert!(!built.stderr.contains("warning"), "{}", built.stderr);
    assert!(!Outcome::ok(&mut without_compiler("build")).did_work());
    #[cfg(target_arch = "x86_64")]
    {
        let machine =
            simulator::Machine::new(&need!(crate::support::runtimes::hip_6_4()), "gfx1201");
        let output = machine
            .unwrap()
            .run(&artifacts().join("published"), &[])
            .unwrap();
        assert_eq!(output.stdout, b"The GPU computed 1000 squares correctly\n");
    }
    Outcome::ok(without_compiler("build").env("DOCS_RS", "1"));

    let edit = "constexpr unsigned BLOCK = 128;\n";
    fs::write(unpacked.join("kernels/block.h"), edit).unwrap();
    let stale = Outcome::of(&mut without_compiler("build"));
    assert!(
        !stale.success && stale.stderr.contains("kernels/block.h changed"),
        "{}",
        stale.stderr
    );
    project.run(&["prebuild", "--check"]).says(0, &[]);
    project
        .write("kernels/block.h", edit)
        .run(&["prebuild", "--check"])
        .says(1, &["kernels/block.h changed"]);
}

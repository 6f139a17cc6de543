//! The example `launch`, published with prebuilt output and built from its `.crate` file.

use std::fs;
use std::process::Command;

use crate::support::cargo::{Outcome, cargo, lock_file, target_directory};
use crate::support::project::Project;
use crate::support::{files_below, repository, run, toolchains};

const SETTINGS: &str =
    "prebuilt = 'prebuilt'\nprofile.dev = { targets = 'gfx1201', opt-level = 1 }";

/// The example as a package of its own, beside HIP 7.2. Its block size is in a header, and its `dev`
/// profile has other code for fewer GPUs.
fn example() -> Option<Project> {
    let project = Project::new(&toolchains::clang22_hip7()?);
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
            .replace("path = \"../../hip-launch\"", "version = \"0.1\"")
            .replace("path = \"../memory\"", "version = \"0.0.0\"")
            .replace("headers = \"builtin\"", SETTINGS)
            .replace("constexpr unsigned BLOCK = 256;", "#include \"block.h\"");
        project.write(name, text);
    }
    project.write("kernels/block.h", "constexpr unsigned BLOCK = 256;\n");
    // This stands in for the registry, and for the settings of the examples.
    let configuration =
        fs::read_to_string(repository().join("examples/.cargo/config.toml")).unwrap();
    let patch = format!(
        "[patch.crates-io]\nhip-build.path = '{0}'\nhip-launch.path = '{0}/hip-launch'\n\
         memory.path = '{0}/examples/memory'",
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
    let in_profile = |profile: &str, gpus: &str| {
        let mut build = without_compiler("build");
        build
            .args(["--profile", profile])
            .env("HIPBUILD_TARGETS", gpus);
        build
    };
    for (profile, directory, gpus) in [
        ("dev", "debug", ""),
        ("release", "release", "gfx1030 gfx1201"),
    ] {
        let built = Outcome::ok(&mut in_profile(profile, gpus));
        assert!(!built.stderr.contains("warning"), "{}", built.stderr);
        assert!(!Outcome::ok(&mut in_profile(profile, gpus)).did_work());
        #[cfg(target_arch = "x86_64")]
        {
            let runtime = need!(crate::support::runtimes::hip_6_3());
            let machine = simulator::Machine::new(&runtime, "gfx1201").unwrap();
            let program = target_directory().join(directory).join("published");
            let output = machine.run(&program, &[]).unwrap();
            assert_eq!(output.stdout, b"The GPU computed 1000 squares correctly\n");
        }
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

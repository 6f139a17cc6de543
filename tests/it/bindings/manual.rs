//! The code in the manual's pages on bindings: it is run, compiled, or a part of an example.

use std::path::Path;
use std::process::Command;

use crate::support::cargo::{Outcome, cargo, lock_file, target_directory};
use crate::support::manual::{assert_is_from, blocks, read};
use crate::support::project::Project;
use crate::support::report::warnings;
use crate::support::{repository, rustc, toolchains};

#[test]
fn the_readme_shows_the_example_launch() {
    let manifest = blocks("README.md", "toml")[0].replace("../hip-build", "../..");
    for table in manifest.split("\n\n") {
        assert_is_from(table, "examples/launch/Cargo.toml");
    }
    assert_is_from(
        &blocks("README.md", "cpp")[0],
        "examples/launch/kernels/squares.hip",
    );
    assert_is_from(
        &blocks("README.md", "rust")[0],
        "examples/launch/src/main.rs",
    );
}

#[test]
fn the_page_on_cuda_shows_the_example_vendors() {
    for (language, file) in [
        ("toml", "Cargo.toml"),
        ("rust", "build.rs"),
        ("cpp", "gpu/compat.h"),
    ] {
        let [snippet] = &blocks("docs/cuda.md", language)[..] else {
            panic!("the page has other {language} than this test knows");
        };
        let snippet = snippet.replace("../hip-build", "../..");
        assert_is_from(&snippet, &format!("examples/vendors/{file}"));
    }
}

#[test]
fn the_page_on_bindings_compiles() {
    let page = "docs/bindings.md";
    let project = Project::new(&need!(toolchains::clang22_builtin()));
    let tables = blocks(page, "toml").concat();
    project.manifest(&format!("targets = 'gfx90a'\n{tables}"));
    let [blur, matvec] = &blocks(page, "cpp")[..] else {
        panic!("{page} has other C++ than this test knows");
    };
    project
        .write("kernels/blur.hip", blur)
        .write("kernels/matvec.hip", matvec);
    assert_eq!(warnings(&project.build(&[])), [""; 0]);
    let main = "#[derive(Clone, Copy, Debug)] #[repr(transparent)] struct Half(u16);\n\
                fn main() { arguments(std::ptr::null(), std::ptr::null_mut()); choose(); }";
    rustc::run(&project, &(blocks(page, "rust").concat() + main));
}

#[test]
fn the_page_on_launching_shows_the_example_and_code_that_compiles() {
    let page = "docs/launching.md";
    let [with_launcher, without] = &blocks(page, "rust")[..] else {
        panic!("{page} has other Rust than this test knows");
    };
    for part in with_launcher.split("\n\n") {
        assert_is_from(part, "examples/dispatch/src/main.rs");
    }
    let project = super::module(&need!(toolchains::clang22_builtin()), "bindings = true", "");
    project.build(&["--targets=gfx90a"]).says(0, &[]);
    let sys = include_str!("../released_5d40069/stand_ins/cubecl_hip_sys.rs");
    rustc::assert_compiles(&project, &format!("mod sys {{ {sys} }}\n{without}"));
}

/// Runs a block of shell commands in a directory, as a reader with this build of the command would.
#[track_caller]
fn run_block(block: &str, directory: &Path, toolchain: &toolchains::Toolchain) -> Outcome {
    let command_directory = Path::new(env!("CARGO_BIN_EXE_cargo-hip-build"))
        .parent()
        .unwrap();
    let path = format!(
        "{}:{}",
        command_directory.display(),
        std::env::var("PATH").unwrap()
    );
    let mut shell = Command::new("bash");
    for (name, value) in cargo(directory, Some(toolchain)).get_envs() {
        match value {
            Some(value) => shell.env(name, value),
            None => shell.env_remove(name),
        };
    }
    shell
        .current_dir(directory)
        .env("PATH", path)
        .env("CHECKOUT", repository());
    Outcome::ok(
        shell
            .env("HIP_VISIBLE_DEVICES", "-1")
            .args(["-e", "-c", block]),
    )
}

#[test]
fn getting_started_leads_to_a_launch() {
    let page = "docs/getting-started.md";
    let toolchain = need!(toolchains::clang22_builtin());
    let [_install, create, add_binding, run, verify] = &blocks(page, "sh")[..] else {
        panic!("{page} has other commands than this test knows");
    };
    let folder = tempfile::tempdir().unwrap();
    let package = folder.path().join("saxpy");
    run_block(create, folder.path(), &toolchain);
    let kernel = std::fs::read_to_string(package.join("kernels/saxpy.hip")).unwrap();
    assert!(kernel.contains(&blocks(page, "cpp")[0]), "{kernel}");

    // With the examples' versions and their target directory, no dependency is compiled again.
    std::fs::write(package.join("Cargo.lock"), lock_file()).unwrap();
    std::os::unix::fs::symlink(target_directory(), package.join("target")).unwrap();
    run_block(add_binding, &package, &toolchain);
    std::fs::write(package.join("src/main.rs"), &blocks(page, "rust")[0]).unwrap();
    let ran = run_block(run, &package, &toolchain);
    assert!(ran.stdout.starts_with("No AMD GPU"), "{}", ran.stdout);
    assert!(!ran.stderr.contains("warning"), "{}", ran.stderr);
    run_block(verify, &package, &toolchain);

    #[cfg(target_arch = "x86_64")]
    {
        let runtime = need!(crate::support::runtimes::hip_7_2());
        let machine = simulator::Machine::new(&runtime, "gfx1100").unwrap();
        let output = machine
            .run(&package.join("target/debug/saxpy"), &[])
            .unwrap();
        let printed = String::from_utf8(output.stdout).unwrap();
        assert!(
            read(page).contains(&format!("prints `{}`", printed.trim())),
            "{printed}"
        );
    }
}

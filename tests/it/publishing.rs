//! hip-build and hip-launch as their users get them: from `cargo package`'s output and from a git URL, made from the
//! working tree.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use crate::support::cargo::{artifacts, cargo, lock_file};
use crate::support::project::Project;
use crate::support::toolchains::{Toolchain, clang22_builtin, program};
use crate::support::{repository, run};

const MAIN: &str = r#"include!(concat!(env!("OUT_DIR"), "/hip_build.rs"));
fn main() {
    let image: &hip_launch::Image = kernels::SAXPY.select("gfx1201").unwrap();
    println!("{} {}", image.target(), image.wave_size());
}"#;

/// An empty directory whose path is the same in every run, so that Cargo keeps one copy of what it
/// builds from there.
fn fresh(name: &str) -> PathBuf {
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let _ = fs::remove_dir_all(&directory);
    fs::create_dir_all(&directory).unwrap();
    directory
}

/// The unpacked `.crate` file of one of the two crates.
fn package(name: &str) -> PathBuf {
    static DIRECTORY: OnceLock<PathBuf> = OnceLock::new();
    let with_version = |name| format!("{name}-{}", env!("CARGO_PKG_VERSION"));
    let directory = DIRECTORY.get_or_init(|| {
        // Cargo looks for no workspace above a `target/package`.
        let target = fresh("published").join("target");
        for name in ["hip-build", "hip-launch"] {
            let words = [
                "package",
                "--package",
                name,
                "--allow-dirty",
                "--no-verify",
                "--target-dir",
            ];
            run(cargo(repository(), None).args(words).arg(&target));
            // With the archive's fixed time stamps, Cargo would take an earlier run's build for fresh.
            run(Command::new("tar")
                .args(["-xmf", &format!("{}.crate", with_version(name))])
                .current_dir(target.join("package")));
        }
        target.join("package")
    });
    directory.join(with_version(name))
}

/// The URL of a repository whose one commit is the working tree.
fn git_url() -> Option<&'static str> {
    static URL: OnceLock<String> = OnceLock::new();
    let program = program("git")?;
    Some(URL.get_or_init(|| {
        let directory = fresh("hip-build.git");
        let git = |line: &str| {
            let mut command = Command::new(&program);
            // With a fixed author and date, the same files give the same commit, which Cargo has
            // built already.
            for role in ["AUTHOR", "COMMITTER"] {
                let identity = [
                    ("NAME", "test"),
                    ("EMAIL", "test@example.com"),
                    ("DATE", "2025-01-01T00:00:00Z"),
                ];
                command.envs(identity.map(|(key, value)| (format!("GIT_{role}_{key}"), value)));
            }
            command
                .env("GIT_DIR", &directory)
                .env("GIT_INDEX_FILE", directory.join("index"))
                .env_remove("GIT_WORK_TREE");
            run(command.args(line.split(' ')).current_dir(repository()));
        };
        git("init --bare");
        git("--work-tree=. add --all");
        git("--work-tree=. commit --no-gpg-sign --no-verify --message=Snapshot");
        format!("file://{}", directory.display())
    }))
}

/// A program outside the checkout, set up by `init` with these further arguments.
fn program_with(toolchain: &Toolchain, name: &str, arguments: &[&str]) -> Project {
    let project = Project::new(toolchain);
    project.write(
        "Cargo.toml",
        format!("[package]\nname = '{name}'\nversion = '1.0.0'\nedition = '2024'\n"),
    );
    project
        .write("Cargo.lock", lock_file())
        .write("src/main.rs", MAIN);
    project
        .run(
            &[
                &["init", "--headers=builtin", "--targets=gfx90a,gfx1201"],
                arguments,
            ]
            .concat(),
        )
        .says(0, &[]);
    project
}

#[track_caller]
fn runs_and_verifies(project: &Project, toolchain: &Toolchain, name: &str) {
    assert_eq!(
        run(cargo(&project.path(""), Some(toolchain)).arg("run")),
        "gfx12-generic 32\n"
    );
    project
        .run(&["verify", artifacts().join(name).to_str().unwrap()])
        .says(0, &[]);
}

#[test]
fn a_crate_builds_with_the_package_and_survives_its_own() {
    let toolchain = need!(clang22_builtin());
    let project = program_with(&toolchain, "from-package", &["--launch"]);
    let patch = format!(
        "[patch.crates-io]\nhip-build.path = '{}'\nhip-launch.path = '{}'\n",
        package("hip-build").display(),
        package("hip-launch").display()
    );
    project.write("../.cargo/config.toml", patch);
    runs_and_verifies(&project, &toolchain, "from-package");

    // Cargo builds the crate once more, from the archive with its rewritten manifest.
    fs::remove_file(artifacts().join("from-package")).unwrap();
    run(cargo(&project.path(""), Some(&toolchain)).args(["package", "--allow-dirty"]));
    let unpacked = artifacts()
        .with_file_name("package")
        .join("from-package-1.0.0");
    let words = ["verify", "--manifest-path", unpacked.to_str().unwrap()];
    project
        .run(
            &[
                &words[..],
                &[artifacts().join("from-package").to_str().unwrap()],
            ]
            .concat(),
        )
        .says(0, &[]);
}

#[test]
fn a_crate_builds_with_a_git_url() {
    let toolchain = need!(clang22_builtin());
    let project = program_with(
        &toolchain,
        "from-git",
        &["--launch", "--git", need!(git_url())],
    );
    runs_and_verifies(&project, &toolchain, "from-git");
}

#[test]
fn the_command_installs_from_both() {
    let toolchain = need!(clang22_builtin());
    for source in [
        &["--path", package("hip-build").to_str().unwrap()][..],
        &["hip-build", "--git", need!(git_url())],
    ] {
        let project = program_with(&toolchain, "installed", &[]);
        let (directory, root) = (project.path(""), project.beside("root"));
        run(cargo(&directory, None)
            .args(["install", "--debug", "--features", "cli", "--root"])
            .arg(&root)
            .args(source));

        let others = std::env::split_paths(&std::env::var_os("PATH").unwrap()).collect::<Vec<_>>();
        let path = std::env::join_paths([root.join("bin")].into_iter().chain(others)).unwrap();
        // Cargo would prefer a command that is installed in its own home.
        let mut command = cargo(&directory, Some(&toolchain));
        let files = run(command
            .env("PATH", path)
            .env("CARGO_HOME", &root)
            .args(["hip-build", "build"]));
        assert!(files.contains("saxpy.hipfb"), "{files}");
    }
}

#[test]
fn the_xtask_that_init_writes_is_the_command() {
    let toolchain = need!(clang22_builtin());
    let project = program_with(
        &toolchain,
        "with-xtask",
        &["--xtask", "--path", package("hip-build").to_str().unwrap()],
    );
    let plan = run(cargo(&project.path(""), Some(&toolchain)).args(["xtask", "plan"]));
    assert!(
        plan.contains("saxpy") && plan.contains("gfx12-generic"),
        "{plan}"
    );
}

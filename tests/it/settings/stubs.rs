//! `required-features`: a group that is off needs no toolchain, no targets and no files.

use super::{plan, with_files};
use crate::support::project::Project;

fn gated(feature: &str) -> Project {
    let project = with_files(&["k/a.hip"]);
    project.manifest(&format!(
        "modules.k = {{ sources = 'k', required-features = ['{feature}'] }}\n[features]\ndefault \
         = ['gpu']\ngpu = ['amd-gpu', 'dep:hidden']\namd-gpu = []\n[dependencies]\nhidden = {{ \
         optional = true }}\nshown = {{ optional = true }}\nalways = {{ optional = false }}"
    ));
    project
}

#[test]
fn the_command_follows_cargos_feature_flags() {
    let project = gated("amd-gpu");
    let is_on = |args: &[&str]| {
        plan(&project, &[args, &["--targets=gfx90a"]].concat()).json()["groups"][0]["stub"]
            .is_null()
    };
    assert!(is_on(&[]));
    assert!(!is_on(&["--no-default-features", "--features", "shown"]));
    assert!(is_on(&["--no-default-features", "--features", "shown,gpu"]));
    assert!(is_on(&["--no-default-features", "--all-features"]));
}

#[test]
fn a_group_that_is_off_builds_with_nothing_installed() {
    let mut project = gated("amd-gpu");
    project
        .set("HIPBUILD_COMPILER", "/no/such/clang")
        .set("PATH", "");
    let output = project.builder().try_compile().unwrap();
    assert_eq!(output.files(), [project.beside("out/hip_build.rs")]);
    assert_eq!(
        output.plan().groups()[0].stub_reason(),
        Some("the Cargo feature `amd-gpu` is off")
    );
    std::fs::remove_dir_all(project.path("k")).unwrap();
    project.builder().try_compile().unwrap();

    project
        .set("CARGO_FEATURE_AMD_GPU", "1")
        .write("k/a.hip", "");
    let error = project
        .builder()
        .targets(["gfx90a"])
        .try_compile()
        .unwrap_err();
    assert_eq!(error.kind(), hip_build::ErrorKind::Toolchain);
}

#[test]
fn a_feature_that_can_never_be_on_is_an_error() {
    plan(&gated("amd_gpu"), &[]).says(
        2,
        &["unknown Cargo feature `amd_gpu`", "did you mean `amd-gpu`?"],
    );
    for name in ["hidden", "always"] {
        plan(&gated(name), &[]).says(2, &[&format!("unknown Cargo feature `{name}`")]);
    }
}

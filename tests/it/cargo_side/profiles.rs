//! Tables for custom profiles of Cargo's.

use super::{NAMED_BY_MACRO, kernels_in};
use crate::support::project::Project;
use crate::support::toolchains;

const TABLES: &str = "profile.release.defines.VALUE = 'release'\nprofile.dev.defines.VALUE = 'dev'\n\
                      profile.ship.defines.VALUE = 'ship'\nprofile.archive.defines.VALUE = 'archive'\n\
                      [profile.ship]\ninherits = 'release'\n[profile.small]\ninherits = 'ship'\n\
                      [profile.archive]\ninherits = 'small'\n[profile.quick]\ninherits = 'test'";

fn package() -> Option<Project> {
    let project = Project::new(&toolchains::clang22_builtin()?);
    project
        .write("k/a.hip", NAMED_BY_MACRO)
        .modules("gfx90a", TABLES);
    Some(project)
}

#[test]
fn a_custom_profile_has_its_own_table_and_otherwise_that_of_its_parent() {
    let project = need!(package());
    project.write(".cargo/config.toml", "profile.local.inherits = 'ship'");
    for (profile, value) in [
        ("ship", "ship"),
        ("small", "ship"),
        ("archive", "archive"),
        ("local", "ship"),
        ("quick", "dev"),
        ("bench", "release"),
    ] {
        project.build(&["--profile", profile]).says(0, &[]);
        assert_eq!(
            kernels_in(&project, "a"),
            [format!("gfx90a is_{value}")],
            "{profile}"
        );
    }
    project.build(&["--profile=shipp"]).says(
        2,
        &["the profile `shipp` does not go back", "[profile.shipp]"],
    );
}

#[test]
fn a_build_script_knows_its_custom_profile_by_its_directory() {
    let mut project = need!(package());
    project
        .set("TARGET", "x86_64-unknown-linux-gnu")
        .set("HOST", "x86_64-unknown-linux-gnu");
    project.set("CARGO_PKG_NAME", "sample");
    // The last is declared where no script can see it, as with `cargo --config`.
    for (directory, of_cargo, value) in [
        ("small", "release", "ship"),
        ("debug", "debug", "dev"),
        ("unseen", "debug", "dev"),
    ] {
        let out_dir = project.beside(&format!(
            "target/{directory}/build/sample-0123456789abcdef/out"
        ));
        project.set("OUT_DIR", out_dir).set("PROFILE", of_cargo);
        project.builder().try_compile().unwrap();
        assert_eq!(
            kernels_in(&project, "a"),
            [format!("gfx90a is_{value}")],
            "{directory}"
        );
    }
}

#[test]
fn a_table_that_would_never_count_is_an_error() {
    let plan = |settings: &str| {
        let project = Project::bare();
        project.write("k/a.hip", "").modules("gfx90a", settings);
        project.run(&["plan", "--unchecked"])
    };
    plan("profile.relaese.debug = true").says(2, &["did you mean `release`?", "Cargo.toml:9"]);
    plan("profile.test.debug = true").says(2, &["write `dev`"]);
    plan("profile.dev2.debug = true\n[profile.dev2]\ninherits = 'dev'").says(0, &[]);
    // Only the package's users may declare it.
    plan("profile.dist.debug = true").says(0, &[]);

    // A published package has left the workspace that declared it.
    let published = Project::bare();
    published.write("k/a.hip", "").write("Cargo.toml.orig", "");
    published.modules("gfx90a", "profile.release-lto.debug = true");
    published.run(&["plan", "--unchecked"]).says(0, &[]);
}

#[test]
fn an_entry_for_a_custom_profile_stays_beside_the_others() {
    let mut project = need!(package());
    project.modules("gfx90a", &format!("prebuilt = 'stored'\n{TABLES}"));
    project.run(&["prebuild", "--profile=archive"]).says(0, &[]);
    project.run(&["prebuild"]).says(0, &[]);
    project.set("HIPBUILD_COMPILER", "no-such-clang");
    project.build(&["--profile=archive"]).says(0, &[]);
    assert_eq!(kernels_in(&project, "a"), ["gfx90a is_archive"]);
}

//! Settings that need a Cargo feature, in a build of this crate that has none.

use hip_build::Build;

/// Plans one module with the settings that `configure` adds, and returns the error if there is one.
fn error_with(configure: fn(&mut Build) -> &mut Build) -> Option<String> {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("a.hip"), "").unwrap();
    let mut build = Build::new();
    build
        .manifest_path(directory.path())
        .environment([("HIPBUILD_TARGETS", "gfx90a")])
        .module("k")
        .source("a.hip");
    let error = configure(&mut build).try_plan_unchecked().err()?;
    Some(error.to_string())
}

#[test]
fn each_setting_names_the_feature_that_it_needs() {
    for (error, feature) in [
        (error_with(|build| build.compress(true)), "zstd"),
        (error_with(|build| build.bindings(true)), "bindings"),
        (error_with(|build| build.export("TILE")), "bindings"),
    ] {
        let (error, fix) = (error.unwrap(), format!("features = [\"{feature}\"]"));
        assert!(error.contains(&fix) && error.contains(file!()), "{error}");
    }
    assert_eq!(
        error_with(|build| build.compress(false).bindings(false)),
        None
    );
}

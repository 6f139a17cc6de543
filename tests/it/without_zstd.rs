//! `compress` in a build of this crate that cannot compress.

#[test]
fn compress_names_the_feature_that_it_needs() {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("a.hip"), "").unwrap();
    let mut build = hip_build::Build::new();
    build
        .manifest_path(directory.path())
        .environment([("HIPBUILD_TARGETS", "gfx90a")])
        .module("k")
        .source("a.hip");
    let error = build
        .compress(true)
        .try_plan_unchecked()
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("features = [\"zstd\"]") && error.contains(file!()),
        "{error}"
    );
    build.compress(false).try_plan_unchecked().unwrap();
}

//! Reading what `build` says of its warnings, and of the shortcuts that its jobs took.

use serde_json::Value;

use super::project::Run;

/// The warnings of a build that must have succeeded.
#[track_caller]
pub(crate) fn warnings(build: &Run) -> Vec<String> {
    build.json()["warnings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|warning| warning.as_str().unwrap().to_owned())
        .collect()
}

/// Demands exactly one warning that has all of `parts`.
#[track_caller]
pub(crate) fn assert_warns_once(build: &Run, parts: &[&str]) {
    let all = warnings(build);
    let matching = all
        .iter()
        .filter(|warning| parts.iter().all(|part| warning.contains(part)));
    assert_eq!(matching.count(), 1, "{parts:?} in {all:#?}");
}

/// Demands a `note:` line with this text.
#[track_caller]
pub(crate) fn assert_notes(build: &Run, text: &str) {
    let is_there = build
        .stderr
        .lines()
        .any(|line| line.contains("note: ") && line.contains(text));
    assert!(is_there, "no note with {text:?} in:\n{}", build.stderr);
}

/// The entries of the jobs that a successful build ran.
#[track_caller]
pub(crate) fn jobs(build: &Run) -> Vec<Value> {
    build.json()["compiled"].as_array().unwrap().clone()
}

/// Whether a job ran by the direct front end, with a precompiled header.
pub(crate) fn took_shortcuts(job: &Value) -> bool {
    job["route"] == "frontend" && !job["pch"].as_array().unwrap().is_empty()
}

/// Demands this many jobs, each by the direct front end and with a precompiled header.
#[track_caller]
pub(crate) fn assert_took_shortcuts(build: &Run, count: usize) {
    let jobs = jobs(build);
    assert!(
        jobs.len() == count && jobs.iter().all(took_shortcuts),
        "{jobs:#?}\n{}",
        build.stderr
    );
}

/// Demands this many jobs, each by the driver and without a precompiled header.
#[track_caller]
pub(crate) fn assert_took_no_shortcut(build: &Run, count: usize) {
    let jobs = jobs(build);
    let are_plain = jobs
        .iter()
        .all(|job| job["route"] == "driver" && job["pch"].as_array().unwrap().is_empty());
    assert!(
        jobs.len() == count && are_plain,
        "{jobs:#?}\n{}",
        build.stderr
    );
}

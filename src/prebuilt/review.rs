//! Whether an entry still serves those for whom it was made.
//!
//! A run of `prebuild` is for one host and one choice of features. The other entries are held against
//! what the manifest says today for theirs. What a build script would say for them is not known.

use super::coverage;
use super::entry::Entry;
use super::wanted::{Wanted, tables_of};
use crate::config::{
    Config, FeatureRequest, Given, GroupConfig, Headers, Origin, Profile, Request,
};
use crate::plan::oldest_for_storing;
use crate::sys::Env;

/// What is wrong with an entry. Each text is a part of a sentence.
pub(super) enum Finding {
    /// No build can use it.
    Stale(String),
    /// It serves, but was made for a newer runtime than it needs to be.
    TooNew(String),
    /// It serves only a build that asks for less than the manifest does.
    Narrow(String),
}

/// The first change to the files of an entry, as far as this run can know them.
pub(super) fn change_of_files(entry: &Entry, config: &Config) -> Option<String> {
    if is_of_other_script_run(entry, config) {
        return entry
            .files
            .within_package()
            .first_change(&config.anchors, &[]);
    }
    entry.files.first_change(&config.anchors, &[])
}

/// Whether the build script has run for other features, another profile or another host than the entry's.
fn is_of_other_script_run(entry: &Entry, config: &Config) -> bool {
    let group = config.groups.iter().find(|group| group.name == entry.group);
    let host = config.host_or_this_machine();
    let is_for_host = entry
        .spec
        .code
        .get("host")
        .iter()
        .all(|it| it == host.triple());
    config.is_from_script && !(is_for_host && tables_of(config, group) == entry.tables)
}

/// Reviews an entry of the package that `request` names, and that has this `config` now.
pub(super) fn review(
    entry: &Entry,
    config: &Config,
    request: &Request,
    env: &Env,
) -> Option<Finding> {
    let is_unknown = is_of_other_script_run(entry, config);
    let named = entry.tables.split("profile.").skip(1);
    let named = named.map(|name| name.trim_end_matches('.'));
    for profile in named.chain([Profile::Release, Profile::Dev].map(Profile::name)) {
        let Ok(config) = Config::resolve(&request_for(entry, profile, request), env) else {
            continue;
        };
        // The package still has its features, which is all that can be said.
        if is_unknown {
            return None;
        }
        let Some(group) = config.groups.iter().find(|group| group.name == entry.group) else {
            break;
        };
        let lists = config.targets.iter();
        let targets: Vec<_> = lists
            .flat_map(|listed| listed.list.value.targets())
            .cloned()
            .collect();
        let wanted = Wanted::new(&config, group, &targets, env);
        if wanted.tables() == entry.tables {
            return finding_for(entry, &wanted);
        }
    }
    Some(Finding::Stale(
        "the manifest no longer has its group, its features or its profile".into(),
    ))
}

/// The request with which an entry was made, if that had this profile.
fn request_for(entry: &Entry, profile: &str, request: &Request) -> Request {
    let mut names = Vec::new();
    for name in entry.features() {
        names.push(Given {
            value: name.to_owned(),
            origin: Origin::Place(format!("the prebuilt {}", entry.directory)),
        });
    }
    Request {
        features: Some(FeatureRequest {
            names,
            all: false,
            default: false,
        }),
        profile: Some(profile.to_owned()),
        triple: entry.spec.code.get("host").first().cloned(),
        // Other features may be what turns the group on, or gives it its targets.
        allows_gaps: true,
        ..request.clone()
    }
}

fn finding_for(entry: &Entry, wanted: &Wanted<'_>) -> Option<Finding> {
    let stored = entry.spec.code_of_package();
    let changes = wanted.spec.code_of_package().changes_since(&stored);
    if let Some(change) = changes.into_iter().next() {
        return Some(Finding::Stale(change));
    }
    if let Some(reason) = needless_min_hip(entry, wanted.group) {
        return Some(Finding::TooNew(reason));
    }
    let result = coverage::check(entry, entry.code.as_ref()?, wanted);
    result.err().map(Finding::Narrow)
}

/// Says so if an entry needs a newer runtime than any setting asks for. One of format 1 may, since
/// it followed its author's headers.
fn needless_min_hip(entry: &Entry, group: &GroupConfig) -> Option<String> {
    let code = entry.code.as_ref()?;
    let follows_headers =
        entry.spec.coverage.get("min-hip").is_empty() && group.settings.headers == Headers::Hip;
    let targets: Vec<_> = code.served_targets().cloned().collect();
    let oldest = oldest_for_storing(group, &targets, code.hip_major);
    (follows_headers && code.min_hip > oldest).then(|| {
        format!(
            "it needs HIP {}, only because its author had that",
            code.min_hip
        )
    })
}

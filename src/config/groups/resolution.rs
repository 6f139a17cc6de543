//! From a group's merged settings to its `GroupConfig`: finding its files, parsing its flags, and
//! checking the settings that bear on each other.

use std::collections::BTreeSet;
use std::path::Path;

use super::group::{GroupConfig, GroupFlags, Stub};
use crate::config::flags::{GivenBy, UserFlags};
use crate::config::given::group_kind::GroupKind;
use crate::config::given::paths::join;
use crate::config::given::problems::Problems;
use crate::config::given::request::GroupRequest;
use crate::config::given::scope::Scope;
use crate::config::given::value::Given;
use crate::config::keys::choices::Headers;
use crate::config::keys::settings::Settings;
use crate::config::ranks::ranked_tables::RankedTables;
use crate::config::sources::list::{self, SourceList};
use crate::config::sources::names;
use crate::config::sources::{file_settings, gpu_settings};
use crate::path_text::PathText;

/// What a group is resolved with, beside its own settings.
pub(in crate::config) struct Surroundings<'a> {
    /// The directory at which paths start.
    pub(in crate::config) root: &'a Path,
    /// The tables that its settings were merged from.
    pub(in crate::config) ranked: &'a RankedTables<'a>,
    /// The arguments in `HIPBUILD_FLAGS`.
    pub(in crate::config) last_flags: &'a [Given<String>],
    pub(in crate::config) stub: Option<Stub>,
    /// Whether a build script may add the sources.
    pub(in crate::config) allows_gaps: bool,
    /// The tables for features and profiles that its settings came from.
    pub(in crate::config) conditions: BTreeSet<String>,
}

/// Makes the group that `request` names.
pub(in crate::config) fn resolve(
    request: &GroupRequest,
    mut settings: Settings,
    surroundings: Surroundings<'_>,
    problems: &mut Problems,
) -> GroupConfig {
    let Surroundings {
        root,
        ranked,
        last_flags,
        stub,
        allows_gaps,
        conditions,
    } = surroundings;
    let kind = if request.scope == Scope::Library {
        GroupKind::Library { rdc: settings.rdc }
    } else {
        GroupKind::Modules
    };
    check_headers(&request.name, kind, &settings, problems);
    settings.link_flags.check(problems);
    if !settings.is_shared {
        settings
            .link_flags
            .fit_static_library(settings.rdc, problems);
    }
    file_settings::check(&settings.files, problems);
    gpu_settings::check(&settings.gpus, problems);

    // Problems with the files of a stub are ignored. In a docs build, or a build without the
    // group's feature, those files may never have been generated.
    let mut ignored = Problems::default();
    let file_problems = if stub.is_some() || allows_gaps {
        &mut ignored
    } else {
        &mut *problems
    };
    let mut list = find_sources(request, &settings, ranked, root, file_problems);
    file_settings::apply(
        ranked,
        &request.file_flags,
        kind,
        settings.has_bindings(),
        &mut list.sources,
        root,
        file_problems,
    );
    check_include_directories(&settings, root, file_problems);
    let flags = GroupFlags {
        setting: UserFlags::parse(settings.flags.clone(), GivenBy::User, root, file_problems),
        of_gpus: gpu_settings::resolve(ranked, kind, root, file_problems),
        last: UserFlags::parse(last_flags.to_vec(), GivenBy::User, root, file_problems),
        ..GroupFlags::default()
    };

    flags.setting.check(kind.is_library(), problems);
    flags.last.check(kind.is_library(), problems);
    GroupConfig {
        name: request.name.value.clone(),
        kind,
        settings,
        flags,
        sources: list.sources,
        directories: list.directories,
        stub,
        conditions,
    }
}

/// Reports a library that is to be built with the built-in headers.
fn check_headers(
    name: &Given<String>,
    kind: GroupKind,
    settings: &Settings,
    problems: &mut Problems,
) {
    if kind.is_library() && settings.headers == Headers::Builtin {
        let cause = format!(
            "the library `{}` has host code, which the built-in headers cannot compile",
            name.value
        );
        let fix = "set `headers = \"hip\"` in this group, or make it a module";
        problems.add(&name.origin, &cause, fix);
    }
}

/// Lists the group's sources. If there are none and no other problem says why, reports that.
fn find_sources(
    request: &GroupRequest,
    settings: &Settings,
    ranked: &RankedTables<'_>,
    root: &Path,
    problems: &mut Problems,
) -> SourceList {
    let earlier_problems = problems.count();
    let list = list::list(ranked, settings.variants, request.scope, root, problems);
    if list.sources.is_empty() && problems.count() == earlier_problems {
        let cause = format!("the group `{}` has no sources", request.name.value);
        let fix = "name files, directories or patterns in its `sources`, and check its `exclude`";
        problems.add(&request.name.origin, &cause, fix);
    }
    list
}

fn check_include_directories(settings: &Settings, root: &Path, problems: &mut Problems) {
    for directory in &settings.include {
        if !join(root, &directory.value).is_dir() {
            let cause = format!("the include directory `{}` does not exist", directory.value);
            let fix = format!("paths start at {}", root.native());
            problems.add(&directory.origin, &cause, &fix);
        }
    }
}

/// Checks that the groups' names are fit for files, linkers and Rust, and stay distinct there.
pub(in crate::config) fn check_names(groups: &[GroupRequest], problems: &mut Problems) {
    for (index, group) in groups.iter().enumerate() {
        check_name(&group.name, &groups[..index], problems);
    }
}

fn check_name(name: &Given<String>, earlier_groups: &[GroupRequest], problems: &mut Problems) {
    if !is_valid_name(&name.value) {
        let cause = format!("{:?} cannot be the name of a group", name.value);
        problems.add(
            &name.origin,
            &cause,
            "use ASCII letters, digits, `_` and `-`",
        );
        return;
    }
    if names::is_device_of_windows(&name.value) {
        let cause = format!("`{}` cannot be the name of a group", name.value);
        problems.add(&name.origin, &cause, names::WHY_NO_DEVICE);
        return;
    }
    let module = names::rust_module(&name.value);
    if module == names::TYPES_MODULE {
        let cause = format!("`{module}` is the module of the generated types");
        problems.add(&name.origin, &cause, "rename the group");
        return;
    }
    let clashing = earlier_groups
        .iter()
        .find(|other| names::rust_module(&other.name.value) == module);
    if let Some(other) = clashing {
        let cause = format!(
            "the groups `{}` and `{}` would both be `{module}` in Rust",
            other.name.value, name.value
        );
        problems.add(&name.origin, &cause, "rename one");
    }
}

fn is_valid_name(name: &str) -> bool {
    let has_only_plain_characters = name
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-');
    has_only_plain_characters && !name.is_empty() && !name.starts_with('-')
}

//! Deciding for each group whether it is stored, a stub or compiled, and by which toolchain.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use super::group::{Decision, Origin};
use crate::account::GroupInputs;
use crate::compile::{GroupEnvironment, complete_flags, write_own_headers};
use crate::config::{Config, GroupConfig, Headers, Request, Stub, built_targets};
use crate::emit;
use crate::error::{Problem, Result};
use crate::plan::Planner;
use crate::prebuilt::{Lookup, Prebuilt, StoredBindings, StoredGroup, Wanted, miss};
use crate::target::Target;
use crate::toolchain::{Prober, Requirements, Toolchain, choose, is_absent, system_root};

/// What is decided about all groups.
pub(super) struct Decisions {
    /// The listed targets, with this machine's GPUs in place of `native`.
    pub(super) targets: Vec<Target>,
    pub(super) toolchains: BTreeMap<Headers, Toolchain>,
    /// By the names of the groups.
    pub(super) groups: HashMap<String, Decision>,
    pub(super) warnings: Vec<String>,
}

/// What the package's prebuilt directory has for one group.
#[derive(Default)]
struct FromStore {
    output: Option<Box<StoredGroup>>,
    /// For a stub.
    bindings: Option<StoredBindings>,
    /// Why nothing that is stored serves it.
    miss: Option<String>,
    consulted: GroupInputs,
}

/// Decides about every group. The groups of `config` get what depends on this machine: the flags of
/// their toolchain, or a reason to be a stub.
///
/// `targets` is an error if `native` finds no GPU, which matters only if a group is compiled.
pub(super) fn decide(
    request: &Request,
    config: &mut Config,
    targets: Result<Vec<Target>>,
    prober: Prober<'_>,
    own_headers: &Path,
) -> Result<Decisions> {
    let mut from_store = settle_without_compiler(request, config, targets.as_deref().ok(), prober)?;
    let is_compiled =
        |group: &GroupConfig| group.stub.is_none() && from_store[&group.name].output.is_none();
    let compiled: Vec<_> = config
        .groups
        .iter()
        .filter(|group| is_compiled(group))
        .collect();
    let targets = if compiled.is_empty() {
        targets.unwrap_or_default()
    } else {
        write_own_headers(own_headers)?;
        targets?
    };
    let mut misses = Vec::new();
    for group in &compiled {
        misses.extend(
            from_store[&group.name]
                .miss
                .iter()
                .map(|reason| miss(group, reason)),
        );
    }
    let toolchains = choose_toolchains(&compiled, config, &targets, prober)
        .map_err(|error| error.preceded_by(&misses))?;

    let mut warnings: Vec<_> = misses.iter().map(Problem::to_string).collect();
    warnings.extend_from_slice(&config.warnings);
    for toolchain in toolchains.values() {
        warnings.extend(toolchain.warnings.iter().cloned());
    }
    let mut defaults = HashMap::new();
    for group in config.groups.iter_mut().filter(|group| is_compiled(group)) {
        let environment = GroupEnvironment {
            toolchain: &toolchains[&group.settings.headers],
            prober,
            root: &config.root,
            own_headers,
            host: config.host.as_ref(),
        };
        let of_group = complete_flags(group, environment)?;
        warnings.extend(of_group.warnings.iter().cloned());
        defaults.insert(group.name.clone(), of_group);
    }

    let mut planner = Planner::new(config, &targets);
    let mut groups = HashMap::new();
    for group in &config.groups {
        let found = from_store.remove(&group.name).unwrap_or_default();
        let toolchain = toolchains.get(&group.settings.headers);
        let (plan, origin) = if let Some(stored) = found.output {
            warnings.extend(stored.warnings());
            (stored.plan.clone(), Origin::Stored(stored))
        } else if let Some(defaults) = defaults.remove(&group.name) {
            (
                planner.plan(group, toolchain),
                Origin::Compile(Box::new(defaults)),
            )
        } else {
            let mut plan = planner.plan(group, toolchain);
            if let Some(bindings) = &found.bindings {
                bindings.add_lost_sources(&mut plan);
            }
            (plan, Origin::Stub(found.bindings))
        };
        let decision = Decision {
            origin,
            plan,
            consulted: found.consulted,
        };
        groups.insert(group.name.clone(), decision);
    }
    warnings.extend(planner.finish()?);
    Ok(Decisions {
        targets,
        toolchains,
        groups,
        warnings,
    })
}

/// Looks each group up in the prebuilt directory, and makes stubs of the optional ones that have
/// neither stored output nor a toolchain. `targets` are absent if they could not be found.
fn settle_without_compiler(
    request: &Request,
    config: &mut Config,
    targets: Option<&[Target]>,
    prober: Prober<'_>,
) -> Result<HashMap<String, FromStore>> {
    let machine = &config.machine;
    let uses_prebuilt = request.uses_prebuilt && machine.uses_prebuilt;
    let directory = config.prebuilt.as_deref().filter(|_| uses_prebuilt);
    let prebuilt = directory.map(Prebuilt::open).transpose()?;

    // Whoever asks for an audit or for plain compiles wants the compiler to run. A stub runs none,
    // and still gets its stored bindings below.
    let wants_compiles = machine.audits || !machine.takes_shortcuts();
    let mut by_group = HashMap::new();
    for group in &config.groups {
        let mut found = FromStore::default();
        if let Some(prebuilt) = prebuilt.as_ref().filter(|_| !wants_compiles) {
            let wanted = Wanted::new(config, group, targets.unwrap_or_default(), prober.env);
            found = look_up(prebuilt, wanted, targets.is_some(), prober)?;
        }
        by_group.insert(group.name.clone(), found);
    }
    for group in &mut config.groups {
        if group.settings.optional
            && group.stub.is_none()
            && by_group[&group.name].output.is_none()
            && is_absent(group.settings.headers, system_root(), prober)
        {
            let miss = by_group[&group.name].miss.clone();
            group.stub = Some(Stub::NoToolchain { miss });
        }
    }
    for group in &config.groups {
        if let Some(prebuilt) = &prebuilt
            && let Some(found) = by_group.get_mut(&group.name)
            && group.stub.is_some()
            && group.needs_types()
        {
            found.bindings =
                prebuilt.last_bindings(&Wanted::new(config, group, &[], prober.env))?;
        }
    }
    Ok(by_group)
}

/// The stored output of one group. None is sought for a stub, or unless the build `has_targets`.
fn look_up(
    prebuilt: &Prebuilt,
    mut wanted: Wanted<'_>,
    has_targets: bool,
    prober: Prober<'_>,
) -> Result<FromStore> {
    let mut found = FromStore {
        consulted: prebuilt.consulted_for(&wanted),
        ..FromStore::default()
    };
    if wanted.group.stub.is_some() || !has_targets {
        return Ok(found);
    }
    if wanted.group.kind.is_library() {
        wanted.runtime = installed_runtime(wanted.config, prober);
        // After an upgrade of ROCm, the library may no longer fit.
        let runtime = wanted.runtime.iter().map(|(path, _)| path.clone());
        found.consulted.consulted.extend(runtime);
    }
    match prebuilt.look_up(&wanted)? {
        Lookup::Found(stored) => found.output = Some(stored),
        Lookup::Missed(reason) => found.miss = Some(reason),
        Lookup::OnlyBindings => {}
    }
    Ok(found)
}

/// The runtime that a stored library would be linked with, and its major version.
fn installed_runtime(config: &Config, prober: Prober<'_>) -> Option<(PathBuf, u32)> {
    let path = emit::any_runtime(None, &config.host_or_this_machine(), prober).ok()?;
    let major = emit::major_version(&path)?;
    Some((path, major))
}

/// A toolchain for each kind of headers that one of the `compiled` groups has.
fn choose_toolchains(
    compiled: &[&GroupConfig],
    config: &Config,
    targets: &[Target],
    prober: Prober<'_>,
) -> Result<BTreeMap<Headers, Toolchain>> {
    let mut toolchains = BTreeMap::new();
    for headers in compiled.iter().map(|group| group.settings.headers) {
        if toolchains.contains_key(&headers) {
            continue;
        }
        let groups = compiled
            .iter()
            .copied()
            .filter(|group| group.settings.headers == headers);
        let choose_for = |targets: &[Target]| {
            let system = system_root();
            choose(
                Requirements {
                    headers,
                    targets,
                    system,
                },
                prober,
            )
        };
        let mut targets = built_targets(groups, targets);
        let mut toolchain = choose_for(&targets)?;
        // The toolchain that builds the most may owe that to optional targets.
        let count = targets.len();
        targets.retain(|target| !config.is_optional(target));
        if targets.len() < count
            && targets
                .iter()
                .any(|target| toolchain.lacks(target.processor()).is_some())
        {
            toolchain = choose_for(&targets)?;
        }
        toolchains.insert(headers, toolchain);
    }
    Ok(toolchains)
}

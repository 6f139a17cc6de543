//! All that is decided before the first compile: settings, toolchains and the plan.

use std::path::{Path, PathBuf};

use super::output_directory::OutputDirectory;
use super::target_directory;
use crate::compile::{
    CheckoutRoots, CompilerDefaults, Context, Goal, GroupEnvironment, GroupSetup, InputTracker,
    Observer, SourceId, Stores, TranslationUnit, complete_flags, write_own_headers,
};
use crate::config::{Config, GroupConfig, Headers, Request, Stub, built_targets, is_build_script};
use crate::error::Result;
use crate::plan::{GroupPlan, Image, Plan, Planner};
use crate::prebuilt::Prebuilt;
use crate::sorted::{Order, SortedMap};
use crate::sys::{Env, Memo};
use crate::target::Target;
use crate::toolchain::{Prober, Requirements, Toolchain, choose, is_absent, system_root};

/// A build that is ready to run.
pub(crate) struct PreparedBuild<'a> {
    pub(crate) env: &'a Env,
    /// The groups whose output is prebuilt are not among its groups.
    pub(crate) config: Config,
    /// The listed targets, with this machine's GPUs in place of `native`.
    pub(super) targets: Vec<Target>,
    pub(super) prebuilt: Prebuilt,
    pub(super) tells_cargo_to_link: bool,
    pub(crate) output: OutputDirectory,
    pub(crate) toolchains: SortedMap<Headers, Toolchain>,
    /// The plan before the source check, in which every source has all images of its group.
    pub(crate) plan: Plan,
    /// For each group that is compiled, by its name.
    defaults: SortedMap<String, CompilerDefaults>,
    tracker: InputTracker,
    /// The directory into which our own C++ headers are written.
    own_headers: PathBuf,
}

impl<'a> PreparedBuild<'a> {
    /// Reads the settings, locks the output directory, chooses the toolchains and plans the images.
    pub(crate) fn open(request: &Request, env: &'a Env, goal: Goal) -> Result<Self> {
        let mut config = Config::resolve(request, env)?;
        // Without a GPU, `native` is no error if all groups turn out to be stubs.
        let targets = OutputDirectory::targets_of(&config, env);
        let out_dir = OutputDirectory::default_directory(request, &config, env);
        let cache = target_directory::cache_in(request, &config, env);
        let output = match OutputDirectory::open(&out_dir, cache.as_deref(), &config.machine, env) {
            // A plan only caches its findings there, so it can do without.
            Err(_) if goal == Goal::Plan => OutputDirectory::temporary(&config.machine, env)?,
            opened => opened?,
        };
        let prober = output.prober(env);
        let prebuilt = set_groups_aside(request, &mut config, targets.as_deref().ok(), prober)?;
        let own_headers = output.state("headers");
        let mut targets = targets;
        if config.groups.iter().any(|group| group.stub.is_none()) {
            write_own_headers(&own_headers)?;
        } else if targets.is_err() {
            targets = Ok(Vec::new());
        }
        let targets = targets?;

        let toolchains = choose_toolchains(&config, &targets, prober)
            .map_err(|error| error.preceded_by(&prebuilt.misses))?;
        let defaults = complete_all_flags(&mut config, &toolchains, prober, &own_headers)?;
        let plan = plan_groups(&config, &targets, &toolchains, &defaults)?;

        // Cargo's `OUT_DIR` is `build/PACKAGE-HASH/out`, and the outputs of other build scripts lie
        // in the same `build`.
        let mut build_scripts = None;
        if is_build_script(env) && request.out_dir.is_none() {
            build_scripts = output.out_dir.ancestors().nth(2);
        }
        // This comes last, since the tracker takes any file that is written later as edited during
        // the build.
        let tracker = InputTracker::new(CheckoutRoots::new(
            &config.root,
            &output.out_dir,
            build_scripts,
        ));
        Ok(Self {
            env,
            config,
            targets,
            prebuilt,
            tells_cargo_to_link: !request.links_nothing,
            output,
            toolchains,
            plan,
            defaults,
            tracker,
            own_headers,
        })
    }

    /// The state that the jobs of this build share.
    pub(super) fn context<'s>(&'s self, observer: Observer<'s>) -> Context<'s> {
        let OutputDirectory {
            runner,
            shared,
            local,
            out_dir,
            ..
        } = &self.output;
        Context::new(
            runner,
            &self.config.machine,
            &self.tracker,
            Stores {
                shared,
                local,
                out_dir,
            },
            observer,
        )
    }

    /// The setup of each group that is not a stub.
    pub(crate) fn group_setups(&self) -> Vec<GroupSetup<'_>> {
        let mut setups = Vec::new();
        for (group, plan) in self.config.groups.iter().zip(&self.plan.groups) {
            let Some(defaults) = self.defaults.get(&group.name) else {
                continue;
            };
            setups.push(GroupSetup {
                config: &self.config,
                group,
                toolchain: &self.toolchains[&group.settings.headers],
                defaults,
                roots: &self.tracker.files.roots,
                min_hip: plan.min_hip(),
                own_headers: &self.own_headers,
                argument_lists: Memo::default(),
            });
        }
        setups
    }

    /// Every source of those groups with all its planned images, group by group. Each variant of a
    /// source is a unit of its own.
    pub(crate) fn units<'s>(&'s self, setups: &'s [GroupSetup<'s>]) -> Vec<TranslationUnit<'s>> {
        let plans = self
            .plan
            .groups
            .iter()
            .filter(|plan| plan.stub_reason().is_none());
        let mut units = Vec::new();
        for (setup, plan) in setups.iter().zip(plans) {
            let sources = setup.group.sources.chunk_by(|a, b| a.name == b.name);
            for (files, source_plan) in sources.zip(plan.sources()) {
                for source in files {
                    let images = source_plan.images().iter();
                    let is_own = |image: &&Image| {
                        image.variant().unwrap_or(source_plan.path()) == source.path
                    };
                    let planned: Vec<_> = images.filter(is_own).collect();
                    // A source without any image still has host code, or bindings.
                    let stands_for_all =
                        source_plan.images().is_empty() && source.path == source_plan.path();
                    if !planned.is_empty() || stands_for_all {
                        let id = SourceId(units.len());
                        units.push(TranslationUnit {
                            id,
                            setup,
                            plan,
                            source,
                            planned,
                        });
                    }
                }
            }
        }
        units
    }

    /// Every group, whether it is compiled, prebuilt or a stub.
    pub(super) fn all_groups(&self) -> impl Iterator<Item = (&GroupConfig, &GroupPlan)> {
        let stored = self.prebuilt.groups.iter();
        let stored = stored.map(|stored| (&stored.config, &stored.plan));
        self.config
            .groups
            .iter()
            .zip(&self.plan.groups)
            .chain(stored)
    }

    /// The groups that are compiled or prebuilt, in the order of their names.
    pub(super) fn groups_with_code(&self) -> Vec<(&GroupConfig, &GroupPlan)> {
        let mut groups: Vec<_> = self
            .all_groups()
            .filter(|(group, _)| group.stub.is_none())
            .collect();
        groups.order_by_key(|(group, _)| &group.name);
        groups
    }

    /// Whether a file lies among the headers of a compiler or of an installation.
    pub(super) fn is_toolchain_file(&self, path: &Path) -> bool {
        self.toolchains
            .values()
            .any(|toolchain| toolchain.holds(path))
    }
}

/// Takes the groups out of `config` whose output is prebuilt, and then makes stubs of the optional
/// ones that have no toolchain. `targets` are absent if they could not be found.
fn set_groups_aside(
    request: &Request,
    config: &mut Config,
    targets: Option<&[Target]>,
    prober: Prober<'_>,
) -> Result<Prebuilt> {
    let mut prebuilt = Prebuilt::default();
    // An audit is about the compiler's work, so it compiles.
    if let Some(directory) = &config.prebuilt
        && request.uses_prebuilt
        && config.machine.uses_prebuilt
        && !config.machine.audits
    {
        prebuilt = Prebuilt::open(directory)?;
        if let Some(targets) = targets {
            prebuilt.take_groups(config, targets, prober.env)?;
        }
    }
    for group in &mut config.groups {
        if group.settings.optional
            && group.stub.is_none()
            && is_absent(group.settings.headers, system_root(), prober)
        {
            group.stub = Some(Stub::NoToolchain);
        }
    }
    prebuilt.find_bindings_of_stubs(config, prober.env)?;
    Ok(prebuilt)
}

/// A toolchain for each kind of headers that some group is compiled with.
fn choose_toolchains(
    config: &Config,
    targets: &[Target],
    prober: Prober<'_>,
) -> Result<SortedMap<Headers, Toolchain>> {
    let compiled: Vec<&GroupConfig> = config
        .groups
        .iter()
        .filter(|group| group.stub.is_none())
        .collect();
    let mut toolchains = SortedMap::new();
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

/// Gives each group that is not a stub the flags of its toolchain, and returns the compiler's
/// defaults for it by its name.
fn complete_all_flags(
    config: &mut Config,
    toolchains: &SortedMap<Headers, Toolchain>,
    prober: Prober<'_>,
    own_headers: &Path,
) -> Result<SortedMap<String, CompilerDefaults>> {
    let mut defaults = SortedMap::new();
    for group in &mut config.groups {
        if group.stub.is_some() {
            continue;
        }
        let environment = GroupEnvironment {
            toolchain: &toolchains[&group.settings.headers],
            prober,
            root: &config.root,
            own_headers,
            host: config.host.as_ref(),
        };
        defaults.insert(group.name.clone(), complete_flags(group, environment)?);
    }
    Ok(defaults)
}

/// Plans the images of every group. The plan gets the warnings of all steps so far.
fn plan_groups(
    config: &Config,
    targets: &[Target],
    toolchains: &SortedMap<Headers, Toolchain>,
    defaults: &SortedMap<String, CompilerDefaults>,
) -> Result<Plan> {
    let mut planner = Planner::new(config, targets);
    let mut groups = Vec::new();
    for group in &config.groups {
        groups.push(planner.plan(group, toolchains.get(&group.settings.headers)));
    }

    let mut warnings = config.warnings.clone();
    for toolchain in toolchains.values() {
        warnings.extend(toolchain.warnings.iter().cloned());
    }
    for of_group in defaults.values() {
        warnings.extend(of_group.warnings.iter().cloned());
    }
    warnings.extend(planner.finish()?);
    Ok(Plan { groups, warnings })
}

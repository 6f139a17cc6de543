//! All that is decided before the first compile: settings, toolchains and the plan.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::output_directory::OutputDirectory;
use crate::compile::{
    CheckoutRoots, CompilerDefaults, Context, Goal, GroupEnvironment, GroupSetup, InputTracker,
    Observer, SourceId, Stores, TranslationUnit, complete_flags, write_own_headers,
};
use crate::config::{Config, GroupConfig, Headers, Request, built_targets, is_build_script};
use crate::error::Result;
use crate::plan::{Plan, Planner};
use crate::sys::Env;
use crate::target::Target;
use crate::toolchain::{Prober, Requirements, Toolchain, choose, system_root};

/// A build that is ready to run.
pub(crate) struct PreparedBuild<'a> {
    pub(crate) env: &'a Env,
    pub(crate) config: Config,
    pub(crate) output: OutputDirectory,
    pub(crate) toolchains: BTreeMap<Headers, Toolchain>,
    /// The plan before the source check, in which every source has all images of its group.
    pub(crate) plan: Plan,
    /// For each group that is compiled, by its name.
    defaults: BTreeMap<String, CompilerDefaults>,
    tracker: InputTracker,
    /// The directory into which our own C++ headers are written.
    own_headers: PathBuf,
}

impl<'a> PreparedBuild<'a> {
    /// Reads the settings, locks the output directory, chooses the toolchains and plans the images.
    pub(crate) fn open(request: &Request, env: &'a Env, goal: Goal) -> Result<Self> {
        let mut config = Config::resolve(request, env)?;
        let targets = OutputDirectory::targets_of(&config, env)?;
        let out_dir = OutputDirectory::default_directory(request, &config, env);
        let output = match OutputDirectory::open(&out_dir, &config.machine, env) {
            // A plan only caches its findings there, so it can do without.
            Err(_) if goal == Goal::Plan => OutputDirectory::temporary(&config.machine, env)?,
            opened => opened?,
        };
        let own_headers = output.state("headers");
        if config.groups.iter().any(|group| group.stub.is_none()) {
            write_own_headers(&own_headers)?;
        }

        let prober = output.prober(env);
        let toolchains = choose_toolchains(&config, &targets, prober)?;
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
            });
        }
        setups
    }

    /// Every source of those groups with all its planned images, group by group.
    pub(crate) fn units<'s>(&'s self, setups: &'s [GroupSetup<'s>]) -> Vec<TranslationUnit<'s>> {
        let plans = self
            .plan
            .groups
            .iter()
            .filter(|plan| plan.stub_reason().is_none());
        let mut units = Vec::new();
        for (setup, plan) in setups.iter().zip(plans) {
            for source in &setup.group.sources {
                units.push(TranslationUnit {
                    id: SourceId(units.len()),
                    setup,
                    plan,
                    source,
                    planned: plan.images().iter().collect(),
                });
            }
        }
        units
    }

    /// Whether a file lies among the headers of a compiler or of an installation.
    pub(super) fn is_toolchain_file(&self, path: &Path) -> bool {
        self.toolchains
            .values()
            .any(|toolchain| toolchain.holds(path))
    }
}

/// A toolchain for each kind of headers that some group is compiled with.
fn choose_toolchains(
    config: &Config,
    targets: &[Target],
    prober: Prober<'_>,
) -> Result<BTreeMap<Headers, Toolchain>> {
    let compiled: Vec<&GroupConfig> = config
        .groups
        .iter()
        .filter(|group| group.stub.is_none())
        .collect();
    let mut toolchains = BTreeMap::new();
    for headers in compiled.iter().map(|group| group.settings.headers) {
        if toolchains.contains_key(&headers) {
            continue;
        }
        let groups = compiled
            .iter()
            .copied()
            .filter(|group| group.settings.headers == headers);
        let targets = built_targets(groups, targets);
        toolchains.insert(
            headers,
            choose(
                Requirements {
                    headers,
                    targets: &targets,
                    system: system_root(),
                },
                prober,
            )?,
        );
    }
    Ok(toolchains)
}

/// Gives each group that is not a stub the flags of its toolchain, and returns the compiler's
/// defaults for it by its name.
fn complete_all_flags(
    config: &mut Config,
    toolchains: &BTreeMap<Headers, Toolchain>,
    prober: Prober<'_>,
    own_headers: &Path,
) -> Result<BTreeMap<String, CompilerDefaults>> {
    let mut defaults = BTreeMap::new();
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
    toolchains: &BTreeMap<Headers, Toolchain>,
    defaults: &BTreeMap<String, CompilerDefaults>,
) -> Result<Plan> {
    let mut planner = Planner::new(config, targets);
    let mut groups = Vec::new();
    for group in &config.groups {
        groups.push(planner.plan(group, toolchains.get(&group.settings.headers)));
    }

    let mut warnings = Vec::new();
    for toolchain in toolchains.values() {
        warnings.extend(toolchain.warnings.iter().cloned());
    }
    for of_group in defaults.values() {
        warnings.extend(of_group.warnings.iter().cloned());
    }
    warnings.extend(planner.finish()?);
    Ok(Plan { groups, warnings })
}

//! All that is settled before the first compile: settings, toolchains and the plan.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::output_directory::OutputDirectory;
use crate::compile::{
    Context, CompilerDefaults, Goal, GroupSetup, Observer, CheckoutRoots, Stores, GroupEnvironment, InputTracker,
    TranslationUnit, complete_flags, write_own_headers,
};
use crate::config::{Config, GroupConfig, Headers, Request, built_targets, is_build_script};
use crate::error::Result;
use crate::plan::{Plan, Planner};
use crate::sys::Env;
use crate::target::Target;
use crate::toolchain::{Prober, Requirements, Toolchain, choose};

/// A build that is ready to run.
pub(crate) struct PreparedBuild<'a> {
    pub(crate) env: &'a Env,
    pub(crate) config: Config,
    pub(crate) output: OutputDirectory,
    pub(crate) toolchains: BTreeMap<Headers, Toolchain>,
    /// Before the source check.
    pub(crate) plan: Plan,
    /// For each group that is compiled, by its name.
    defaults: BTreeMap<String, CompilerDefaults>,
    tracker: InputTracker,
    own_headers: PathBuf,
}

impl<'a> PreparedBuild<'a> {
    pub(crate) fn open(request: &Request, env: &'a Env, goal: Goal) -> Result<Self> {
        let mut config = Config::resolve(request, env)?;
        let targets = OutputDirectory::targets_of(&config, env)?;
        let output = match OutputDirectory::open(
            &OutputDirectory::default_directory(request, &config, env),
            &config.machine,
            env,
        ) {
            // A plan only keeps its findings there, so it can do without.
            Err(_) if goal == Goal::Plan => OutputDirectory::temporary(&config.machine, env)?,
            opened => opened?,
        };
        let prober = output.prober(env);
        let own_headers = output.state("headers");
        if config.groups.iter().any(|group| group.stub.is_none()) {
            write_own_headers(&own_headers)?;
        }

        let toolchains = choose_toolchains(&config, &targets, prober)?;
        let mut warnings: Vec<_> = toolchains
            .values()
            .flat_map(|toolchain| toolchain.warnings.clone())
            .collect();
        let mut defaults = BTreeMap::new();
        for group in config
            .groups
            .iter_mut()
            .filter(|group| group.stub.is_none())
        {
            let environment = GroupEnvironment {
                toolchain: &toolchains[&group.settings.headers],
                prober,
                root: &config.root,
                own_headers: &own_headers,
                host: config.host.as_ref(),
            };
            let of_group = complete_flags(group, environment)?;
            warnings.extend(of_group.warnings.iter().cloned());
            defaults.insert(group.name.clone(), of_group);
        }

        let mut planner = Planner::new(&config, &targets);
        let groups = config
            .groups
            .iter()
            .map(|group| planner.plan(group, toolchains.get(&group.settings.headers)))
            .collect();
        warnings.extend(planner.finish()?);

        let is_in_cargos_directory = is_build_script(env) && request.out_dir.is_none();
        let build_scripts = output
            .out_dir
            .ancestors()
            .nth(2)
            .filter(|_| is_in_cargos_directory);
        // This comes last, since the tracker takes any file that is written later as edited during
        // the build.
        let tracker = InputTracker::new(CheckoutRoots::new(&config.root, &output.out_dir, build_scripts));
        Ok(Self {
            env,
            config,
            output,
            toolchains,
            plan: Plan { groups, warnings },
            defaults,
            tracker,
            own_headers,
        })
    }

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

    /// One for each group that is compiled.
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

    /// Every source with all its planned images, group by group.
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
                    setup,
                    plan,
                    source,
                    planned: plan.images().iter().collect(),
                });
            }
        }
        units
    }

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
                    system: Path::new("/"),
                },
                prober,
            )?,
        );
    }
    Ok(toolchains)
}

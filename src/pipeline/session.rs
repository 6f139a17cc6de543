//! All that is settled before the first compile: settings, toolchains and the plan.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::{Path, PathBuf};

use super::Workspace;
use crate::compile::{Engine, Goal, Observer, Unit, write_own_headers};
use crate::config::{Config, Headers, Request, check_host, host_flags, is_build_script};
use crate::error::Result;
use crate::plan::{Cookbook, Plan, Planner, Roots};
use crate::sys::Env;
use crate::target::Target;
use crate::toolchain::{Toolchain, Wanted, choose};

/// A build that is ready to run.
pub(crate) struct Session<'a> {
    pub(crate) env: &'a Env,
    pub(crate) config: Config,
    pub(crate) workspace: Workspace,
    pub(crate) toolchains: BTreeMap<Headers, Toolchain>,
    /// Before the source check.
    pub(crate) plan: Plan,
    roots: Roots,
    own_headers: PathBuf,
}

impl<'a> Session<'a> {
    pub(crate) fn open(request: &Request, env: &'a Env, goal: Goal) -> Result<Self> {
        let config = Config::resolve(request, env)?;
        let targets = Workspace::targets_of(&config, env)?;
        let workspace = match Workspace::open(&Workspace::default_folder(request, &config, env), &config.machine, env) {
            // A plan only keeps its findings there, so it can do without.
            Err(_) if goal == Goal::Plan => Workspace::temporary(&config.machine, env)?,
            opened => opened?,
        };
        let own_headers = workspace.state("headers");

        let mut toolchains = BTreeMap::new();
        let real = || config.groups.iter().filter(|group| group.stub.is_none());
        for headers in real().map(|group| group.settings.headers) {
            if let Entry::Vacant(entry) = toolchains.entry(headers) {
                write_own_headers(&own_headers)?;
                let is_built =
                    |target: &&Target| real().any(|it| it.settings.headers == headers && it.builds_for(target));
                let targets: Vec<_> = targets.iter().filter(is_built).cloned().collect();
                entry.insert(choose(
                    Wanted { headers, targets: &targets, system: Path::new("/") },
                    workspace.prober(env),
                )?);
            }
        }
        let mut planner = Planner::new(&config, &targets);
        let groups = config.groups.iter().map(|it| planner.plan(it, toolchains.get(&it.settings.headers))).collect();
        let warnings = toolchains.values().flat_map(|it| it.warnings.clone()).chain(planner.finish()?).collect();

        let build_scripts =
            workspace.out_dir.ancestors().nth(2).filter(|_| is_build_script(env) && request.out_dir.is_none());
        let roots = Roots::new(&config.root, &workspace.out_dir, build_scripts);
        Ok(Self { env, config, workspace, toolchains, plan: Plan { groups, warnings }, roots, own_headers })
    }

    pub(super) fn engine<'s>(&'s self, observer: Observer<'s>) -> Engine<'s> {
        let Workspace { runner, shared, local, .. } = &self.workspace;
        Engine::new(runner, &self.config.machine, &self.roots, (shared, local), observer)
    }

    /// One for each group that is compiled.
    pub(crate) fn cookbooks(&self) -> Result<Vec<Cookbook<'_>>> {
        let mut cookbooks = Vec::new();
        for (group, plan) in self.config.groups.iter().zip(&self.plan.groups).filter(|(group, _)| group.stub.is_none())
        {
            let Some(toolchain) = self.toolchains.get(&group.settings.headers) else { continue };
            let (config, roots, own_headers) = (&self.config, &self.roots, &self.own_headers);
            let mut cookbook = Cookbook {
                config,
                group,
                toolchain,
                roots,
                min_hip: plan.min_hip(),
                own_headers,
                host_flags: Vec::new(),
            };
            check_host(group, &cookbook.triple())?;
            if group.is_library {
                cookbook.host_flags = host_flags(&cookbook.triple(), self.env)?;
            }
            cookbooks.push(cookbook);
        }
        Ok(cookbooks)
    }

    /// Every source with all its planned images, group by group.
    pub(crate) fn units<'s>(&'s self, cookbooks: &'s [Cookbook<'s>]) -> Vec<Unit<'s>> {
        let plans = self.plan.groups.iter().filter(|plan| plan.stub_reason().is_none());
        let of_group = |(cookbook, plan): (&'s Cookbook<'s>, &'s crate::plan::GroupPlan)| {
            cookbook.group.sources.iter().map(move |source| Unit {
                cookbook,
                plan,
                source,
                planned: plan.images().iter().collect(),
            })
        };
        cookbooks.iter().zip(plans).flat_map(of_group).collect()
    }

    pub(super) fn is_toolchain_file(&self, path: &Path) -> bool {
        self.toolchains.values().any(|toolchain| toolchain.holds(path))
    }
}

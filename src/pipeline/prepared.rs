//! All that is decided before the first compile: settings, toolchains and the plan.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use super::group::{Decision, Group, Origin};
use super::origins::{self, Decisions};
use super::output_directory::{OutputDirectory, STATE};
use crate::compile::{
    CheckoutRoots, Context, Goal, GroupSetup, InputTracker, Observer, SourceId, Stores,
    TranslationUnit, check_precompile,
};
use crate::config::{Config, Headers, Request, ScriptDirectories, build_script};
use crate::error::Result;
use crate::plan::Image;
use crate::sys::{Env, Memo};
use crate::target::Target;
use crate::toolchain::Toolchain;

/// A build that is ready to run.
pub(crate) struct PreparedBuild<'a> {
    pub(crate) env: &'a Env,
    pub(crate) config: Config,
    /// The listed targets, with this machine's GPUs in place of `native`.
    pub(super) targets: Vec<Target>,
    pub(super) tells_cargo_to_link: bool,
    pub(crate) output: OutputDirectory,
    pub(crate) toolchains: BTreeMap<Headers, Toolchain>,
    /// For each group of `config`, by its name.
    decisions: HashMap<String, Decision>,
    /// The warnings of all steps so far.
    pub(super) warnings: Vec<String>,
    pub(super) tracker: InputTracker,
    /// The directory into which our own C++ headers are written.
    own_headers: PathBuf,
}

impl<'a> PreparedBuild<'a> {
    /// Reads the settings, locks the output directory, chooses the toolchains and plans the images.
    pub(crate) fn open(request: &Request, env: &'a Env, goal: Goal) -> Result<Self> {
        let mut config = Config::resolve(request, env)?;
        check_precompile(&config)?;
        let targets = OutputDirectory::targets_of(&config, env);
        let output = match OutputDirectory::of_build(request, &config, env) {
            // A plan only caches its findings there, so it can do without.
            Err(_) if goal == Goal::Plan => OutputDirectory::temporary(&config.machine, env)?,
            opened => opened?,
        };
        let own_headers = output.state("headers");
        let Decisions {
            targets,
            toolchains,
            groups: decisions,
            warnings,
        } = origins::decide(
            request,
            &mut config,
            targets,
            output.prober(env),
            &own_headers,
        )?;

        // With the directories of a script's own build, the command gets the bytes of that build.
        let script = request.script.clone().unwrap_or_else(|| ScriptDirectories {
            out_dir: output.out_dir.clone(),
            of_all_scripts: build_script::of_build_scripts(env),
        });
        // This comes last, since the tracker takes any file that is written later as edited during
        // the build.
        let tracker = InputTracker::new(CheckoutRoots::new(
            &config.root,
            &script.out_dir,
            &output.out_dir.join(STATE),
            script.of_all_scripts.as_deref(),
        ));
        Ok(Self {
            env,
            config,
            targets,
            tells_cargo_to_link: !request.links_nothing,
            output,
            toolchains,
            decisions,
            warnings,
            tracker,
            own_headers,
        })
    }

    /// The state that the jobs of this build share.
    pub(super) fn context<'s>(&'s self, observer: Observer<'s>) -> Context<'s> {
        let OutputDirectory {
            runner,
            portable,
            local,
            out_dir,
            ..
        } = &self.output;
        Context::new(
            runner,
            &self.config.machine,
            &self.tracker,
            Stores {
                portable,
                local,
                out_dir,
            },
            observer,
        )
    }

    /// Every group, in the order of their names.
    pub(crate) fn groups(&self) -> impl Iterator<Item = Group<'_>> {
        let all = self.config.groups.iter();
        all.map(|config| Group::new(config, &self.decisions[&config.name]))
    }

    /// The setup of each group that is compiled.
    pub(crate) fn group_setups(&self) -> Vec<GroupSetup<'_>> {
        let mut setups = Vec::new();
        for group in self.groups() {
            let Origin::Compile(defaults) = group.origin else {
                continue;
            };
            setups.push(GroupSetup {
                config: &self.config,
                group: group.config,
                spec: self.config.spec_of(group.config, &self.targets),
                toolchain: &self.toolchains[&group.config.settings.headers],
                defaults,
                roots: &self.tracker.files.roots,
                min_hip: group.plan.min_hip(),
                own_headers: &self.own_headers,
                argument_lists: Memo::default(),
            });
        }
        setups
    }

    /// Every source of those groups with all its planned images, group by group. Each variant of a
    /// source is a unit of its own.
    pub(crate) fn units<'s>(&'s self, setups: &'s [GroupSetup<'s>]) -> Vec<TranslationUnit<'s>> {
        let mut units = Vec::new();
        for setup in setups {
            let plan = &self.decisions[setup.spec.name].plan;
            let files = setup.group.files_by_source();
            for source_plan in plan.sources() {
                for source in files[source_plan.name()] {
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

    /// Whether a file lies among the headers of a compiler or of an installation.
    pub(super) fn is_toolchain_file(&self, path: &Path) -> bool {
        self.toolchains
            .values()
            .any(|toolchain| toolchain.holds(path))
    }
}

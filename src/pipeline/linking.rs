//! What a build links: the program with its libraries and the HIP runtime, and shared libraries
//! with that runtime.

use std::path::PathBuf;

use super::prepared::PreparedBuild;
use crate::compile::GroupSetup;
use crate::config::{GroupConfig, Headers, Host, is_build_script};
use crate::emit::{self, Directive, LinkLine};
use crate::error::Result;
use crate::plan::GroupPlan;

/// How the program is linked.
#[derive(Debug, Default)]
pub(super) struct ProgramLink {
    pub(super) directives: Vec<Directive>,
    /// The HIP runtime, if one is installed.
    pub(super) runtime: Option<PathBuf>,
    pub(super) warnings: Vec<String>,
}

impl ProgramLink {
    /// Works the link out. It fails if a runtime that is needed is missing, which the user should
    /// learn before the compiles and not after.
    pub(super) fn plan(build: &PreparedBuild<'_>, setups: &[GroupSetup<'_>]) -> Result<Self> {
        let groups = build.groups_with_code();
        let host = host_of(build, setups);
        let is_linked = is_build_script(build.env) && build.tells_cargo_to_link;
        let linked: Vec<_> = groups
            .iter()
            .filter(|(group, _)| is_linked && group.links_runtime())
            .collect();
        let mut shared: Vec<_> = build.plan.groups.iter().collect();
        shared.retain(|plan| plan.is_shared_library() && plan.stub_reason().is_none());

        let toolchain = build.toolchains.get(&Headers::Hip);
        let prober = build.output.prober(build.env);
        let mut link = Self::default();
        if !linked.is_empty() || !shared.is_empty() {
            link.runtime = Some(emit::any_runtime(toolchain, &host, prober)?);
        } else if let Some(toolchain) = toolchain {
            link.runtime = emit::runtime(toolchain, &host, build.env).ok();
        }
        if let Some(runtime) = &link.runtime {
            let plans = linked.iter().map(|(_, plan)| *plan).chain(shared);
            let newest = plans.max_by_key(|plan| plan.min_hip());
            link.warnings
                .extend(newest.and_then(|plan| emit::old_runtime_warning(runtime, plan)));
        }
        if !is_linked {
            return Ok(link);
        }

        let runtime = link.runtime.as_deref().filter(|_| !linked.is_empty());
        let libraries = groups.iter().map(|(group, _)| *group);
        let libraries: Vec<_> = libraries
            .filter(|group| group.is_static_library())
            .collect();
        let mut to_link = LinkLine::of_archives(
            &libraries,
            &build.config,
            &build.output.link_directory(),
            &build.output.out_dir,
        );
        to_link.add_dependencies(&libraries, runtime, toolchain, &host, prober)?;
        link.directives = to_link.into_directives();
        Ok(link)
    }
}

/// The system on which the program runs.
pub(super) fn host_of(build: &PreparedBuild<'_>, setups: &[GroupSetup<'_>]) -> Host {
    match setups.first() {
        Some(setup) => setup.host().clone(),
        None => build.config.host_or_this_machine(),
    }
}

/// The directives that set `cfg(hip_build = "GROUP")` for each group that has GPU code.
pub(super) fn cfg_directives(groups: &[GroupPlan]) -> Vec<Directive> {
    let names = groups.iter().map(|group| group.name().to_owned());
    let mut directives = vec![Directive::KnownGroups(names.collect())];
    for group in groups.iter().filter(|group| !group.images().is_empty()) {
        directives.push(Directive::GroupHasCode(group.name().to_owned()));
    }
    directives
}

/// Puts each static library where the linker finds it under the names in the directives.
pub(super) fn provide_archives(build: &PreparedBuild<'_>, host: &Host) -> Result<()> {
    if !is_build_script(build.env) {
        return Ok(());
    }
    let groups = build.groups_with_code().into_iter();
    let libraries: Vec<&GroupConfig> = groups
        .map(|(group, _)| group)
        .filter(|group| group.is_static_library())
        .collect();
    let output = &build.output;
    emit::provide_archives(
        &libraries,
        &build.config,
        host,
        &output.link_directory(),
        &output.out_dir,
    )
}

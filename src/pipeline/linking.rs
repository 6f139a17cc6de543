//! What a build links: the program with its libraries and the HIP runtime, and shared libraries
//! with that runtime.

use std::path::{Path, PathBuf};

use super::group::{Group, Origin};
use super::prepared::PreparedBuild;
use crate::compile::GroupSetup;
use crate::config::{GroupConfig, Headers, Host, is_build_script};
use crate::emit::{self, Directive, LinkLine};
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::path_text::PathText;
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
        let groups: Vec<_> = build.groups().filter(Group::has_code).collect();
        let host = host_of(build, setups);
        let is_linked = is_build_script(build.env) && build.tells_cargo_to_link;
        let mut linked = groups.clone();
        linked.retain(|group| is_linked && group.config.links_runtime());
        let mut shared = groups.clone();
        shared.retain(|group| group.plan.is_shared_library() && group.is_compiled());

        let toolchain = build.toolchains.get(&Headers::Hip);
        let prober = build.output.prober(build.env);
        let mut link = Self::default();
        if !linked.is_empty() || !shared.is_empty() {
            link.runtime = Some(emit::any_runtime(toolchain, &host, prober)?);
        } else if let Some(toolchain) = toolchain {
            link.runtime = emit::runtime(toolchain, &host, build.env).ok();
        }
        if let Some(runtime) = &link.runtime {
            check_stored_libraries(&linked, runtime)?;
            let plans = linked.iter().chain(&shared).map(|group| group.plan);
            let newest = plans.max_by_key(|plan| plan.min_hip());
            link.warnings
                .extend(newest.and_then(|plan| emit::old_runtime_warning(runtime, plan)));
        }
        if !is_linked {
            return Ok(link);
        }

        let runtime = link.runtime.as_deref().filter(|_| !linked.is_empty());
        let libraries = groups.iter().map(|group| group.config);
        let libraries: Vec<_> = libraries
            .filter(|group| group.is_static_library())
            .collect();
        let mut to_link = LinkLine::of_archives(
            &libraries,
            &build.config,
            &build.output.link_directory(),
            &build.output.out_dir,
        );
        to_link.add_links_of_modules(groups.iter().map(|group| group.config));
        if groups
            .iter()
            .any(|group| has_links_of_modules(group.config))
        {
            // A library such as rocBLAS lies beside the runtime, whether or not that is linked.
            let installed = || emit::any_runtime(toolchain, &host, prober).ok();
            to_link.add_directory_of(link.runtime.clone().or_else(installed).as_deref());
        }
        to_link.add_dependencies(&libraries, runtime, toolchain, &host, prober)?;
        link.directives = to_link.into_directives();
        Ok(link)
    }
}

fn has_links_of_modules(group: &GroupConfig) -> bool {
    !group.kind.is_library() && !group.settings.link.is_empty()
}

/// Fails if a stored library is for another major version than the `runtime` of the link.
///
/// Its lookup has asked for the first runtime that is installed. But a group that is compiled brings
/// that of its own toolchain.
fn check_stored_libraries(linked: &[Group<'_>], runtime: &Path) -> Result<()> {
    for group in linked {
        if let Origin::Stored(stored) = group.origin
            && let Some(needed) = stored.hip_major
            && let Some(installed) = emit::major_version(runtime)
            && needed != installed
        {
            let message = format!(
                "the prebuilt library `{}` is for HIP {needed}, and the link uses {}, which is of \
                 HIP {installed}",
                group.config.name,
                runtime.native()
            );
            let help = "name one installation in ROCM_PATH, or set HIPBUILD_PREBUILT=0 to compile";
            return Err(Error::new(
                ErrorKind::Toolchain,
                Problem::new(message).with_help(help),
            ));
        }
    }
    Ok(())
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
    let groups = build.groups().filter(Group::has_code);
    let libraries: Vec<&GroupConfig> = groups
        .map(|group| group.config)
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

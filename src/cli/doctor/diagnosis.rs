//! Which toolchains `doctor` examines, and which of its findings count as problems.

use std::collections::BTreeSet;

use super::findings::ToolchainFindings;
use super::needs::ToolchainNeeds;
use super::run_time::{RunTime, device_library_path_warning};
use crate::cli::common::environment::STUB_VARIABLES;
use crate::cli::common::machine::LocalMachine;
use crate::config::{Config, GroupConfig, Headers};
use crate::lists::distinct;
use crate::path_text::PathText;
use crate::plan::Planner;
use crate::sys::Env;
use crate::target::Target;

/// With one of these set, the user expects an installed HIP to work.
const HIP_VARIABLES: [&str; 5] = [
    "ROCM_PATH",
    "HIP_PATH",
    "HIPCC",
    "HIP_DEVICE_LIB_PATH",
    "HIP_PLATFORM",
];

/// The package for which the toolchains are examined.
pub(super) struct ExaminedPackage {
    /// There is none outside a package, or if the package's settings are wrong.
    pub(super) config: Option<Config>,
    /// The package's targets. Without a `config`, they are those of `--targets`.
    pub(super) targets: Vec<Target>,
    /// What is wrong with the package's settings.
    pub(super) problems: Vec<String>,
}

impl ExaminedPackage {
    /// The groups that are not stubs.
    fn compiled_groups(&self) -> Vec<&GroupConfig> {
        let Some(config) = &self.config else {
            return Vec::new();
        };
        config
            .groups
            .iter()
            .filter(|group| group.stub.is_none())
            .collect()
    }

    /// The kinds of headers that the compiled groups use.
    fn used_headers(&self) -> BTreeSet<Headers> {
        let groups = self.compiled_groups();
        groups.iter().map(|group| group.settings.headers).collect()
    }

    fn manifest_path(&self) -> Option<String> {
        let manifest = self.config.as_ref()?.manifest.as_ref()?;
        Some(manifest.path().native())
    }
}

/// All that `doctor` reports.
pub(super) struct Diagnosis {
    pub(super) manifest_path: Option<String>,
    /// The GPUs of this machine.
    pub(super) gpus: Vec<Target>,
    /// There is one for each kind of headers that was examined.
    pub(super) toolchains: Vec<ToolchainFindings>,
    pub(super) problems: Vec<String>,
    pub(super) warnings: Vec<String>,
}

impl Diagnosis {
    /// Examines the toolchain for `requested_headers`, or else for each kind of headers that the
    /// package uses, or else for both kinds.
    pub(super) fn make(
        package: &ExaminedPackage,
        requested_headers: Option<Headers>,
        machine: &LocalMachine<'_>,
    ) -> Self {
        let mut kinds = match requested_headers {
            Some(headers) => BTreeSet::from_iter([headers]),
            None => package.used_headers(),
        };
        let is_any_kind_required = !kinds.is_empty();
        if !is_any_kind_required {
            kinds = BTreeSet::from_iter([Headers::Hip, Headers::Builtin]);
        }
        let mut toolchains = Vec::new();
        for headers in kinds {
            toolchains.push(examine_toolchain(headers, package, machine));
        }

        // A machine with clang alone is in order, as long as nothing asks for more.
        let can_do_without_hip = !is_any_kind_required
            && toolchains.iter().any(|found| found.problems.is_empty())
            && HIP_VARIABLES
                .iter()
                .all(|name| machine.env.get(name).is_none());

        let mut problems = package.problems.clone();
        let mut warnings = Vec::new();
        if let Some(name) = active_stub_variable() {
            warnings.push(format!("{name} is set, so builds compile nothing"));
        }
        for findings in &toolchains {
            if can_do_without_hip && !findings.is_installed {
                warnings.extend_from_slice(&findings.problems);
            } else {
                problems.extend_from_slice(&findings.problems);
            }
            if let Some(toolchain) = &findings.toolchain {
                warnings.extend_from_slice(&toolchain.warnings);
            }
            warnings.extend_from_slice(&findings.warnings);
        }
        warnings.extend(device_library_path_warning(machine.env));
        Self {
            manifest_path: package.manifest_path(),
            gpus: machine.gpus(),
            toolchains,
            problems: distinct(problems),
            warnings: distinct(warnings),
        }
    }
}

/// Examines the toolchain for one kind of headers. It also plans the groups that use those headers,
/// which shows the settings that this toolchain cannot meet, and what would fail at run time.
fn examine_toolchain(
    headers: Headers,
    package: &ExaminedPackage,
    machine: &LocalMachine<'_>,
) -> ToolchainFindings {
    let mut groups = package.compiled_groups();
    groups.retain(|group| group.settings.headers == headers);
    let needs = ToolchainNeeds::of_groups(headers, &groups, &package.targets);
    let mut findings = ToolchainFindings::gather(&needs, machine);

    if let Some(config) = &package.config
        && let Some(toolchain) = &findings.toolchain
    {
        let run_time = RunTime {
            env: machine.env,
            gpus: &machine.gpus_in_order(),
            library: findings.runtime.as_deref(),
        };
        let mut planner = Planner::new(config, &package.targets);
        for group in groups {
            let plan = planner.plan(group, Some(toolchain));
            findings
                .warnings
                .extend(run_time.warnings_for(group, &plan));
        }
        if let Err(error) = planner.finish() {
            findings.add_problems(&error);
        }
    }
    findings
}

/// The first variable of this process that turns every group into a stub.
fn active_stub_variable() -> Option<&'static str> {
    let env = Env::of_process();
    STUB_VARIABLES
        .into_iter()
        .find(|name| env.get(name).is_some_and(|value| value != "0"))
}

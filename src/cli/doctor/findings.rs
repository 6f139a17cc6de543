//! All that can be found out about the toolchain for one kind of headers.

use std::path::{Path, PathBuf};

use super::needs::ToolchainNeeds;
use super::trial;
use crate::cli::common::machine::LocalMachine;
use crate::cli::init::EXAMPLE_KERNEL;
use crate::config::Headers;
use crate::emit::{any_runtime, runtime};
use crate::error::{Error, Result};
use crate::sys::Env;
use crate::target::Target;
use crate::toolchain::{Candidate, Prober, Search, Toolchain, half_header_fails};

/// The toolchain that a build would choose, whether it works, and what else is installed.
pub(super) struct ToolchainFindings {
    pub(super) headers: Headers,
    pub(super) targets: Vec<Target>,
    /// Whether the search had any candidate to try.
    pub(super) is_installed: bool,
    /// The chosen toolchain, if any candidate works.
    pub(super) toolchain: Option<Toolchain>,
    /// Where the HIP runtime library is, if it was found.
    pub(super) runtime: Option<PathBuf>,
    pub(super) unchosen: Vec<UnchosenCandidate>,
    /// The targets of the images of the trial compile, if it succeeded.
    pub(super) trial_images: Option<Vec<Target>>,
    pub(super) problems: Vec<String>,
    pub(super) warnings: Vec<String>,
}

/// A toolchain that was found and not chosen.
pub(super) struct UnchosenCandidate {
    pub(super) candidate: Candidate,
    /// One line that says whether it would have worked, and if not, why.
    pub(super) state: String,
}

impl ToolchainFindings {
    /// Chooses a toolchain as a build would, tries it, and probes the other candidates.
    pub(super) fn gather(needs: &ToolchainNeeds, machine: &LocalMachine<'_>) -> Self {
        let mut findings = Self {
            headers: needs.headers,
            targets: needs.targets.clone(),
            is_installed: false,
            toolchain: None,
            runtime: None,
            unchosen: Vec::new(),
            trial_images: None,
            problems: Vec::new(),
            warnings: Vec::new(),
        };
        match machine.choose_toolchain(needs.headers, &needs.targets) {
            Ok(toolchain) => {
                findings.try_toolchain(&toolchain, needs, machine.prober());
                findings.toolchain = Some(toolchain);
            }
            Err(error) => findings.add_problems(&error),
        }
        if let Ok(search) = machine.search_toolchains(needs.headers, &needs.targets) {
            findings.is_installed = !search.candidates.is_empty();
            findings.probe_unchosen_candidates(&search);
        }
        findings
    }

    pub(super) fn add_problems(&mut self, error: &Error) {
        self.problems.extend(error.problems().map(str::to_owned));
    }

    /// Runs the trial compile, and looks for the runtime.
    fn try_toolchain(&mut self, toolchain: &Toolchain, needs: &ToolchainNeeds, prober: Prober<'_>) {
        let env = prober.env;
        match trial::compile(EXAMPLE_KERNEL, needs, toolchain, env) {
            Ok(images) => {
                self.trial_images = Some(images);
                self.try_half_header(toolchain, needs, env);
            }
            Err(error) => self.add_problems(&error),
        }
        let host = toolchain.compiler.default_host();
        let found = if needs.links_runtime {
            any_runtime(Some(toolchain), &host, prober)
        } else {
            runtime(toolchain, &host, env)
        };
        match found {
            Ok(path) => self.runtime = Some(path),
            Err(error) if needs.links_runtime => self.add_problems(&error),
            // Modules are built without the runtime.
            Err(_) => {}
        }
    }

    /// Tries the header that a clang which is too new for its HIP fails on first. That is only a
    /// warning, since many kernels do without it.
    fn try_half_header(&mut self, toolchain: &Toolchain, needs: &ToolchainNeeds, env: &Env) {
        let is_newer = toolchain
            .clang_versions()
            .is_some_and(|(of_compiler, of_libraries)| of_compiler > of_libraries);
        if !is_newer {
            return;
        }
        let source = format!("{EXAMPLE_KERNEL}#include <hip/hip_fp16.h>\n");
        if trial::compile(&source, needs, toolchain, env).is_err() {
            let problem = half_header_fails(&toolchain.compiler);
            self.warnings.push(problem.to_string());
        }
    }

    fn probe_unchosen_candidates(&mut self, search: &Search<'_>) {
        for candidate in &search.candidates {
            let probed = search.open(candidate);
            if let Ok(other) = &probed
                && let Some(chosen) = &self.toolchain
                && is_same_toolchain(chosen, other)
            {
                continue;
            }
            self.unchosen.push(UnchosenCandidate {
                candidate: candidate.clone(),
                state: describe_probe(&probed, &self.targets),
            });
        }
    }
}

/// Says in one line why a candidate cannot build for `targets`, or that it passes the probe.
fn describe_probe(probed: &Result<Toolchain>, targets: &[Target]) -> String {
    match probed {
        Ok(toolchain) => {
            let first_lack = targets
                .iter()
                .find_map(|target| toolchain.lacks(target.processor()));
            first_lack.unwrap_or_else(|| "passes the probe".to_owned())
        }
        Err(error) => {
            let message = error.to_string();
            message.lines().next().unwrap_or_default().to_owned()
        }
    }
}

fn is_same_toolchain(first: &Toolchain, second: &Toolchain) -> bool {
    first.compiler.path == second.compiler.path
        && first.hipcc == second.hipcc
        && hip_root(first) == hip_root(second)
}

fn hip_root(toolchain: &Toolchain) -> Option<&Path> {
    toolchain.hip.as_ref().map(|hip| hip.root.as_path())
}

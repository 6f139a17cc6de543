//! What the rows of the benchmark share.

use super::machine::Machine;
use super::ours::{self, Build};
use super::project::{GroupKind, Project};
use super::report::Report;
use crate::Result;

/// One run of the benchmark, which every row is given.
pub(super) struct Bench {
    pub(super) machine: Machine,
    pub(super) report: Report,
    /// This is `None` until a row asks for it.
    baseline: Option<Baseline>,
}

/// The small kernels as modules, and our cold build of them.
#[derive(Clone)]
pub(super) struct Baseline {
    pub(super) project: Project,
    pub(super) build: Build,
    /// The bundles of that build. Some rows change the project, and with it the files.
    pub(super) bundles: Vec<Vec<u8>>,
}

impl Bench {
    pub(super) fn new(machine: Machine) -> Self {
        Self {
            machine,
            report: Report::default(),
            baseline: None,
        }
    }

    /// Returns the baseline, which is built once however many rows compare with it.
    pub(super) fn baseline(&mut self) -> Result<Baseline> {
        if let Some(baseline) = &self.baseline {
            return Ok(baseline.clone());
        }
        let project = self.create_small_project("small", GroupKind::Modules)?;
        let build = ours::build(&self.machine, &project)?;
        let bundles = ours::read_bundles(&project)?;
        let baseline = Baseline {
            project,
            build,
            bundles,
        };
        self.baseline = Some(baseline.clone());
        Ok(baseline)
    }

    /// Creates a project of the small kernels at `name` in the scratch directory.
    pub(super) fn create_small_project(&self, name: &str, kind: GroupKind) -> Result<Project> {
        let sources = self.machine.kernels("small")?;
        Project::create(self.machine.scratch_path(name), kind, &sources)
    }
}

//! What a build did.

use std::path::PathBuf;
use std::sync::Arc;

use super::results::SourceResults;
use crate::compile::Inputs;
use crate::emit::Directive;
use crate::plan::Plan;
use crate::sorted::SortedMap;

/// The result of a build that has succeeded.
#[derive(Debug)]
pub(crate) struct BuildOutcome {
    /// The plan that was carried out, with the build's warnings.
    pub(crate) plan: Plan,
    pub(crate) out_dir: PathBuf,
    /// The files that were published.
    pub(crate) files: Vec<PathBuf>,
    /// The HIP runtime, if one was found.
    pub(crate) runtime: Option<PathBuf>,
    /// What was made of each group that has code, by its name.
    pub(super) groups: SortedMap<String, GroupOutcome>,
    /// The paths to watch and the libraries to link, for a build script.
    pub(super) directives: Vec<Directive>,
}

/// What was made of one group, and from what.
#[derive(Debug, Default)]
pub(super) struct GroupOutcome {
    /// What `verify` knows its bundles by.
    pub(super) bundles: Vec<String>,
    pub(super) bindings: Option<String>,
    /// The files that its compiles and source checks read.
    pub(super) inputs: Vec<Arc<Inputs>>,
    /// Whether they read a file whose name we do not know.
    pub(super) reads_unknown_file: bool,
    /// The files of the package that the link of its host code read.
    pub(super) linked_files: Vec<PathBuf>,
    /// Whether its host code calls a function of clang's own library.
    pub(super) needs_compiler_rt: bool,
}

impl GroupOutcome {
    /// Adds the files that were read for one of its sources.
    pub(super) fn add_inputs_of(&mut self, source: &SourceResults<'_>) {
        let of_jobs = source.results.iter().map(|result| &result.inputs);
        self.add_inputs(of_jobs.chain(&source.device_code.inputs_of_check));
        self.reads_unknown_file |= source.reads_unknown_file();
    }

    /// Adds those of these inputs that it lacks. The images of a source mostly have the same ones.
    pub(super) fn add_inputs<'a>(&mut self, inputs: impl IntoIterator<Item = &'a Arc<Inputs>>) {
        for new in inputs {
            if self.inputs.iter().all(|known| known.id != new.id) {
                self.inputs.push(Arc::clone(new));
            }
        }
    }
}

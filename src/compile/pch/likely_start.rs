//! A guess at the toolchain's headers that a source includes, and at what it sets up before them.
//! It serves only for advice.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::compile::cache::Inputs;
use crate::compile::context::Context;
use crate::compile::includes::find_header;
use crate::compile::job::Job;
use crate::compile::shortcut_policy::precompilable_headers::{self, KnownHeader};
use crate::cxx::macros::leading_name;
use crate::cxx::outline::HeaderName;

/// How deep the project's headers are followed.
const MAX_DEPTH: usize = 32;

/// How the macros begin by which programs set the toolchain's headers up.
const SETUP_MACROS: &str =
    "HIP_ __HIP_ NDEBUG _GLIBCXX_ _LIBCPP_ _GNU_SOURCE _USE_MATH_DEFINES __STDC_";

/// How the pragmas begin that change no code of a header that comes after them.
const HARMLESS_PRAGMAS: [&str; 7] = [
    "once",
    "unroll",
    "nounroll",
    "warning",
    "message",
    "GCC diagnostic",
    "clang diagnostic",
];

/// A line of the project that matters to whether a header may be moved to the top.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Step {
    /// The `#include` of a listed header that the job has read.
    Header(KnownHeader),
    /// The definition of one of the [`SETUP_MACROS`].
    Macro(String),
    /// A pragma that may change the code after it.
    Pragma,
}

/// The steps of a job that has read these inputs, in their order.
pub(super) fn steps_of(context: &Context<'_>, job: &Job<'_>, inputs: &Inputs) -> Vec<Step> {
    let mut walk = Walk {
        context,
        job,
        inputs,
        directories: job.recipe.search_path.all().cloned().collect(),
        seen: HashSet::new(),
        steps: Vec::new(),
    };
    for name in &job.recipe.forced_includes {
        let header = HeaderName {
            name: name.clone(),
            is_quoted: true,
        };
        // A forced include is looked for as if the manifest had it.
        walk.include(&header, &job.recipe.directory.join("Cargo.toml"), 0);
    }
    walk.read(&job.source.path, 0);
    walk.steps
}

struct Walk<'w> {
    context: &'w Context<'w>,
    job: &'w Job<'w>,
    inputs: &'w Inputs,
    directories: Vec<PathBuf>,
    /// The portable paths of the files so far.
    seen: HashSet<String>,
    steps: Vec<Step>,
}

impl Walk<'_> {
    fn read(&mut self, path: &Path, depth: usize) {
        let file = self.context.tracker.files.at(path);
        if depth > MAX_DEPTH || !self.seen.insert(file.portable.clone()) {
            return;
        }
        for line in file.outline() {
            let begins_with = |start: &str| line.operand.starts_with(start);
            if let Some(header) = line.included() {
                self.include(&header, path, depth);
            } else if line.directive == "define" && SETUP_MACROS.split(' ').any(begins_with) {
                self.steps
                    .push(Step::Macro(leading_name(line.operand.as_bytes())));
            } else if line.directive == "pragma" && !HARMLESS_PRAGMAS.into_iter().any(begins_with) {
                self.steps.push(Step::Pragma);
            }
        }
    }

    fn include(&mut self, header: &HeaderName, includer: &Path, depth: usize) {
        let Some(path) = find_header(header, includer, &self.directories) else {
            return;
        };
        if !self.inputs.has(&self.context.tracker.files.at(&path)) {
            return;
        }
        if self.job.recipe.search_path.is_toolchain_header(&path) {
            let listed = precompilable_headers::header_named(&header.name);
            self.steps.extend(listed.map(Step::Header));
        } else {
            self.read(&path, depth + 1);
        }
    }
}

//! All that can be found out about the toolchain for one kind of headers.

use std::path::PathBuf;

use super::need::Need;
use super::texts;
use super::trial;
use crate::cli::common::survey::Survey;
use crate::config::Headers;
use crate::emit::runtime;
use crate::target::Target;
use crate::toolchain::{Candidate, Toolchain};

/// The findings.
pub(super) struct Examination {
    pub(super) headers: Headers,
    pub(super) targets: Vec<Target>,
    /// Whether the search had anything to try.
    pub(super) is_installed: bool,
    pub(super) toolchain: Option<Toolchain>,
    pub(super) runtime: Option<PathBuf>,
    /// The candidates that were not chosen, each with what it would have been like.
    pub(super) others: Vec<(Candidate, String)>,
    /// The images of the trial compile, if it succeeded.
    pub(super) trial: Option<Vec<Target>>,
    pub(super) problems: Vec<String>,
}

impl Examination {
    pub(super) fn of(need: &Need, survey: &Survey<'_>) -> Self {
        let mut problems = Vec::new();
        let mut keep = |error| problems.extend(texts(&error));
        let toolchain = survey
            .choose(need.headers, &need.targets)
            .map_err(&mut keep)
            .ok();
        let trial = toolchain
            .as_ref()
            .and_then(|it| trial::run(need, it, survey.env).map_err(&mut keep).ok());
        let runtime = toolchain.as_ref().and_then(|it| {
            let found = runtime(it, &it.compiler.default_host(), survey.env);
            found
                .map_err(|error| need.has_library.then(|| keep(error)))
                .ok()
        });

        let search = survey.search(need.headers, &need.targets).ok();
        let mut others = Vec::new();
        for (search, candidate) in search
            .iter()
            .flat_map(|it| it.candidates.iter().map(move |one| (it, one)))
        {
            let state = match search.open(candidate) {
                Ok(other)
                    if toolchain
                        .as_ref()
                        .is_some_and(|chosen| is_same(chosen, &other)) =>
                {
                    continue;
                }
                Ok(other) => need
                    .targets
                    .iter()
                    .find_map(|it| other.lacks(it.processor()))
                    .unwrap_or("passes the probe".into()),
                Err(error) => error
                    .to_string()
                    .lines()
                    .next()
                    .unwrap_or_default()
                    .to_owned(),
            };
            others.push((candidate.clone(), state));
        }
        let is_installed = search.is_some_and(|search| !search.candidates.is_empty());
        let targets = need.targets.clone();
        Self {
            headers: need.headers,
            targets,
            is_installed,
            toolchain,
            runtime,
            others,
            trial,
            problems,
        }
    }
}

fn is_same(a: &Toolchain, b: &Toolchain) -> bool {
    let root = |it: &Toolchain| it.hip.as_ref().map(|hip| hip.root.clone());
    (&a.compiler.path, &a.hipcc, root(a)) == (&b.compiler.path, &b.hipcc, root(b))
}

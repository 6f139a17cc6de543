//! The note for a group whose sources spend real time on headers that `precompile` could save them.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::prepare::ChosenPch;
use crate::compile::cache::Inputs;
use crate::compile::context::Context;
use crate::compile::job::{Job, likely_own_files};
use crate::compile::shortcut_policy::precompilable_headers::{self, KnownHeader};
use crate::lists::{comma_separated, distinct};

/// From how many bytes of the toolchain's headers, parsed beyond their PCHs, jobs get the note.
/// Clang takes about ten seconds for so many.
const BYTES_WORTH_A_NOTE: usize = 30_000_000;

/// A job that has run with a PCH.
pub(crate) struct PrecompiledJob<'j, 'a> {
    pub(crate) job: &'j Job<'a>,
    pub(crate) chosen: &'j ChosenPch,
    pub(crate) inputs: Arc<Inputs>,
}

/// A source, as one of its jobs shows it.
struct Sample<'s, 'j, 'a> {
    ran: &'s PrecompiledJob<'j, 'a>,
    /// How many of its jobs have run.
    count: usize,
    /// The listed headers that it includes.
    headers: Vec<KnownHeader>,
}

/// Gives each group its note, if it deserves one.
pub(crate) fn advise(context: &Context<'_>, jobs: &[PrecompiledJob<'_, '_>]) {
    let mut groups = BTreeMap::<&str, BTreeMap<&str, Sample<'_, '_, '_>>>::new();
    for ran in jobs {
        let sources = groups.entry(ran.job.setup.spec.name).or_default();
        let sample = sources
            .entry(&ran.job.source.name)
            .or_insert_with(|| Sample {
                ran,
                count: 0,
                headers: included_headers(context, ran),
            });
        sample.count += 1;
    }
    for (group, sources) in groups {
        let samples: Vec<_> = sources.into_values().collect();
        if let Some(note) = note_for(context, group, &samples) {
            context.advise(group, note);
        }
    }
}

fn note_for(context: &Context<'_>, group: &str, samples: &[Sample<'_, '_, '_>]) -> Option<String> {
    let common = common_headers(samples);
    let mut bytes = 0;
    let mut first = None;
    for Sample {
        ran,
        count,
        headers,
    } in samples
    {
        let (pch, recipe) = (&ran.chosen.pch, &ran.job.recipe);
        let mut shared = headers.iter().filter(|header| common.contains(header));
        if shared.any(|header| pch.gains_by(context, recipe, header)) {
            bytes += count * bytes_beyond_pch(ran);
            first = first.or(ran.chosen.end.as_ref());
        }
    }
    if bytes < BYTES_WORTH_A_NOTE {
        return None;
    }

    let (file, line) = first?;
    let stated = samples[0].ran.job.setup.spec.settings.precompile.iter();
    let stated = stated.map(|header| header.value.as_str());
    let names = distinct(stated.chain(common.iter().copied()));
    Some(format!(
        "the group `{group}` parses the same headers in every compile, since precompiling stops at \
         {}:{line}\nto build it faster, give it `precompile = [{}]`\nevery source then begins with \
         these, so a macro that sets them up must be in `defines`",
        context.tracker.files.at(file).shown_path(),
        comma_separated(names.iter().map(|name| format!("{name:?}")))
    ))
}

/// The listed headers that a job's own files name and that it has read, but for those that
/// clang's wrapper has read too.
fn included_headers(context: &Context<'_>, ran: &PrecompiledJob<'_, '_>) -> Vec<KnownHeader> {
    let mut headers = Vec::new();
    for file in likely_own_files(context, ran.job) {
        if ran.inputs.has(&file) {
            let names = file.likely_includes().iter();
            headers
                .extend(names.filter_map(|named| precompilable_headers::header_named(&named.name)));
        }
    }
    let (wrapper, recipe) = (ran.chosen.pch.root(), &ran.job.recipe);
    let mut headers = distinct(headers);
    headers.retain(|header| {
        let candidates = recipe.search_path.candidates(header, false);
        let mut files = candidates.iter().map(|path| context.tracker.files.at(path));
        wrapper.gains_by(context, recipe, header) && files.any(|file| ran.inputs.has(&file))
    });
    headers
}

/// The headers that several sources include, and more than half of them. HIP's runtime comes first
/// and HIP's other headers next, since that order always works.
fn common_headers(samples: &[Sample<'_, '_, '_>]) -> Vec<KnownHeader> {
    let all = samples
        .iter()
        .flat_map(|sample| sample.headers.iter().copied());
    let mut counts = HashMap::<KnownHeader, usize>::new();
    for header in all.clone() {
        *counts.entry(header).or_default() += 1;
    }
    let mut common = distinct(all);
    common.retain(|header| counts[header] > 1 && counts[header] * 2 > samples.len());
    common.sort_by_key(|header| (*header != "hip/hip_runtime.h", !header.starts_with("hip/")));
    common
}

/// How much of the toolchain's headers a job has read as text.
fn bytes_beyond_pch(ran: &PrecompiledJob<'_, '_>) -> usize {
    let search = &ran.job.recipe.search_path;
    let mut bytes = 0;
    for file in &ran.inputs.files {
        if !ran.chosen.pch.inputs.has(file) && search.is_toolchain_header(&file.path) {
            bytes += file.text.original().len();
        }
    }
    bytes
}

//! The note for a group whose sources spend real time on headers that `precompile` could save them.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::likely_start::{Step, steps_of};
use super::prepare::ChosenPch;
use crate::compile::cache::Inputs;
use crate::compile::context::Context;
use crate::compile::job::Job;
use crate::compile::shortcut_policy::precompilable_headers::KnownHeader;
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
    steps: Vec<Step>,
    /// The headers among those that clang's wrapper has not read.
    headers: Vec<KnownHeader>,
}

impl<'s, 'j, 'a> Sample<'s, 'j, 'a> {
    fn of(context: &Context<'_>, ran: &'s PrecompiledJob<'j, 'a>) -> Self {
        let steps = steps_of(context, ran.job, &ran.inputs);
        let wrapper = ran.chosen.pch.root();
        let mut headers = Vec::new();
        for step in &steps {
            if let Step::Header(header) = *step
                && !headers.contains(&header)
                && wrapper.gains_by(context, &ran.job.recipe, header)
            {
                headers.push(header);
            }
        }
        Self {
            ran,
            count: 0,
            steps,
            headers,
        }
    }

    /// Its steps before it has included all of these headers that it does.
    fn steps_before(&self, headers: &[KnownHeader]) -> &[Step] {
        let firsts = headers.iter().filter_map(|header| {
            self.steps
                .iter()
                .position(|step| *step == Step::Header(header))
        });
        &self.steps[..firsts.max().unwrap_or(0)]
    }
}

/// Gives each group its note, if it deserves one.
pub(crate) fn advise(context: &Context<'_>, jobs: &[PrecompiledJob<'_, '_>]) {
    if jobs.iter().map(bytes_beyond_pch).sum::<usize>() < BYTES_WORTH_A_NOTE {
        return;
    }
    let mut groups = BTreeMap::<&str, BTreeMap<&str, Sample<'_, '_, '_>>>::new();
    for ran in jobs {
        let sources = groups.entry(ran.job.setup.spec.name).or_default();
        let sample = sources
            .entry(&ran.job.source.name)
            .or_insert_with(|| Sample::of(context, ran));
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
    let mut first_end = None;
    let mut macros = Vec::new();
    for sample in samples {
        let Sample {
            ran,
            count,
            headers,
            ..
        } = sample;
        let mut shared = headers.iter().filter(|header| common.contains(header));
        if shared.any(|header| ran.chosen.pch.gains_by(context, &ran.job.recipe, header)) {
            bytes += count * bytes_beyond_pch(ran);
            first_end = first_end.or(ran.chosen.end.as_ref());
        }
        for step in sample.steps_before(&common) {
            match step {
                // No setting could keep that before the headers, so the advice would change code.
                Step::Pragma => return None,
                Step::Macro(name) => macros.push(name),
                Step::Header(_) => {}
            }
        }
    }
    if bytes < BYTES_WORTH_A_NOTE {
        return None;
    }

    let (file, line) = first_end?;
    let file = context.tracker.files.at(file);
    let stated = samples[0].ran.job.setup.spec.settings.precompile.iter();
    let names = distinct(stated.map(|header| header.value.as_str()).chain(common));
    let names = comma_separated(names.iter().map(|name| format!("{name:?}")));
    let caution = if macros.is_empty() {
        "so they no longer see any macro or pragma of yours".to_owned()
    } else {
        let macros = comma_separated(distinct(macros));
        format!("so first move any macro that sets them up to `defines`, such as {macros}")
    };
    Some(format!(
        "the group `{group}` parses the same headers in every compile, since precompiling stops at \
         {}:{line}\nto build it faster, give it `precompile = [{names}]`\nevery source then begins \
         with these, {caution}",
        file.shown_path()
    ))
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

//! The host pass of a library's sources.

use std::path::Path;

use super::host_checks::{HostVariant, VisibleMacros, dependence_on_image, missing_from_image};
use super::host_macros;
use crate::compile::context::Context;
use crate::compile::job::{JobResult, CompiledImage, CompilerFiles, Hint, Job, errors};
use crate::compile::recipe::{GroupSetup, for_frontend};
use crate::compile::run::run_batch;
use crate::config::Source;
use crate::error::{Error, ErrorKind, Result};
use crate::plan::ImageMacros;
use crate::sys::{Digest, fs};
use crate::target::WaveSize;

/// A source of a library, with its device code.
#[derive(Clone, Debug)]
pub(crate) struct HostUnit<'a> {
    pub(crate) setup: &'a GroupSetup<'a>,
    pub(crate) source: &'a Source,
    pub(crate) codes: &'a [CompiledImage],
    /// The file of the bundle to embed, and its hash. Relocatable code has one for the whole group,
    /// elsewhere.
    pub(crate) bundle: Option<(&'a Path, Digest)>,
}

/// Compiles each unit's host code, once for each set of values that it could tell apart, and
/// demands equal results.
///
/// The first result of each unit is its object.
pub(crate) fn compile_hosts<'a>(
    context: &'a Context<'a>,
    units: &[HostUnit<'a>],
) -> Result<Vec<Vec<JobResult>>> {
    let mut variants_by_unit: Vec<Vec<HostVariant<'a>>> = units.iter().map(|_| Vec::new()).collect();
    // A variant may read new headers and so show further values, which is why this goes in rounds.
    while compile_untried(context, units, &mut variants_by_unit)? > 0 {}

    let mut problems = Vec::new();
    let mut results = Vec::new();
    for (unit, variants) in units.iter().zip(variants_by_unit) {
        problems.extend(
            dependence_on_image(&variants, unit.codes)
                .or_else(|| missing_from_image(&variants[0], unit.codes)),
        );
        if let Some(code) = unit.codes.first() {
            host_macros::warn_of_differences(context, &variants[0], &code.image)?;
        }
        results.push(variants.into_iter().map(|variant| variant.built).collect());
    }
    Error::if_any(ErrorKind::Check, problems)?;
    Ok(results)
}

/// Adds the variants that are known to be missing, and returns their number.
fn compile_untried<'a>(
    context: &'a Context<'a>,
    units: &[HostUnit<'a>],
    variants_by_unit: &mut [Vec<HostVariant<'a>>],
) -> Result<usize> {
    let mut wanted = Vec::new();
    let mut jobs = Vec::new();
    for (unit, variants) in units.iter().zip(variants_by_unit) {
        let untried = unit.untried_macros(variants);
        for macros in &untried {
            let mut job = Job::host(unit.setup, unit.source, macros, unit.bundle);
            name_coverage_file(context, &mut job)?;
            jobs.push(Job {
                is_for_comparison: !variants.is_empty(),
                ..job
            });
        }
        wanted.push((variants, untried));
    }
    let count = jobs.len();
    if count == 0 {
        return Ok(0);
    }

    let results = run_batch(context, &jobs, |index, outcome| {
        outcome.map_err(|failure| errors::of_job(&jobs[index], &failure, Hint::NONE))
    })?;
    let mut finished = jobs.into_iter().zip(results);
    for (variants, untried) in wanted {
        for (macros, (job, built)) in untried.into_iter().zip(finished.by_ref()) {
            variants.push(HostVariant { macros, job, built });
        }
    }
    Ok(count)
}

/// Makes all variants of a source name the same file for their coverage counts.
///
/// Clang derives that name from its output and puts it into the object, so the variants would
/// differ for no reason.
fn name_coverage_file(context: &Context<'_>, job: &mut Job<'_>) -> Result<()> {
    let arguments: Vec<_> = job
        .recipe
        .flags
        .iter()
        .flat_map(|flag| &flag.arguments)
        .map(String::as_str)
        .collect();
    let counts = arguments
        .iter()
        .any(|argument| ["--coverage", "-coverage", "-fprofile-arcs"].contains(argument));
    let user_decides = arguments
        .iter()
        .any(|it| it.starts_with("-fprofile-dir=") || *it == "-fno-profile-arcs");
    if !counts || user_decides {
        return Ok(());
    }
    if let Some(output) = CompilerFiles::in_output_directory(context.out_dir).output_of(job)? {
        let option = format!(
            "-coverage-data-file={}",
            fs::text(&output.with_extension("gcda"))
        );
        job.arguments.splice(0..0, for_frontend([option]));
    }
    Ok(())
}

impl HostUnit<'_> {
    /// The values under which the source is still to be compiled.
    fn untried_macros(&self, tried: &[HostVariant<'_>]) -> Vec<ImageMacros> {
        if tried.is_empty() {
            return vec![self.first_macros()];
        }
        let visible = VisibleMacros::in_variants(tried);
        let mut covered: Vec<_> = tried
            .iter()
            .map(|variant| visible.part_of(&variant.macros))
            .collect();
        let mut untried = Vec::new();
        for code in self.codes {
            let part = visible.part_of(&code.image.macros);
            if !covered.contains(&part) {
                covered.push(part);
                untried.push(code.image.macros.clone());
            }
        }
        untried
    }

    fn first_macros(&self) -> ImageMacros {
        match self.codes.first() {
            Some(code) => code.image.macros.clone(),
            // Without any image the code must still parse, so it gets what its group requires.
            None => ImageMacros {
                wave_size: WaveSize::Wave64,
                features: self.setup.group.settings.requires.clone(),
            },
        }
    }
}

//! The host pass of a library's sources.
//!
//! Host code is compiled once and runs with every GPU, yet macros such as `HIPBUILD_WAVE_SIZE`
//! differ between images. So a source that could see such a difference is compiled under each set
//! of values, and the results must be equal. Each of those compiles is a variant.

use std::collections::{BTreeMap, HashMap};

use super::host_checks::{HostVariant, VisibleMacros, dependence_on_image, missing_from_image};
use super::host_macros;
use crate::compile::context::Context;
use crate::compile::device::{SourceId, TranslationUnit};
use crate::compile::job::{
    BundleFile, CompiledImage, CompilerFiles, Hint, Job, JobId, JobList, JobResult, errors,
};
use crate::compile::recipe::for_frontend;
use crate::compile::run::run_batch;
use crate::config::GpuTables;
use crate::error::{Error, ErrorKind, Result};
use crate::plan::ImageMacros;
use crate::sys::fs;
use crate::target::WaveSize;

/// A source of a library, with its finished device code.
#[derive(Clone, Debug)]
pub(crate) struct HostUnit<'a> {
    pub(crate) unit: &'a TranslationUnit<'a>,
    pub(crate) images: &'a [CompiledImage],
    /// The bundle to embed. With relocatable code the whole group has one, in an object of its own.
    pub(crate) bundle: Option<BundleFile<'a>>,
}

/// The results of the host pass for each source of a library.
#[derive(Debug, Default)]
pub(crate) struct HostResults(HashMap<SourceId, Vec<JobResult>>);

impl HostResults {
    /// The results of all variants of a source. A source of a module has none.
    pub(crate) fn all_of(&self, source: SourceId) -> &[JobResult] {
        self.0.get(&source).map_or(&[], Vec::as_slice)
    }

    /// The object file of a source, which is that of its first variant.
    pub(crate) fn object_of(&self, source: SourceId) -> Option<&JobResult> {
        self.all_of(source).first()
    }
}

/// A source, and its variants so far.
struct HostState<'u, 'a> {
    host_unit: &'u HostUnit<'a>,
    variants: Vec<HostVariant<'a>>,
    /// The jobs of the current round, and the values that each is compiled with.
    running: BTreeMap<JobId, ImageMacros>,
}

/// Compiles the host code of each unit, and checks that it agrees with all of the unit's images.
pub(crate) fn compile_host_code<'a>(
    context: &'a Context<'a>,
    host_units: &[HostUnit<'a>],
) -> Result<HostResults> {
    let mut states = Vec::new();
    for host_unit in host_units {
        states.push(HostState {
            host_unit,
            variants: Vec::new(),
            running: BTreeMap::new(),
        });
    }
    // A variant may read new headers, which may use further macros. So this goes in rounds.
    loop {
        let mut jobs = JobList::default();
        for state in &mut states {
            state.add_missing_jobs(context, &mut jobs)?;
        }
        if jobs.is_empty() {
            return check_all(context, states);
        }
        let mut results = run_batch(context, &jobs, |id, outcome| {
            outcome.map_err(|failure| errors::of_job(&jobs[id], &failure, Hint::NONE))
        })?;
        for state in &mut states {
            state.take_results(&jobs, &mut results);
        }
    }
}

/// Fails with the problems of all sources whose host code does not agree with their images.
fn check_all(context: &Context<'_>, states: Vec<HostState<'_, '_>>) -> Result<HostResults> {
    let mut problems = Vec::new();
    let mut results = HashMap::new();
    for HostState {
        host_unit,
        variants,
        ..
    } in states
    {
        let images = host_unit.images;
        let first = &variants[0];
        if let Some(problem) = dependence_on_image(&variants, images) {
            problems.push(problem);
        } else {
            problems.extend(missing_from_image(first, images));
        }
        problems.extend(host_macros::disagreement(context, first, images)?);
        results.insert(
            host_unit.unit.id,
            variants.into_iter().map(|variant| variant.result).collect(),
        );
    }
    Error::if_any(ErrorKind::Check, problems)?;
    Ok(HostResults(results))
}

/// Makes all variants of a source name the same file for their coverage counts.
///
/// Clang derives that name from its output and puts it into the object, so the variants would
/// differ for no reason.
fn name_coverage_file(context: &Context<'_>, job: &mut Job<'_>) -> Result<()> {
    let mut counts_coverage = false;
    for argument in job.recipe.flags.iter().flat_map(|flag| &flag.arguments) {
        if argument.starts_with("-fprofile-dir=") || argument == "-fno-profile-arcs" {
            return Ok(());
        }
        counts_coverage |=
            ["--coverage", "-coverage", "-fprofile-arcs"].contains(&argument.as_str());
    }
    if counts_coverage
        && let Some(output) = CompilerFiles::in_output_directory(context.out_dir).output_of(job)?
    {
        let option = format!(
            "-coverage-data-file={}",
            fs::text(&output.with_extension("gcda"))
        );
        job.arguments.splice(0..0, for_frontend([option]));
    }
    Ok(())
}

impl<'a> HostState<'_, 'a> {
    /// Adds a job for each variant that is known to be missing.
    fn add_missing_jobs(&mut self, context: &Context<'_>, jobs: &mut JobList<'a>) -> Result<()> {
        let HostUnit { unit, bundle, .. } = *self.host_unit;
        for macros in self.untried_macros() {
            let mut job = Job::host(unit.setup, unit.source, &macros, bundle);
            name_coverage_file(context, &mut job)?;
            job.is_for_comparison = !self.variants.is_empty();
            self.running.insert(jobs.push(job), macros);
        }
        Ok(())
    }

    /// Ends the round by taking this source's results out of all the round's.
    fn take_results(&mut self, jobs: &JobList<'a>, results: &mut BTreeMap<JobId, JobResult>) {
        for (id, macros) in std::mem::take(&mut self.running) {
            let Some(result) = results.remove(&id) else {
                continue;
            };
            self.variants.push(HostVariant {
                macros,
                job: jobs[id].clone(),
                result,
            });
        }
    }

    /// The macros of each image that the source could tell from all variants so far.
    fn untried_macros(&self) -> Vec<ImageMacros> {
        if self.variants.is_empty() {
            return vec![self.first_macros()];
        }
        let visible = VisibleMacros::in_variants(&self.variants);
        let mut covered: Vec<_> = self
            .variants
            .iter()
            .map(|variant| &variant.macros)
            .collect();
        let mut untried = Vec::new();
        for compiled in self.host_unit.images {
            let macros = &compiled.image.macros;
            if covered
                .iter()
                .all(|other| visible.can_tell_apart(other, macros))
            {
                covered.push(macros);
                untried.push(macros.clone());
            }
        }
        untried
    }

    /// The macros of the first variant, whose object goes into the library.
    fn first_macros(&self) -> ImageMacros {
        match self.host_unit.images.first() {
            Some(compiled) => compiled.image.macros.clone(),
            // Without any image the code must still parse, so it gets the features that its group
            // requires.
            None => ImageMacros {
                wave_size: WaveSize::Wave64,
                features: self.host_unit.unit.setup.spec.settings.requires.clone(),
                gpu_tables: GpuTables::default(),
            },
        }
    }
}

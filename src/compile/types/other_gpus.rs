//! Describing a module for GPUs that are not built, so that its Rust is the same whichever are.
//!
//! One GPU speaks for all that the source does not tell from it. So a source that asks nothing about its
//! GPU costs no job, unless the package lists a wave size that is not built.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::chip_signs::macros_of;
use super::distinctions::Distinctions;
use super::findings::{self, Finding};
use super::job::{Side, View, audit_interface, interface_in, nothing_wanted, types_job};
use crate::bindings::{ImageInterface, Interface, Wanted};
use crate::compile::cache::{Inputs, SourceText};
use crate::compile::context::Context;
use crate::compile::device::DeviceCode;
use crate::compile::job::{FailedRun, Job, JobList, JobOutcome};
use crate::compile::recipe::GroupSetup;
use crate::compile::run::run_batch;
use crate::compile::shortcut_policy::may_describe_images_together;
use crate::config::Source;
use crate::error::Result;
use crate::plan::{self, GpuOfBindings, Image};
use crate::sys::Digest;

/// The topic under which it is cached that a source does not compile for a GPU.
const REJECTION: &str = "rejected for a GPU that is not built";

/// What the compiler says of one file of a module for a GPU that is not built.
pub(super) struct OtherGpu<'a> {
    /// The position of the module among those of its group.
    pub(super) module: usize,
    pub(super) file: &'a Source,
    pub(super) image: Image,
    /// Whether the package lists that GPU.
    pub(super) is_authors: bool,
    /// Absent if the file does not compile for it.
    pub(super) described: Option<ImageInterface>,
    pub(super) inputs: Arc<Inputs>,
}

/// The search through one file of a module.
struct Search<'g, 'a> {
    /// The position of the module among those of its group.
    module: usize,
    setup: &'a GroupSetup<'a>,
    file: &'a Source,
    /// The GPUs that would get this file.
    gpus: Vec<&'g GpuOfBindings>,
    /// The images that are built from it, and those for which it has been described since.
    known: Vec<Image>,
    /// The IDs of the inputs whose text the distinctions have taken in.
    read: BTreeSet<Digest>,
    distinctions: Distinctions,
}

/// What one such job has shown.
struct Answer {
    /// Absent if the source is not for that GPU.
    interface: Option<Interface>,
    inputs: Option<Arc<Inputs>>,
}

/// Describes the modules of one group, each of which is given by the device code of its variants. One
/// without bindings counts only if the group `lacks_constants`.
pub(super) fn describe_for_other_gpus<'a>(
    context: &'a Context<'a>,
    modules: &[&[&DeviceCode<'a>]],
    lacks_constants: bool,
) -> Result<Vec<OtherGpu<'a>>> {
    let mut results = Vec::new();
    let setup = modules[0][0].unit.setup;
    if !setup.group.has_bindings() && !lacks_constants {
        return Ok(results);
    }
    let gpus = plan::gpus_of_bindings(setup.group, setup.config, setup.toolchain);
    let mut searches = start_searches(context, modules, &gpus, lacks_constants);

    // Another GPU may take the source into further files, which mention further macros.
    loop {
        let mut jobs = JobList::default();
        let mut asked = Vec::new();
        let mut answered = Vec::new();
        for (position, search) in searches.iter_mut().enumerate() {
            for gpu in search.next_gpus() {
                let view = View {
                    side: Side::Device,
                    image: &gpu.image,
                };
                let job = types_job(context, setup, search.file, view, &[])?;
                if let Some(rejection) = findings::cached(context, &job, REJECTION) {
                    answered.push(((position, gpu), rejected(context, &job, rejection)));
                } else {
                    jobs.push(job);
                    asked.push((position, gpu));
                }
            }
        }
        if !asked.is_empty() {
            let answers = run_batch(context, &jobs, |id, outcome| {
                answer(context, &jobs[id], outcome)
            })?;
            answered.extend(asked.into_iter().zip(answers.into_values()));
        }
        if answered.is_empty() {
            return Ok(results);
        }
        for ((position, gpu), Answer { interface, inputs }) in answered {
            let search = &mut searches[position];
            let Some(inputs) = inputs else {
                continue;
            };
            search.take_in(&gpu.image, &inputs);
            let target = gpu.image.target.to_string();
            results.push(OtherGpu {
                module: search.module,
                file: search.file,
                image: gpu.image.clone(),
                is_authors: gpu.is_authors,
                described: interface.map(|interface| ImageInterface { target, interface }),
                inputs,
            });
        }
    }
}

/// A search for each file of these modules that counts, even a variant from which nothing is built.
fn start_searches<'g, 'a>(
    context: &Context<'_>,
    modules: &[&[&DeviceCode<'a>]],
    gpus: &'g [GpuOfBindings],
    lacks_constants: bool,
) -> Vec<Search<'g, 'a>> {
    let first = modules[0][0].unit;
    let files_by_source = first.setup.group.files_by_source();
    let plans = first.plan.sources();
    let mut searches = Vec::new();
    for (module, variants) in modules.iter().enumerate() {
        let name = variants[0].unit.source.name.as_str();
        let files = files_by_source[name];
        // A shard builds only some of the planned images, and leaves the others to other shards.
        let position = plans.binary_search_by(|plan| plan.name().cmp(name));
        let planned = position.map_or(&[][..], |position| plans[position].images());
        let images = planned
            .iter()
            .chain(variants.iter().flat_map(|code| &code.images));
        let images: Vec<_> = images.flat_map(Image::exact_images).collect();

        for file in files
            .iter()
            .filter(|file| file.has_bindings || lacks_constants)
        {
            let is_own = |image: &Image| {
                plan::file_for(&image.target, files).is_some_and(|it| it.path == file.path)
            };
            let mut search = Search {
                module,
                setup: first.setup,
                file,
                gpus: gpus.iter().filter(|gpu| is_own(&gpu.image)).collect(),
                known: images
                    .iter()
                    .copied()
                    .filter(|image| is_own(image))
                    .cloned()
                    .collect(),
                read: BTreeSet::new(),
                distinctions: if may_describe_images_together(context.machine) {
                    Distinctions::default()
                } else {
                    Distinctions::between_all()
                },
            };
            let built = variants
                .iter()
                .filter(|code| code.unit.source.path == file.path);
            for code in built {
                for (image, result) in code.images.iter().zip(&code.results) {
                    search.take_in(image, &result.inputs);
                }
            }
            searches.push(search);
        }
    }
    searches
}

impl<'g> Search<'g, '_> {
    /// Notes how the files that were read for an image may tell chips apart.
    fn take_in(&mut self, image: &Image, inputs: &Inputs) {
        if !self.read.insert(inputs.id) {
            return;
        }
        let recipe = self.setup.device_recipe(self.file, image);
        let text = SourceText::new(&recipe, inputs);
        let images = self.gpus.iter().map(|gpu| &gpu.image).chain(&self.known);
        let macros = images.flat_map(macros_of).collect();
        self.distinctions.add(self.setup, self.file, &text, &macros);
    }

    /// The GPUs for which no known image speaks. They then count as known.
    fn next_gpus(&mut self) -> Vec<&'g GpuOfBindings> {
        let mut gpus = Vec::new();
        for &gpu in &self.gpus {
            if !self
                .known
                .iter()
                .any(|known| self.distinctions.can_speak_for(known, gpu))
            {
                self.known.push(gpu.image.clone());
                gpus.push(gpu);
            }
        }
        gpus
    }
}

/// No failure of such a job fails the build, since nothing is built for its GPU.
fn answer(context: &Context<'_>, job: &Job<'_>, outcome: JobOutcome) -> Result<Answer> {
    let result = match outcome {
        Ok(result) => result,
        Err(failure) => return Ok(answer_of_failure(context, job, &failure)),
    };
    let wanted = Wanted {
        kernels: job.source.has_bindings,
        ..nothing_wanted(job.setup)
    };
    let interface = interface_in(job, &result.bytes, wanted);
    match &interface {
        Ok(interface) => audit_interface(context, job, interface, wanted)?,
        Err(error) => note_left_out(context, job, &error.to_string()),
    }
    Ok(Answer {
        interface: interface.ok(),
        inputs: Some(result.inputs),
    })
}

fn answer_of_failure(context: &Context<'_>, job: &Job<'_>, failure: &FailedRun) -> Answer {
    let mut lines = failure.finished.stderr.lines();
    let first_error = lines.find_map(|line| line.split_once("error: "));
    let words = first_error.map_or("", |(_, words)| words).to_owned();
    if !failure.is_about_source() {
        context.warn(format!(
            "the compiler broke down on {job}, so the bindings may lack kernels of that GPU"
        ));
    } else if let Some(inputs) = failure.inputs.clone() {
        let rejection = Finding {
            texts: vec![words],
            inputs,
        };
        findings::store(context, job, REJECTION, &rejection);
        return rejected(context, job, rejection);
    }
    note_left_out(context, job, &words);
    Answer {
        interface: None,
        inputs: None,
    }
}

fn rejected(context: &Context<'_>, job: &Job<'_>, rejection: Finding) -> Answer {
    note_left_out(context, job, &rejection.texts.concat());
    Answer {
        interface: None,
        inputs: Some(rejection.inputs),
    }
}

fn note_left_out(context: &Context<'_>, job: &Job<'_>, reason: &str) {
    let reason = reason.lines().next().unwrap_or_default();
    context.note(&format!(
        "the bindings have nothing from {job}, which is not built: {reason}"
    ));
}

//! The checks that a source's host code agrees with all of its images.

use std::collections::BTreeSet;

use crate::bundle::{first_differing_symbol, is_device_constant, registered_names};
use crate::compile::cache::SourceText;
use crate::compile::job::{CompiledImage, Job, JobResult};
use crate::config::rust_module;
use crate::cxx::symbol;
use crate::error::Problem;
use crate::lists::comma_separated;
use crate::plan::ImageMacros;
use crate::target::{Feature, release};

/// The macros that give the wave size.
const WAVE_SIZE_MACROS: [&str; 3] = [
    "HIPBUILD_WAVE_SIZE",
    "__AMDGCN_WAVEFRONT_SIZE",
    "__AMDGCN_WAVEFRONT_SIZE__",
];

/// The host code of a source under the macros of one image.
pub(super) struct HostVariant<'a> {
    pub(super) macros: ImageMacros,
    pub(super) job: Job<'a>,
    pub(super) result: JobResult,
}

/// Which of the values that differ between images a source could see.
#[derive(Debug, Default)]
pub(super) struct VisibleMacros {
    wave_size: bool,
    features: BTreeSet<Feature>,
}

impl VisibleMacros {
    /// Searches the own text of all variants. The toolchain's headers use these values in device
    /// code only.
    pub(super) fn in_variants(variants: &[HostVariant<'_>]) -> Self {
        let mut visible = Self::default();
        for HostVariant { job, result, .. } in variants {
            let text = SourceText::new(&job.recipe, &result.inputs);
            let hip = job.recipe.toolchain.hip.as_ref();
            // In older headers `warpSize` is a constant, which host code can use too.
            let constant = hip
                .is_some_and(|hip| hip.version < release::VARIABLE_WARP_SIZE)
                .then_some("warpSize");
            let is_fixed = job.setup.group.settings.host_wave_size.is_some();
            visible.wave_size |= !is_fixed
                && WAVE_SIZE_MACROS
                    .into_iter()
                    .chain(constant)
                    .any(|name| may_use(&text, name));
            visible.features.extend(
                Feature::all()
                    .iter()
                    .copied()
                    .filter(|feature| may_use(&text, &feature.macro_name())),
            );
        }
        visible
    }

    /// Whether two images differ in a value that the source could see.
    pub(super) fn can_tell_apart(&self, first: &ImageMacros, second: &ImageMacros) -> bool {
        !self.differences(first, second).is_empty()
    }

    /// The names of the visible values in which two images differ.
    fn differences(&self, first: &ImageMacros, second: &ImageMacros) -> Vec<String> {
        let mut names = Vec::new();
        if self.wave_size && first.wave_size != second.wave_size {
            names.push("the wave size".to_owned());
        }
        for feature in &self.features {
            if first.features.contains(feature) != second.features.contains(feature) {
                names.push(feature.macro_name());
            }
        }
        // A flag can reach a source in more ways than its text shows.
        if first.gpu_tables != second.gpu_tables {
            names.push("a setting under `gpus`".to_owned());
        }
        names
    }
}

/// Whether the own text has the name, could paste it, or cannot all be read.
fn may_use(text: &SourceText<'_>, name: &str) -> bool {
    text.unseen().is_some() || text.own_use_of(name).is_some()
}

/// The problem, if the host code is not the same in all variants.
pub(super) fn dependence_on_image(
    variants: &[HostVariant<'_>],
    images: &[CompiledImage],
) -> Option<Problem> {
    let (first, others) = variants.split_first()?;
    for other in others {
        let Some(name) = first_differing_symbol(&first.result.bytes, &other.result.bytes) else {
            continue;
        };
        return Some(
            Problem::new(format!(
                "{}: the host code of `{}` depends on {}, which differs between {} and {}",
                first.job.shown_source(),
                symbol::readable(&name),
                VisibleMacros::in_variants(variants)
                    .differences(&first.macros, &other.macros)
                    .join(" or "),
                target_with(&first.macros, images),
                target_with(&other.macros, images)
            ))
            .with_note("host code is compiled once, and runs with every GPU")
            .with_help(format!(
                "ask at run time, with `hipbuild::device_wave_size` from <hip_build.h> or with \
                 `{}::wave_size(device)` in Rust; or set `host-wave-size` if one value is right for all GPUs; or \
                 make several libraries with `kind = \"shared\"` and `only`, and open the GPU's own",
                rust_module(&first.job.setup.group.name)
            )),
        );
    }
    None
}

/// The target of the first image that has these macros, for a message.
fn target_with(macros: &ImageMacros, images: &[CompiledImage]) -> String {
    comma_separated(
        images
            .iter()
            .find(|compiled| compiled.image.macros == *macros)
            .map(|compiled| &compiled.image.target),
    )
}

/// The problem, if the host registers a kernel or a variable that an image lacks.
pub(super) fn missing_from_image(
    variant: &HostVariant<'_>,
    images: &[CompiledImage],
) -> Option<Problem> {
    let object = &variant.result.bytes;
    // The object has been read back, so its names can be read.
    for name in registered_names(object).unwrap_or_default() {
        let lacking: Vec<_> = images
            .iter()
            .filter(|compiled| compiled.object.symbols().binary_search(&name).is_err())
            .collect();
        // Clang registers a constant that host code refers to, but exports it from no image.
        if lacking.is_empty()
            || (lacking.len() == images.len() && is_device_constant(object, &name))
        {
            continue;
        }
        return Some(
            Problem::new(format!(
                "{}: the host code registers {}, which is missing from the image for {}",
                variant.job.shown_source(),
                symbol::shown(&name),
                comma_separated(lacking.iter().map(|compiled| &compiled.image.target))
            ))
            .with_note(
                "using it there would fail with \"invalid device function\" or \"invalid device \
                 symbol\"",
            )
            .with_help(
                "keep its declaration and its template arguments the same for every GPU, with any \
                 `#if` inside its body",
            ),
        );
    }
    None
}

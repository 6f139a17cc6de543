//! Plans each group: which of the listed targets it is built for, with which wave sizes, and
//! whether its settings can work.

use super::collapse::collapse;
use super::generic_rules::GenericRules;
use super::group::{GroupPlan, LeftOutReason, LeftOutTarget};
use super::image::{Image, ImageMacros};
use super::narrowing::{members_with_own_settings, split_narrowed_generics};
use super::oldest_runtime::{headers_version, oldest_runtime};
use super::source::SourcePlan;
use super::{passed_over, variants};
use crate::config::{Config, GroupConfig, Headers, ListedTargets, Problems, Source, wave_size_of};
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::lists::comma_separated;
use crate::sys::fs;
use crate::target::{
    HALF_WAVE_PERMUTES, HipVersion, Processor, Runtime, Target, nearest_name, release,
};
use crate::toolchain::{ChipCapabilities, Toolchain};

/// Plans groups, and gathers the problems of all of them so that they are reported together.
pub(crate) struct Planner<'a> {
    config: &'a Config,
    /// The listed targets.
    targets: &'a [Target],
    /// What is wrong with the settings.
    config_problems: Problems,
    /// The targets that the toolchain cannot build.
    toolchain_problems: Vec<Problem>,
    warnings: Vec<String>,
}

/// What a group makes of the listed targets.
#[derive(Default)]
struct TargetSelection {
    images: Vec<Image>,
    left_out: Vec<LeftOutTarget>,
}

impl<'a> Planner<'a> {
    pub(crate) fn new(config: &'a Config, targets: &'a [Target]) -> Self {
        Self {
            config,
            targets,
            config_problems: Problems::default(),
            toolchain_problems: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// The warnings, or an error with all problems. It is a toolchain error only if nothing is
    /// wrong with the settings.
    pub(crate) fn finish(mut self) -> Result<Vec<String>> {
        if self.config_problems.count() == 0 {
            Error::if_any(ErrorKind::Toolchain, self.toolchain_problems)?;
        } else {
            for problem in self.toolchain_problems {
                self.config_problems.push(problem);
            }
            self.config_problems.finish()?;
        }
        Ok(self.warnings)
    }

    /// Plans a group. Without a toolchain, it assumes a compiler that knows our whole table.
    pub(crate) fn plan(&mut self, group: &GroupConfig, toolchain: Option<&Toolchain>) -> GroupPlan {
        let runtime = oldest_runtime(group, self.config, self.targets, toolchain);
        self.plan_for(group, toolchain, runtime)
    }

    /// Plans a group that this `runtime` must load.
    pub(crate) fn plan_for(
        &mut self,
        group: &GroupConfig,
        toolchain: Option<&Toolchain>,
        runtime: Runtime,
    ) -> GroupPlan {
        let TargetSelection { images, left_out } = if group.stub.is_some() {
            TargetSelection::default()
        } else {
            self.plan_images(group, toolchain, runtime)
        };
        let mut sources = Vec::new();
        for files in group.sources.chunk_by(|a, b| a.name == b.name) {
            sources.push(self.plan_source(files, &images));
        }
        GroupPlan {
            name: group.name.clone(),
            kind: group.kind,
            stub: group.stub.as_ref().map(ToString::to_string),
            stub_cause: group.stub.clone(),
            is_for_docs: self.config.machine.stub == Some("DOCS_RS"),
            is_shared: group.settings.is_shared,
            runtime,
            left_out,
            images,
            sources,
        }
    }

    /// The plan of one source, whose `files` are itself and its variants.
    fn plan_source(&mut self, files: &[Source], of_group: &[Image]) -> SourcePlan {
        let main = files
            .iter()
            .min_by_key(|file| file.variant.rank())
            .unwrap_or(&files[0]);
        let images = variants::images_of(files, of_group).unwrap_or_else(|target| {
            let path = fs::shown(&main.path, &self.config.root);
            let mut problem = Problem::new(format!("no variant of {path} is for {target}"));
            let mut named = files.iter().filter_map(|file| file.variant.gpus());
            if named.any(|gpus| gpus.passes_over(&target)) {
                problem = problem.with_note(format!(
                    "that of its generation is not for {target}, {}",
                    passed_over::WHY
                ));
            }
            let problem = problem.with_help(
                "add one, or a file without `.gfx…` in its name, or narrow the group with `only`",
            );
            self.config_problems.push(problem);
            Vec::new()
        });
        SourcePlan {
            name: main.name.clone(),
            path: main.path.clone(),
            images,
        }
    }

    /// Chooses the images of a group that is not a stub, and checks its settings against them.
    fn plan_images(
        &mut self,
        group: &GroupConfig,
        toolchain: Option<&Toolchain>,
        runtime: Runtime,
    ) -> TargetSelection {
        let targets = split_narrowed_generics(self.targets, group);
        let TargetSelection { images, left_out } = self.select_targets(&targets, group, toolchain);
        let built: Vec<_> = images.iter().map(|image| image.target.clone()).collect();
        self.warnings
            .extend(passed_over::warnings(group, &built, &self.config.root));
        let rules = GenericRules {
            built: &built,
            group,
            toolchain,
            runtime,
            left_out: &left_out,
        };
        self.check_listed_generics(&images, &rules);
        self.check_wave64(&images, group, toolchain);
        self.check_compression(group, runtime.version());
        if left_out.len() == targets.len() {
            let is_narrowed = left_out
                .iter()
                .any(|target| target.reason != LeftOutReason::Lacked);
            let cause = if is_narrowed {
                "`only` and `requires`"
            } else {
                "the optional targets"
            };
            self.warnings.push(format!(
                "{cause} leave the group `{}` without any GPU",
                group.name
            ));
        }
        TargetSelection {
            images: collapse(images, &rules),
            left_out,
        }
    }

    /// Gives an image to each of `targets` that the group does not leave out, and to each member of
    /// a listed generic that cannot share the generic's settings.
    fn select_targets(
        &mut self,
        targets: &[Target],
        group: &GroupConfig,
        toolchain: Option<&Toolchain>,
    ) -> TargetSelection {
        let mut images = Vec::new();
        let mut left_out = Vec::new();
        for target in targets {
            if let Some(cause) = self.reason_to_skip(target, group, toolchain) {
                self.warnings.push(format!(
                    "the optional target {target} is left out, since {cause}"
                ));
                left_out.push(LeftOutTarget::lacked(target));
                continue;
            }
            let Some(capabilities) = capabilities_of(target, toolchain) else {
                // Its features are unknown, so `requires` is no reason to leave it out.
                match group.leaves_out(target, |_| true) {
                    Some(reason) => left_out.push(LeftOutTarget::narrowed(target, reason)),
                    None => self.report_unknown_target(target, toolchain),
                }
                continue;
            };
            match group.leaves_out(target, |feature| capabilities.features.contains(&feature)) {
                Some(reason) => left_out.push(LeftOutTarget::narrowed(target, reason)),
                None => images.push(self.exact_image(target, capabilities, group, toolchain)),
            }
        }
        for member in members_with_own_settings(&images, targets, group) {
            if let Some(capabilities) = capabilities_of(&member, toolchain) {
                images.push(self.exact_image(&member, capabilities, group, toolchain));
            }
        }
        TargetSelection { images, left_out }
    }

    /// Why an optional target is left out, if the toolchain lacks it.
    fn reason_to_skip(
        &self,
        target: &Target,
        group: &GroupConfig,
        toolchain: Option<&Toolchain>,
    ) -> Option<String> {
        if !self.config.is_optional(target) || !group.builds_for(target) {
            return None;
        }
        match toolchain {
            Some(toolchain) => toolchain.lacks(target.processor()),
            None if target.info().is_none() => Some(format!("hip-build does not know {target}")),
            None => None,
        }
    }

    /// The image that is compiled for exactly this target. It has no reason yet: [`collapse`] gives
    /// it one.
    fn exact_image(
        &mut self,
        target: &Target,
        capabilities: ChipCapabilities,
        group: &GroupConfig,
        toolchain: Option<&Toolchain>,
    ) -> Image {
        if let Some(toolchain) = toolchain {
            self.check_toolchain_builds(target, toolchain);
        }
        let wave_size = wave_size_of(
            target,
            &capabilities.wave_sizes,
            group.settings.wave_size.as_ref(),
            &mut self.config_problems,
        );
        Image {
            target: target.clone(),
            is_default_wave_size: capabilities.wave_sizes.first() == Some(&wave_size),
            macros: ImageMacros {
                wave_size,
                features: capabilities.features,
                gpu_tables: group.gpu_tables(target),
            },
            serves: vec![target.clone()],
            covers: Vec::new(),
            reason: String::new(),
            define: None,
            exact: Vec::new(),
            differs_from_members: false,
            variant: None,
        }
    }

    /// Reports a listed target that neither our table nor the compiler knows.
    fn report_unknown_target(&mut self, target: &Target, toolchain: Option<&Toolchain>) {
        let Some(ListedTargets { list, .. }) = &self.config.targets else {
            return;
        };
        let name = target.processor();
        let about_compiler = match toolchain {
            Some(toolchain) => format!("neither does {}", toolchain.compiler),
            None => "no compiler was asked".to_owned(),
        };
        let hint = match nearest_name(name) {
            Some(suggestion) => format!("did you mean `{suggestion}`?"),
            None => "check the name".to_owned(),
        };
        self.config_problems.add(
            &list.origin,
            &format!("hip-build does not know {name}, and {about_compiler}"),
            &format!("{hint} A new chip needs a compiler that knows it"),
        );
    }

    fn check_toolchain_builds(&mut self, target: &Target, toolchain: &Toolchain) {
        let name = target.processor();
        let Some(cause) = toolchain.lacks(name) else {
            return;
        };
        let fix = format!(
            "choose a newer toolchain with HIPBUILD_COMPILER or ROCM_PATH, or take {name} out of \
             the targets"
        );
        self.toolchain_problems
            .push(Problem::new(cause).with_help(fix));
    }

    /// Reports each generic that the user listed and that the group's runtime could not load.
    fn check_listed_generics(&mut self, images: &[Image], rules: &GenericRules<'_>) {
        let Some(ListedTargets { list, .. }) = &self.config.targets else {
            return;
        };
        for image in images {
            if let Some(generic) = image.target.info()
                && generic.is_generic()
                && let Err(reason) = rules.check_loadable(generic)
            {
                let chips = comma_separated(generic.members().map(Processor::name));
                self.config_problems.add(
                    &list.origin,
                    &format!("{} cannot be used: {reason}", generic.name()),
                    &format!("list its chips instead ({chips}), or change that setting"),
                );
            }
        }
    }

    /// Reports wave size 64 on chips whose default is 32. That is an error with HIP headers that
    /// refuse it, and otherwise a warning.
    fn check_wave64(
        &mut self,
        images: &[Image],
        group: &GroupConfig,
        toolchain: Option<&Toolchain>,
    ) {
        let Some(request) = &group.settings.wave_size else {
            return;
        };
        let widened: Vec<_> = images
            .iter()
            .filter(|image| image.is_widened())
            .map(|image| &image.target)
            .collect();
        if widened.is_empty() {
            return;
        }
        let chips = comma_separated(&widened);
        if let Some(version) = headers_version(toolchain)
            && version < release::VARIABLE_WARP_SIZE
        {
            let cause = format!("the headers of HIP {version} refuse wave size 64 on {chips}");
            let fix = format!(
                "use HIP {} or later, or {}the default wave size",
                release::VARIABLE_WARP_SIZE,
                if group.kind.is_library() {
                    ""
                } else {
                    "`headers = \"builtin\"`, or "
                }
            );
            self.config_problems.add(&request.origin, &cause, &fix);
            return;
        }
        self.warnings.push(format!(
            "HIP does not support wave size 64 on {chips}, and its runtime will report 32; take \
             the wave size from the generated Rust"
        ));
        if group.settings.headers == Headers::Hip {
            self.warnings
                .extend(wrong_shuffles_warning(&widened, group));
        }
    }

    /// Reports `compress` if the oldest runtime cannot unpack a compressed bundle.
    fn check_compression(&mut self, group: &GroupConfig, min_hip: HipVersion) {
        if let Some(compress) = &group.settings.compress
            && compress.value
            && min_hip < release::COMPRESSION
        {
            let cause = format!(
                "`compress` needs `min-hip` {} or later, and it is {min_hip}",
                release::COMPRESSION
            );
            let fix = "raise `min-hip`, or turn `compress` off";
            self.config_problems.add(&compress.origin, &cause, fix);
        }
    }
}

/// The warning for those of the targets on which HIP's shuffles are wrong in a wave of 64.
///
/// They use `ds_bpermute`, which before gfx12 stays within each half of such a wave.
fn wrong_shuffles_warning(widened: &[&Target], group: &GroupConfig) -> Option<String> {
    let affected = widened.iter().filter(|target| {
        let name = target.processor();
        HALF_WAVE_PERMUTES
            .iter()
            .any(|start| name.starts_with(start))
    });
    let chips = comma_separated(affected);
    if chips.is_empty() {
        return None;
    }
    let problem = Problem::new(format!(
        "in a wave of 64 on {chips}, HIP's `__shfl`, `__shfl_up`, `__shfl_down` and `__shfl_xor` \
         give wrong results whenever they read a lane in the other half of the wave, and so does \
         every reduction or scan that is built on them"
    ))
    .with_help(if group.kind.is_library() {
        "use the default wave size, or a `width` of at most 32"
    } else {
        "use `headers = \"builtin\"`, whose shuffles are right, or the default wave size, or a \
         `width` of at most 32"
    });
    Some(problem.to_string())
}

/// A target's wave sizes and features: from our table, or for a newer chip from the compiler.
fn capabilities_of(target: &Target, toolchain: Option<&Toolchain>) -> Option<ChipCapabilities> {
    match target.info() {
        Some(processor) => Some(ChipCapabilities::from(processor)),
        None => toolchain?.learned(target).cloned(),
    }
}

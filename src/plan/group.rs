//! Planning one group: its GPUs, their wave sizes, and what becomes of a generic once a source is
//! checked.

use super::SourcePlan;
use super::collapse::Rules;
use super::image::{self, Image, ImageMacros};
use crate::config::{Config, GroupConfig, GroupKind, Problems, wave_size_of};
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::lists::comma_separated;
use crate::target::{HipVersion, Processor, Runtime, Target, WaveSize, nearest_name, release};
use crate::toolchain::{ChipCapabilities, Toolchain};

/// What the source check found for one source and one generic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    /// The generic has the code of its members.
    Same,
    /// It has their code once this macro is defined.
    Define(String),
    /// It would have other code, for this reason.
    Differs(String),
}

/// The plan of a `modules.NAME` or a `libraries.NAME`.
#[derive(Clone, Debug)]
pub struct GroupPlan {
    name: String,
    pub(crate) kind: GroupKind,
    stub: Option<String>,
    pub(crate) runtime: Runtime,
    left_out: Vec<(Target, String)>,
    images: Vec<Image>,
    pub(crate) sources: Vec<SourcePlan>,
}

impl GroupPlan {
    /// The `NAME` of its table.
    #[must_use]
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it becomes a static library, and not a fat binary for each source.
    #[must_use]
    pub fn is_library(&self) -> bool {
        self.kind.is_library()
    }

    /// Why nothing is compiled for it, if so: a Cargo feature is off, or stubs were asked for.
    #[must_use]
    pub fn stub_reason(&self) -> Option<&str> {
        self.stub.as_deref()
    }

    /// The oldest HIP runtime that must load it.
    #[must_use]
    pub fn min_hip(&self) -> HipVersion {
        self.runtime.version()
    }

    /// The listed targets that `only` and `requires` leave out, each with the reason.
    ///
    /// Of a listed generic that they leave out in part, these are the members.
    pub fn left_out(&self) -> impl Iterator<Item = (&Target, &str)> {
        self.left_out
            .iter()
            .map(|(target, reason)| (target, reason.as_str()))
    }

    /// The images of a source whose code no generic changes, in the order of the bundle.
    #[must_use]
    pub fn images(&self) -> &[Image] {
        &self.images
    }

    /// Its sources, in the order of their names.
    #[must_use]
    pub fn sources(&self) -> &[SourcePlan] {
        &self.sources
    }

    /// The images of a source with these verdicts. A generic without a verdict stays as it is.
    pub(crate) fn images_given(
        &self,
        verdict_on: impl Fn(&Image) -> Option<Verdict>,
    ) -> Vec<Image> {
        let mut images: Vec<_> = self
            .images
            .iter()
            .flat_map(|image| image.given(verdict_on(image)))
            .collect();
        image::sort(&mut images);
        images
    }
}

impl Image {
    /// What is built for this planned image, given the source check's verdict on it.
    pub(crate) fn given(&self, verdict: Option<Verdict>) -> Vec<Self> {
        match verdict {
            None | Some(Verdict::Same) => vec![self.clone()],
            Some(Verdict::Define(name)) => {
                let reason = format!(
                    "{}; compiled with {name} defined, which gives it its chips' code",
                    self.reason
                );
                vec![Self {
                    reason,
                    define: Some(name),
                    ..self.clone()
                }]
            }
            Some(Verdict::Differs(reason)) => {
                let exact = self.exact.iter().map(|image| Self {
                    reason: reason.clone(),
                    ..image.clone()
                });
                let kept = || Self {
                    reason: format!("listed as a generic, although {reason}"),
                    serves: vec![self.target.clone()],
                    ..self.clone()
                };
                exact.chain(self.is_listed().then(kept)).collect()
            }
        }
    }
}

/// Plans groups, and gathers what is wrong with all of them.
pub(crate) struct Planner<'a> {
    config: &'a Config,
    targets: &'a [Target],
    problems: Problems,
    lacks: Vec<Problem>,
    warnings: Vec<String>,
}

impl<'a> Planner<'a> {
    pub(crate) fn new(config: &'a Config, targets: &'a [Target]) -> Self {
        Self {
            config,
            targets,
            problems: Problems::default(),
            lacks: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// The warnings, or all problems.
    pub(crate) fn finish(self) -> Result<Vec<String>> {
        let Self {
            mut problems,
            lacks,
            warnings,
            ..
        } = self;
        if problems.count() == 0 {
            return Error::if_any(ErrorKind::Toolchain, lacks).map(|()| warnings);
        }
        for lack in lacks {
            problems.push(lack);
        }
        problems.finish().map(|()| warnings)
    }

    /// Plans a group. Without a toolchain, a compiler that knows our whole table is assumed.
    pub(crate) fn plan(&mut self, group: &GroupConfig, toolchain: Option<&Toolchain>) -> GroupPlan {
        let headers = toolchain
            .and_then(|it| it.hip.as_ref())
            .map(|hip| hip.version);
        let min_hip = group
            .settings
            .min_hip
            .as_ref()
            .map(|it| it.value)
            .or(headers)
            .unwrap_or(release::GENERICS);
        let is_for_windows = self.config.is_for_windows();
        let runtime = Runtime::new(min_hip).on_windows(is_for_windows);
        let (mut left_out, mut images) = (Vec::new(), Vec::new());
        if group.stub.is_none() {
            let targets = with_narrowed_generics_split(self.targets, group);
            for target in &targets {
                let chip = target
                    .info()
                    .map(ChipCapabilities::from)
                    .or_else(|| toolchain?.learned(target).cloned());
                match group.leaves_out(target, |feature| {
                    chip.as_ref()
                        .is_none_or(|it| it.features.contains(&feature))
                }) {
                    Some(reason) => left_out.push((target.clone(), reason)),
                    None => images.extend(self.exact_image(target, chip, group, toolchain)),
                }
            }
            for member in members_with_own_wave_size(&images, &targets, group) {
                images.extend(self.exact_image(
                    &member,
                    member.info().map(ChipCapabilities::from),
                    group,
                    toolchain,
                ));
            }
            let rules = Rules {
                group,
                toolchain,
                runtime,
                is_for_windows,
                left_out: &left_out,
            };
            self.check_listed_generics(&images, &rules);
            self.check_wave64(&images, group, headers);
            self.check_compression(group, min_hip);
            images = rules.collapse(images);
            if left_out.len() == targets.len() {
                self.warnings.push(format!(
                    "`only` and `requires` leave the group `{}` without any GPU",
                    group.name
                ));
            }
        }
        let source = |it: &crate::config::Source| SourcePlan {
            name: it.name.clone(),
            path: it.path.clone(),
            images: images.clone(),
        };
        let sources = group.sources.iter().map(source).collect();
        let (name, stub) = (
            group.name.clone(),
            group.stub.as_ref().map(ToString::to_string),
        );
        GroupPlan {
            name,
            kind: group.kind,
            stub,
            runtime,
            left_out,
            images,
            sources,
        }
    }

    fn exact_image(
        &mut self,
        target: &Target,
        chip: Option<ChipCapabilities>,
        group: &GroupConfig,
        toolchain: Option<&Toolchain>,
    ) -> Option<Image> {
        let name = target.processor();
        let Some(chip) = chip else {
            let asked = toolchain.map_or("no compiler was asked".into(), |it| {
                format!("neither does {}", it.compiler)
            });
            let fix = nearest_name(name).map_or("check the name".into(), |nearest| {
                format!("did you mean `{nearest}`?")
            });
            let cause = format!("hip-build does not know {name}, and {asked}");
            self.problems.add(
                &self.config.targets.as_ref()?.origin,
                &cause,
                &format!("{fix} A new chip needs a compiler that knows it"),
            );
            return None;
        };
        if let Some(lack) = toolchain.and_then(|toolchain| toolchain.lacks(name)) {
            self.lacks.push(Problem::new(lack).with_help(format!(
                "choose a newer toolchain with HIPBUILD_COMPILER or ROCM_PATH, or take {name} out \
                 of the targets"
            )));
        }
        let wave_size = wave_size_of(
            target,
            &chip.wave_sizes,
            group.settings.wave_size.as_ref(),
            &mut self.problems,
        );
        Some(Image {
            target: target.clone(),
            is_default_wave_size: chip.wave_sizes.first() == Some(&wave_size),
            macros: ImageMacros {
                wave_size,
                features: chip.features,
            },
            serves: vec![target.clone()],
            covers: Vec::new(),
            reason: String::new(),
            define: None,
            exact: Vec::new(),
        })
    }

    fn check_listed_generics(&mut self, images: &[Image], rules: &Rules<'_>) {
        let Some(list) = &self.config.targets else {
            return;
        };
        for generic in images
            .iter()
            .filter_map(|image| image.target.info())
            .filter(|it| it.is_generic())
        {
            if let Some(reason) = rules.against_loading(generic) {
                let fix = format!(
                    "list its chips instead ({}), or change that setting",
                    comma_separated(generic.members().map(Processor::name))
                );
                self.problems.add(
                    &list.origin,
                    &format!("{} cannot be used: {reason}", generic.name()),
                    &fix,
                );
            }
        }
    }

    fn check_wave64(&mut self, images: &[Image], group: &GroupConfig, headers: Option<HipVersion>) {
        let widened = images
            .iter()
            .filter(|image| !image.is_default_wave_size && image.wave_size() == WaveSize::Wave64);
        let chips = comma_separated(widened.map(|image| &image.target));
        let Some(request) = group
            .settings
            .wave_size
            .as_ref()
            .filter(|_| !chips.is_empty())
        else {
            return;
        };
        match headers {
            Some(version) if version < release::VARIABLE_WARP_SIZE => self.problems.add(
                &request.origin,
                &format!("the headers of HIP {version} refuse wave size 64 on {chips}"),
                &format!(
                    "use HIP {} or later, or `headers = \"builtin\"`, or the default wave size",
                    release::VARIABLE_WARP_SIZE
                ),
            ),
            _ => self.warnings.push(format!(
                "HIP does not support wave size 64 on {chips}, and its runtime will report 32; \
                 take the wave size from the generated Rust"
            )),
        }
    }

    fn check_compression(&mut self, group: &GroupConfig, min_hip: HipVersion) {
        if let Some(compress) = group
            .settings
            .compress
            .as_ref()
            .filter(|it| it.value && min_hip < release::COMPRESSION)
        {
            let cause = format!(
                "`compress` needs `min-hip` {} or later, and it is {min_hip}",
                release::COMPRESSION
            );
            self.problems.add(
                &compress.origin,
                &cause,
                "raise `min-hip`, or turn `compress` off",
            );
        }
    }
}

/// The listed targets, with its members in place of each generic that `only` or `requires` accepts
/// in part.
///
/// The generic's image cannot be built then, since it would also serve the members that the group
/// leaves out.
fn with_narrowed_generics_split(listed: &[Target], group: &GroupConfig) -> Vec<Target> {
    let mut targets = Vec::new();
    for target in listed {
        let members = target.members();
        if group.builds_for(target) || !members.iter().any(|member| group.builds_for(member)) {
            targets.push(target.clone());
            continue;
        }
        for member in &members {
            targets.extend(spelled_as_listed(member, listed));
        }
    }
    targets.sort();
    targets.dedup();
    targets
}

/// The entries that serve `chip` and state the same settings as its entries in `listed`, as one
/// bundle demands.
///
/// Beside a listed `gfx942:xnack+`, the chip `gfx942` becomes `gfx942:xnack-` and `gfx942:xnack+`.
fn spelled_as_listed(chip: &Target, listed: &[Target]) -> Vec<Target> {
    let Some(entry) = listed
        .iter()
        .find(|entry| entry.processor() == chip.processor())
    else {
        return vec![chip.clone()];
    };
    let mut entries = Vec::new();
    for sramecc in values_to_state(entry.sramecc(), chip.sramecc()) {
        for xnack in values_to_state(entry.xnack(), chip.xnack()) {
            entries.push(chip.with_settings(sramecc, xnack));
        }
    }
    entries
}

fn values_to_state(of_listed_entry: Option<bool>, wanted: Option<bool>) -> Vec<Option<bool>> {
    match (of_listed_entry, wanted) {
        (None, _) => vec![None],
        (Some(_), Some(_)) => vec![wanted],
        (Some(_), None) => vec![Some(false), Some(true)],
    }
}

/// The chips that only a listed generic serves, and to which `wave-size` gives another size than to
/// that generic.
fn members_with_own_wave_size(
    images: &[Image],
    targets: &[Target],
    group: &GroupConfig,
) -> Vec<Target> {
    let Some(request) = &group.settings.wave_size else {
        return Vec::new();
    };
    let mut members = Vec::new();
    for Image { target, macros, .. } in images {
        for info in target.info().into_iter().flat_map(Processor::members) {
            let member = Target::from(info).with_settings(target.sramecc(), target.xnack());
            let size = wave_size_of(
                &member,
                info.wave_sizes(),
                Some(request),
                &mut Problems::default(),
            );
            if size != macros.wave_size && targets.iter().all(|it| it.processor() != info.name()) {
                members.push(member);
            }
        }
    }
    members
}

//! The rules of the source check's rounds. Nothing here runs a compiler or changes any state.

use super::unit::Goal;
use crate::plan::{Image, Verdict};
use crate::target::Target;

/// What the source check has found so far for one planned image of one source.
#[derive(Clone, Debug)]
pub(super) struct Finding<'a> {
    /// The name of the source's group, if that has relocatable device code.
    pub(super) rdc_group: Option<&'a str>,
    pub(super) planned: &'a Image,
    pub(super) verdict: Option<Verdict>,
}

/// The verdicts that hold for a whole group.
///
/// Relocatable code is linked image by image, so all sources of such a group need the same images.
/// One source's verdict against a generic therefore holds for all of them.
pub(super) struct GroupVerdicts<'a>(Vec<GroupVerdict<'a>>);

struct GroupVerdict<'a> {
    group: &'a str,
    generic: &'a Target,
    verdict: Verdict,
}

impl<'a> GroupVerdicts<'a> {
    /// Takes the first verdict against each generic of each group with relocatable code.
    pub(super) fn among(findings: impl IntoIterator<Item = Finding<'a>>) -> Self {
        let mut verdicts = Self(Vec::new());
        for finding in findings {
            // With no listed chip to take its place the generic stays, and each source keeps the
            // macro that it needs.
            if finding.planned.exact.is_empty() || verdicts.of_group(&finding).is_some() {
                continue;
            }
            if let Some(group) = finding.rdc_group
                && let Some(verdict @ Verdict::Differs(_)) = finding.verdict
            {
                let generic = &finding.planned.target;
                verdicts.0.push(GroupVerdict {
                    group,
                    generic,
                    verdict,
                });
            }
        }
        verdicts
    }

    /// The verdict that decides about a planned image: its group's if there is one, or else its
    /// own.
    pub(super) fn in_force_for(&self, finding: Finding<'_>) -> Option<Verdict> {
        self.of_group(&finding).cloned().or(finding.verdict)
    }

    fn of_group(&self, finding: &Finding<'_>) -> Option<&Verdict> {
        let group = finding.rdc_group?;
        let generic = &finding.planned.target;
        let found = self
            .0
            .iter()
            .find(|entry| entry.group == group && entry.generic == generic)?;
        Some(&found.verdict)
    }
}

/// The images that must be compiled for a planned image, under the verdict that is in force.
pub(super) fn images_to_compile(
    planned: &Image,
    verdict: Option<Verdict>,
    goal: Goal,
) -> Vec<Image> {
    let mut images = planned.given(verdict);
    if goal == Goal::Plan {
        // A generic may take a chip's macro only if it compiles with it. A plan needs no other
        // compile.
        images.retain(|image| image.define.is_some());
    }
    images
}

/// What follows when the compiler rejects a source for a generic.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum AfterRejection<'a> {
    /// The generic was compiled with this macro of a chip, and cannot compile that chip's code. The
    /// listed chips take its place.
    MacroDoesNotHelp(&'a str),
    /// This chip compiles the source, so the listed chips take the generic's place.
    ChipCompiles(&'a Target),
    /// The verdict that is known already puts other images in its place.
    AlreadyReplaced,
    /// The source needs an instruction of this chip that `collapse = "all"` gave up. The build
    /// fails and says so.
    NeedsLostInstruction(&'a Target),
    /// The build fails with the compiler's error.
    Fails,
}

/// Decides what follows when a source with this verdict does not compile for `generic`.
///
/// `compiles_for` tries the source for a chip. That takes a compile, so it is called as seldom as
/// possible.
pub(super) fn after_rejection<'a>(
    generic: &'a Image,
    verdict: &Verdict,
    mut compiles_for: impl FnMut(&Image) -> bool,
) -> AfterRejection<'a> {
    if let Some(name) = &generic.define {
        return AfterRejection::MacroDoesNotHelp(name);
    }
    match verdict {
        Verdict::Same => {}
        // A generic that the user listed is built whatever the verdict is.
        Verdict::Differs(_) if generic.is_listed() => return AfterRejection::Fails,
        Verdict::Differs(_) | Verdict::Define(_) => return AfterRejection::AlreadyReplaced,
    }

    for chip in &generic.exact {
        if chip.loss().is_some() && compiles_for(chip) {
            return AfterRejection::NeedsLostInstruction(&chip.target);
        }
    }
    // The user did not ask for this generic, so a chip that compiles may replace it.
    if !generic.is_listed()
        && let Some(chip) = generic.exact.iter().find(|chip| chip.loss().is_none())
        && compiles_for(chip)
    {
        return AfterRejection::ChipCompiles(&chip.target);
    }
    AfterRejection::Fails
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::GpuTables;
    use crate::plan::ImageMacros;
    use crate::target::WaveSize;

    /// The image of a target that the user listed.
    fn listed(name: &str) -> Image {
        let target: Target = name.parse().unwrap();
        Image {
            serves: vec![target.clone()],
            target,
            macros: ImageMacros {
                wave_size: WaveSize::Wave32,
                features: Vec::new(),
                gpu_tables: GpuTables::default(),
            },
            is_default_wave_size: true,
            covers: Vec::new(),
            reason: String::new(),
            define: None,
            exact: Vec::new(),
            differs_from_members: false,
            variant: None,
        }
    }

    /// The image of a generic that stands in for these listed chips.
    fn collapsed(generic: &str, chips: &[&str]) -> Image {
        let exact: Vec<_> = chips.iter().copied().map(listed).collect();
        let serves = exact.iter().map(|chip| chip.target.clone()).collect();
        Image {
            serves,
            exact,
            ..listed(generic)
        }
    }

    fn rdna4() -> Image {
        collapsed("gfx12-generic", &["gfx1200", "gfx1201"])
    }

    fn differs() -> Verdict {
        Verdict::Differs("it asks for a chip".into())
    }

    fn with_macro() -> Verdict {
        Verdict::Define("__gfx1200__".into())
    }

    fn finding<'a>(
        rdc_group: Option<&'a str>,
        planned: &'a Image,
        verdict: Verdict,
    ) -> Finding<'a> {
        Finding {
            rdc_group,
            planned,
            verdict: Some(verdict),
        }
    }

    fn targets_to_compile(verdict: Option<Verdict>, goal: Goal) -> Vec<String> {
        let images = images_to_compile(&rdna4(), verdict, goal);
        images
            .iter()
            .map(|image| image.target.to_string())
            .collect()
    }

    fn no_trial_is_needed(chip: &Image) -> bool {
        panic!("the source was tried for {}", chip.target)
    }

    #[test]
    fn a_generic_is_compiled_until_a_verdict_replaces_it() {
        assert_eq!(targets_to_compile(None, Goal::Build), ["gfx12-generic"]);
        assert_eq!(
            targets_to_compile(Some(Verdict::Same), Goal::Build),
            ["gfx12-generic"]
        );
        assert_eq!(
            targets_to_compile(Some(differs()), Goal::Build),
            ["gfx1200", "gfx1201"]
        );
    }

    #[test]
    fn a_plan_compiles_only_a_generic_with_a_macro() {
        assert!(targets_to_compile(Some(Verdict::Same), Goal::Plan).is_empty());
        assert!(targets_to_compile(Some(differs()), Goal::Plan).is_empty());
        assert_eq!(
            targets_to_compile(Some(with_macro()), Goal::Plan),
            ["gfx12-generic"]
        );
    }

    #[test]
    fn a_verdict_against_a_generic_spreads_only_within_a_relocatable_group() {
        let (rdna4, rdna2) = (rdna4(), collapsed("gfx10-3-generic", &["gfx1030"]));
        let verdicts = GroupVerdicts::among([
            finding(Some("ops"), &rdna4, differs()),
            finding(None, &rdna2, differs()),
        ]);
        for (group, planned, expected) in [
            (Some("ops"), &rdna4, differs()),
            (Some("ops"), &rdna2, Verdict::Same),
            (Some("other"), &rdna4, Verdict::Same),
            (None, &rdna2, Verdict::Same),
        ] {
            assert_eq!(
                verdicts.in_force_for(finding(group, planned, Verdict::Same)),
                Some(expected)
            );
        }
    }

    #[test]
    fn each_source_keeps_its_macro_where_no_chip_can_replace_the_generic() {
        let generic = listed("gfx12-generic");
        let verdicts = GroupVerdicts::among([finding(Some("ops"), &generic, differs())]);
        assert_eq!(
            verdicts.in_force_for(finding(Some("ops"), &generic, with_macro())),
            Some(with_macro())
        );
    }

    #[test]
    fn a_chip_replaces_a_rejected_generic_only_if_it_compiles() {
        let generic = rdna4();
        assert_eq!(
            after_rejection(&generic, &Verdict::Same, |_| true),
            AfterRejection::ChipCompiles(&generic.exact[0].target)
        );
        assert_eq!(
            after_rejection(&generic, &Verdict::Same, |_| false),
            AfterRejection::Fails
        );
    }

    #[test]
    fn a_chip_whose_instructions_were_given_up_is_named_and_does_not_replace_the_generic() {
        let generic = collapsed("gfx11-generic", &["gfx1100"]);
        assert_eq!(
            after_rejection(&generic, &Verdict::Same, |_| true),
            AfterRejection::NeedsLostInstruction(&generic.exact[0].target)
        );
    }

    #[test]
    fn a_known_verdict_or_a_listed_generic_needs_no_trial_compile() {
        let with_define = Image {
            define: Some("__gfx1200__".into()),
            ..rdna4()
        };
        let listed_beside_chips = Image {
            exact: rdna4().exact,
            ..listed("gfx12-generic")
        };
        for (generic, verdict, expected) in [
            (
                &with_define,
                with_macro(),
                AfterRejection::MacroDoesNotHelp("__gfx1200__"),
            ),
            (&rdna4(), differs(), AfterRejection::AlreadyReplaced),
            (&rdna4(), with_macro(), AfterRejection::AlreadyReplaced),
            (&listed_beside_chips, differs(), AfterRejection::Fails),
            (&listed_beside_chips, Verdict::Same, AfterRejection::Fails),
        ] {
            assert_eq!(
                after_rejection(generic, &verdict, no_trial_is_needed),
                expected
            );
        }
    }
}

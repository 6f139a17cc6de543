//! What all files together show: what they were judged by, and what is missing from all of them.

use std::collections::BTreeSet;

use super::expectations::Expectations;
use super::groups::{GroupName, PackageGroup};
use super::min_hip::MinHip;
use super::results::{BundleResult, FileResult, GpuResult};
use crate::cli::error::CommandError;
use crate::cli::ui::console::Console;
use crate::cli::ui::style::{GOOD, paint};
use crate::cli::ui::text::{count, to_strings};
use crate::error::Problem;
use crate::lists::comma_separated;
use crate::path_text::PathText;
use crate::target::{HipVersion, Target};

/// The sum of the results so far.
pub(super) struct Verdict<'a> {
    expectations: &'a Expectations,
    files: usize,
    failed_files: usize,
    are_all_readable: bool,
    /// The releases by which bundles were judged.
    releases: BTreeSet<HipVersion>,
    /// Those by which a bundle failed.
    failed_releases: BTreeSet<HipVersion>,
    /// Those that nothing asked for.
    assumed_releases: BTreeSet<HipVersion>,
    /// For each GPU of the expectations, whether some bundle had to serve it.
    is_checked: Vec<bool>,
    /// The groups from which some bundle may come.
    present: BTreeSet<GroupName>,
    has_foreign_bundle: bool,
    /// The groups that were stubs in a build from which some bundle comes.
    left_out: BTreeSet<GroupName>,
    /// A message for each file whose change has outdated the record of some bundle.
    outdated: BTreeSet<String>,
}

impl<'a> Verdict<'a> {
    pub(super) fn new(expectations: &'a Expectations) -> Self {
        Self {
            expectations,
            files: 0,
            failed_files: 0,
            are_all_readable: true,
            releases: BTreeSet::new(),
            failed_releases: BTreeSet::new(),
            assumed_releases: BTreeSet::new(),
            is_checked: vec![false; expectations.gpus.len()],
            present: BTreeSet::new(),
            has_foreign_bundle: false,
            left_out: BTreeSet::new(),
            outdated: BTreeSet::new(),
        }
    }

    pub(super) fn add(&mut self, file: &FileResult<'_>) {
        self.files += 1;
        self.failed_files += usize::from(!file.passes());
        self.are_all_readable &= file.errors.is_empty();
        for bundle in &file.bundles {
            self.add_results(bundle);
            self.add_origins(&bundle.groups);
        }
    }

    fn add_results(&mut self, bundle: &BundleResult<'_>) {
        let release = bundle.min_hip.version();
        self.releases.insert(release);
        if !bundle.passes() {
            self.failed_releases.insert(release);
        }
        if matches!(bundle.min_hip, MinHip::Assumed(_)) {
            self.assumed_releases.insert(release);
        }
        for (is_checked, result) in self.is_checked.iter_mut().zip(&bundle.gpus) {
            *is_checked |= !matches!(result, GpuResult::NotExpected);
        }
    }

    fn add_origins(&mut self, groups: &[&PackageGroup]) {
        self.has_foreign_bundle |= groups.is_empty();
        for group in groups {
            let name = |name: &String| GroupName {
                package: group.package.clone(),
                group: name.clone(),
            };
            self.present.insert(name(&group.name));
            for lacked in group.build.iter().flat_map(|build| &build.lacks) {
                // Several builds may have made the same bytes, and any of them may be the one.
                if groups.iter().all(|other| other.is_of_build_without(lacked)) {
                    self.left_out.insert(name(lacked));
                }
            }
            if let Some(path) = group.outdated_by() {
                let cause = format!(
                    "{} has changed since these files were built, so what the build script asks \
                     for now is not known",
                    path.native()
                );
                let help = "build again, or check for a list alone with --targets";
                let problem = Problem::new(cause).with_help(help);
                self.outdated.insert(problem.to_string());
            }
        }
    }

    /// What fails the check, though it is the fault of no single bundle.
    pub(super) fn problems(&self) -> Vec<String> {
        let mut problems: Vec<_> = self.outdated.iter().cloned().collect();
        if self.releases.is_empty() {
            return problems;
        }
        for GroupName { package, group } in self.missing_groups() {
            let cause = format!(
                "the group `{group}` of `{package}` is turned on, but its build made no code for it"
            );
            let help = "build again with a toolchain and without HIPBUILD_STUB, or give `verify` \
                        the features that the build had";
            problems.push(Problem::new(cause).with_help(help).to_string());
        }
        let missing = self.missing_gpus();
        if !missing.is_empty() {
            let cause = format!("nothing in these files is for {}", comma_separated(missing));
            let help = "`only` or `requires` leaves that out of their groups";
            problems.push(Problem::new(cause).with_help(help).to_string());
        }
        problems
    }

    /// The groups that no file has, and that a record shows to have been stubs. Absence alone shows
    /// nothing, since a linker drops what a program does not use.
    fn missing_groups(&self) -> Vec<GroupName> {
        let mut missing = self.left_out.clone();
        // A package of stubs leaves no bundle by which its build could be told from another.
        for name in &self.expectations.never_built {
            let has_package = self.present.iter().any(|it| it.package == name.package);
            if !has_package && !self.has_foreign_bundle {
                missing.insert(name.clone());
            }
        }
        missing.difference(&self.present).cloned().collect()
    }

    /// The GPUs that no bundle had to serve.
    fn unchecked_gpus(&self) -> Vec<&'a Target> {
        let mut unchecked = Vec::new();
        for (gpu, is_checked) in self.expectations.gpus.iter().zip(&self.is_checked) {
            if !is_checked {
                unchecked.push(gpu);
            }
        }
        unchecked
    }

    /// Those of them that fail the check: the ones that `--targets` demands, or all if the check
    /// would otherwise be about nothing.
    fn missing_gpus(&self) -> Vec<&'a Target> {
        let mut missing = self.unchecked_gpus();
        if self.is_checked.contains(&true) {
            missing.retain(|gpu| self.expectations.demanded.contains(gpu));
        }
        missing
    }

    pub(super) fn passes(&self) -> bool {
        self.failed_files == 0 && self.problems().is_empty()
    }

    /// The oldest release by which a bundle was judged, or would have been.
    pub(super) fn oldest_release(&self) -> HipVersion {
        let oldest = self.releases.iter().next().copied();
        oldest.unwrap_or_else(|| self.expectations.min_hip_for(&[], None).version())
    }

    pub(super) fn print_diagnostics(&self, console: &Console) {
        if !self.assumed_releases.is_empty() {
            console.note(format_args!(
                "nothing states `min-hip`, so HIP {} was assumed; --min-hip names another release",
                joined(&self.assumed_releases)
            ));
        }
        let unchecked = self.unchecked_gpus();
        if self.passes() && !unchecked.is_empty() {
            console.note(format_args!(
                "no bundle in these files has to serve {}",
                comma_separated(unchecked)
            ));
        }
        for problem in self.problems() {
            console.error(problem);
        }
    }

    /// The last line of a check that passes, or the error of one that does not.
    pub(super) fn summary(&self) -> Result<String, CommandError> {
        if !self.are_all_readable {
            return Err(CommandError::bad_input_already_printed());
        }
        let files = count(self.files, "file");
        if self.failed_files > 0 {
            let mut message = format!("{} of {files} failed the check", self.failed_files);
            if !self.failed_releases.is_empty() {
                message = format!("{message} for HIP {}", joined(&self.failed_releases));
            }
            return Err(CommandError::failed(message));
        }
        if !self.passes() {
            return Err(CommandError::failed(format!("{files} failed the check")));
        }
        let verified = paint(GOOD, "Verified");
        let checked = self.is_checked.len() - self.unchecked_gpus().len();
        let (targets, releases) = (count(checked, "target"), joined(&self.releases));
        Ok(format!(
            "{verified} {files} for {targets} on HIP {releases}"
        ))
    }
}

fn joined(releases: &BTreeSet<HipVersion>) -> String {
    to_strings(&Vec::from_iter(releases)).join(" or ")
}

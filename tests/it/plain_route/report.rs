//! What a build says of its shortcuts, and what its images hold.
//!
//! A source is named by its stem here: `a` is `k/a.hip`, in the group `k`.

use serde_json::Value;

use super::compare::contains;
use crate::support::images::{entries, images_of};
use crate::support::project::Project;

/// The header that clang puts before every source.
pub(super) const WRAPPER_HEADER: &str = "__clang_hip_runtime_wrapper.h";
pub(super) const HIP_HEADER: &str = "hip/hip_runtime.h";

/// The upper half of every constant that [`Report::marks`] finds. It is rare enough not to be in an
/// image by chance.
const MARK: u32 = 0x5EED_0000;

/// The highest number that [`mark`] takes.
const LAST_MARK: u32 = 15;

/// A C++ literal by which a test can tell which branch of a source was compiled.
pub(super) fn mark(number: u32) -> String {
    assert!(number <= LAST_MARK);
    format!("{:#x}", MARK + number)
}

/// The JSON report and the notes of a successful build.
pub(super) struct Report {
    pub(super) json: Value,
    stderr: String,
}

impl Report {
    #[track_caller]
    pub(super) fn of_build(project: &Project) -> Self {
        Self::with_arguments(project, &[])
    }

    #[track_caller]
    pub(super) fn with_arguments(project: &Project, arguments: &[&str]) -> Self {
        let run = project.build(&[&["-v"], arguments].concat());
        Self {
            json: run.json(),
            stderr: run.stderr,
        }
    }

    pub(super) fn warnings(&self) -> Vec<&str> {
        strings(&self.json["warnings"])
    }

    #[track_caller]
    pub(super) fn assert_warns(&self, part: &str) {
        let warnings = self.warnings();
        assert!(
            warnings.iter().any(|warning| warning.contains(part)),
            "no {part:?} in {warnings:#?}"
        );
    }

    #[track_caller]
    pub(super) fn assert_notes(&self, part: &str) {
        assert!(
            self.stderr.contains(part),
            "no {part:?} in:\n{}",
            self.stderr
        );
    }

    /// How many jobs ran only the front end.
    pub(super) fn early_stops(&self) -> usize {
        let jobs = self.jobs().iter();
        jobs.filter(|job| job["stopped_early"] == true).count()
    }

    #[track_caller]
    pub(super) fn stopped_early(&self, source: &str) -> bool {
        let jobs = self.jobs_of(source);
        jobs.iter().any(|job| job["stopped_early"] == true)
    }

    pub(super) fn jobs(&self) -> &[Value] {
        self.json["compiled"].as_array().unwrap()
    }

    #[track_caller]
    fn jobs_of(&self, source: &str) -> Vec<&Value> {
        let path = format!("k/{source}.hip");
        let jobs: Vec<_> = self
            .jobs()
            .iter()
            .filter(|job| job["source"] == path)
            .collect();
        assert!(!jobs.is_empty(), "{path} was not compiled");
        jobs
    }

    #[track_caller]
    pub(super) fn assert_plain_route(&self) {
        assert!(!self.jobs().is_empty());
        assert_eq!(self.early_stops(), 0);
        for job in self.jobs() {
            assert!(
                job["route"] == "driver" && strings(&job["pch"]).is_empty(),
                "not the plain route: {job}"
            );
        }
    }

    /// Whether some job of the source had this header precompiled.
    #[track_caller]
    pub(super) fn had_precompiled(&self, source: &str, header: &str) -> bool {
        self.jobs_of(source)
            .iter()
            .any(|job| strings(&job["pch"]).contains(&header))
    }

    /// Demands that every job of these sources had this header precompiled.
    #[track_caller]
    pub(super) fn assert_precompiled(&self, sources: &[&str], header: &str) {
        for source in sources {
            for job in self.jobs_of(source) {
                assert!(
                    strings(&job["pch"]).contains(&header),
                    "{header} was not precompiled: {job}\n{}",
                    self.stderr
                );
            }
        }
    }

    #[track_caller]
    pub(super) fn used_frontend(&self, source: &str) -> bool {
        self.jobs_of(source)
            .iter()
            .any(|job| job["route"] == "frontend")
    }

    /// Whether a generic target serves some of the source's chips.
    #[track_caller]
    pub(super) fn is_collapsed(&self, source: &str) -> bool {
        images_of(&self.json, source)
            .iter()
            .any(|image| image["generic"] == true)
    }

    /// Whether the source check had to run the preprocessor on the source.
    pub(super) fn was_preprocessed(&self, source: &str) -> bool {
        let path = format!("k/{source}.hip");
        self.stderr
            .lines()
            .any(|line| line.contains("is preprocessed") && line.contains(&path))
    }

    /// The code object of a source that serves a listed chip.
    #[track_caller]
    pub(super) fn image(&self, project: &Project, source: &str, chip: &str) -> Vec<u8> {
        let images = images_of(&self.json, source);
        let Some(image) = images
            .iter()
            .find(|image| strings(&image["serves"]).contains(&chip))
        else {
            panic!("no image of {source} serves {chip}: {images:#?}");
        };
        let bundle = project.output(&format!("k/{source}.hipfb"));
        let entry = entries(&bundle)
            .into_iter()
            .find(|(target, _)| image["target"] == *target);
        entry.expect("the bundle has the planned image").1
    }

    /// The numbers of the marks in that code object. A literal operand stands in an instruction as
    /// its four bytes.
    #[track_caller]
    pub(super) fn marks(&self, project: &Project, source: &str, chip: &str) -> Vec<u32> {
        let image = self.image(project, source, chip);
        (0..=LAST_MARK)
            .filter(|number| contains(&image, &(MARK + number).to_le_bytes()))
            .collect()
    }
}

#[track_caller]
pub(super) fn strings(array: &Value) -> Vec<&str> {
    array
        .as_array()
        .expect("the report has this array")
        .iter()
        .map(|item| item.as_str().unwrap())
        .collect()
}

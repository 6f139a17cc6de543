//! One file held against a list of GPUs, and how the result is shown.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};

use super::demand::Demand;
use crate::bundle::EntryKind;
use crate::cli::common::input::Input;
use crate::cli::ui::bundles::{bundle_to_json, sample_of_kernels};
use crate::cli::ui::output::{BAD, BOLD, GOOD, Output, count, list, paint};
use crate::cli::ui::table::Table;
use crate::target::{Runtime, Target};
use crate::verify::Coverage;
use crate::verify::{Image, Summary, Totals};

/// One bundle against one GPU.
enum Verdict {
    NotAsked,
    /// By these images, in the way that the word says.
    Served(Vec<String>, &'static str),
    Hole(String),
}

impl Verdict {
    fn of(served: Result<Vec<&Image>, String>) -> Self {
        let images = match served {
            Ok(images) => images,
            Err(reason) => return Self::Hole(reason),
        };
        let word = images.iter().find_map(|image| match image.kind {
            EntryKind::Unlinked => Some("unlinked"),
            EntryKind::SpirV => Some("spirv"),
            _ => image
                .target()
                .is_some_and(Target::is_generic)
                .then_some("generic"),
        });
        Self::Served(
            images.into_iter().map(Image::name).collect(),
            word.unwrap_or("yes"),
        )
    }

    fn hole(&self) -> Option<&str> {
        if let Self::Hole(reason) = self {
            Some(reason)
        } else {
            None
        }
    }

    fn cell(&self) -> String {
        match self {
            Self::NotAsked => "-".to_owned(),
            Self::Served(_, word) => paint(GOOD, word),
            Self::Hole(_) => paint(BAD, "NO"),
        }
    }

    fn to_json(&self, gpu: &Target) -> Option<Value> {
        let images = match self {
            Self::NotAsked => return None,
            Self::Served(images, _) => images.as_slice(),
            Self::Hole(_) => &[],
        };
        Some(
            json!({ "target": gpu.to_string(), "ok": self.hole().is_none(), "images": images, "reason": self.hole() }),
        )
    }
}

/// One bundle against all GPUs.
struct Row {
    number: usize,
    /// Its place, its kernels and its targets.
    description: String,
    fields: Value,
    verdicts: Vec<Verdict>,
}

impl Row {
    fn passes(&self) -> bool {
        self.verdicts.iter().all(|verdict| verdict.hole().is_none())
    }
}

/// One file against all GPUs.
pub(super) struct Report {
    rows: Vec<Row>,
    advice: Option<String>,
    errors: Vec<String>,
}

impl Report {
    pub(super) fn of(path: &Path, demand: &Demand, output: &Output) -> Self {
        let mut input = Input::open(path, output);
        let is_for_windows = input.is_for_windows();
        let mut totals = Totals::default();
        let mut rows = Vec::new();
        input.each_bundle(|number, bundle| {
            let summary = Summary::read(number, bundle)?;
            totals.add(&summary);
            for warning in summary.warnings() {
                output.warning(format_args!("{}: {summary}: {warning}", path.display()));
            }
            let duty = demand.on(bundle, &summary);
            let coverage = Coverage::new(
                Runtime::new(duty.min_hip).on_windows(is_for_windows),
                bundle,
                &summary,
            );
            let judge = |gpu| {
                if duty.includes(gpu) {
                    Verdict::of(coverage.serve(gpu))
                } else {
                    Verdict::NotAsked
                }
            };
            let verdicts = demand.gpus.iter().map(judge).collect();
            let mut row = Row {
                number,
                description: String::new(),
                fields: bundle_to_json(&summary),
                verdicts,
            };
            row.fields["groups"] = duty.groups().into();
            row.fields["min_hip"] = duty.min_hip.to_string().into();
            // Kernel names are most of what a large library would cost to keep, so only a failing
            // bundle has them.
            if !row.passes() {
                let images = list(summary.images.iter().map(Image::name), usize::MAX);
                let origin = match &duty.groups()[..] {
                    _ if !demand.varies() => String::new(),
                    [] => ", which is from no group that is turned on and so must serve all \
                           targets,"
                        .to_owned(),
                    groups => format!(" of the group `{}`", groups.join("` or `")),
                };
                row.description = format!(
                    "{summary} ({}){origin} has [{images}]",
                    sample_of_kernels(&summary)
                );
                row.fields["kernels"] = summary.kernel_names().into_iter().collect();
            }
            rows.push(row);
            Ok(())
        });
        Self {
            rows,
            advice: totals.advice(),
            errors: input.errors().to_vec(),
        }
    }

    pub(super) fn passes(&self) -> bool {
        self.errors.is_empty() && !self.rows.is_empty() && self.rows.iter().all(Row::passes)
    }

    pub(super) fn is_readable(&self) -> bool {
        self.errors.is_empty()
    }

    /// A line for each GPU, and a column for each set of bundles that fare alike.
    pub(super) fn print(&self, path: &Path, demand: &Demand, output: &Output) {
        if self.rows.is_empty() {
            return;
        }
        let mut groups = BTreeMap::<Vec<String>, Vec<usize>>::new();
        for row in &self.rows {
            groups
                .entry(row.verdicts.iter().map(Verdict::cell).collect())
                .or_default()
                .push(row.number);
        }
        let mut groups: Vec<_> = groups.into_iter().collect();
        groups.sort_by_key(|(_, numbers)| numbers[0]);
        let titles = groups.iter().map(|(_, numbers)| match numbers[..] {
            [number] => format!("bundle {number}"),
            _ => count(numbers.len(), "bundle"),
        });
        let mut table = Table::new(["GPU".to_owned()].into_iter().chain(titles)).indented(2);
        for (index, gpu) in demand.gpus.iter().enumerate() {
            table.row(
                [gpu.to_string()]
                    .into_iter()
                    .chain(groups.iter().map(|(cells, _)| cells[index].clone())),
            );
        }
        output.print(format_args!("{}\n{table}", paint(BOLD, path.display())));
    }

    pub(super) fn diagnose(&self, path: &Path, demand: &Demand, output: &Output) {
        let path = path.display();
        if self.rows.is_empty() && self.errors.is_empty() {
            output.error(format_args!("{path} has no device code"));
        }
        for row in self.rows.iter().filter(|row| !row.passes()) {
            let holes = demand.gpus.iter().zip(&row.verdicts);
            let holes =
                holes.filter_map(|(gpu, verdict)| Some(format!("\n  {gpu}: {}", verdict.hole()?)));
            output.error(format_args!(
                "{path}: {} and fails for{}",
                row.description,
                holes.collect::<String>()
            ));
        }
        if let Some(advice) = &self.advice {
            output.warning(format_args!("{path}: {advice}"));
        }
    }

    pub(super) fn to_json(&self, path: &Path, demand: &Demand) -> Value {
        let bundles = self.rows.iter().map(|row| {
            let mut fields = row.fields.clone();
            fields["ok"] = row.passes().into();
            fields["gpus"] = demand
                .gpus
                .iter()
                .zip(&row.verdicts)
                .filter_map(|(gpu, verdict)| verdict.to_json(gpu))
                .collect();
            fields
        });
        json!({
            "path": path.to_string_lossy(),
            "ok": self.passes(),
            "bundles": bundles.collect::<Value>(),
            "advice": self.advice,
            "errors": self.errors,
        })
    }
}

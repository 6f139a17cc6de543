//! The result for one file as a table, as error messages and as JSON.
//!
//! Each function takes the GPUs that were checked, in the order of each bundle's results.

use std::collections::BTreeMap;
use std::fmt::Write as _;

use serde_json::{Value, json};

use super::results::{BundleResult, FileResult, GpuResult};
use crate::cli::ui::console::Console;
use crate::cli::ui::style::{BAD, BOLD, GOOD, paint};
use crate::cli::ui::table::{EMPTY_CELL, TextTable};
use crate::cli::ui::text::{count, to_strings};
use crate::path_text::PathText;
use crate::target::Target;

/// How many of the bundles that fail in the same way are described. A library may have hundreds.
const MAX_BUNDLES_FAILING_ALIKE: usize = 3;

/// A column of the table, which stands for all bundles that have the same results.
struct ResultColumn {
    /// The numbers of those bundles, of which there is at least one.
    bundle_numbers: Vec<usize>,
    /// There is one for each GPU, and then one for the runtime.
    cells: Vec<String>,
}

impl ResultColumn {
    fn title(&self) -> String {
        match self.bundle_numbers.as_slice() {
            [number] => format!("bundle {number}"),
            numbers => count(numbers.len(), "bundle"),
        }
    }
}

/// Prints a row for each GPU, one for the runtime that was judged by, and a column for each set of
/// bundles that have the same results.
pub(super) fn print_table(file: &FileResult<'_>, gpus: &[Target], console: &Console) {
    if file.bundles.is_empty() {
        return;
    }
    let columns = result_columns(&file.bundles);
    let mut titles = vec!["GPU".to_owned()];
    titles.extend(columns.iter().map(ResultColumn::title));
    let mut table = TextTable::new(titles).indented(2);
    let mut labels = to_strings(gpus);
    labels.push("on HIP".to_owned());
    for (index, label) in labels.into_iter().enumerate() {
        let mut row = vec![label];
        row.extend(columns.iter().map(|column| column.cells[index].clone()));
        table.add_row(row);
    }
    let name = paint(BOLD, file.path.native());
    console.print(format_args!("{name}\n{table}"));
}

/// The columns, in the order of their first bundles.
fn result_columns(bundles: &[BundleResult<'_>]) -> Vec<ResultColumn> {
    let mut numbers_by_cells = BTreeMap::<Vec<String>, Vec<usize>>::new();
    for bundle in bundles {
        let mut cells: Vec<_> = bundle.gpus.iter().map(result_cell).collect();
        cells.push(runtime_cell(bundle));
        numbers_by_cells
            .entry(cells)
            .or_default()
            .push(bundle.number);
    }
    let mut columns = Vec::new();
    for (cells, bundle_numbers) in numbers_by_cells {
        columns.push(ResultColumn {
            bundle_numbers,
            cells,
        });
    }
    columns.sort_by_key(|column| column.bundle_numbers[0]);
    columns
}

fn runtime_cell(bundle: &BundleResult<'_>) -> String {
    let version = bundle.min_hip.version();
    match &bundle.linked {
        Some(linked) => format!("{version} (needs {})", linked.name()),
        None => version.to_string(),
    }
}

fn result_cell(result: &GpuResult) -> String {
    match result {
        GpuResult::NotExpected => EMPTY_CELL.to_owned(),
        GpuResult::Served { how, .. } => paint(GOOD, how),
        GpuResult::NotServed { .. } => paint(BAD, "NO"),
    }
}

/// Prints an error for each way in which bundles fail, and any advice about the file's size.
pub(super) fn print_diagnostics(file: &FileResult<'_>, gpus: &[Target], console: &Console) {
    let path = file.path.native();
    if file.bundles.is_empty() && file.errors.is_empty() {
        console.error(format_args!("{path} has no device code"));
    }
    for (failures, bundles) in bundles_by_failures(file, gpus) {
        let (shown, others) = bundles.split_at(bundles.len().min(MAX_BUNDLES_FAILING_ALIKE));
        for bundle in shown {
            let description = &bundle.description;
            console.error(format_args!(
                "{path}: {description} and fails for{failures}"
            ));
        }
        if !others.is_empty() {
            console.error(format_args!(
                "{path}: the same goes for {}, which --json lists",
                count(others.len(), "more bundle")
            ));
        }
    }
    if let Some(advice) = &file.size_advice {
        console.warning(format_args!("{path}: {advice}"));
    }
}

/// The bundles that fail, with those together that fail for the same GPUs and reasons. The text has
/// a line for each such GPU.
fn bundles_by_failures<'a>(
    file: &'a FileResult<'_>,
    gpus: &[Target],
) -> Vec<(String, Vec<&'a BundleResult<'a>>)> {
    let mut by_failures = BTreeMap::<String, Vec<&BundleResult<'_>>>::new();
    for bundle in file.bundles.iter().filter(|bundle| !bundle.passes()) {
        let mut failures = String::new();
        for (gpu, result) in gpus.iter().zip(&bundle.gpus) {
            if let Some(reason) = result.failure() {
                let _ = write!(failures, "\n  {gpu}: {reason}");
            }
        }
        by_failures.entry(failures).or_default().push(bundle);
    }
    let mut sets = Vec::from_iter(by_failures);
    sets.sort_by_key(|(_, bundles)| bundles[0].number);
    sets
}

pub(super) fn file_to_json(file: &FileResult<'_>, gpus: &[Target]) -> Value {
    let bundles: Value = file
        .bundles
        .iter()
        .map(|bundle| bundle_to_json(bundle, gpus))
        .collect();
    json!({
        "path": file.path.to_string_lossy(),
        "ok": file.passes(),
        "bundles": bundles,
        "advice": file.size_advice,
        "errors": file.errors,
    })
}

/// A bundle, with the result for each GPU that it has to serve.
fn bundle_to_json(bundle: &BundleResult<'_>, gpus: &[Target]) -> Value {
    let mut results = Vec::new();
    for (gpu, result) in gpus.iter().zip(&bundle.gpus) {
        let images: &[String] = match result {
            GpuResult::NotExpected => continue,
            GpuResult::Served { images, .. } => images,
            GpuResult::NotServed { .. } => &[],
        };
        results.push(json!({
            "target": gpu.to_string(),
            "ok": result.failure().is_none(),
            "images": images,
            "reason": result.failure(),
        }));
    }
    let mut fields = bundle.json_fields.clone();
    fields["ok"] = bundle.passes().into();
    fields["gpus"] = results.into();
    fields
}

//! `verify`: whether every bundle in every file serves every GPU that it should.

mod declared;
mod demand;
mod owners;
mod verdict;

use std::path::PathBuf;

use serde_json::{Value, json};

use self::demand::Demand;
use self::verdict::Report;
use crate::cli::common::gpus;
use crate::cli::common::input;
use crate::cli::common::package::Package;
use crate::cli::failure::Failure;
use crate::cli::ui::output::{GOOD, Output, count, paint};
use crate::target::HipVersion;

#[derive(Debug, clap::Args)]
pub(super) struct Arguments {
    /// Bundles, code objects, objects, archives, shared libraries or executables
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The GPUs that must be served [default: the package's, as `only` and `requires` narrow them]
    #[arg(long, value_name = "LIST")]
    targets: Vec<String>,
    /// The oldest HIP runtime that must load the files [default: the package's, or 6.4]
    #[arg(long, value_name = "VERSION")]
    min_hip: Option<HipVersion>,
    #[command(flatten)]
    package: Package,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(arguments: &Arguments, output: &Output) -> Result<(), Failure> {
    let demand = if arguments.targets.is_empty() || arguments.package.is_given() {
        let request = arguments.package.request_with([
            ("targets", "--targets", gpus::joined(&arguments.targets)),
            (
                "min-hip",
                "--min-hip",
                arguments.min_hip.map(|version| version.to_string()),
            ),
        ]);
        Demand::of_package(&request, &arguments.files, output)?
    } else {
        Demand::of_list(
            gpus::resolve(&arguments.targets, output)?,
            arguments.min_hip,
            output,
        )?
    };
    check(arguments, &demand, output)
}

fn check(arguments: &Arguments, demand: &Demand, output: &Output) -> Result<(), Failure> {
    let mut files = Vec::new();
    let (mut all_readable, mut failed) = (true, 0);
    for path in &arguments.files {
        let report = Report::of(path, demand, output);
        if arguments.json {
            files.push(report.to_json(path, demand));
        } else {
            report.print(path, demand, output);
        }
        report.diagnose(path, demand, output);
        all_readable &= report.is_readable();
        failed += usize::from(!report.passes());
    }
    if arguments.json {
        let targets: Value = demand.gpus.iter().map(ToString::to_string).collect();
        let min_hip = demand.min_hip.to_string();
        output.json(
            json!({ "ok": failed == 0, "min_hip": min_hip, "targets": targets, "files": files }),
        );
    }
    input::outcome(all_readable)?;
    let (files, gpus) = (
        count(arguments.files.len(), "file"),
        count(demand.gpus.len(), "target"),
    );
    if failed > 0 {
        return Err(Failure::failed(format_args!(
            "{failed} of {files} failed the check for HIP {}",
            demand.min_hip
        )));
    }
    if !arguments.json {
        output.print(format_args!(
            "{} {files} for {gpus} on HIP {}",
            paint(GOOD, "Verified"),
            demand.min_hip
        ));
    }
    Ok(())
}

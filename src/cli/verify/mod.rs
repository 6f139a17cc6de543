//! `verify`: whether every bundle in every file serves every GPU that it should.

mod builds;
mod declared;
mod expectations;
mod groups;
mod min_hip;
mod package;
mod report;
mod results;
mod verdict;

use std::path::PathBuf;

use serde_json::json;

use self::expectations::Expectations;
use self::min_hip::overriding_min_hip;
use self::results::FileResult;
use self::verdict::Verdict;
use super::common::flags::{PackageFlags, override_setting, override_targets};
use super::common::{gpus, wildcards};
use super::error::CommandError;
use super::ui::console::Console;
use super::ui::text::to_strings;
use crate::target::HipVersion;

#[derive(Debug, clap::Args)]
pub(super) struct VerifyArguments {
    /// Bundles, code objects, objects, archives, shared libraries or executables
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The GPUs that must be served [default: the package's, as `only` and `requires` narrow them]
    #[arg(long, value_name = "LIST")]
    targets: Vec<String>,
    /// The oldest HIP runtime that must load the files [default: the package's, or 6.4]
    #[arg(long, value_name = "VERSION")]
    min_hip: Option<HipVersion>,
    /// Count SPIR-V as serving any GPU; only some runtimes can compile it
    #[arg(long)]
    spirv: bool,
    #[command(flatten)]
    package: PackageFlags,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(arguments: &VerifyArguments, console: &Console) -> Result<(), CommandError> {
    let paths = wildcards::expand(&arguments.files);
    let mut expectations = read_expectations(arguments, &paths, console)?;
    expectations.counts_spirv = arguments.spirv;

    let mut files_as_json = Vec::new();
    let mut verdict = Verdict::new(&expectations);
    for path in &paths {
        let file = FileResult::check(path, &expectations, console);
        if arguments.json {
            files_as_json.push(report::file_to_json(&file, &expectations.gpus));
        } else {
            report::print_table(&file, &expectations.gpus, console);
        }
        report::print_diagnostics(&file, &expectations.gpus, console);
        verdict.add(&file);
    }
    verdict.print_diagnostics(console);
    if arguments.json {
        console.print_json(json!({
            "ok": verdict.passes(),
            "min_hip": verdict.oldest_release().to_string(),
            "targets": to_strings(&expectations.gpus),
            "problems": verdict.problems(),
            "files": files_as_json,
        }));
    }
    let summary = verdict.summary()?;
    if !arguments.json {
        console.print(summary);
    }
    Ok(())
}

/// With `--targets` and no flag that names a package, no package is read. Otherwise the package's
/// settings apply, and the flags override them.
fn read_expectations(
    arguments: &VerifyArguments,
    paths: &[PathBuf],
    console: &Console,
) -> Result<Expectations, CommandError> {
    let min_hip = overriding_min_hip(arguments.min_hip)?;
    if !arguments.targets.is_empty() && !arguments.package.is_any_given() {
        let gpus = gpus::resolve(&arguments.targets, console)?;
        return Ok(Expectations::of_list(gpus, min_hip));
    }
    let mut request = arguments.package.request();
    override_targets(&mut request, &arguments.targets);
    if let Some(version) = arguments.min_hip {
        override_setting(&mut request, "--min-hip", &version.to_string());
    }
    Expectations::of_packages(&arguments.package, &request, min_hip, paths, console)
}

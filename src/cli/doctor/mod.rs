//! `doctor`: the toolchain that a build would use, and the fix for all that is wrong with it.

mod diagnosis;
mod findings;
mod needs;
mod report;
mod run_time;
mod trial;

use self::diagnosis::{Diagnosis, ExaminedPackage};
use super::common::build_script::script_that_does_more;
use super::common::environment::env_without_stub_variables;
use super::common::flags::{PackageFlags, override_targets, parse_headers};
use super::common::gpus;
use super::common::machine::LocalMachine;
use super::common::packages::Selection;
use super::error::CommandError;
use super::ui::console::Console;
use super::ui::style::{GOOD, paint};
use super::ui::text::count;
use crate::config::{Config, Headers, Manifest, Request};
use crate::error::Result;
use crate::pipeline::OutputDirectory;

#[derive(Debug, clap::Args)]
pub(super) struct DoctorArguments {
    #[command(flatten)]
    package: PackageFlags,
    /// The GPUs that must be buildable [default: the package's]
    #[arg(long, value_name = "LIST")]
    targets: Vec<String>,
    /// Examine only the toolchain for hip or for builtin headers [default: the package's; outside
    /// one, both]
    #[arg(long, value_name = "KIND", value_parser = parse_headers)]
    headers: Option<Headers>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(arguments: &DoctorArguments, console: &Console) -> Result<(), CommandError> {
    let env = env_without_stub_variables();
    let machine = LocalMachine::new(&env)?;
    let mut request = arguments.package.request();
    override_targets(&mut request, &arguments.targets);
    let mut problem_count = 0;
    Selection::of(&arguments.package, &request)?.run_each(console, |request| {
        let package = find_package(arguments, request, &machine, console)?;
        let diagnosis = Diagnosis::make(&package, arguments.headers, &machine);
        if !arguments.json {
            report::print_diagnosis(&diagnosis, console);
        }
        for warning in &diagnosis.warnings {
            console.warning(warning);
        }
        for problem in &diagnosis.problems {
            console.error(problem);
        }
        problem_count += diagnosis.problems.len();
        Ok(arguments
            .json
            .then(|| report::diagnosis_to_json(&diagnosis)))
    })?;
    if problem_count > 0 {
        let problems = count(problem_count, "problem");
        return Err(CommandError::failed(format!("found {problems}")));
    }
    if !arguments.json {
        console.print(format_args!("\n{}", paint(GOOD, "No problem found")));
    }
    Ok(())
}

/// Finds the package and the targets to examine. Only bad usage is an error here: wrong settings
/// are among the problems that `doctor` reports.
fn find_package(
    arguments: &DoctorArguments,
    request: &Request,
    machine: &LocalMachine<'_>,
    console: &Console,
) -> Result<ExaminedPackage, CommandError> {
    let listed = gpus::resolve_if_given(&arguments.targets, console)?;
    let request = Request {
        allows_gaps: script_that_does_more(request).is_some(),
        ..request.clone()
    };
    if arguments.package.manifest_path.is_some() {
        // A wrong `--manifest-path` is bad usage, and nothing to diagnose.
        Manifest::read(&Config::manifest_path(&request, machine.env))?;
    }
    let problems = match read_package(arguments, &request, machine) {
        Ok(Some(package)) => return Ok(package),
        Ok(None) => Vec::new(),
        Err(error) => error.problems().map(str::to_owned).collect(),
    };
    Ok(ExaminedPackage {
        config: None,
        targets: listed.unwrap_or_default(),
        problems,
    })
}

/// Reads the package's settings and targets. There is no package if `--manifest-path` is not given
/// and the nearest manifest has none of our settings.
fn read_package(
    arguments: &DoctorArguments,
    request: &Request,
    machine: &LocalMachine<'_>,
) -> Result<Option<ExaminedPackage>> {
    if arguments.package.manifest_path.is_none() {
        let path = Config::manifest_path(request, machine.env);
        if !path.exists() || !Manifest::read(&path)?.has_settings() {
            return Ok(None);
        }
    }
    let config = Config::resolve(request, machine.env)?;
    let mut targets = OutputDirectory::targets_of(&config, machine.env)?;
    targets.retain(|target| !config.is_optional(target));
    Ok(Some(ExaminedPackage {
        config: Some(config),
        targets,
        problems: Vec::new(),
    }))
}

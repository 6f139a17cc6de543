//! `doctor`: the toolchain that a build would use, and the fix for all that is wrong with it.

mod examine;
mod need;
mod report;
mod trial;

use std::collections::BTreeSet;

use serde_json::{Value, json};

use self::examine::Examination;
use crate::cli::common::gpus;
use crate::cli::common::package::Package;
use crate::cli::common::survey::{STUB_VARIABLES, Survey, parse_headers, without};
use crate::cli::failure::Failure;
use crate::cli::ui::output::{GOOD, Output, count, list, paint};
use crate::config::{Config, Headers, Manifest, Request};
use crate::error::{Error, Result};
use crate::lists::distinct;
use crate::plan::Planner;
use crate::sys::{Env, fs};
use crate::target::Target;
use need::Need;

/// With one of these set, the user expects an installed HIP to work.
const HIP_VARIABLES: [&str; 5] = [
    "ROCM_PATH",
    "HIP_PATH",
    "HIPCC",
    "HIP_DEVICE_LIB_PATH",
    "HIP_PLATFORM",
];

#[derive(Debug, clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    package: Package,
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

pub(super) fn run(arguments: &Arguments, output: &Output) -> Result<(), Failure> {
    let process = Env::of_process();
    let env = without(&process, &STUB_VARIABLES);
    let survey = Survey::new(&env)?;
    let listed = (!arguments.targets.is_empty())
        .then(|| gpus::resolve(&arguments.targets, output))
        .transpose()?;
    let (mut problems, mut warnings) = (Vec::new(), Vec::new());
    let is_on = |name: &&str| process.get(name).is_some_and(|value| value != "0");
    warnings.extend(
        STUB_VARIABLES
            .into_iter()
            .find(is_on)
            .map(|it| format!("{it} is set, so builds compile nothing")),
    );

    let request = arguments.package.request_with([(
        "targets",
        "--targets",
        gpus::joined(&arguments.targets),
    )]);
    let is_named = arguments.package.manifest_path.is_some();
    if is_named {
        // A wrong path is bad usage, and nothing to diagnose.
        Manifest::read(&Config::manifest_path(&request, &env))?;
    }
    let package = package(&request, is_named, &survey)
        .inspect_err(|error| problems.extend(texts(error)))
        .unwrap_or_default();
    let (config, targets) = package.map_or((None, listed.unwrap_or_default()), |(it, targets)| {
        (Some(it), targets)
    });
    let groups = || {
        config
            .iter()
            .flat_map(|it| &it.groups)
            .filter(|group| group.stub.is_none())
    };

    let used: BTreeSet<_> = arguments.headers.map_or_else(
        || groups().map(|it| it.settings.headers).collect(),
        |it| [it].into(),
    );
    let kinds = if used.is_empty() {
        [Headers::Hip, Headers::Builtin].into()
    } else {
        used.clone()
    };
    let examine = |headers| {
        let groups: Vec<_> = groups()
            .filter(|group| group.settings.headers == headers)
            .collect();
        let mut examination = Examination::of(&Need::of(headers, &groups, &targets), &survey);
        if let Some((config, toolchain)) = config.as_ref().zip(examination.toolchain.as_ref()) {
            let mut planner = Planner::new(config, &targets);
            for group in groups {
                planner.plan(group, Some(toolchain));
            }
            examination
                .problems
                .extend(planner.finish().err().iter().flat_map(texts));
        }
        examination
    };
    let examinations: Vec<_> = kinds.into_iter().map(examine).collect();

    // A machine with clang alone is in order, as long as nothing asks for more.
    let can_do_without_hip = used.is_empty()
        && examinations.iter().any(|it| it.problems.is_empty())
        && HIP_VARIABLES.iter().all(|name| env.get(name).is_none());
    for examination in &examinations {
        let is_optional = can_do_without_hip && !examination.is_installed;
        (if is_optional {
            &mut warnings
        } else {
            &mut problems
        })
        .extend(examination.problems.iter().cloned());
        warnings.extend(
            examination
                .toolchain
                .iter()
                .flat_map(|it| it.warnings.clone()),
        );
    }
    let (problems, warnings) = (distinct(problems), distinct(warnings));

    let manifest = config
        .as_ref()
        .and_then(|it| it.manifest.as_ref())
        .map(|it| fs::text(it.path()));
    let gpus: Vec<_> = survey.gpus().iter().map(ToString::to_string).collect();
    if arguments.json {
        output.json(json!({
            "ok": problems.is_empty(),
            "manifest": manifest,
            "gpus": gpus,
            "toolchains": examinations.iter().map(report::to_json).collect::<Value>(),
            "problems": problems,
            "warnings": warnings,
        }));
    } else {
        let gpus = if gpus.is_empty() {
            "none, and a build needs none".into()
        } else {
            list(gpus, usize::MAX)
        };
        output.print(format_args!(
            "package: {}\nGPUs here: {gpus}",
            manifest.as_deref().unwrap_or("none")
        ));
        for examination in &examinations {
            output.print(format_args!("\n{}", report::describe(examination)));
        }
    }
    for warning in &warnings {
        output.warning(warning);
    }
    for problem in &problems {
        output.error(problem);
    }
    if !problems.is_empty() {
        return Err(Failure::failed(format_args!(
            "found {}",
            count(problems.len(), "problem")
        )));
    }
    if !arguments.json {
        output.print(format_args!("\n{}", paint(GOOD, "No problem found")));
    }
    Ok(())
}

/// The package's settings and targets. A manifest that was not named, and has none of our settings,
/// is not a package.
fn package(
    request: &Request,
    is_named: bool,
    survey: &Survey<'_>,
) -> Result<Option<(Config, Vec<Target>)>> {
    let path = Config::manifest_path(request, survey.env);
    if !is_named && (!path.exists() || !Manifest::read(&path)?.has_settings()) {
        return Ok(None);
    }
    let config = Config::resolve(request, survey.env)?;
    let targets = config
        .targets
        .as_ref()
        .map(|list| survey.resolve(&list.value))
        .transpose()?;
    Ok(Some((config, targets.unwrap_or_default())))
}

fn texts(error: &Error) -> Vec<String> {
    error.problems().map(str::to_owned).collect()
}

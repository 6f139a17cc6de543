//! `init`: sets a package up to build kernels, and replaces nothing that it has.

mod choices;
mod dependency;
mod manifest;
mod scaffold;

use std::path::PathBuf;

use serde_json::json;

use self::choices::Choices;
use self::dependency::Dependency;
use self::manifest::Manifest;
use self::scaffold::Scaffold;
use crate::cli::common::gpus;
use crate::cli::common::package::Package;
use crate::cli::common::survey::{Survey, parse_headers};
use crate::cli::failure::Failure;
use crate::cli::ui::output::{GOOD, NOTE, Output, paint};
use crate::config::{Config, Headers};
use crate::error::Problem;
use crate::sys::Env;

pub(super) const FIRST_KERNEL: &str = include_str!("../../../templates/init/saxpy.hip");

#[derive(Debug, clap::Args)]
pub(super) struct Arguments {
    /// The package's Cargo.toml [default: the nearest one]
    #[arg(long, value_name = "PATH")]
    manifest_path: Option<PathBuf>,
    /// The GPUs to list in the manifest [default: this machine's, and some common ones]
    #[arg(long, value_name = "LIST")]
    targets: Vec<String>,
    /// hip or builtin [default: hip, if an installed HIP builds for all targets]
    #[arg(long, value_name = "KIND", value_parser = parse_headers)]
    headers: Option<Headers>,
    /// Depend on hip-build in this directory
    #[arg(long, value_name = "DIR", conflicts_with = "git")]
    path: Option<PathBuf>,
    /// Depend on hip-build in this git repository
    #[arg(long, value_name = "URL", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    git: Option<String>,
    /// Add a GitHub Actions workflow that builds and verifies the kernels
    #[arg(long)]
    workflow: bool,
    /// Add an xtask, so that `cargo xtask` is this command
    #[arg(long)]
    xtask: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(arguments: &Arguments, output: &Output) -> Result<(), Failure> {
    let env = Env::of_process();
    let request = Package::at(arguments.manifest_path.clone()).request();
    let path = Config::manifest_path(&request, &env);
    let root = path.parent().unwrap_or(&path);
    let mut manifest = Manifest::read(&path)?;
    let mut scaffold = Scaffold::new(root);

    let asked = Dependency::asked(arguments.path.as_deref(), arguments.git.as_deref(), root)?;
    let dependency = match (manifest.dependency(), asked) {
        (Some(old), Some(new)) if old != new => {
            return Err(already(&path, "depends on hip-build", "--path and --git"));
        }
        (old, new) => old.or(new).unwrap_or(Dependency::Registry),
    };
    manifest.add_dependency(&dependency)?;

    let headers = if manifest.has_settings() {
        if !arguments.targets.is_empty() || arguments.headers.is_some() {
            return Err(already(
                &path,
                "has `[package.metadata.hip-build]`",
                "--targets and --headers",
            ));
        }
        let config = arguments
            .workflow
            .then(|| Config::resolve(&request, &env))
            .transpose()?;
        config
            .iter()
            .flat_map(|it| &it.groups)
            .map(|group| group.settings.headers)
            .min()
            .unwrap_or_default()
    } else {
        let listed = (!arguments.targets.is_empty())
            .then(|| gpus::resolve(&arguments.targets, output))
            .transpose()?;
        let choices = Choices::make(
            listed.as_deref(),
            arguments.headers,
            &Survey::new(&env)?,
            output,
        )?;
        manifest.add_settings(&choices)?;
        scaffold.add_kernel();
        choices.headers
    };
    scaffold.add_build_script(manifest.build_script());
    if arguments.xtask {
        scaffold.add_xtask(&dependency);
    }
    if arguments.workflow {
        scaffold.add_workflow(headers, (!arguments.xtask).then_some(&dependency));
    }

    // The manifest goes last: until it has changed, a second run takes up a failed one.
    let mut done = scaffold.write()?;
    if manifest.save()? {
        done.files.push(("Cargo.toml".into(), "edited"));
    }
    if arguments.json {
        let files: Vec<_> = done
            .files
            .iter()
            .map(|(path, action)| json!({ "path": path, "action": action }))
            .collect();
        output.json(json!({ "files": files, "next": done.next }));
        return Ok(());
    }
    for (path, action) in &done.files {
        output.print(format_args!(
            "{} {path}",
            paint(GOOD, format_args!("{action:>8}"))
        ));
    }
    for step in &done.next {
        output.print(format_args!("{} {step}", paint(NOTE, "    next")));
    }
    Ok(())
}

fn already(manifest: &std::path::Path, what: &str, flags: &str) -> Failure {
    let manifest = manifest.display();
    Failure::input(
        Problem::new(format!(
            "{manifest} already {what}, and `init` replaces nothing"
        ))
        .with_help(format!("edit it there, and leave out {flags}")),
    )
}

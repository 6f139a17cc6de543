//! `init`: sets a package up to build kernels, and replaces nothing that it has.

mod dependency;
mod manifest;
mod repository;
mod scaffold;
mod settings;
mod workflow_toolchain;
mod workspace;

use std::path::{Path, PathBuf};

use serde_json::json;
use toml_edit::Item;

use self::dependency::{CRATE_NAME, Dependency, inheriting_entry};
use self::manifest::ManifestEditor;
pub(super) use self::scaffold::EXAMPLE_KERNEL;
use self::scaffold::{FileAction, InitReport, Scaffold, WorkflowCommand};
use self::settings::InitialSettings;
use self::workflow_toolchain::WorkflowToolchain;
use self::workspace::WorkspaceRoot;
use super::common::flags::{PackageFlags, parse_headers};
use super::common::gpus;
use super::common::machine::LocalMachine;
use super::error::CommandError;
use super::ui::console::Console;
use super::ui::style::{GOOD, NOTE, paint};
use crate::config::{Config, Headers};
use crate::error::Problem;
use crate::path_text::PathText;
use crate::sys::Env;

#[derive(Debug, clap::Args)]
#[expect(
    clippy::struct_excessive_bools,
    reason = "each is a flag of the command"
)]
pub(super) struct InitArguments {
    /// The package's Cargo.toml [default: the nearest one]
    #[arg(long, value_name = "PATH")]
    manifest_path: Option<PathBuf>,
    /// The GPUs to list in the manifest [default: this machine's, and some common ones]
    #[arg(long, value_name = "LIST")]
    targets: Vec<String>,
    /// hip or builtin [default: hip, if an installed HIP builds for all targets]
    #[arg(long, value_name = "KIND", value_parser = parse_headers)]
    headers: Option<Headers>,
    /// Generate Rust types for the kernels
    #[arg(long)]
    bindings: bool,
    /// Like --bindings, and depend on hip-launch to launch the kernels
    #[arg(long)]
    launch: bool,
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

impl InitArguments {
    fn has_bindings(&self) -> bool {
        self.bindings || self.launch
    }
}

pub(super) fn run(arguments: &InitArguments, console: &Console) -> Result<(), CommandError> {
    let env = Env::of_process();
    let request = PackageFlags::for_manifest(arguments.manifest_path.clone()).request();
    let path = Config::manifest_path(&request, &env);
    let root = path.parent().unwrap_or(&path);
    let mut manifest = ManifestEditor::read(&path)?;
    let mut scaffold = Scaffold::new(root);

    let workspace = WorkspaceRoot::of(&path);
    let dependency = ensure_dependency(arguments, root, &workspace, &mut manifest)?.portable(root);
    let mut new_settings = None;
    if !manifest.has_settings() {
        let listed = gpus::resolve_if_given(&arguments.targets, console)?;
        let machine = LocalMachine::new(&env)?;
        let settings = InitialSettings::choose(listed, arguments.headers, &machine, console)?;
        manifest.add_settings(&settings, arguments.has_bindings(), arguments.launch)?;
        scaffold.add_kernel(arguments.has_bindings());
        new_settings = Some(settings);
    } else if !arguments.targets.is_empty() || arguments.headers.is_some() {
        let fact = "has `[package.metadata.hip-build]`";
        return Err(refuse_to_replace(&path, fact, "--targets and --headers"));
    } else if arguments.launch {
        scaffold.add_next_step(
            "set `bindings = true` and `launch = true` in `[package.metadata.hip-build]`",
        );
    } else if arguments.bindings {
        scaffold.add_next_step("set `bindings = true` in `[package.metadata.hip-build]`");
    }
    if arguments.launch {
        manifest.add_launch_dependency(&dependency.on_launch_crate(root))?;
    }
    if arguments.has_bindings()
        && let Some((name, entry)) = entry_for_hip_build(&manifest, &workspace)
        && !workspace.has_feature(name, entry, "bindings")
    {
        scaffold.add_next_step("give the build dependency hip-build the feature `bindings`");
    }
    scaffold.add_build_script(manifest.build_script());
    if arguments.xtask {
        scaffold.add_xtask(&dependency);
    }
    if arguments.workflow {
        let toolchain = match new_settings {
            Some(new) => WorkflowToolchain::for_targets(new.headers, &new.targets),
            None => WorkflowToolchain::for_package(&Config::resolve(&request, &env)?),
        };
        let command = if arguments.xtask {
            WorkflowCommand::Xtask
        } else {
            WorkflowCommand::InstalledFrom(&dependency)
        };
        scaffold.add_workflow(toolchain, command);
        if let Some(directory) = dependency.outside_repository(root) {
            scaffold.add_next_step(format!(
                "{} is outside the repository: let the workflow check hip-build out there, or \
                 depend on it with `git`",
                directory.native()
            ));
        }
    }

    // The manifest is written last. Until it has changed, a second run can finish a failed one.
    let mut report = scaffold.write()?;
    if manifest.is_changed() {
        manifest.save()?;
        report.add_file("Cargo.toml".to_owned(), FileAction::Edited);
    }
    if arguments.json {
        print_report_as_json(&report, console);
    } else {
        print_report(&report, console);
    }
    Ok(())
}

/// Returns where the package in `root` gets hip-build from, and adds the dependency to the manifest
/// if it has none. Flags that contradict the manifest are an error.
fn ensure_dependency(
    arguments: &InitArguments,
    root: &Path,
    workspace: &WorkspaceRoot,
    manifest: &mut ManifestEditor<'_>,
) -> Result<Dependency, CommandError> {
    let requested = match (&arguments.path, &arguments.git) {
        (Some(directory), _) => Some(Dependency::in_directory(directory, root)?),
        (None, Some(url)) => Some(Dependency::Git {
            url: url.clone(),
            reference: None,
        }),
        (None, None) => None,
    };
    if let Some((name, entry)) = entry_for_hip_build(manifest, workspace) {
        let existing = workspace.resolve(name, entry)?;
        if requested.is_some_and(|requested| !requested.is_in_same_place(&existing, root)) {
            let fact = "depends on hip-build";
            return Err(refuse_to_replace(manifest.path(), fact, "--path and --git"));
        }
        return Ok(existing);
    }

    let features = arguments.has_bindings().then_some("bindings");
    let features = features.as_slice();
    let entry = match requested {
        Some(dependency) => dependency.to_manifest_entry("", features),
        None if workspace.offers_hip_build() => inheriting_entry(features),
        None => Dependency::on_this_release().to_manifest_entry("", features),
    };
    manifest.add_dependency(entry.clone())?;
    workspace.resolve(CRATE_NAME, &Item::Value(entry))
}

/// The name and the entry of the package's build dependency on hip-build, if it has one.
fn entry_for_hip_build<'m>(
    manifest: &'m ManifestEditor<'_>,
    workspace: &WorkspaceRoot,
) -> Option<(&'m str, &'m Item)> {
    let mut entries = manifest.build_dependencies().into_iter();
    entries.find(|(name, entry)| workspace.is_hip_build(name, entry))
}

/// The error for `flags` that would replace something. `fact` says what the manifest already has.
fn refuse_to_replace(manifest: &Path, fact: &str, flags: &str) -> CommandError {
    let manifest = manifest.native();
    let message = format!("{manifest} already {fact}, and `init` replaces nothing");
    let fix = format!("edit it there, and leave out {flags}");
    CommandError::bad_input(Problem::new(message).with_help(fix))
}

fn print_report(report: &InitReport, console: &Console) {
    for file in &report.files {
        let action = paint(GOOD, format!("{:>8}", file.action.name()));
        console.print(format_args!("{action} {}", file.path));
    }
    for step in &report.next_steps {
        console.print(format_args!("{} {step}", paint(NOTE, "    next")));
    }
}

fn print_report_as_json(report: &InitReport, console: &Console) {
    let mut files = Vec::new();
    for file in &report.files {
        files.push(json!({ "path": file.path, "action": file.action.name() }));
    }
    console.print_json(json!({ "files": files, "next": report.next_steps }));
}

//! The packages that a command is about, as Cargo would choose them.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::cargo::{self, CargoPackage, Workspace};
use super::flags::{BuildFlags, PackageFlags};
use crate::cli::error::CommandError;
use crate::cli::ui::console::Console;
use crate::cli::ui::style::{BOLD, paint};
use crate::config::{Config, FeatureRequest, Given, Manifest, Origin, Request};
use crate::error::Problem;
use crate::lists::comma_separated;
use crate::pipeline::locked_workspace;
use crate::sys::{Env, fs};

/// The request for each package that a command works on.
#[derive(Debug)]
pub(crate) struct Selection {
    /// The name is absent where Cargo was not asked for it.
    pub(crate) packages: Vec<(Option<String>, Request)>,
    /// Whether the flags could have chosen several, so that reports name each.
    is_plural: bool,
}

impl Selection {
    /// The packages to build into `out_dir`, or else into their default directories.
    pub(crate) fn to_build(
        flags: &BuildFlags,
        out_dir: Option<PathBuf>,
    ) -> Result<Self, CommandError> {
        let request = Request {
            out_dir,
            ..flags.request()
        };
        Self::of(&flags.package, &request)
    }

    /// The packages that the flags choose, of those that use hip-build. Each gets a copy of `request`.
    pub(crate) fn of(flags: &PackageFlags, request: &Request) -> Result<Self, CommandError> {
        let env = Env::of_process();
        let manifest = Config::manifest_path(request, &env);
        if !flags.names_packages() && !is_workspace_without_settings(&manifest) {
            return Ok(Self::of_one(request, &manifest, &env));
        }
        let mut workspace = Workspace::of_members(&manifest)?;
        let is_member = |spec: &String| {
            workspace
                .packages
                .iter()
                .any(|package| is_named(package, spec))
        };
        if !flags.packages.iter().all(is_member) {
            workspace = Workspace::with_dependencies(&manifest)?;
        }
        let chosen = choose(flags, &workspace)?;
        let is_plural = flags.workspace || chosen.len() > 1;
        let users: Vec<_> = chosen
            .into_iter()
            .filter(|package| package.uses_hip_build)
            .collect();
        if users.is_empty() && !flags.names_packages() {
            // The manifest's own error says what is missing.
            return Ok(Self::of_one(request, &manifest, &env));
        }
        if users.is_empty() {
            let problem = Problem::new("none of the chosen packages uses hip-build")
                .with_help("name the package that has `[package.metadata.hip-build]` with -p");
            return Err(CommandError::bad_input(problem));
        }

        // Packages that are built together turn on each other's features.
        let mut built = Vec::new();
        if is_plural || !users[0].is_member {
            built = cargo::packages_in_build(&manifest, &flags.for_cargo())?;
        }
        let requests = users
            .iter()
            .map(|package| request_for(package, request, &workspace, &built));
        Ok(Self {
            packages: requests.collect(),
            is_plural,
        })
    }

    /// The packages that use hip-build among those that the flags choose and all that they link.
    pub(crate) fn with_dependencies(
        flags: &PackageFlags,
        request: &Request,
    ) -> Result<Self, CommandError> {
        let manifest = Config::manifest_path(request, &Env::of_process());
        let built = cargo::packages_in_build(&manifest, &flags.for_cargo())?;
        let workspace = Workspace::with_dependencies(&manifest)?;
        let mut packages = Vec::new();
        for package in workspace
            .packages
            .iter()
            .filter(|package| package.uses_hip_build)
        {
            if built.iter().any(|built| built.is(package)) {
                packages.push(request_for(package, request, &workspace, &built));
            }
        }
        Ok(Self {
            packages,
            is_plural: true,
        })
    }

    /// The package of one manifest. Cargo is asked only for its target directory, and need not
    /// answer: kernels can be built from a manifest that Cargo would refuse.
    pub(crate) fn of_one(request: &Request, manifest: &Path, env: &Env) -> Self {
        let mut request = request.clone();
        // With an output directory, only the cache of earlier builds is sought. Where there is no
        // lock file, Cargo has built nothing.
        let needs_answer =
            request.out_dir.is_none() || locked_workspace(&fs::absolute(manifest)).is_some();
        if needs_answer
            && env.unwatched("CARGO_TARGET_DIR").is_none()
            && let Ok(workspace) = Workspace::of_members(manifest)
        {
            request.target_directory = Some(workspace.target_directory);
            request.build_directory = workspace.build_directory;
        }
        Self {
            packages: vec![(None, request)],
            is_plural: false,
        }
    }

    /// Runs a command for each package, and stops at the first error. `run` returns its report if
    /// JSON is asked for; for several packages, those are printed as the items of `packages`.
    pub(crate) fn run_each(
        mut self,
        console: &Console,
        mut run: impl FnMut(&Request) -> Result<Option<Value>, CommandError>,
    ) -> Result<(), CommandError> {
        let mut reports = Vec::new();
        for (name, request) in &mut self.packages {
            let name = name.clone().unwrap_or_default();
            if self.is_plural {
                console.eprint(paint(BOLD, format!("package {name}")));
                // Each build replaces all that is in its directory.
                request.out_dir = request
                    .out_dir
                    .take()
                    .map(|directory| directory.join(&name));
            }
            match run(request)? {
                Some(mut report) if self.is_plural => {
                    report["package"] = name.into();
                    reports.push(report);
                }
                Some(report) => console.print_json(report),
                None => {}
            }
        }
        if !reports.is_empty() {
            console.print_json(json!({ "packages": reports }));
        }
        Ok(())
    }
}

/// Whether a manifest is the root of a workspace, and has no kernels of its own.
fn is_workspace_without_settings(path: &Path) -> bool {
    Manifest::read(path).is_ok_and(|manifest| manifest.is_workspace() && !manifest.has_own_table())
}

/// Whether `-p` with this value names a package: it is `NAME` or `NAME@VERSION`.
fn is_named(package: &CargoPackage, spec: &str) -> bool {
    let (name, version) = spec.split_once('@').unwrap_or((spec, ""));
    package.name == name && package.version.starts_with(version)
}

/// The packages that the flags choose, whether or not they use hip-build.
fn choose<'w>(
    flags: &PackageFlags,
    workspace: &'w Workspace,
) -> Result<Vec<&'w CargoPackage>, CommandError> {
    let all = workspace.packages.iter();
    for spec in &flags.packages {
        if !all.clone().any(|package| is_named(package, spec)) {
            let users = all.filter(|package| package.uses_hip_build);
            let known = comma_separated(users.map(|package| &package.name));
            let problem = Problem::new(format!("there is no package `{spec}`"))
                .with_help(format!("these use hip-build: {known}"));
            return Err(CommandError::bad_input(problem));
        }
    }
    let is_chosen = |package: &&CargoPackage| {
        if flags.workspace {
            package.is_member
        } else if flags.packages.is_empty() {
            package.is_default
        } else {
            flags.packages.iter().any(|spec| is_named(package, spec))
        }
    };
    Ok(all.filter(is_chosen).collect())
}

/// `request` for one package. If Cargo has said which features it is `built` with, it gets those.
fn request_for(
    package: &CargoPackage,
    request: &Request,
    workspace: &Workspace,
    built: &[cargo::BuiltPackage],
) -> (Option<String>, Request) {
    let mut request = Request {
        manifest_path: Some(package.manifest_path.clone()),
        target_directory: Some(workspace.target_directory.clone()),
        build_directory: workspace.build_directory.clone(),
        ..request.clone()
    };
    if let Some(built) = built.iter().find(|built| built.is(package)) {
        let given = |name: &String| Given {
            value: name.clone(),
            origin: Origin::Place("Cargo's choice of features".into()),
        };
        request.features = Some(FeatureRequest {
            names: built.features.iter().map(given).collect(),
            all: false,
            default: false,
        });
    }
    (Some(package.name.clone()), request)
}

//! What `verify` holds files to: a list of GPUs, or a package's settings.

use std::path::PathBuf;

use super::owners::{self, Owner};
use crate::bundle::Bundle;
use crate::cli::common::survey::{STUB_VARIABLES, Survey, without};
use crate::cli::failure::Failure;
use crate::cli::ui::output::Output;
use crate::config::{Config, GroupConfig, Headers, Manifest, Origin, Request, built_targets};
use crate::error::Problem;
use crate::lists::distinct;
use crate::pipeline::OutputDirectory;
use crate::sys::Env;
use crate::target::{HipVersion, Target, release};
use crate::verify::Summary;

/// The oldest runtime that loads generics, and so the oldest for which this crate's defaults build.
const DEFAULT_MIN_HIP: HipVersion = release::GENERICS;

/// What a bundle of no known group has to meet, and the groups whose bundles may meet less.
pub(super) struct Demand {
    pub(super) min_hip: HipVersion,
    pub(super) gpus: Vec<Target>,
    owners: Vec<Owner>,
}

/// What one bundle has to meet.
pub(super) struct Duty<'a> {
    pub(super) min_hip: HipVersion,
    /// It may be from any of these, and so has to serve the GPUs of all.
    owners: Vec<&'a Owner>,
}

impl Duty<'_> {
    pub(super) fn includes(&self, gpu: &Target) -> bool {
        self.owners.is_empty() || self.owners.iter().any(|owner| owner.gpus.contains(gpu))
    }

    pub(super) fn groups(&self) -> Vec<&str> {
        self.owners
            .iter()
            .map(|owner| owner.name.as_str())
            .collect()
    }
}

impl Demand {
    pub(super) fn of_list(
        gpus: Vec<Target>,
        min_hip: Option<HipVersion>,
        output: &Output,
    ) -> Result<Self, Failure> {
        let variable = Env::of_process()
            .get("HIPBUILD_MIN_HIP")
            .filter(|_| min_hip.is_none())
            .map(|text| text.parse());
        let variable = variable
            .transpose()
            .map_err(|error| Failure::input(format_args!("HIPBUILD_MIN_HIP: {error}")))?;
        Ok(Self {
            min_hip: min_hip
                .or(variable)
                .unwrap_or_else(|| default_min_hip(output)),
            gpus,
            owners: Vec::new(),
        })
    }

    /// The demand of a package on `files`.
    pub(super) fn of_package(
        request: &Request,
        files: &[PathBuf],
        output: &Output,
    ) -> Result<Self, Failure> {
        let env = without(&Env::of_process(), &STUB_VARIABLES);
        let path = Config::manifest_path(request, &env);
        let no_gpus = |cause: &str, fix: &str| {
            let path = path.display();
            Failure::input(
                Problem::new(format!("no GPUs to check for: {path} {cause}"))
                    .with_help(format!("list them with --targets, or {fix}")),
            )
        };
        if !path.exists() || !Manifest::read(&path)?.has_settings() {
            let cause = if path.exists() {
                "has no `[package.metadata.hip-build]`"
            } else {
                "does not exist"
            };
            return Err(no_gpus(cause, "name a package with --manifest-path"));
        }
        let config = Config::resolve(request, &env)?;
        let gpus = OutputDirectory::targets_of(&config, &env)?;
        if let Some(Origin::Variable(name)) = config.targets.as_ref().map(|list| &list.origin) {
            output.warning(format_args!(
                "checking for the GPUs in {name}, and not for any in the manifest"
            ));
        }
        let groups: Vec<_> = config
            .groups
            .iter()
            .filter(|group| group.stub.is_none())
            .collect();
        if groups.is_empty() {
            return Err(no_gpus(
                "has only groups whose `required-features` are off",
                "turn them on with --features",
            ));
        }

        // A group that narrows a listed generic must serve those members, which the list itself may
        // not name.
        let members = built_targets(groups.iter().copied(), &gpus);
        let gpus = distinct([gpus, members].concat());

        let stated = |group: &GroupConfig| group.settings.min_hip.as_ref().map(|it| it.value);
        let with_hip: Vec<_> = groups
            .iter()
            .copied()
            .filter(|group| group.settings.headers == Headers::Hip)
            .collect();
        // A build takes the version of the headers for a `min-hip` that is not stated.
        let of_headers = with_hip
            .iter()
            .any(|group| stated(group).is_none())
            .then(|| {
                let built = built_targets(with_hip.iter().copied(), &gpus);
                let toolchain = Survey::new(&env)
                    .and_then(|survey| survey.choose(Headers::Hip, &built))
                    .ok();
                let able = toolchain
                    .filter(|it| built.iter().all(|gpu| it.lacks(gpu.processor()).is_none()));
                able.and_then(|it| it.hip)
                    .map_or_else(|| default_min_hip(output), |hip| hip.version)
            });
        let out_dirs = owners::out_dirs(
            &config,
            files,
            OutputDirectory::default_directory(request, &config, &env),
        );
        let owner = |group: &&GroupConfig| {
            let default = of_headers
                .filter(|_| group.settings.headers == Headers::Hip)
                .unwrap_or(DEFAULT_MIN_HIP);
            Owner::new(
                group,
                &config.root,
                &gpus,
                stated(group).unwrap_or(default),
                &out_dirs,
            )
        };
        let owners: Vec<_> = groups.iter().map(owner).collect();
        Ok(Self {
            min_hip: owners
                .iter()
                .map(|it| it.min_hip)
                .min()
                .unwrap_or(DEFAULT_MIN_HIP),
            gpus,
            owners,
        })
    }

    pub(super) fn on(&self, bundle: &Bundle<'_>, summary: &Summary) -> Duty<'_> {
        let owners = owners::owners_of(&self.owners, bundle, summary);
        Duty {
            min_hip: owners
                .iter()
                .map(|owner| owner.min_hip)
                .min()
                .unwrap_or(self.min_hip),
            owners,
        }
    }

    /// Whether it matters which group a bundle is from.
    pub(super) fn varies(&self) -> bool {
        self.owners
            .iter()
            .any(|owner| owner.gpus != self.gpus || owner.min_hip != self.min_hip)
    }
}

fn default_min_hip(output: &Output) -> HipVersion {
    output.note(format_args!(
        "checking for HIP {DEFAULT_MIN_HIP} and later; --min-hip names another release"
    ));
    DEFAULT_MIN_HIP
}

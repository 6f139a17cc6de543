//! A trial compile: a real build of a small package in a temporary directory.

use super::need::Need;
use crate::cli::common::survey::without;
use crate::cli::init::FIRST_KERNEL;
use crate::config::Request;
use crate::error::Result;
use crate::lists::comma_separated;
use crate::pipeline;
use crate::sys::Env;
use crate::sys::fs::{self, TempPath};
use crate::target::Target;
use crate::toolchain::Toolchain;

/// The chip to try where no target is named. Every compiler that passes the probe has built for it.
const ANY_CHIP: &str = "gfx90a";

/// A cache would spare the compiler its trial, and the others speak of another package's targets.
const IGNORED: [&str; 3] = [
    "HIPBUILD_CACHE_DIR",
    "HIPBUILD_TARGETS",
    "HIPBUILD_WAVE_SIZE",
];

/// Builds one kernel, and returns the targets of its images.
pub(super) fn run(need: &Need, toolchain: &Toolchain, env: &Env) -> Result<Vec<Target>> {
    let mut known = [ANY_CHIP]
        .into_iter()
        .chain(toolchain.compiler.processors.iter().map(String::as_str));
    let targets = if need.targets.is_empty() {
        known
            .find(|chip| toolchain.lacks(chip).is_none())
            .unwrap_or(ANY_CHIP)
            .to_owned()
    } else {
        comma_separated(&need.targets)
    };
    let manifest = format!(
        "[package]\nname = 'trial'\npublish = false\n\n[package.metadata.hip-build]\ntargets = \
         '{targets}'\nheaders = '{}'\n{}.trial.sources = ['trial.hip']\n{}",
        need.headers,
        if need.has_library {
            "libraries"
        } else {
            "modules"
        },
        need.min_hip
            .map(|version| format!("min-hip = '{version}'\n"))
            .unwrap_or_default()
    );
    let directory = TempPath::directory_in(&std::env::temp_dir())?;
    fs::write(&directory.path().join("Cargo.toml"), manifest.as_bytes())?;
    fs::write(&directory.path().join("trial.hip"), FIRST_KERNEL.as_bytes())?;
    let request = Request {
        reads_metadata: true,
        manifest_path: Some(directory.path().to_owned()),
        out_dir: Some(directory.path().join("out")),
        ..Request::default()
    };
    let plan = pipeline::build(&request, &without(env, &IGNORED), None, &|_| {})?.plan;
    let sources = plan.groups().iter().flat_map(|group| &group.sources);
    Ok(sources
        .flat_map(|source| &source.images)
        .map(|image| image.target().clone())
        .collect())
}

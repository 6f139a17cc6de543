//! A trial compile: a real build of a small package in a temporary directory.

use super::needs::ToolchainNeeds;
use crate::cli::common::environment::without_variables;
use crate::config::Request;
use crate::error::Result;
use crate::lists::comma_separated;
use crate::pipeline;
use crate::sys::Env;
use crate::sys::fs::{self, TempPath};
use crate::target::Target;
use crate::toolchain::Toolchain;

/// The chip to try where no target is named. Every compiler that passes the probe has built for it.
const DEFAULT_CHIP: &str = "gfx90a";

/// The variables that the trial does not see. With a cache the compiler might not run at all, and
/// the other two are meant for the user's package.
const IGNORED_VARIABLES: [&str; 3] = [
    "HIPBUILD_CACHE_DIR",
    "HIPBUILD_TARGETS",
    "HIPBUILD_WAVE_SIZE",
];

/// Builds one source, and returns the targets of its images.
pub(super) fn compile(
    source: &str,
    needs: &ToolchainNeeds,
    toolchain: &Toolchain,
    env: &Env,
) -> Result<Vec<Target>> {
    let directory = TempPath::directory_in(&std::env::temp_dir())?;
    let root = directory.path();
    let manifest = manifest_text(needs, toolchain);
    fs::write(&root.join("Cargo.toml"), manifest.as_bytes())?;
    fs::write(&root.join("trial.hip"), source.as_bytes())?;

    let request = Request {
        reads_metadata: true,
        manifest_path: Some(root.to_owned()),
        out_dir: Some(root.join("out")),
        ..Request::default()
    };
    let env = without_variables(env, &IGNORED_VARIABLES);
    let outcome = pipeline::build(&request, &env, None, &|_event| {})?;

    let mut targets = Vec::new();
    for group in outcome.plan.groups() {
        for source in group.sources() {
            targets.extend(source.images().iter().map(|image| image.target().clone()));
        }
    }
    Ok(targets)
}

/// The `Cargo.toml` of a package that has the same needs as the user's.
fn manifest_text(needs: &ToolchainNeeds, toolchain: &Toolchain) -> String {
    let targets = if needs.targets.is_empty() {
        any_buildable_chip(toolchain).to_owned()
    } else {
        comma_separated(&needs.targets)
    };
    let group_kind = if needs.has_library {
        "libraries"
    } else {
        "modules"
    };
    let mut lines = vec![
        "[package]".to_owned(),
        "name = 'trial'".to_owned(),
        "publish = false".to_owned(),
        String::new(),
        "[package.metadata.hip-build]".to_owned(),
        format!("targets = '{targets}'"),
        format!("headers = '{}'", needs.headers),
        format!("{group_kind}.trial.sources = ['trial.hip']"),
    ];
    if let Some(version) = needs.min_hip {
        lines.push(format!("min-hip = '{version}'"));
    }
    lines.join("\n") + "\n"
}

/// The default chip, or another one if the device libraries lack it.
fn any_buildable_chip(toolchain: &Toolchain) -> &str {
    if toolchain.lacks(DEFAULT_CHIP).is_none() {
        return DEFAULT_CHIP;
    }
    let mut known = toolchain.compiler.processors.iter().map(String::as_str);
    known
        .find(|chip| toolchain.lacks(chip).is_none())
        .unwrap_or(DEFAULT_CHIP)
}

//! The HIP release for which `verify` checks where no setting states one.

use crate::cli::common::machine::{LocalMachine, can_build};
use crate::cli::error::CommandError;
use crate::cli::ui::console::Console;
use crate::config::{GroupConfig, Headers, built_targets};
use crate::sys::Env;
use crate::target::{HipVersion, Target, release};

/// The oldest runtime that loads generics, and so the oldest for which this crate's defaults build.
pub(super) const DEFAULT_MIN_HIP: HipVersion = release::GENERICS;

/// The release in `HIPBUILD_MIN_HIP`, or else the default.
pub(super) fn min_hip_of_environment(console: &Console) -> Result<HipVersion, CommandError> {
    let Some(text) = Env::of_process().get("HIPBUILD_MIN_HIP") else {
        return Ok(announce_default_min_hip(console));
    };
    text.parse()
        .map_err(|error| CommandError::bad_input(format!("HIPBUILD_MIN_HIP: {error}")))
}

/// The `min-hip` of the groups that use an installed HIP and state none. As in a build, it is the
/// version of the headers. If no group needs it, no toolchain is sought.
pub(super) fn min_hip_of_installed_headers(
    groups: &[&GroupConfig],
    gpus: &[Target],
    env: &Env,
    console: &Console,
) -> HipVersion {
    let mut using_hip = groups.to_vec();
    using_hip.retain(|group| group.settings.headers == Headers::Hip);
    if using_hip
        .iter()
        .all(|group| group.settings.min_hip.is_some())
    {
        return DEFAULT_MIN_HIP;
    }
    let targets = built_targets(using_hip, gpus);
    if let Ok(machine) = LocalMachine::new(env)
        && let Ok(toolchain) = machine.choose_toolchain(Headers::Hip, &targets)
        && targets.iter().all(|target| can_build(&toolchain, target))
        && let Some(hip) = &toolchain.hip
    {
        return hip.version;
    }
    announce_default_min_hip(console)
}

/// Returns the default release, and tells the user that it is assumed.
fn announce_default_min_hip(console: &Console) -> HipVersion {
    console.note(format_args!(
        "checking for HIP {DEFAULT_MIN_HIP} and later; --min-hip names another release"
    ));
    DEFAULT_MIN_HIP
}

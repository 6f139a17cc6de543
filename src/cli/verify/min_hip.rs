//! The HIP release by which `verify` judges.

use crate::bundle::Format;
use crate::cli::common::machine::{LocalMachine, can_build};
use crate::cli::error::CommandError;
use crate::config::Headers;
use crate::sys::Env;
use crate::target::{HipVersion, Target, release};
use crate::verify::LinkedRuntime;

/// The oldest runtime that loads generics, and so the oldest for which this crate's defaults build.
pub(super) const DEFAULT_MIN_HIP: HipVersion = release::GENERICS;

/// The oldest release that must load a bundle.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum MinHip {
    /// A flag, a variable, the manifest or the build script asks for it.
    Stated(HipVersion),
    /// Nothing asks for one, so it is a default.
    Assumed(HipVersion),
}

impl MinHip {
    pub(super) fn version(self) -> HipVersion {
        match self {
            Self::Stated(version) | Self::Assumed(version) => version,
        }
    }

    /// What to judge a bundle of this format by. No runtime that is a default loads a kpack archive.
    pub(super) fn for_format(self, format: Format) -> Self {
        match (self, format) {
            (Self::Assumed(version), Format::Kpack) => Self::Assumed(version.max(release::KPACK)),
            _ => self,
        }
    }

    /// What to judge by, in a file that may be `linked` with a runtime. Only one major version
    /// loads such a file, so a default gives way to that. A stated release does not.
    pub(super) fn in_file_linked_with(self, linked: Option<&LinkedRuntime>) -> Self {
        let (Self::Assumed(version), Some(linked)) = (self, linked) else {
            return self;
        };
        if linked.is_part_of(version) {
            self
        } else if linked.is_part_of(DEFAULT_MIN_HIP) {
            Self::Assumed(DEFAULT_MIN_HIP)
        } else {
            Self::Assumed(linked.first_release())
        }
    }
}

/// The release in `--min-hip`, whose value is `flag`, or else in `HIPBUILD_MIN_HIP`.
pub(super) fn overriding_min_hip(
    flag: Option<HipVersion>,
) -> Result<Option<HipVersion>, CommandError> {
    if flag.is_some() {
        return Ok(flag);
    }
    let text = Env::of_process().get("HIPBUILD_MIN_HIP");
    let version = text.map(|text| text.parse()).transpose();
    version.map_err(|error| CommandError::bad_input(format!("HIPBUILD_MIN_HIP: {error}")))
}

/// The `min-hip` of a group that uses HIP's headers and states none. As in a build, it is the
/// version of the headers, if this machine has a toolchain for `gpus`.
pub(super) fn default_of_installed_headers(gpus: &[Target], env: &Env) -> HipVersion {
    if let Ok(machine) = LocalMachine::new(env)
        && let Ok(toolchain) = machine.choose_toolchain(Headers::Hip, gpus)
        && gpus.iter().all(|target| can_build(&toolchain, target))
        && let Some(hip) = &toolchain.hip
    {
        return hip.version;
    }
    DEFAULT_MIN_HIP
}

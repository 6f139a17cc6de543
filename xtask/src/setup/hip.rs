//! HIP's headers and device libraries, unpacked from newer Debian suites without touching the
//! system's packages.

use std::fs;
use std::path::Path;

use super::debian::{self, Suite};
use crate::Result;

/// The Debian package with HIP's headers.
const HEADERS: &str = "libamdhip64-dev";

/// A HIP release for use with clang 22.
pub(super) struct Release {
    /// The name of its directory.
    pub(super) name: &'static str,
    /// The start of its version number.
    version: &'static str,
    /// The Debian suites to try, in order. A release moves from suite to suite as it ages.
    suites: &'static [&'static str],
    /// The packages with suitable device libraries. The first that the suite has is taken.
    device_libraries: &'static [&'static str],
}

pub(super) const RELEASES: [Release; 2] = [
    Release {
        name: "hip-6.4",
        version: "6.4",
        suites: &["forky", "sid", "trixie-backports"],
        device_libraries: &["rocm-device-libs-21", "rocm-device-libs-22"],
    },
    Release {
        name: "hip-7",
        version: "7",
        suites: &["experimental", "sid", "forky"],
        device_libraries: &["rocm-device-libs-22", "rocm-device-libs-21"],
    },
];

impl Release {
    /// Unpacks the release below `directory` unless it is there. Either way, checks that it has the
    /// version that its name promises.
    pub(super) fn install(&self, directory: &Path) -> Result {
        let root = directory.join(self.name);
        if root.exists() {
            if let Err(error) = self.check_version(&root) {
                return Err(format!("{error}; delete that directory and run this again").into());
            }
            return Ok(());
        }
        let Some(mirror) = debian::mirror() else {
            let message = "it comes from Debian, so apt needs a Debian mirror and the package \
                           debian-archive-keyring";
            return Err(message.into());
        };
        let mut failures = Vec::new();
        for suite in self.suites {
            match self.install_from(&mirror, suite, directory) {
                Ok(()) => return Ok(()),
                Err(error) => failures.push(format!("\n  {suite}: {error}")),
            }
        }
        let message = format!(
            "no Debian suite gave HIP {}; put an installation at {}{}",
            self.version,
            root.display(),
            failures.concat()
        );
        Err(message.into())
    }

    /// Unpacks the release from one suite. The error says why that suite cannot provide it.
    fn install_from(&self, mirror: &str, suite_name: &str, directory: &Path) -> Result {
        let suite = Suite::fetch(mirror, suite_name, directory)?;
        let Some(version) = suite.version_of(HEADERS) else {
            return Err(format!("it has no {HEADERS}").into());
        };
        if !self.matches(&version) {
            return Err(format!("it has HIP {version}").into());
        }
        let libraries = self.device_libraries_in(&suite)?;

        eprintln!("Unpacking from Debian {suite_name}: {HEADERS} {version} and {libraries}");
        let unpacked = suite.unpack(&[HEADERS, libraries])?.join("usr");
        self.check_version(&unpacked)?;
        // The directory gets its name last, so an interrupted run leaves nothing that looks
        // finished.
        fs::rename(unpacked, directory.join(self.name))?;
        Ok(())
    }

    /// The package of device libraries to take from this suite.
    fn device_libraries_in(&self, suite: &Suite) -> Result<&'static str> {
        for package in self.device_libraries {
            if suite.version_of(package).is_some() {
                return Ok(package);
            }
        }
        Err(format!("it has no {}", self.device_libraries.join(" or ")).into())
    }

    /// Checks that the HIP installation at `root` is of this release.
    fn check_version(&self, root: &Path) -> Result {
        let file = root.join("share/hip/version");
        let text = fs::read_to_string(&file)
            .map_err(|error| format!("cannot read {}: {error}", file.display()))?;
        let major = value_after(&text, "HIP_VERSION_MAJOR=").unwrap_or("?");
        let minor = value_after(&text, "HIP_VERSION_MINOR=").unwrap_or("?");
        let found = format!("{major}.{minor}");
        if !self.matches(&found) {
            let root = root.display();
            return Err(format!("{root} holds HIP {found}, not HIP {}", self.version).into());
        }
        Ok(())
    }

    /// Whether `version`, with or without Debian's epoch and revision, belongs to this release.
    fn matches(&self, version: &str) -> bool {
        let version = match version.split_once(':') {
            Some((_epoch, rest)) => rest,
            None => version,
        };
        let Some(rest) = version.strip_prefix(self.version) else {
            return false;
        };
        // Version 6.40 does not belong to release 6.4.
        !rest.starts_with(|next: char| next.is_ascii_digit())
    }
}

/// The rest of the first line that starts with `key`.
fn value_after<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    text.lines().find_map(|line| line.strip_prefix(key))
}

#[cfg(test)]
mod tests {
    use super::RELEASES;

    #[test]
    fn versions_match_by_whole_numbers() {
        let [six, seven] = &RELEASES;
        assert!(six.matches("6.4") && six.matches("6.4.3-5") && seven.matches("1:7.2.4-1~exp1"));
        assert!(!six.matches("6.40.1") && !six.matches("7.0") && !seven.matches("70.1"));
    }

    #[test]
    fn a_directory_with_another_release_is_refused() {
        let directory = tempfile::tempdir().unwrap();
        let share = directory.path().join("hip-6.4/share/hip");
        std::fs::create_dir_all(&share).unwrap();
        std::fs::write(
            share.join("version"),
            "HIP_VERSION_MAJOR=7\nHIP_VERSION_MINOR=1\n",
        )
        .unwrap();
        let error = RELEASES[0]
            .install(directory.path())
            .unwrap_err()
            .to_string();
        assert!(error.contains("holds HIP 7.1, not HIP 6.4"), "{error}");
    }
}

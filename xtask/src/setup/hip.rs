//! HIP's headers, device libraries and runtimes, unpacked from newer Debian suites without touching the
//! system's packages.

use std::fs;
use std::path::Path;

use super::debian::{LIBRARIES, Suite, Suites};
use crate::Result;

/// The Debian package with HIP's headers.
const HEADERS: &str = "libamdhip64-dev";

/// The libraries of a runtime: the name of each one's package without its major version, and its own
/// name. The crate cubecl-hip-sys, which an example uses, opens both.
const RUNTIME_LIBRARIES: [(&str, &str); 2] =
    [("libamdhip64-", "libamdhip64"), ("libhiprtc", "libhiprtc")];

/// A HIP release for use with clang 22.
pub(super) struct Release {
    /// The name of its directory.
    pub(super) name: &'static str,
    /// The name of its runtime's directory.
    pub(super) runtime_name: &'static str,
    /// The start of its version number.
    version: &'static str,
    /// The Debian suites to try, in order.
    suites: &'static [&'static str],
    /// The packages with suitable device libraries. The first that the suite has is taken.
    device_libraries: &'static [&'static str],
}

pub(super) const RELEASES: [Release; 2] = [
    Release {
        name: "hip-6.4",
        runtime_name: "runtime-6.4",
        version: "6.4",
        suites: &["forky", "sid", "trixie-backports"],
        device_libraries: &["rocm-device-libs-21", "rocm-device-libs-22"],
    },
    Release {
        name: "hip-7",
        runtime_name: "runtime-7",
        version: "7",
        suites: &["experimental", "sid", "forky"],
        device_libraries: &["rocm-device-libs-22", "rocm-device-libs-21"],
    },
];

impl Release {
    /// Unpacks the release below `directory` unless it is there. Either way, checks that it has the
    /// version that its name promises.
    pub(super) fn install(&self, directory: &Path, suites: &mut Suites<'_>) -> Result {
        let root = directory.join(self.name);
        if root.exists() {
            if let Err(error) = self.check_version(&root) {
                return Err(format!("{error}; delete that directory and run this again").into());
            }
            return Ok(());
        }
        let what = format!("the headers of HIP {} for {}", self.version, root.display());
        suites.try_each(self.suites, &what, |suite| {
            self.unpack_headers(suite, &root)
        })
    }

    /// Unpacks the release's runtime below `directory` unless it is there, with all the libraries
    /// that it needs.
    pub(super) fn install_runtime(&self, directory: &Path, suites: &mut Suites<'_>) -> Result {
        let root = directory.join(self.runtime_name);
        let libraries = root.join(LIBRARIES);
        let has_library = |(_, name): &(&str, &str)| libraries.join(format!("{name}.so")).exists();
        if RUNTIME_LIBRARIES.iter().all(has_library) {
            return Ok(());
        }
        if root.exists() {
            fs::remove_dir_all(&root)?;
        }
        let what = format!("the runtime of HIP {}", self.version);
        suites.try_each(self.suites, &what, |suite| {
            self.unpack_runtime(suite, &root)
        })
    }

    fn unpack_headers(&self, suite: &Suite, root: &Path) -> Result {
        self.check_package(suite, HEADERS)?;
        let tree = suite.unpack(&[HEADERS, self.device_libraries_in(suite)?])?;
        let unpacked = tree.path().join("usr");
        self.check_version(&unpacked)?;
        // The directory gets its name last, so an interrupted run leaves nothing that looks
        // finished.
        Ok(fs::rename(unpacked, root)?)
    }

    fn unpack_runtime(&self, suite: &Suite, root: &Path) -> Result {
        let major = self.version.split('.').next().unwrap_or_default();
        let packages = RUNTIME_LIBRARIES.map(|(package, _)| format!("{package}{major}"));
        self.check_package(suite, &packages[0])?;
        let tree = suite.unpack(&suite.with_dependencies(&packages)?)?;
        let unpacked = tree.path().join("usr");
        // Debian has the names without a version only in the package of headers.
        let libraries = unpacked.join(LIBRARIES);
        for (_, name) in RUNTIME_LIBRARIES {
            fs::hard_link(
                libraries.join(format!("{name}.so.{major}")),
                libraries.join(format!("{name}.so")),
            )?;
        }
        Ok(fs::rename(unpacked, root)?)
    }

    /// Checks that the suite has a package in a version of this release.
    fn check_package(&self, suite: &Suite, package: &str) -> Result {
        match suite.version_of(package) {
            Some(version) if self.matches(&version) => Ok(()),
            Some(version) => Err(format!("it has HIP {version}").into()),
            None => Err(format!("it has no {package}").into()),
        }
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
    use super::{RELEASES, Suites};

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
            .install(directory.path(), &mut Suites::new(directory.path()))
            .unwrap_err()
            .to_string();
        assert!(error.contains("holds HIP 7.1, not HIP 6.4"), "{error}");
    }
}

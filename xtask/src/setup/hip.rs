//! HIP's headers and device libraries, unpacked from newer Debian suites without touching the
//! system's packages.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::{Result, apt, process};

const HEADERS: &str = "libamdhip64-dev";
const KEYRING: &str = "/usr/share/keyrings/debian-archive-keyring.gpg";

/// A HIP release for use with clang 22.
pub(super) struct Release {
    pub(super) name: &'static str,
    /// How its version number starts.
    version: &'static str,
    /// Where to look, in order: a release moves from suite to suite as it ages.
    suites: &'static [&'static str],
    /// The first of these that the suite has is taken.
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
    /// Unpacks the release below `directory` unless it is there, and checks that it is the one its
    /// name promises.
    pub(super) fn install(&self, directory: &Path) -> Result {
        let root = directory.join(self.name);
        if root.exists() {
            return self.check(&root).map_err(|error| {
                format!("{error}; delete that directory and run this again").into()
            });
        }
        let mirror = debian_mirror()?;
        let mut findings = Vec::new();
        for suite in self.suites {
            match self.unpack(&mirror, suite, directory) {
                Ok(()) => return Ok(()),
                Err(error) => findings.push(format!("\n  {suite}: {error}")),
            }
        }
        let place = root.display();
        Err(format!(
            "no Debian suite gave HIP {}; put an installation at {place}{}",
            self.version,
            findings.concat()
        )
        .into())
    }

    fn unpack(&self, mirror: &str, suite: &str, directory: &Path) -> Result {
        let work = tempfile::tempdir_in(directory)?;
        let work = work.path();
        let options = private_apt(
            work,
            &format!("deb [signed-by={KEYRING}] {mirror} {suite} main\n"),
        )?;
        let apt_get = |words: &[&str]| {
            process::read(
                Command::new("apt-get")
                    .current_dir(work)
                    .args(&options)
                    .args(words),
            )
        };
        apt_get(&["update", "--error-on=any"])?;

        let offered =
            apt::candidate(HEADERS, &options).ok_or_else(|| format!("it has no {HEADERS}"))?;
        if !self.matches(&offered) {
            return Err(format!("it has HIP {offered}").into());
        }
        let libraries = self
            .device_libraries
            .iter()
            .find(|package| apt::candidate(package, &options).is_some());
        let libraries =
            libraries.ok_or_else(|| format!("it has no {}", self.device_libraries.join(" or ")))?;
        eprintln!("Unpacking from Debian {suite}: {HEADERS} {offered} and {libraries}");
        apt_get(&["download", HEADERS, libraries])?;
        for entry in fs::read_dir(work)? {
            let path = entry?.path();
            if path.extension().is_some_and(|extension| extension == "deb") {
                process::read(
                    Command::new("dpkg-deb")
                        .arg("--extract")
                        .arg(&path)
                        .arg(work.join("tree")),
                )?;
            }
        }
        // The directory gets its name last, so an interrupted run leaves nothing that looks
        // finished.
        self.check(&work.join("tree/usr"))?;
        Ok(fs::rename(
            work.join("tree/usr"),
            directory.join(self.name),
        )?)
    }

    fn check(&self, root: &Path) -> Result {
        let file = root.join("share/hip/version");
        let text = fs::read_to_string(&file)
            .map_err(|error| format!("cannot read {}: {error}", file.display()))?;
        let field = |key: &str| {
            text.lines()
                .find_map(|line| line.strip_prefix(key))
                .unwrap_or("?")
        };
        let found = format!(
            "{}.{}",
            field("HIP_VERSION_MAJOR="),
            field("HIP_VERSION_MINOR=")
        );
        if self.matches(&found) {
            return Ok(());
        }
        Err(format!(
            "{} holds HIP {found}, not HIP {}",
            root.display(),
            self.version
        )
        .into())
    }

    /// Whether `version`, with or without Debian's epoch and revision, belongs to this release.
    fn matches(&self, version: &str) -> bool {
        let version = version.split_once(':').map_or(version, |(_, rest)| rest);
        version
            .strip_prefix(self.version)
            .is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()))
    }
}

/// The Debian mirror that this system already uses.
fn debian_mirror() -> Result<String> {
    let sources = |filter: &[&str]| {
        let query = ["indextargets", "--format", "$(REPO_URI)"];
        process::read(Command::new("apt-get").args(query).args(filter)).unwrap_or_default()
    };
    // Until apt has fetched its lists it knows no origins, and only the address tells.
    let (known, configured) = (
        sources(&["Origin: Debian", "Label: Debian"]),
        sources(&["--no-release-info"]),
    );
    let mirror = known.lines().next().or_else(|| {
        configured
            .lines()
            .find(|source| source.ends_with("/debian/"))
    });
    match mirror {
        Some(mirror) if Path::new(KEYRING).exists() => Ok(mirror.to_owned()),
        _ => Err(
            "it comes from Debian, so apt needs a Debian mirror and the package \
             debian-archive-keyring"
                .into(),
        ),
    }
}

/// The options that make apt know only `source` and keep its state in `work`, which needs no root.
fn private_apt(work: &Path, source: &str) -> Result<Vec<String>> {
    fs::create_dir_all(work.join("lists/partial"))?;
    fs::write(work.join("sources.list"), source)?;
    let user = process::read(Command::new("id").arg("-un"))?;
    let work = work.display();
    Ok(vec![
        format!("-oDir::Etc::SourceList={work}/sources.list"),
        format!("-oDir::State::Lists={work}/lists"),
        format!("-oDir::Cache={work}"),
        format!("-oAPT::Sandbox::User={}", user.trim()),
        "-oDir::Etc::SourceParts=-".into(),
        "-oDir::State::status=/dev/null".into(),
        "-oAcquire::Languages=none".into(),
    ])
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

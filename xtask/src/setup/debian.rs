//! Downloading and unpacking packages from any Debian suite, without root and without touching the
//! system's packages.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::{Result, apt, process};

const KEYRING: &str = "/usr/share/keyrings/debian-archive-keyring.gpg";

/// The Debian mirror that this system already uses, if it also has the keys to check that mirror.
pub(super) fn mirror() -> Option<String> {
    let from_debian = repository_addresses(&["Origin: Debian", "Label: Debian"]);
    let configured = repository_addresses(&["--no-release-info"]);
    let mirror = match from_debian.lines().next() {
        Some(address) => address,
        // Until apt has fetched its lists it knows no origins, so the address has to tell.
        None => configured
            .lines()
            .find(|address| address.ends_with("/debian/"))?,
    };
    if !Path::new(KEYRING).exists() {
        return None;
    }
    Some(mirror.to_owned())
}

/// The addresses of the system's repositories that pass `filter`, one on each line. The text is
/// empty if apt cannot be asked.
fn repository_addresses(filter: &[&str]) -> String {
    let mut command = Command::new("apt-get");
    command.args(["indextargets", "--format", "$(REPO_URI)"]);
    process::read(command.args(filter)).unwrap_or_default()
}

/// One Debian suite, as seen by an apt that knows no other and keeps its state in a temporary
/// directory.
pub(super) struct Suite {
    directory: TempDir,
    /// The options that confine apt to this suite and that directory.
    apt_options: Vec<String>,
}

impl Suite {
    /// Fetches the package lists of the suite `name` into a temporary directory in `parent`.
    pub(super) fn fetch(mirror: &str, name: &str, parent: &Path) -> Result<Self> {
        let directory = tempfile::tempdir_in(parent)?;
        fs::create_dir_all(directory.path().join("lists/partial"))?;
        let source = format!("deb [signed-by={KEYRING}] {mirror} {name} main\n");
        fs::write(directory.path().join("sources.list"), source)?;
        let suite = Self {
            apt_options: private_apt_options(directory.path())?,
            directory,
        };
        suite.apt_get(&["update", "--error-on=any"])?;
        Ok(suite)
    }

    /// The suite's version of `package`, if it has one.
    pub(super) fn version_of(&self, package: &str) -> Option<String> {
        apt::candidate(package, &self.apt_options)
    }

    /// Downloads packages and unpacks them all into one directory, which it returns. That directory
    /// is removed when `self` is dropped.
    pub(super) fn unpack(&self, packages: &[&str]) -> Result<PathBuf> {
        self.apt_get(&[&["download"], packages].concat())?;
        let tree = self.directory.path().join("tree");
        for entry in fs::read_dir(self.directory.path())? {
            let path = entry?.path();
            if path.extension().is_some_and(|extension| extension == "deb") {
                let mut extract = Command::new("dpkg-deb");
                process::read(extract.arg("--extract").arg(&path).arg(&tree))?;
            }
        }
        Ok(tree)
    }

    fn apt_get(&self, arguments: &[&str]) -> Result {
        let mut command = Command::new("apt-get");
        command.current_dir(self.directory.path());
        process::read(command.args(&self.apt_options).args(arguments))?;
        Ok(())
    }
}

/// The options that make apt read only the `sources.list` in `directory`, and keep its state there,
/// which needs no root.
fn private_apt_options(directory: &Path) -> Result<Vec<String>> {
    let user = process::read(Command::new("id").arg("-un"))?;
    let directory = directory.display();
    Ok(vec![
        format!("-oDir::Etc::SourceList={directory}/sources.list"),
        format!("-oDir::State::Lists={directory}/lists"),
        format!("-oDir::Cache={directory}"),
        format!("-oAPT::Sandbox::User={}", user.trim()),
        "-oDir::Etc::SourceParts=-".into(),
        "-oDir::State::status=/dev/null".into(),
        "-oAcquire::Languages=none".into(),
    ])
}

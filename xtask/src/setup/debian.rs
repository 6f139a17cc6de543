//! Downloading and unpacking packages from any Debian suite, without root and without touching the
//! system's packages.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use crate::{Result, apt, process};

/// Where packages put their shared libraries, below `usr`.
pub(crate) const LIBRARIES: &str = "lib/x86_64-linux-gnu";

const KEYRING: &str = "/usr/share/keyrings/debian-archive-keyring.gpg";

/// The suites that are needed so far. Each is fetched once.
pub(super) struct Suites<'a> {
    /// Where they keep their temporary directories.
    parent: &'a Path,
    fetched: BTreeMap<&'static str, Suite>,
}

impl<'a> Suites<'a> {
    pub(super) fn new(parent: &'a Path) -> Self {
        Self {
            parent,
            fetched: BTreeMap::new(),
        }
    }

    /// Calls `install` with each of the named suites until it succeeds. A package moves from suite
    /// to suite as it ages. The error says why each suite could not provide `what`.
    pub(super) fn try_each(
        &mut self,
        names: &[&'static str],
        what: &str,
        install: impl Fn(&Suite) -> Result,
    ) -> Result {
        let Some(mirror) = mirror() else {
            let message = "it comes from Debian, so apt needs a Debian mirror and the package \
                           debian-archive-keyring";
            return Err(message.into());
        };
        let mut failures = Vec::new();
        for name in names {
            match self.get(&mirror, name).and_then(&install) {
                Ok(()) => {
                    eprintln!("Unpacked from Debian {name}: {what}");
                    return Ok(());
                }
                Err(error) => failures.push(format!("\n  {name}: {error}")),
            }
        }
        Err(format!("no Debian suite gave {what}{}", failures.concat()).into())
    }

    fn get(&mut self, mirror: &str, name: &'static str) -> Result<&Suite> {
        if !self.fetched.contains_key(name) {
            let suite = Suite::fetch(mirror, name, self.parent)?;
            self.fetched.insert(name, suite);
        }
        Ok(&self.fetched[name])
    }
}

/// The Debian mirror that this system already uses, if it also has the keys to check that mirror.
fn mirror() -> Option<String> {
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

/// One Debian suite, as seen by an apt that keeps its state in a temporary directory. It knows no
/// other suite, except that `experimental` builds on `sid`.
pub(super) struct Suite {
    directory: TempDir,
    /// The options that confine apt to this suite and that directory.
    apt_options: Vec<String>,
}

impl Suite {
    /// Fetches the package lists of the suite `name` into a temporary directory in `parent`.
    fn fetch(mirror: &str, name: &str, parent: &Path) -> Result<Self> {
        let directory = tempfile::tempdir_in(parent)?;
        fs::create_dir_all(directory.path().join("lists/partial"))?;
        let mut sources = format!("deb [signed-by={KEYRING}] {mirror} {name} main\n");
        if name == "experimental" {
            sources += &sources.replace(" experimental ", " sid ");
        }
        fs::write(directory.path().join("sources.list"), sources)?;
        let mut suite = Self {
            apt_options: private_apt_options(directory.path())?,
            directory,
        };
        process::read(suite.apt_get("update").arg("--error-on=any"))?;
        let preference = format!("-oAPT::Default-Release={name}");
        suite.apt_options.push(preference);
        Ok(suite)
    }

    /// The suite's version of `package`, if it has one.
    pub(super) fn version_of(&self, package: &str) -> Option<String> {
        apt::candidate(package, &self.apt_options)
    }

    /// These packages and all that they depend on, down to the C library, each as `NAME=VERSION`.
    pub(super) fn with_dependencies(&self, wanted: &[impl AsRef<str>]) -> Result<Vec<String>> {
        let mut install = self.apt_get("install");
        install.args(["--simulate", "--no-install-recommends"]);
        let plan = process::read(install.args(wanted.iter().map(AsRef::as_ref)))?;
        let mut packages = Vec::new();
        for line in plan.lines() {
            // Such a line starts like `Inst libc6 (2.42-1 Debian:unstable [amd64])`.
            if let ["Inst", name, version, ..] = line.split(' ').collect::<Vec<_>>()[..] {
                packages.push(format!("{name}={}", version.trim_start_matches('(')));
            }
        }
        Ok(packages)
    }

    /// Downloads packages and unpacks them all into one temporary directory, which it returns.
    pub(super) fn unpack(&self, packages: &[impl AsRef<str>]) -> Result<TempDir> {
        let downloads = tempfile::tempdir_in(self.directory.path())?;
        let mut download = self.apt_get("download");
        download.args(packages.iter().map(AsRef::as_ref));
        process::read(download.current_dir(downloads.path()))?;

        let tree = tempfile::tempdir_in(self.directory.path())?;
        for entry in fs::read_dir(downloads.path())? {
            let mut extract = Command::new("dpkg-deb");
            process::read(extract.arg("--extract").arg(entry?.path()).arg(tree.path()))?;
        }
        Ok(tree)
    }

    fn apt_get(&self, subcommand: &str) -> Command {
        let mut command = Command::new("apt-get");
        command.args(&self.apt_options).arg(subcommand);
        command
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

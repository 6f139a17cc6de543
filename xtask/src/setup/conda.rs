//! The programs and libraries that come from conda-forge.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{Result, process};

/// A conda environment in a directory of its own.
pub(super) struct Environment {
    pub(super) name: &'static str,
    packages: &'static [&'static str],
    /// The files that the tests use, relative to the environment's directory.
    files: &'static [&'static str],
}

pub(super) const ENVIRONMENTS: [Environment; 2] = [
    Environment {
        name: "runtime",
        packages: &["hip-runtime-amd=6.3.3"],
        files: &["lib/libamdhip64.so", "lib/libamd_comgr.so"],
    },
    Environment {
        name: "launchers",
        packages: &["sccache", "ccache"],
        files: &["bin/sccache", "bin/ccache"],
    },
];

impl Environment {
    /// Creates the environment below `directory`, unless its files are there.
    pub(super) fn install(&self, directory: &Path) -> Result {
        let prefix = directory.join(self.name);
        if self.first_missing_file(&prefix).is_none() {
            return Ok(());
        }
        let packages = self.packages.join(" ");
        let Some(client) = find_client() else {
            let message = format!(
                "getting {packages} from conda-forge needs micromamba, mamba or conda on PATH"
            );
            return Err(message.into());
        };

        eprintln!("Installing from conda-forge: {packages}");
        let mut command = Command::new(client);
        command.args(["create", "--quiet", "--yes"]);
        command.args(["--override-channels", "--channel", "conda-forge"]);
        command.arg("--prefix").arg(&prefix).args(self.packages);
        process::read(&mut command)?;

        if let Some(file) = self.first_missing_file(&prefix) {
            return Err(format!("{packages} did not bring {}", file.display()).into());
        }
        Ok(())
    }

    fn first_missing_file(&self, prefix: &Path) -> Option<PathBuf> {
        let mut paths = self.files.iter().map(|file| prefix.join(file));
        paths.find(|path| !path.exists())
    }
}

/// The first program on `PATH` that can create a conda environment.
fn find_client() -> Option<PathBuf> {
    ["micromamba", "mamba", "conda"]
        .into_iter()
        .find_map(|client| which::which(client).ok())
}

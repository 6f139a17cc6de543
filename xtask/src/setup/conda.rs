//! The programs and libraries that come from conda-forge.

use std::path::Path;
use std::process::Command;

use crate::{Result, process};

/// A conda environment in a directory of its own.
pub(super) struct Environment {
    pub(super) name: &'static str,
    packages: &'static [&'static str],
    /// What the tests use of it.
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
        let missing = || {
            self.files
                .iter()
                .map(|file| prefix.join(file))
                .find(|file| !file.exists())
        };
        if missing().is_none() {
            return Ok(());
        }
        let packages = self.packages.join(" ");
        let client = ["micromamba", "mamba", "conda"]
            .into_iter()
            .find_map(|client| which::which(client).ok())
            .ok_or_else(|| {
                format!(
                    "getting {packages} from conda-forge needs micromamba, mamba or conda on PATH"
                )
            })?;
        eprintln!("Installing from conda-forge: {packages}");
        let create = [
            "create",
            "--quiet",
            "--yes",
            "--override-channels",
            "--channel",
            "conda-forge",
            "--prefix",
        ];
        process::read(
            Command::new(client)
                .args(create)
                .arg(&prefix)
                .args(self.packages),
        )?;
        missing().map_or(Ok(()), |file| {
            Err(format!("{packages} did not bring {}", file.display()).into())
        })
    }
}

//! The programs and libraries that come from conda-forge.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{Result, process};

/// A conda environment in a directory of its own.
pub(super) struct Environment {
    pub(super) name: &'static str,
    packages: Vec<String>,
    /// Whether what the packages depend on is installed too.
    has_dependencies: bool,
    /// The files that the tests use, relative to the environment's directory.
    files: &'static [&'static str],
}

/// The target for which CI checks that hip-build compiles for Linux.
pub(crate) const LINUX_TARGET: &str = "x86_64-unknown-linux-gnu";

/// The target for which CI checks that hip-build compiles for Windows.
pub(crate) const WINDOWS_TARGET: &str = "x86_64-pc-windows-msvc";

/// The oldest Rust that hip-build claims to support.
const MINIMUM_RUST: &str = env!("CARGO_PKG_RUST_VERSION");

pub(super) fn environments() -> [Environment; 5] {
    [
        Environment {
            name: "runtime",
            packages: vec!["hip-runtime-amd=6.3.3".into()],
            has_dependencies: true,
            files: &["lib/libamdhip64.so", "lib/libamd_comgr.so"],
        },
        Environment {
            name: "launchers",
            packages: vec!["sccache".into(), "ccache".into()],
            has_dependencies: true,
            files: &["bin/sccache", "bin/ccache"],
        },
        Environment {
            name: "patchelf",
            packages: vec!["patchelf".into()],
            has_dependencies: true,
            files: &["bin/patchelf"],
        },
        // Clang 19 cannot read the device libraries that Debian has for HIP 6.4. The headers are
        // added later.
        Environment {
            name: "hip-6.4-for-clang-19",
            packages: vec!["rocm-device-libs=6.4.3".into()],
            has_dependencies: false,
            files: &["lib/amdgcn/bitcode/ocml.bc"],
        },
        // The dependencies would be a C toolchain, and the system's will do.
        Environment {
            name: "minimum-rust",
            packages: vec![
                format!("rust={MINIMUM_RUST}"),
                format!("rust-std-{LINUX_TARGET}={MINIMUM_RUST}"),
                format!("rust-std-{WINDOWS_TARGET}={MINIMUM_RUST}"),
            ],
            has_dependencies: false,
            files: &["bin/cargo", "lib/rustlib/x86_64-pc-windows-msvc"],
        },
    ]
}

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
        command.arg("--prefix").arg(&prefix).args(&self.packages);
        if !self.has_dependencies {
            command.arg("--no-deps");
        }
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

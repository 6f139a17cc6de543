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
    /// The platform that its programs are for, unless that is this machine's.
    platform: Option<&'static str>,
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
            platform: None,
            files: &["lib/libamdhip64.so", "lib/libamd_comgr.so"],
        },
        Environment {
            name: "launchers",
            packages: vec!["sccache".into(), "ccache".into()],
            has_dependencies: true,
            platform: None,
            files: &["bin/sccache", "bin/ccache"],
        },
        Environment {
            name: "patchelf",
            packages: vec!["patchelf".into()],
            has_dependencies: true,
            platform: None,
            files: &["bin/patchelf"],
        },
        // Clang 19 cannot read the device libraries that Debian has for HIP 6.4. The headers are
        // added later.
        Environment {
            name: "hip-6.4-for-clang-19",
            packages: vec!["rocm-device-libs=6.4.3".into()],
            has_dependencies: false,
            platform: None,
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
            platform: None,
            files: &["bin/cargo", "lib/rustlib/x86_64-pc-windows-msvc"],
        },
    ]
}

/// Rust for Windows, the Rust that compiles for it here, and what Wine needs to be unpacked.
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
pub(super) fn environments_for_windows() -> Vec<Environment> {
    // Wine 10 is known to run this release.
    const RUST_ON_WINDOWS: &str = "1.93.1";
    let mut needed = Vec::from(environments());
    needed.retain(|environment| ["patchelf", "minimum-rust"].contains(&environment.name));
    needed.push(Environment {
        name: "windows-rust",
        packages: vec![
            format!("rust={RUST_ON_WINDOWS}"),
            format!("rust-std-{WINDOWS_TARGET}={RUST_ON_WINDOWS}"),
        ],
        has_dependencies: false,
        platform: Some("win-64"),
        files: &[
            "Library/bin/cargo.exe",
            "Library/lib/rustlib/x86_64-pc-windows-msvc/lib",
        ],
    });
    needed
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

        // An attempt that failed leaves a directory, which the client would refuse.
        let _ = std::fs::remove_dir_all(&prefix);
        eprintln!("Installing from conda-forge: {packages}");
        let mut command = Command::new(client);
        command.args(["create", "--yes"]);
        command.args(["--override-channels", "--channel", "conda-forge"]);
        command.arg("--prefix").arg(&prefix).args(&self.packages);
        if !self.has_dependencies {
            command.arg("--no-deps");
        }
        command.args(self.platform.map(|name| format!("--platform={name}")));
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

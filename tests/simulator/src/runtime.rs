//! An unpacked HIP runtime, and how a program is started with it.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Result;

const INTERPOSER: &str = concat!(env!("OUT_DIR"), "/interpose.so");
const LOADER: &str = "ld-linux-x86-64.so.2";

/// A directory with `libamdhip64.so` and the libraries that it needs.
#[derive(Clone, Debug)]
pub struct Runtime {
    directory: PathBuf,
}

impl Runtime {
    /// The runtime in a directory that `cargo xtask setup` has made.
    pub fn in_directory(directory: &Path) -> Result<Self> {
        if !directory.join("libamdhip64.so").exists() {
            let directory = directory.display();
            return Err(format!("{directory} has no HIP runtime; run `cargo xtask setup`").into());
        }
        Ok(Self {
            directory: directory.to_owned(),
        })
    }

    /// The directory, as `HIPBUILD_LIB_DIR` takes it.
    #[must_use]
    pub fn directory(&self) -> &Path {
        &self.directory
    }

    /// A command that runs `program` with this runtime and the interposer, and with no variable of
    /// the caller's: some, such as `HIP_DEVICE_LIB_PATH`, make the runtime crash.
    pub(crate) fn command(&self, program: &Path) -> Command {
        // A runtime from a newer Debian comes with its own C library, which needs its own loader.
        let mut loader = self.directory.join(LOADER);
        if !loader.exists() {
            loader = Path::new("/lib64").join(LOADER);
        }
        let mut command = Command::new(loader);
        command.arg("--library-path").arg(&self.directory);
        command.args(["--preload", INTERPOSER]).arg(program);
        command.env_clear();
        // The pretend GPUs have neither texture units nor copy engines.
        command.env("HSA_DISABLE_IMAGE", "1");
        command.env("HSA_ENABLE_SDMA", "0");
        // The cache of comgr 7.0 gives every compressed bundle the code of the first.
        command.env("AMD_COMGR_CACHE", "0");
        command
    }
}

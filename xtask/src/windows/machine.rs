//! A Windows machine, as Wine makes it, with Rust on it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::setup::{self, LIBRARIES};
use crate::{Result, process, repository};

/// The directory on `C:` with clang and lld.
pub(super) const LLVM: &str = "llvm";

/// The directory on `C:` with the libraries that programs are linked with.
pub(super) const LINKED: &str = "linked";

/// Cargo's configuration there. It has no network, and no `link.exe`. Without `cl.exe`, blake3 has only
/// its Rust code, which takes half a minute to hash clang unless it is optimised.
const CARGO_CONFIG: &str = r"
build = { target-dir = 'C:\target', incremental = false }
net.offline = true
profile.dev = { debug = false, package.blake3.opt-level = 2 }
source.crates-io.replace-with = 'vendored'
source.vendored.directory = 'C:\vendor'
target.x86_64-pc-windows-msvc.linker = 'rust-lld'
";

/// A running Wine. Its files stay in `target/windows`, so that a later run compiles little.
pub(super) struct Machine {
    directory: PathBuf,
}

impl Machine {
    /// Starts Wine, and sets Cargo up there.
    pub(super) fn start() -> Result<Self> {
        let machine = Self {
            directory: repository().join("target/windows"),
        };
        fs::create_dir_all(machine.directory.join("prefix"))?;
        // Without a server that stays, each program would wait for Windows' services to start.
        let mut server = machine.program_of_wine("wineserver");
        server
            .arg("--persistent")
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        server.status()?;
        // The services would keep a pipe open for as long as they run.
        let log_path = machine.directory.join("wineboot.log");
        let log = fs::File::create(&log_path)?;
        let mut boot = machine.program_of_wine("wine");
        process::run(boot.arg("wineboot").stdout(log.try_clone()?).stderr(log))
            .map_err(|error| format!("{error}; see {}", log_path.display()))?;

        // On Windows this directory is too large for Cargo to watch. The mark of a cache has that effect.
        fs::write(machine.on_drive("Program Files/CACHEDIR.TAG"), "")?;
        machine.set_up_cargo()?;
        Ok(machine)
    }

    fn set_up_cargo(&self) -> Result {
        // The examples' lock file is not in the repository, so a new checkout has none.
        process::read(process::cargo_in_examples().args(["update", "--workspace"]))?;
        let mut vendor = process::cargo();
        vendor.args([
            "vendor",
            "--locked",
            "--respect-source-config",
            "--versioned-dirs",
        ]);
        vendor.arg("--sync=examples/Cargo.toml");
        process::read(vendor.arg(self.on_drive("vendor")))?;
        fs::create_dir_all(self.on_drive("cargo"))?;
        Ok(fs::write(self.on_drive("cargo/config.toml"), CARGO_CONFIG)?)
    }

    /// Where a path on `C:` is on this machine.
    pub(super) fn on_drive(&self, path: &str) -> PathBuf {
        self.directory.join("prefix/drive_c").join(path)
    }

    /// The target directory of what is compiled here for Windows.
    pub(super) fn cross_target(&self) -> PathBuf {
        self.directory.join("target")
    }

    /// A Windows program, to be run in `directory` with Rust and clang on its `PATH`.
    pub(super) fn command(&self, program: &Path, directory: &Path) -> Command {
        let mut command = self.program_of_wine("wine");
        command.arg(program).current_dir(directory);
        command.env(
            "WINEPATH",
            format!(r"{};C:\{LLVM}\bin", on_windows(&rust_programs())),
        );
        command
            .env("CARGO_HOME", r"C:\cargo")
            .env("LIB", format!(r"C:\{LINKED}"));
        command
    }

    /// Cargo for Windows, to be run in `directory`.
    pub(super) fn cargo(&self, directory: &Path) -> Command {
        self.command(&rust_programs().join("cargo.exe"), directory)
    }

    /// Wine hands all its variables on, so it gets none of those of the Cargo that runs us.
    fn program_of_wine(&self, name: &str) -> Command {
        let mut command = Command::new(wine_directory().join(name));
        command.env_clear().stdin(Stdio::null());
        command
            .env("HOME", &self.directory)
            .env("LC_ALL", "C.UTF-8");
        command.env("WINEPREFIX", self.directory.join("prefix"));
        command.env("WINEDEBUG", "-all");
        // Wine would offer to download the first two, and the third adds to the desktop's menus.
        command.env("WINEDLLOVERRIDES", "mscoree,mshtml,winemenubuilder.exe=");
        command
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        let _ = self.program_of_wine("wineserver").arg("--kill").status();
    }
}

/// The directory with Wine's programs and DLLs.
pub(super) fn wine_directory() -> PathBuf {
    setup::default_directory()
        .join("wine")
        .join(LIBRARIES)
        .join("wine")
}

/// Takes away clang, from a command that [`Machine`] has made.
pub(super) fn without_clang(mut command: Command) -> Command {
    command.env("WINEPATH", on_windows(&rust_programs()));
    command
}

fn rust_programs() -> PathBuf {
    setup::default_directory().join("windows-rust/Library/bin")
}

/// The name under which Windows programs know an absolute path of this machine.
pub(super) fn on_windows(path: &Path) -> String {
    let text = path.to_string_lossy().replace('/', r"\");
    match text.split_once(r"\drive_c\") {
        Some((_, on_drive)) => format!(r"C:\{on_drive}"),
        None => format!("Z:{text}"),
    }
}

//! The packages that the checks write on the Windows machine.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use super::cross_build;
use super::machine::{Machine, on_windows};
use super::outcome::Outcome;
use crate::{Result, repository};

/// Settings for the modules in `kernels`. The feature `bindings` is on in all packages and examples,
/// so that hip-build is compiled once.
pub(super) const MODULES: &str = "targets = 'gfx1100 gfx1201'\nheaders = 'builtin'\n\
                                  modules.kernels = { sources = 'kernels', bindings = true, export = 'VALUE' }";

/// A kernel that takes a constant from a header in another directory.
pub(super) const KERNEL: &str = "#include \"../include/value.h\"\r\n\
                                 extern \"C\" __global__ void fill(int* out) { *out = VALUE; }\r\n";

/// How each program begins.
pub(super) const INCLUDE: &str = "include!(concat!(env!(\"OUT_DIR\"), \"/hip_build.rs\"));";

/// A program that prints that constant, and how many images its kernel has.
const MAIN: &str = "fn main() { \
    let images = kernels::FILL.images().len(); println!(\"value {} in {images} images\", kernels::fill::VALUE) }";

/// A package below `C:\work`.
pub(super) struct Package<'a> {
    machine: &'a Machine,
    pub(super) root: PathBuf,
    name: &'static str,
}

impl<'a> Package<'a> {
    /// An empty directory at this path below `C:\work\NAME`.
    pub(super) fn empty(machine: &'a Machine, name: &'static str, below: &str) -> Result<Self> {
        let top = machine.on_drive("work").join(name);
        let _ = fs::remove_dir_all(&top);
        let root = top.join(below);
        fs::create_dir_all(&root)?;
        Ok(Self {
            machine,
            root,
            name,
        })
    }

    /// A program with one module, whose `VALUE` is 1.
    pub(super) fn with_module(
        machine: &'a Machine,
        name: &'static str,
        below: &str,
    ) -> Result<Self> {
        let package = Self::empty(machine, name, below)?;
        package.write_manifest(MODULES)?;
        package.write("build.rs", "fn main() { hip_build::build(); }")?;
        package.write("src/main.rs", &format!("{INCLUDE}\n{MAIN}"))?;
        package.write("kernels/fill.hip", KERNEL)?;
        package.set_value(1)?;
        fs::copy(
            repository().join("Cargo.lock"),
            package.root.join("Cargo.lock"),
        )?;
        Ok(package)
    }

    /// Writes the manifest with these settings of ours, which further tables may follow.
    pub(super) fn write_manifest(&self, settings: &str) -> Result {
        let (name, ours) = (self.name, on_windows(repository()));
        let manifest = format!(
            "[package]\nname = '{name}'\nedition = '2024'\n[workspace]\n\
             [build-dependencies]\nhip-build = {{ path = '{ours}', features = ['bindings'] }}\n\
             [package.metadata.hip-build]\n{settings}\n"
        );
        self.write("Cargo.toml", &manifest)
    }

    pub(super) fn set_value(&self, value: u32) -> Result {
        self.write(
            "include/value.h",
            &format!("constexpr int VALUE = {value};\r\n"),
        )
    }

    pub(super) fn write(&self, name: &str, text: &str) -> Result {
        let path = self.root.join(name);
        fs::create_dir_all(path.parent().unwrap_or(&self.root))?;
        Ok(fs::write(path, text)?)
    }

    /// Cargo in the package's directory, with a cache that no earlier run has filled.
    pub(super) fn cargo(&self, arguments: &[&str]) -> Command {
        let mut cargo = self.machine.cargo(&self.root);
        cargo
            .args(arguments)
            .env("HIPBUILD_CACHE_DIR", self.cache());
        cargo
    }

    /// Our command in the same way, with the words of `line`.
    pub(super) fn hip_build(&self, line: &str) -> Result<Command> {
        let mut ours = self
            .machine
            .command(cross_build::command(self.machine)?, &self.root);
        ours.args(line.split(' '))
            .env("HIPBUILD_CACHE_DIR", self.cache());
        Ok(ours)
    }

    /// Builds and runs the program, which must print this value.
    pub(super) fn run_for_value(&self, value: u32) -> Result<Outcome> {
        let outcome = Outcome::of(&mut self.cargo(&["run"]))?;
        outcome.says(&[&format!("value {value} in 2 images")])?;
        Ok(outcome)
    }

    fn cache(&self) -> String {
        format!(r"C:\work\{}\.cache", self.name)
    }
}

//! `cargo xtask simulate GPU EXAMPLE`: runs an example through AMD's real runtime on a pretend GPU.

use std::io::Write;
use std::path::PathBuf;

use simulator::{Machine, Runtime};

use crate::process::{self, cargo_in_examples};
use crate::{Result, repository, setup};

/// Where the setup puts the libraries of the runtime that the examples run with.
pub(crate) fn runtime_directory() -> PathBuf {
    let toolchains = setup::default_directory();
    toolchains.join("runtime-6.4").join(setup::LIBRARIES)
}

/// Builds the example for `gpus` with HIP 6.4, and runs it with that release's runtime.
pub(crate) fn run(gpus: &str, example: &str) -> Result {
    let toolchains = setup::default_directory();
    let runtime = Runtime::in_directory(&runtime_directory())?;
    let machine = Machine::new(&runtime, gpus)?;

    let mut build = cargo_in_examples();
    build.args(["build", "--bin", example]);
    build.env("HIPBUILD_COMPILER", "clang-22");
    build.env("ROCM_PATH", toolchains.join("hip-6.4"));
    build.env("HIPBUILD_TARGETS", gpus);
    // The system's linker cannot link against 6.4, whose C library is newer than its own.
    build.env("HIPBUILD_LIB_DIR", toolchains.join("runtime/lib"));
    process::run(&mut build)?;

    let program = repository().join("target/downstream/debug").join(example);
    let output = machine.run(&program, &[])?;
    std::io::stdout().write_all(&output.stdout)?;
    std::io::stderr().write_all(&output.stderr)?;
    if !output.status.success() {
        return Err(format!("`{example}` failed ({})", output.status).into());
    }
    Ok(())
}

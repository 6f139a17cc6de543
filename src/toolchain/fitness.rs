//! Whether a compiler and a HIP installation work together.

use super::Toolchain;
use super::advice::{advice, no_cpp_library};
use super::probe::{Answer, Prober};
use crate::error::Result;
use crate::sys::{Digest, fs};

/// Why no source would compile with this toolchain as it stands, if so.
pub(super) fn fault_of(toolchain: &Toolchain, prober: Prober<'_>) -> Result<Option<String>> {
    let (compiler, Some(hip)) = (&toolchain.compiler, &toolchain.hip) else { return Ok(None) };
    if !compiler.has_cpp_library() {
        return Ok(Some(no_cpp_library(compiler)));
    }
    let library = hip.device_libraries.folder.join("ocml.bc");
    let printed = prober.remembered(&compiler.path, Digest::of_all(["reads", &fs::text(&library)]), || {
        let copy = prober.runner.temporary("bc");
        let flags = ["--target=amdgcn-amd-amdhsa", "-nogpulib", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-c"];
        let (input, output) = (fs::text(&library), fs::text(copy.path()));
        let run = prober.runner.run(&toolchain.command(flags.into_iter().chain([&input, "-o", &output])))?;
        Ok(Answer {
            fields: vec![run.stderr],
            rests_on: [&compiler.files[..], std::slice::from_ref(&library)].concat(),
        })
    })?;
    Ok(advice(&printed.concat(), compiler, Some(hip)))
}

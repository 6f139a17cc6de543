//! Whether a compiler and a HIP installation work together.

use std::path::Path;

use super::Toolchain;
use super::advice::{advice, excerpt, no_cpp_library};
use super::probe::{Answer, Prober, unreadable};
use crate::error::{Problem, Result};
use crate::sys::{Digest, fs};

const READ: &str = "read";
const FAILED: &str = "failed";

/// Why no source would compile with this toolchain as it stands, if so.
pub(super) fn fault_of(toolchain: &Toolchain, prober: Prober<'_>) -> Result<Option<Problem>> {
    let (compiler, Some(hip)) = (&toolchain.compiler, &toolchain.hip) else {
        return Ok(None);
    };
    if !compiler.has_cpp_library() {
        return Ok(Some(no_cpp_library(compiler)));
    }
    let library = hip.device_libraries.directory.join("ocml.bc");
    let complaint = prober.remembered(
        &compiler.path,
        Digest::of_all(["reads bitcode", &fs::text(&library)]),
        || ask(toolchain, &library, prober),
        |fields| read_answer(&compiler.path, fields),
    )?;
    let Some(complaint) = complaint else {
        return Ok(None);
    };
    if let Some(advice) = advice(&complaint, compiler, Some(hip)) {
        return Ok(Some(advice));
    }
    Ok(Some(
        Problem::new(format!(
            "{compiler} cannot read {}:\n{}",
            library.display(),
            excerpt(&complaint)
        ))
        .with_help(
            "install the device libraries again, or set HIP_DEVICE_LIB_PATH to those of this \
             compiler",
        ),
    ))
}

/// Has the compiler copy a bitcode library. The answer is [`READ`], or [`FAILED`] and what it
/// printed.
fn ask(toolchain: &Toolchain, library: &Path, prober: Prober<'_>) -> Result<Answer> {
    let copy = prober.runner.temporary("bc");
    let flags = [
        "--target=amdgcn-amd-amdhsa",
        "-nogpulib",
        "-emit-llvm",
        "-Xclang",
        "-disable-llvm-passes",
        "-c",
    ];
    let (input, output) = (fs::text(library), fs::text(copy.path()));
    let run = prober
        .runner
        .run(&toolchain.command(flags.into_iter().chain([&input, "-o", &output])))?;
    let rests_on = [&toolchain.compiler.files[..], &[library.to_owned()]].concat();
    if run.status.success() {
        return Ok(Answer {
            fields: vec![READ.into()],
            rests_on,
        });
    }
    // A failure that we cannot explain, such as a kill or a full disk, may pass. So it is not kept.
    let is_lasting = advice(&run.stderr, &toolchain.compiler, toolchain.hip.as_ref()).is_some();
    let complaint = format!("{}{}", run.stderr, run.status);
    Ok(Answer {
        fields: vec![FAILED.into(), complaint],
        rests_on: if is_lasting { rests_on } else { Vec::new() },
    })
}

/// What the compiler printed, if it failed.
fn read_answer(clang: &Path, fields: &[String]) -> Result<Option<String>> {
    match fields {
        [result] if result == READ => Ok(None),
        [result, complaint] if result == FAILED => Ok(Some(complaint.clone())),
        _ => Err(unreadable(
            clang,
            "it did not say whether it can read the device libraries",
        )),
    }
}

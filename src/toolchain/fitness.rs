//! Whether a compiler and a HIP installation work together.

use std::path::Path;

use super::advice::{advice, missing_cpp_library};
use super::definition::Toolchain;
use super::errors::excerpt;
use super::install::MATH_LIBRARY;
use super::probe::{Answer, FreshAnswer, Prober};
use crate::error::{Problem, Result};
use crate::path_text::PathText;
use crate::sys::{Digest, fs};

/// Whether a compiler can read a bitcode library.
enum BitcodeAnswer {
    Readable,
    Unreadable {
        /// What the compiler printed, followed by its exit status.
        output: String,
    },
}

impl Answer for BitcodeAnswer {
    fn to_fields(&self) -> Vec<String> {
        match self {
            Self::Readable => vec!["readable".to_owned()],
            Self::Unreadable { output } => vec!["unreadable".to_owned(), output.clone()],
        }
    }

    fn from_fields(fields: &[String]) -> Option<Self> {
        match fields {
            [kind] if kind == "readable" => Some(Self::Readable),
            [kind, output] if kind == "unreadable" => Some(Self::Unreadable {
                output: output.clone(),
            }),
            _ => None,
        }
    }
}

/// The problem that would keep every source from compiling with this toolchain, if there is one.
pub(super) fn problem_with(toolchain: &Toolchain, prober: Prober<'_>) -> Result<Option<Problem>> {
    let compiler = &toolchain.compiler;
    let Some(hip) = &toolchain.hip else {
        return Ok(None);
    };
    if !compiler.has_cpp_library() {
        return Ok(Some(missing_cpp_library(compiler)));
    }

    let library = hip.device_libraries.directory.join(MATH_LIBRARY);
    let answer = prober.ask_cached(
        &compiler.path,
        Digest::of_all(["reads bitcode", &fs::text(&library)]),
        || try_to_read(&library, toolchain, prober),
        Ok,
    )?;
    let BitcodeAnswer::Unreadable { output } = answer else {
        return Ok(None);
    };
    if let Some(problem) = advice(&output, compiler, Some(hip)) {
        return Ok(Some(problem));
    }
    let problem = Problem::new(format!(
        "{compiler} cannot read {}:\n{}",
        library.native(),
        excerpt(&output)
    ))
    .with_help(
        "install the device libraries again, or set HIP_DEVICE_LIB_PATH to those of this compiler",
    );
    Ok(Some(problem))
}

/// Has the compiler copy a bitcode library, for which it must read it.
fn try_to_read(
    library: &Path,
    toolchain: &Toolchain,
    prober: Prober<'_>,
) -> Result<FreshAnswer<BitcodeAnswer>> {
    let copy = prober.runner.temporary("bc");
    let command = toolchain.command([
        "--target=amdgcn-amd-amdhsa",
        "-nogpulib",
        "-emit-llvm",
        "-Xclang",
        "-disable-llvm-passes",
        "-c",
        &fs::text(library),
        "-o",
        &fs::text(copy.path()),
    ]);
    let run = prober.runner.run(&command)?;

    let mut depends_on = toolchain.compiler.files.clone();
    depends_on.push(library.to_owned());
    if run.status.success() {
        let answer = BitcodeAnswer::Readable;
        return Ok(FreshAnswer { answer, depends_on });
    }
    // A failure that we cannot explain, such as a kill or a full disk, may not happen again. So it
    // is not cached.
    if advice(&run.stderr, &toolchain.compiler, toolchain.hip.as_ref()).is_none() {
        depends_on.clear();
    }
    let output = format!("{}{}", run.stderr, run.status);
    let answer = BitcodeAnswer::Unreadable { output };
    Ok(FreshAnswer { answer, depends_on })
}

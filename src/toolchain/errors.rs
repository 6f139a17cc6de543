//! The errors, and the parts of messages, that several steps of finding a toolchain share.

use std::path::Path;

use crate::error::{Error, ErrorKind, Problem};
use crate::path_text::PathText;

/// The help for a machine on which no toolchain is found.
pub(super) const HOW_TO_INSTALL: &str = if cfg!(windows) {
    "install AMD's HIP SDK, or the wheel `rocm[devel]` from AMD's package index into an active Python \
     environment, or set HIP_PATH or HIPBUILD_COMPILER. With `headers = \"builtin\"`, modules need only LLVM's clang and lld"
} else {
    "install ROCm's HIP (Debian and Fedora: the package hipcc), or set ROCM_PATH or \
     HIPBUILD_COMPILER. With `headers = \"builtin\"`, modules need only the packages clang and lld"
};

/// The most lines that [`excerpt`] shows.
const EXCERPT_LINES: usize = 5;

pub(super) fn toolchain_error(problem: Problem) -> Error {
    Error::new(ErrorKind::Toolchain, problem)
}

/// The error for a program whose answer lacks something. We assume no default for the missing part,
/// since that could let a wrong build pass.
pub(super) fn unreadable_answer(program: &Path, cause: &str) -> Error {
    let problem = Problem::new(format!(
        "cannot read the answer of {}: {cause}",
        program.native()
    ))
    .with_help(
        "if it is a wrapper, let it pass all arguments and output on unchanged; otherwise set \
         HIPBUILD_COMPILER to another compiler",
    );
    toolchain_error(problem)
}

/// The cause and the fix, if `stderr` shows that `clang` found no linker. `version_line` is the
/// first line of its `--version`.
pub(super) fn missing_lld(stderr: &str, clang: &Path, version_line: &str) -> Option<Problem> {
    let could_not_start = has_line_with_all(stderr, &["unable to execute command", "No such file"])
        && stderr.contains("amdgcn-link");
    let does_not_exist = has_line_with_all(stderr, &["Executable", "lld", "doesn't exist"]);
    if !could_not_start && !does_not_exist {
        return None;
    }
    let help = if cfg!(windows) {
        "put the lld.exe and ld.lld.exe of the same release beside it".to_owned()
    } else {
        format!(
            "install the package {} (or lld)",
            versioned_package("lld", version_line)
        )
    };
    let problem = Problem::new(format!(
        "{} ({version_line}) finds no lld, which links device code",
        clang.native()
    ))
    .with_help(help);
    Some(problem)
}

/// Whether one line of `text` contains all of `parts`.
pub(super) fn has_line_with_all(text: &str, parts: &[&str]) -> bool {
    text.lines()
        .any(|line| parts.iter().all(|part| line.contains(part)))
}

/// The name of the package that goes with a clang, such as `lld-22`. `version_line` is the first
/// line of that clang's `--version`.
pub(super) fn versioned_package(package: &str, version_line: &str) -> String {
    if let Some((_vendor, number)) = version_line.split_once("version ")
        && let Some(major) = number.split('.').next()
    {
        format!("{package}-{major}")
    } else {
        package.to_owned()
    }
}

/// The first few lines of a program's output that say what went wrong, indented for a message. If
/// no line speaks of an error, these are the first lines of all.
pub(super) fn excerpt(output: &str) -> String {
    let mut lines: Vec<_> = output.lines().filter(|line| is_error_line(line)).collect();
    if lines.is_empty() {
        lines = output.lines().collect();
    }
    lines.truncate(EXCERPT_LINES);
    let indented: Vec<_> = lines.iter().map(|line| format!("  {line:.300}")).collect();
    indented.join("\n")
}

/// Whether a line speaks of an error. The commands that a verbose run prints do not count, though
/// they have flags such as `-ferror-limit`.
fn is_error_line(line: &str) -> bool {
    line.contains("error") && !line.starts_with(" \"")
}

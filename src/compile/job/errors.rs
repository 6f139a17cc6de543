//! The error for a program that failed: its first diagnostic, the likely cause, and a way to reproduce it.

use super::blocks::{self, blocks_in};
use super::breakdown;
use super::definition::Job;
use super::failure::Failure;
use crate::config::Headers;
use crate::error::{Error, ErrorKind};
use crate::sys::{Command, Finished, fs};
use crate::toolchain::advice;

/// What the compiler or the linker says of something that the built-in headers lack.
const SIGNS_OF_MISSING_NAME: [&str; 5] =
    ["undeclared identifier", "file not found", "unknown type name", "undefined hidden symbol", "undefined symbol"];

const BUILTIN_SUBSET: &str = "note: the built-in headers have only a subset of HIP, and no C or C++ library; \
                              for the rest, set `headers = \"hip\"`";

/// The error for a job that failed, with `note` after the compiler's text.
pub(crate) fn of_job(job: &Job<'_>, failure: &Failure, note: Option<&str>) -> Error {
    let (toolchain, roots) = (job.recipe.toolchain, job.setup.roots);
    let stderr = &failure.finished.stderr;
    if let Some(advice) = advice(stderr, &toolchain.compiler, toolchain.hip.as_ref()) {
        return Error::new(ErrorKind::Toolchain, advice);
    }
    let is_outside_subset = job.setup.group.settings.headers == Headers::Builtin
        && SIGNS_OF_MISSING_NAME.iter().any(|sign| stderr.contains(sign));
    let note = note.or(is_outside_subset.then_some(BUILTIN_SUBSET));

    let mut failure = failure.clone();
    failure.finished.stderr = roots.shown_text(&roots.portable_text(stderr));
    remove_bundle(&mut failure.command.args);
    // The package may be read-only, and should not be littered.
    failure.command.args.extend(["-o".into(), fs::text(&job.setup.own_headers.with_file_name("reproduced.o"))]);
    of_program(&format!("compile {job}"), &failure, note)
}

/// The bundle of a host pass is gone when the user reads the error, and has no part in it.
fn remove_bundle(arguments: &mut Vec<String>) {
    if let Some(start) = arguments.windows(4).position(|four| four[1] == "-fcuda-include-gpubinary") {
        arguments.drain(start..start + 4);
    }
}

/// The error for a program that could not do `what`.
pub(crate) fn of_program(what: &str, failure: &Failure, note: Option<&str>) -> Error {
    let Failure { command, finished } = failure;
    if let Some(cause) = breakdown::lack_of_room(finished) {
        let problem = format!("could not {what}: {cause}\nhelp: free some disk space and build again");
        return Error::new(ErrorKind::Io, problem);
    }
    let mut parts = vec![
        format!("could not {what}{}", unexplained_ending(finished)),
        from_first_error(&finished.stderr),
        breakdown::likely_cause(finished).or(note).unwrap_or_default().to_owned(),
        to_reproduce(command),
    ];
    parts.retain(|part| !part.is_empty());
    Error::new(ErrorKind::Compile, parts.join("\n"))
}

pub(crate) fn to_reproduce(command: &Command) -> String {
    format!("to reproduce: {}", command.for_shell())
}

/// How the program ended, unless it says why itself.
fn unexplained_ending(finished: &Finished) -> String {
    match finished.status.code() {
        None => format!(": the compiler was killed ({})", finished.status),
        Some(_) if !finished.stderr.contains("error: ") => format!(": the compiler failed ({})", finished.status),
        Some(_) => String::new(),
    }
}

/// Warnings must not push the error out of what is shown.
fn from_first_error(stderr: &str) -> String {
    let blocks = blocks_in(stderr);
    let first_error = blocks.iter().position(|block| block.contains("error: ")).unwrap_or(0);
    let lines: Vec<_> = blocks[first_error..].iter().flat_map(|block| block.lines.iter().copied()).collect();
    blocks::shortened(&lines)
}

//! The error for a program that failed: its first diagnostic, the likely cause, and a way to
//! reproduce it.

use super::breakdown;
use super::definition::Job;
use super::diagnostics::{self, diagnostics_in};
use super::failure::FailedRun;
use crate::config::Headers;
use crate::error::{Error, ErrorKind, Problem};
use crate::sys::{ProcessOutput, fs};
use crate::toolchain::advice;

/// What the compiler or the linker says of something that the built-in headers lack.
const SIGNS_OF_MISSING_NAME: [&str; 5] = [
    "undeclared identifier",
    "file not found",
    "unknown type name",
    "undefined hidden symbol",
    "undefined symbol",
];

/// The note for a source that needs more than the built-in headers have.
const BUILTIN_SUBSET: &str = "the built-in headers have only a subset of HIP, and no C or C++ \
                              library; for the rest, set `headers = \"hip\"`";

/// The help for a source that includes one of CUDA's headers.
const SHARING_WITH_CUDA: &str = "that header is CUDA's: include HIP's in its place under \
                                 `#ifdef __HIP__`, as \"Sharing sources with CUDA\" (docs/cuda.md) \
                                 and the example `vendors` do";

/// What the caller knows about a failure, beyond what the program said.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Hint<'a> {
    pub(crate) note: Option<&'a str>,
    pub(crate) help: Option<&'a str>,
}

impl<'a> Hint<'a> {
    /// The program's own words are all there is to say.
    pub(crate) const NONE: Self = Self {
        note: None,
        help: None,
    };

    /// A fact that helps to understand the failure.
    pub(crate) fn note(note: &'a str) -> Self {
        Self {
            note: Some(note),
            help: None,
        }
    }

    /// A way to fix the failure.
    pub(crate) fn help(help: &'a str) -> Self {
        Self {
            note: None,
            help: Some(help),
        }
    }
}

/// The error for a job that failed. Where the toolchain is at fault, it says that instead.
pub(crate) fn of_job(job: &Job<'_>, failure: &FailedRun, mut hint: Hint<'_>) -> Error {
    let (toolchain, roots) = (job.recipe.toolchain, job.setup.roots);
    let stderr = &failure.finished.stderr;
    if let Some(advice) = advice(stderr, &toolchain.compiler, toolchain.hip.as_ref()) {
        return Error::new(ErrorKind::Toolchain, advice);
    }
    let is_outside_subset = job.setup.group.settings.headers == Headers::Builtin
        && SIGNS_OF_MISSING_NAME
            .iter()
            .any(|sign| stderr.contains(sign));
    if is_outside_subset && hint.note.is_none() {
        hint.note = Some(BUILTIN_SUBSET);
    }
    if hint.help.is_none() && lacks_cuda_header(stderr) {
        hint.help = Some(SHARING_WITH_CUDA);
    }

    let mut failure = failure.clone();
    failure.finished.stderr = roots.shown_text(&roots.portable_text(stderr));
    remove_bundle(&mut failure.command.args);
    // Without `-o`, the command would write into the package, which may be read-only.
    failure.command.args.extend([
        "-o".into(),
        fs::text(&job.setup.own_headers.with_file_name("reproduced.o")),
    ]);
    of_program(&format!("compile {job}"), &failure, hint)
}

/// Whether the compiler has not found a header such as `cuda_fp16.h`, `cuda.h` or `cuda/std/array`.
fn lacks_cuda_header(stderr: &str) -> bool {
    let ends = stderr
        .lines()
        .filter_map(|line| line.split_once("error: '"));
    let mut names = ends.filter_map(|(_, end)| Some(end.split_once("' file not found")?.0));
    names.any(|name| {
        ["cuda_", "cuda.h", "cuda/"]
            .iter()
            .any(|it| name.starts_with(it))
    })
}

/// Takes the bundle out of a host pass's arguments. Its file is gone by the time the user runs the
/// command.
fn remove_bundle(arguments: &mut Vec<String>) {
    if let Some(start) = arguments
        .windows(4)
        .position(|four| four[1] == "-fcuda-include-gpubinary")
    {
        arguments.drain(start..start + 4);
    }
}

/// The error for a program that could not do `what`, such as "compile a.hip for gfx90a".
pub(crate) fn of_program(what: &str, failure: &FailedRun, hint: Hint<'_>) -> Error {
    let FailedRun {
        command, finished, ..
    } = failure;
    if let Some(cause) = breakdown::lack_of_room(finished) {
        let problem = Problem::new(format!("could not {what}: {cause}"))
            .with_help("free some disk space and build again");
        return Error::new(ErrorKind::Io, problem);
    }
    let mut message = format!("could not {what}{}", unexplained_ending(finished));
    let diagnostics = from_first_error(&finished.stderr);
    if !diagnostics.is_empty() {
        message = format!("{message}\n{diagnostics}");
    }
    // If the program broke down, the caller's idea of the cause would only mislead.
    let hint = breakdown::likely_cause(finished).map_or(hint, Hint::help);
    let mut problem = Problem::new(message).with_command(command.for_shell());
    if let Some(note) = hint.note {
        problem = problem.with_note(note);
    }
    if let Some(help) = hint.help {
        problem = problem.with_help(help);
    }
    Error::new(ErrorKind::Compile, problem)
}

/// How the program ended, as the end of a sentence. This is empty if it printed an error of its
/// own.
fn unexplained_ending(finished: &ProcessOutput) -> String {
    match finished.status.code() {
        None => format!(": the compiler was killed ({})", finished.status),
        Some(_) if !finished.stderr.contains("error: ") => {
            format!(": the compiler failed ({})", finished.status)
        }
        Some(_) => String::new(),
    }
}

/// The diagnostics from the first error on, so that warnings do not push it out of what is shown.
fn from_first_error(stderr: &str) -> String {
    let diagnostics = diagnostics_in(stderr);
    let first_error = diagnostics
        .iter()
        .position(|diagnostic| diagnostic.contains("error: "))
        .unwrap_or(0);
    let lines: Vec<_> = diagnostics[first_error..]
        .iter()
        .flat_map(|diagnostic| diagnostic.lines.iter().copied())
        .collect();
    diagnostics::shortened(&lines)
}

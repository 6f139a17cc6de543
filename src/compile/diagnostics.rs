//! What the user reads of the compiler's text: each warning once, and the first error with a way to reproduce it.

use super::breakdown;
use super::engine::Failure;
use super::job::{Built, Job};
use crate::config::{Headers, Source};
use crate::error::{Error, ErrorKind};
use crate::plan::Cookbook;
use crate::sys::{Command, fs};
use crate::toolchain::advice;

/// How many lines of one error or warning are shown, and how much of each line.
const MAX_LINES: usize = 60;
const MAX_WIDTH: usize = 500;

/// How many warnings one compile can give.
const MAX_WARNINGS: usize = 100;

/// The error for a job that failed, with `note` after the compiler's text.
pub(super) fn error_of(job: &Job<'_>, failure: &Failure, note: Option<String>) -> Error {
    let (toolchain, roots) = (job.recipe.toolchain, job.cookbook.roots);
    let stderr = &failure.finished.stderr;
    if let Some(advice) = advice(stderr, &toolchain.compiler, toolchain.hip.as_ref()) {
        return Error::new(ErrorKind::Toolchain, advice);
    }
    let is_missing = ["undeclared identifier", "file not found", "unknown type name", "undefined hidden symbol"];
    let is_outside_subset =
        job.cookbook.group.settings.headers == Headers::Builtin && is_missing.iter().any(|it| stderr.contains(it));
    let subset = "note: the built-in headers have only a subset of HIP, and no C or C++ library; \
                  for the rest, set `headers = \"hip\"`";
    let note = note.or(is_outside_subset.then(|| subset.into()));
    let what = format!("compile {} for {}", job.shown_source(), job.shown_target());
    let mut failure = failure.clone();
    failure.finished.stderr = roots.shown_text(&roots.portable_text(stderr));
    // The bundle of a host pass is gone when the user reads this, and has no part in its errors.
    if let Some(at) = failure.command.args.iter().position(|arg| arg == "-fcuda-include-gpubinary") {
        let end = failure.command.args.len().min(at + 3);
        failure.command.args.drain(at.saturating_sub(1)..end);
    }
    // The package may be read-only, and should not be littered.
    failure.command.args.extend(["-o".into(), fs::text(&job.cookbook.own_headers.with_file_name("reproduced.o"))]);
    error_in(&what, &failure, note)
}

/// The error for a program that could not do `what`.
pub(super) fn error_in(what: &str, failure: &Failure, note: Option<String>) -> Error {
    let Failure { command, finished } = failure;
    if let Some(cause) = breakdown::lack_of_room(finished) {
        let problem = format!("could not {what}: {cause}\nhelp: free some disk space and build again");
        return Error::new(ErrorKind::Io, problem);
    }
    let ending = match finished.status.code() {
        None => format!(": the compiler was killed ({})", finished.status),
        Some(_) if !finished.stderr.contains("error: ") => format!(": the compiler failed ({})", finished.status),
        Some(_) => String::new(),
    };
    let note = breakdown::likely_cause(finished).map(str::to_owned).or(note);
    let blocks = blocks(&finished.stderr);
    // Warnings must not push the error out of what is shown.
    let first_error = blocks.iter().position(|block| block.iter().any(|line| line.contains("error: ")));
    let text = shortened(&blocks[first_error.unwrap_or(0)..].concat());
    let parts = [format!("could not {what}{ending}"), text, note.unwrap_or_default(), to_reproduce(command)];
    Error::new(ErrorKind::Compile, parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n"))
}

pub(super) fn to_reproduce(command: &Command) -> String {
    format!("to reproduce: {}", command.for_shell())
}

/// Whether the compiler said nothing that a user would be shown.
pub(super) fn is_silent(stderr: &str) -> bool {
    blocks(stderr).is_empty()
}

/// The warnings of one result, each behind a line that is the same wherever the warning recurs.
pub(crate) fn warnings_of(built: &Built, source: &Source, cookbook: &Cookbook<'_>) -> Vec<(String, String)> {
    let roots = cookbook.roots;
    let asked_for_all =
        cookbook.group.flags_of(source).any(|flag| ["-Wshorten-64-to-32", "-Wconversion"].contains(&flag.as_str()));
    let mut warnings = Vec::new();
    for block in blocks(&roots.shown_text(&built.stderr)) {
        let headline = block.iter().find(|line| is_headline(line)).unwrap_or(&block[0]);
        // We turn this warning on for lane masks. A `size_t` that becomes an `int` is not our business.
        let is_of_a_mask =
            || block.iter().any(|line| ["'unsigned long long'", "ballot", "mask"].iter().any(|it| line.contains(it)));
        if asked_for_all || !headline.ends_with("[-Wshorten-64-to-32]") || is_of_a_mask() {
            warnings.push(((*headline).to_owned(), shortened(&block)));
        }
    }
    if warnings.len() > MAX_WARNINGS {
        let more = format!("only the first {MAX_WARNINGS} warnings of a source are shown");
        warnings.splice(MAX_WARNINGS.., [(more.clone(), more)]);
    }
    warnings
}

fn is_headline(line: &str) -> bool {
    !line.starts_with(' ') && ["warning: ", "error: ", "remark: "].iter().any(|it| line.contains(it))
}

/// The lines of each diagnostic, with its include stack and its notes.
fn blocks(stderr: &str) -> Vec<Vec<&str>> {
    let is_noise = |line: &str| {
        // Clang 19 says this of every generic target, and has no flag to stop it.
        line.contains("code object v6 is still in development")
            || (line.starts_with(|c: char| c.is_ascii_digit()) && line.contains(" generated"))
    };
    let (mut blocks, mut stack) = (Vec::<Vec<&str>>::new(), Vec::new());
    for line in stderr.lines().filter(|line| !line.trim().is_empty() && !is_noise(line)) {
        stack.push(line);
        if !line.starts_with("In file included from ") {
            match blocks.last_mut().filter(|_| !is_headline(line)) {
                Some(block) => block.append(&mut stack),
                None => blocks.push(std::mem::take(&mut stack)),
            }
        }
    }
    blocks
}

fn shortened(lines: &[&str]) -> String {
    let shown = lines.iter().take(MAX_LINES).map(|line| format!("{line:.MAX_WIDTH$}"));
    let more = (lines.len() > MAX_LINES).then(|| "… and more, which the compiler prints when run by itself".to_owned());
    shown.chain(more).collect::<Vec<_>>().join("\n")
}

/// Whether the compiler turned the source down, as opposed to being killed or running out of something.
pub(super) fn is_about_source(failure: &Failure) -> bool {
    failure.finished.stderr.contains("error: ") && !breakdown::is_one(&failure.finished)
}

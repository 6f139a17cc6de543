//! Telling a compiler that broke down from one that rejected a source.
//!
//! The difference matters: a rejection may become a cached verdict, while a compile that was killed
//! or ran out of disk space may succeed the next time.

use crate::sys::ProcessOutput;

/// How the system says that a file cannot grow.
const NO_ROOM: [&str; 3] = [
    "No space left on device",
    "Disk quota exceeded",
    "File too large",
];

/// How clang says that it, or a program that it ran, could not finish.
const OTHER_SIGNS: [&str; 4] = [
    "unable to execute command",
    "Killed",
    "out of memory",
    "IO failure",
];

/// A known way for the compiler to end, and what to do about it.
struct KnownCause {
    /// The signals that end the compiler itself.
    signals: &'static [&'static str],
    /// What the compiler says when the same happens to a program that it ran.
    texts: &'static [&'static str],
    help: &'static str,
}

const KNOWN_CAUSES: [KnownCause; 4] = [
    KnownCause {
        signals: &["SIGKILL"],
        texts: &["Killed", "out of memory"],
        help: "the machine may have run out of memory; HIPBUILD_JOBS=1 runs one compiler at a time",
    },
    KnownCause {
        signals: &["SIGBUS", "SIGXFSZ"],
        texts: &["Bus error", "File size limit"],
        help: "the disk may be full; free some disk space and build again",
    },
    KnownCause {
        signals: &["SIGSEGV", "SIGABRT"],
        texts: &["Segmentation fault", "due to signal"],
        help: "this is a fault of the compiler; try another with HIPBUILD_COMPILER, or another \
               `opt-level`",
    },
    KnownCause {
        signals: &[],
        texts: &["Invalid summary version", "Producer: '"],
        help: "the linker is older than the compiler; install the lld of the same release",
    },
];

/// Whether the compiler was killed or ran out of something.
pub(crate) fn has_broken_down(run: &ProcessOutput) -> bool {
    run.status.code().is_none() || reports_any(run, &OTHER_SIGNS) || reports_any(run, &NO_ROOM)
}

/// The system's own words, if the compiler could not write for lack of space.
pub(crate) fn lack_of_room(run: &ProcessOutput) -> Option<&'static str> {
    NO_ROOM.into_iter().find(|text| reports_any(run, &[text]))
}

/// The help for what usually lies behind this ending of the compiler.
pub(crate) fn likely_cause(run: &ProcessOutput) -> Option<&'static str> {
    let status = run.status.to_string();
    for cause in &KNOWN_CAUSES {
        if cause.signals.iter().any(|signal| status.contains(signal))
            || reports_any(run, cause.texts)
        {
            return Some(cause.help);
        }
    }
    None
}

/// Whether one of the texts is in an error about the machine.
fn reports_any(run: &ProcessOutput, texts: &[&str]) -> bool {
    let mut errors = run
        .stderr
        .lines()
        .filter(|line| is_error_about_machine(line));
    errors.any(|line| texts.iter().any(|text| line.contains(text)))
}

/// Whether a line is an error that does not come from the source. Quoted source and an `#error` can
/// say anything.
fn is_error_about_machine(line: &str) -> bool {
    if line.starts_with(' ') {
        return false;
    }
    match line.to_ascii_lowercase().find("error: ") {
        Some(start) => !is_place_in_source(&line[..start]),
        None => false,
    }
}

/// Whether the text before `error: ` is like `a.hip:3:1: `.
fn is_place_in_source(prefix: &str) -> bool {
    let place = prefix.trim_end_matches("fatal ").trim_end_matches(": ");
    place.ends_with(char::is_numeric) && prefix.matches(':').count() > 2
}

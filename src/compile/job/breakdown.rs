//! Telling a compiler that broke down from one that turned a source down.

use crate::sys::ProcessOutput;

/// How the system says that a file cannot grow.
const NO_ROOM: [&str; 3] = [
    "No space left on device",
    "Disk quota exceeded",
    "File too large",
];

/// Whether it was killed or ran out of something, so that the same source may compile another time.
pub(crate) fn is_one(finished: &ProcessOutput) -> bool {
    let signs = [
        "unable to execute command",
        "Killed",
        "out of memory",
        "IO failure",
    ];
    finished.status.code().is_none()
        || signs
            .iter()
            .chain(&NO_ROOM)
            .any(|text| is_said_of_machine(finished, text))
}

/// The system's words, if it could not write for lack of space.
pub(crate) fn lack_of_room(finished: &ProcessOutput) -> Option<&'static str> {
    NO_ROOM
        .into_iter()
        .find(|text| is_said_of_machine(finished, text))
}

/// What usually lies behind this ending of the compiler, or of a program that it ran.
pub(crate) fn likely_cause(finished: &ProcessOutput) -> Option<&'static str> {
    let status = finished.status.to_string();
    let got =
        |signal: &str, text: &str| status.contains(signal) || is_said_of_machine(finished, text);
    if got("SIGKILL", "Killed") || is_said_of_machine(finished, "out of memory") {
        Some("the machine may have run out of memory; HIPBUILD_JOBS=1 runs one compiler at a time")
    } else if got("SIGBUS", "Bus error") || got("SIGXFSZ", "File size limit") {
        Some("the disk may be full; free some disk space and build again")
    } else if got("SIGSEGV", "Segmentation fault") || got("SIGABRT", "due to signal") {
        Some(
            "this is a fault of the compiler; try another with HIPBUILD_COMPILER, or another \
             `opt-level`",
        )
    } else if ["Invalid summary version", "Producer: '"]
        .iter()
        .any(|text| is_said_of_machine(finished, text))
    {
        Some("the linker is older than the compiler; install the lld of the same release")
    } else {
        None
    }
}

/// Whether an error line has this text. Quoted source and the errors at a line of it can have any
/// text.
fn is_said_of_machine(finished: &ProcessOutput, text: &str) -> bool {
    let is_at_a_line = |place: &str| {
        place
            .trim_end_matches("fatal ")
            .trim_end_matches(": ")
            .ends_with(char::is_numeric)
            && place.matches(':').count() > 2
    };
    let said = |line: &str| {
        line.to_ascii_lowercase()
            .find("error: ")
            .is_some_and(|at| !is_at_a_line(&line[..at]))
    };
    finished
        .stderr
        .lines()
        .any(|line| line.contains(text) && !line.starts_with(' ') && said(line))
}

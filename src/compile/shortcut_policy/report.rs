//! The policy's answers for a source, as `plan` shows them.

use super::obstacle::Obstacle;
use super::shortcuts::Shortcuts;
use crate::compile::job::Job;
use crate::compile::recipe::GroupSetup;
use crate::config::Source;
use crate::plan::Image;

/// The answers for the device code or the host code of one file.
pub(crate) struct SourceShortcuts {
    pub(crate) group: String,
    /// The path of the file as messages show it.
    pub(crate) source: String,
    /// `device` or `host`.
    pub(crate) code: &'static str,
    /// The name of each shortcut, with the reason against it if there is one.
    pub(crate) obstacles: [(&'static str, Option<String>); 5],
}

/// The answers for a source's device code, and in a library for its host code. They are the same
/// for all its images, so any `image` serves.
pub(crate) fn shortcuts_of_source<'a>(
    setup: &'a GroupSetup<'a>,
    source: &'a Source,
    image: &Image,
) -> Vec<SourceShortcuts> {
    let mut answers = vec![answers_for(&Job::device(setup, source, image), "device")];
    if setup.group.kind.is_library() {
        let job = Job::host(setup, source, &image.macros, None);
        answers.push(answers_for(&job, "host"));
    }
    answers
}

fn answers_for(job: &Job<'_>, code: &'static str) -> SourceShortcuts {
    let shortcuts = Shortcuts::of(job);
    let reason = |obstacle: Option<Obstacle<'_>>| obstacle.map(|obstacle| obstacle.to_string());
    SourceShortcuts {
        group: job.setup.group.name.clone(),
        source: job.shown_source(),
        code,
        obstacles: [
            ("cache", reason(shortcuts.cache().err())),
            ("pch", reason(shortcuts.pch().err())),
            ("frontend", reason(shortcuts.frontend().err())),
            ("early_stop", reason(shortcuts.early_stop().err())),
            ("launcher", reason(shortcuts.launcher().err())),
        ],
    }
}

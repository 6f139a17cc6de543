//! The events by which the command shows the progress of a build.

#![cfg_attr(
    not(feature = "cli"),
    expect(dead_code, reason = "only the command watches")
)]

/// A function that is called with each [`Event`], on any thread.
pub(crate) type Observer<'a> = &'a (dyn Fn(Event<'_>) + Sync);

/// A step of a build.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Event<'a> {
    /// This many results came from the cache, and this many more jobs will run.
    Queued { cached: usize, jobs: usize },
    /// A job begins to run.
    Started(&'a JobLabel),
    /// A job has ended. `pch` names the headers that were precompiled for it.
    Finished {
        job: &'a JobLabel,
        route: Route,
        pch: &'a [&'static str],
        /// Whether only the front end ran, since it gave the IR of an earlier compile.
        has_stopped_early: bool,
    },
    /// Why a shortcut is not taken. The result is right all the same.
    Note(&'a str),
    /// A job was compiled again by the plain route, with the same result.
    AuditedJob,
    /// The instructions for a chip were compared with those for its generic target.
    AuditedChip,
}

/// How messages name a job.
#[derive(Debug)]
pub(crate) struct JobLabel {
    pub(crate) source: String,
    pub(crate) target: String,
    /// Why the cache had no result for it.
    pub(crate) why: String,
}

/// A way to run a job. They are tried in this order, and an error always comes from the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Route {
    /// Through sccache or ccache.
    Launcher,
    /// Clang's front end and lld, started by us.
    Frontend,
    /// Clang's driver, as a user would run it.
    Driver,
}

impl Route {
    /// Its name in a JSON report.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Launcher => "launcher",
            Self::Frontend => "frontend",
            Self::Driver => "driver",
        }
    }
}

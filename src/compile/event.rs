//! What a build tells those who watch it.

#![cfg_attr(
    not(feature = "cli"),
    expect(dead_code, reason = "only the command watches")
)]

/// A function that is told of each [`Event`], on any thread.
pub(crate) type Observer<'a> = &'a (dyn Fn(Event<'_>) + Sync);

/// A step of a build.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Event<'a> {
    /// This many results came from the cache, and this many more jobs will run.
    Queued {
        cached: usize,
        jobs: usize,
    },
    Started(JobLabel<'a>),
    /// A job has run, with these headers precompiled.
    Finished {
        job: JobLabel<'a>,
        route: Route,
        pch: &'a [&'static str],
    },
    /// Why a shortcut is not taken. The result is right all the same.
    Note(&'a str),
    /// A job was compiled again by the plain route, with the same result.
    AuditedJob,
    /// The instructions of a chip were held against those of its generic target.
    AuditedChip,
}

/// A job as users know it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct JobLabel<'a> {
    pub(crate) source: &'a str,
    pub(crate) target: &'a str,
    /// Why the cache had no result for it.
    pub(crate) why: &'a str,
}

/// A way to run a job. They are tried in this order, and an error always comes from the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Route {
    /// Through sccache or ccache.
    Launcher,
    /// Clang's front end and lld, started by us.
    Frontend,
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

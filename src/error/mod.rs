//! The error that planning and building return.

mod problem;
mod snippet;

use std::fmt;
use std::path::Path;

pub(crate) use problem::{FileText, Place, Problem};

use crate::lists::distinct;
use crate::path_text::PathText;

/// The result of a fallible step.
pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// The stage at which a build stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A setting, the manifest or a listed file is wrong.
    Config,
    /// No suitable compiler, headers, device libraries or runtime were found.
    Toolchain,
    /// The compiler, linker or archiver failed.
    Compile,
    /// An output differs from the plan, or breaks a budget.
    Check,
    /// A file could not be read or written.
    Io,
}

/// Everything that is wrong with a build, each problem with its cause, its place and its fix.
#[derive(Clone, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    problems: Vec<Problem>,
    /// Each problem as text, which [`Self::problems`] lends out.
    texts: Vec<String>,
}

impl Error {
    /// An error with one problem.
    pub(crate) fn new(kind: ErrorKind, problem: Problem) -> Self {
        Self {
            kind,
            texts: vec![problem.to_string()],
            problems: vec![problem],
        }
    }

    /// Starts the message of each problem with the file or the group that it is about.
    #[cfg(feature = "bindings")]
    pub(crate) fn about(self, subject: &str) -> Self {
        let problems = self.problems.into_iter();
        Self::of_all(
            self.kind,
            problems.map(|problem| problem.about(subject)).collect(),
        )
    }

    /// Puts the problems that led to this error before its own.
    pub(crate) fn preceded_by(self, causes: &[Problem]) -> Self {
        Self::of_all(self.kind, [causes, &self.problems].concat())
    }

    fn of_all(kind: ErrorKind, problems: Vec<Problem>) -> Self {
        Self {
            kind,
            texts: problems.iter().map(Problem::to_string).collect(),
            problems,
        }
    }

    /// Fails with the distinct `problems`, if there are any.
    pub(crate) fn if_any(
        kind: ErrorKind,
        problems: impl IntoIterator<Item = Problem>,
    ) -> Result<()> {
        let problems = distinct(problems);
        if problems.is_empty() {
            return Ok(());
        }
        Err(Self::of_all(kind, problems))
    }

    /// A failure to `action` (such as "write") the file at `path`.
    pub(crate) fn io(action: &str, path: &Path, cause: &std::io::Error) -> Self {
        use std::io::ErrorKind::{
            FileTooLarge, PermissionDenied, QuotaExceeded, ReadOnlyFilesystem, StorageFull,
        };
        let problem = Problem::new(format!("cannot {action} {}: {cause}", path.native()));
        let problem = match cause.kind() {
            StorageFull | QuotaExceeded | FileTooLarge => {
                problem.with_help("free some disk space and build again")
            }
            PermissionDenied | ReadOnlyFilesystem => {
                problem.with_help("check its permissions, or choose another directory")
            }
            _ => problem,
        };
        Self::new(ErrorKind::Io, problem)
    }

    /// Its problems, for a caller that gathers those of several errors.
    pub(crate) fn into_problems(self) -> Vec<Problem> {
        self.problems
    }

    /// The stage at which the build stopped.
    #[must_use]
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The text of each problem. One may span several lines.
    pub fn problems(&self) -> impl Iterator<Item = &str> {
        self.texts.iter().map(String::as_str)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.texts.join("\n\n"))
    }
}

/// The same text as `Display`, so that `unwrap` and `?` in a `main` stay readable.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} error: {self}", self.kind)
    }
}

impl std::error::Error for Error {}

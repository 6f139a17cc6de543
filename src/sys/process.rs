//! Running a program in a job slot, with no shell between us and it.

use std::ffi::OsString;
use std::fmt::Write as _;
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};
use std::sync::OnceLock;

use super::capture::Capture;
use super::fs::{self, TempPath};
use super::watchdog::Watchdog;
use super::{Env, JobSlots};
use crate::error::{Error, ErrorKind, Problem, Result};

/// The length from which arguments go into a response file. Windows allows 32,767 characters in
/// all.
const COMMAND_LIMIT: usize = 30_000;

/// The variable that sets up the GNU C library's allocator. Other systems ignore it.
const TUNABLES: &str = "GLIBC_TUNABLES";

/// Clang allocates tens of megabytes in small pieces and exits, so a tenth of a short compile is
/// page faults. With these settings the heap grows in large steps, in huge pages where the kernel
/// has them, and never shrinks.
const FEWER_PAGE_FAULTS: &str = "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=16777216:glibc.\
                                 malloc.trim_threshold=268435456:glibc.malloc.\
                                 mmap_threshold=33554432";

/// A program and its arguments.
#[derive(Clone, Debug, Default)]
pub(crate) struct Command {
    pub(crate) program: PathBuf,
    pub(crate) args: Vec<String>,
    /// The working directory; the scratch directory by default.
    pub(crate) directory: Option<PathBuf>,
    /// Variables to set, or to clear with `None`.
    pub(crate) env: Vec<(&'static str, Option<String>)>,
    /// A program such as sccache that runs the command for us.
    pub(crate) launcher: Option<PathBuf>,
}

impl Command {
    pub(crate) fn new(program: &Path, args: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            program: program.to_owned(),
            args: args.into_iter().map(Into::into).collect(),
            ..Self::default()
        }
    }

    /// The command as a user would paste it into a POSIX shell.
    pub(crate) fn for_shell(&self) -> String {
        let quote =
            |word: &str| shlex::try_quote(word).map_or_else(|_| word.to_owned(), Into::into);
        let mut line = self
            .directory
            .as_ref()
            .map(|it| format!("cd {} && ", quote(&fs::text(it))))
            .unwrap_or_default();
        line += &quote(&fs::text(&self.program));
        for arg in &self.args {
            let _ = write!(line, " {}", quote(arg));
        }
        line
    }
}

/// What a program left behind.
#[derive(Clone, Debug)]
pub(crate) struct ProcessOutput {
    pub(crate) status: ExitStatus,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

/// Runs the processes of one build.
pub(crate) struct Runner {
    slots: JobSlots,
    variables: Vec<(OsString, OsString)>,
    failure: OnceLock<Error>,
    // Dropped before the scratch directory, so that nothing still writes there.
    watchdog: Watchdog,
    scratch: TempPath,
}

impl Runner {
    /// A runner whose temporary files lie in a new directory below `parent`.
    pub(crate) fn new(slots: JobSlots, env: &Env, parent: &Path) -> Result<Self> {
        let variables = env
            .all()
            .map(|(name, value)| (name.clone(), value.clone()))
            .collect();
        let scratch = TempPath::directory_in(parent)?;
        Ok(Self {
            slots,
            variables,
            failure: OnceLock::new(),
            watchdog: Watchdog::start(),
            scratch,
        })
    }

    /// The most processes that run at once.
    pub(crate) fn workers(&self) -> usize {
        self.slots.limit()
    }

    pub(crate) fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    /// A free file name in the scratch directory.
    pub(crate) fn temporary(&self, suffix: &str) -> TempPath {
        TempPath::file_in(self.scratch(), suffix)
    }

    /// Moves a scratch directory to where it lasts until the next build, so that a failed command
    /// can be run again.
    pub(crate) fn keep(&self, directory: &Path) -> PathBuf {
        let kept = self
            .scratch()
            .with_file_name(directory.file_name().unwrap_or_default());
        std::fs::rename(directory, &kept).map_or_else(|_| directory.to_owned(), |()| kept)
    }

    /// Ends all running processes and lets no other start. Returns the first error that did so.
    pub(crate) fn abort(&self, error: Error) -> Error {
        let first = self.failure.get_or_init(|| error).clone();
        self.watchdog.kill_all();
        first
    }

    /// Fails once the build was aborted.
    pub(crate) fn check_alive(&self) -> Result<()> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    /// Runs a command to its end. A status other than success is not an error here.
    pub(crate) fn run(&self, command: &Command) -> Result<ProcessOutput> {
        let (stdout, stderr) = (Capture::new(self.scratch()), Capture::new(self.scratch()));
        let response = self.temporary("rsp");
        let program = command.launcher.as_ref().unwrap_or(&command.program);
        let mut process = std::process::Command::new(program);
        process.env_clear().envs(self.variables.iter().cloned());
        if command.launcher.is_some() {
            // A launcher may start a server that outlives the scratch directory, so it keeps its
            // own temporary one.
            process.arg(&command.program);
        } else {
            process.envs(["TMPDIR", "TMP", "TEMP"].map(|name| (name, self.scratch())));
            if self.variables.iter().all(|(name, _)| name != TUNABLES) {
                process.env(TUNABLES, FEWER_PAGE_FAULTS);
            }
        }
        for (name, value) in &command.env {
            match value {
                Some(value) => process.env(name, value),
                None => process.env_remove(name),
            };
        }
        if command.args.iter().map(|arg| arg.len() + 3).sum::<usize>() > COMMAND_LIMIT {
            fs::write(response.path(), response_file(&command.args).as_bytes())?;
            process.arg(format!("@{}", response.path().display()));
        } else {
            process.args(&command.args);
        }
        process.current_dir(command.directory.as_deref().unwrap_or(self.scratch()));
        process
            .stdin(Stdio::null())
            .stdout(stdout.open()?)
            .stderr(stderr.open_with_room()?);

        let slot = self.slots.acquire();
        self.check_alive()?;
        let status = self
            .watchdog
            .spawn(&mut process)
            .and_then(|mut child| child.wait());
        drop(slot);
        self.check_alive()?;
        let status = status.map_err(|cause| {
            Error::new(
                ErrorKind::Toolchain,
                Problem::new(format!("cannot run {}: {cause}", program.display())),
            )
        })?;
        Ok(ProcessOutput {
            status,
            stdout: stdout.text()?,
            stderr: stderr.text()?,
        })
    }
}

/// The arguments with the quoting that clang reads in response files on every system.
fn response_file(args: &[String]) -> String {
    args.iter().fold(String::new(), |text, arg| {
        text + "\"" + &arg.replace('\\', "\\\\").replace('"', "\\\"") + "\"\n"
    })
}

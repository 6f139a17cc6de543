//! Running a program in a job slot, with no shell between us and it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};
use std::sync::OnceLock;

use super::capture::Capture;
use super::env::Env;
use super::fs::{self, TempPath};
use super::quoting::{Shell, response_file_text};
use super::slots::JobSlots;
use super::watchdog::Watchdog;
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::path_text::PathText;

/// The length above which the arguments go into a response file. Windows allows 32,767 characters
/// for a whole command line.
const COMMAND_LIMIT: usize = 30_000;

/// The variable that sets up the GNU C library's allocator. Other systems ignore it.
const TUNABLES: &str = "GLIBC_TUNABLES";

/// Clang allocates tens of megabytes in small pieces and exits, so a tenth of a short compile is
/// page faults. With these settings the heap grows in large steps, in huge pages where the kernel
/// has them, and never shrinks.
const FEWER_PAGE_FAULTS: &str = concat!(
    "glibc.malloc.hugetlb=1",
    ":glibc.malloc.top_pad=16777216",
    ":glibc.malloc.trim_threshold=268435456",
    ":glibc.malloc.mmap_threshold=33554432",
);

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

    /// The command as a user would paste it into this system's shell.
    pub(crate) fn for_shell(&self) -> String {
        self.for_shell_of_kind(Shell::OF_THIS_SYSTEM)
    }

    fn for_shell_of_kind(&self, shell: Shell) -> String {
        let mut words = Vec::new();
        if let Some(directory) = &self.directory {
            words.push(shell.change_directory().to_owned());
            words.push(shell.quoted(&fs::text(directory)));
            words.push("&&".to_owned());
        }
        words.push(shell.quoted(&fs::text(&self.program)));
        words.extend(self.args.iter().map(|arg| shell.quoted(arg)));
        words.join(" ")
    }

    /// The program that we start: the launcher, if there is one.
    fn executable(&self) -> &Path {
        self.launcher.as_ref().unwrap_or(&self.program)
    }

    /// The arguments for the command line, and those that go into a response file because the line
    /// would be too long.
    fn split_arguments(&self) -> (&[String], &[String]) {
        // Each argument may take two quotes and a space besides its text.
        let length: usize = self.args.iter().map(|arg| arg.len() + 3).sum();
        if length <= COMMAND_LIMIT {
            return (&self.args, &[]);
        }
        match self.args.as_slice() {
            // lld must learn which linker it is to be before it can read a response file.
            [flag, _, ..] if flag == "-flavor" => self.args.split_at(2),
            all => (&[], all),
        }
    }
}

/// How a program ended, and what it printed.
#[derive(Clone, Debug)]
pub(crate) struct ProcessOutput {
    pub(crate) status: ExitStatus,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

/// Runs the processes of one build.
pub(crate) struct Runner {
    slots: JobSlots,
    /// The environment that every process starts from.
    variables: Vec<(OsString, OsString)>,
    /// The error that aborted the build, once one has.
    failure: OnceLock<Error>,
    // This field must come before `scratch`. Fields are dropped in order, so no process still
    // writes to the scratch directory when it is removed.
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

    /// The directory for temporary files, which is removed when the runner is dropped.
    pub(crate) fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    /// An unused file name in the scratch directory.
    pub(crate) fn temporary(&self, suffix: &str) -> TempPath {
        TempPath::file_in(self.scratch(), suffix)
    }

    /// Moves a directory out of the scratch directory, to where it lasts until the next build, so
    /// that a failed command can be run again. Returns where the directory is now.
    pub(crate) fn keep(&self, directory: &Path) -> PathBuf {
        let name = directory.file_name().unwrap_or_default();
        let kept = self.scratch().with_file_name(name);
        match std::fs::rename(directory, &kept) {
            Ok(()) => kept,
            Err(_) => directory.to_owned(),
        }
    }

    /// Kills all running processes and lets no other start. Returns the error that aborted the
    /// build first, which may be an earlier one than `error`.
    pub(crate) fn abort(&self, error: Error) -> Error {
        let first = self.failure.get_or_init(|| error).clone();
        self.watchdog.kill_all();
        first
    }

    /// Fails once the build was aborted.
    pub(crate) fn check_alive(&self) -> Result<()> {
        match self.failure.get() {
            Some(error) => Err(error.clone()),
            None => Ok(()),
        }
    }

    /// Runs a command to its end. A status other than success is not an error here.
    pub(crate) fn run(&self, command: &Command) -> Result<ProcessOutput> {
        let (mut process, _response_file) = self.prepare(command)?;
        let stdout = Capture::new(self.scratch());
        let stderr = Capture::new(self.scratch());
        process.stdout(stdout.open()?);
        process.stderr(stderr.open_with_reserved_block()?);

        let status = self.run_in_slot(process)?;
        Ok(ProcessOutput {
            status,
            stdout: stdout.text()?,
            stderr: stderr.text()?,
        })
    }

    /// The process for a command, and the response file that it may need.
    fn prepare(&self, command: &Command) -> Result<(std::process::Command, TempPath)> {
        let mut process = std::process::Command::new(command.executable());
        self.set_environment(&mut process, command);
        process.current_dir(command.directory.as_deref().unwrap_or(self.scratch()));
        process.stdin(Stdio::null());

        if command.launcher.is_some() {
            process.arg(&command.program);
        }
        let response_file = self.temporary("rsp");
        let (on_command_line, in_file) = command.split_arguments();
        process.args(on_command_line);
        if !in_file.is_empty() {
            fs::write(response_file.path(), response_file_text(in_file).as_bytes())?;
            process.arg(format!("@{}", response_file.path().native()));
        }
        Ok((process, response_file))
    }

    /// Gives `process` the variables of the build, then ours, then those of `command`.
    fn set_environment(&self, process: &mut std::process::Command, command: &Command) {
        process.env_clear().envs(self.variables.iter().cloned());
        // A launcher may start a server that outlives the scratch directory, so it keeps its own
        // temporary directory.
        if command.launcher.is_none() {
            for name in ["TMPDIR", "TMP", "TEMP"] {
                process.env(name, self.scratch());
            }
            let user_set_tunables = self.variables.iter().any(|(name, _)| name == TUNABLES);
            if !user_set_tunables {
                process.env(TUNABLES, FEWER_PAGE_FAULTS);
            }
        }
        for (name, value) in &command.env {
            match value {
                Some(value) => process.env(name, value),
                None => process.env_remove(name),
            };
        }
    }

    /// Waits for a job slot, starts the process, and waits for its end.
    fn run_in_slot(&self, mut process: std::process::Command) -> Result<ExitStatus> {
        let slot = self.slots.acquire();
        self.check_alive()?;
        let child = self.watchdog.spawn(&mut process);
        let status = child.and_then(|mut child| child.wait());
        drop(slot);
        // If the build was aborted meanwhile, the process was killed and its status means nothing.
        self.check_alive()?;
        status.map_err(|cause| {
            let program = Path::new(process.get_program()).native();
            let problem = Problem::new(format!("cannot run {program}: {cause}"));
            Error::new(ErrorKind::Toolchain, problem)
        })
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::{Command, Shell};

    #[test]
    fn the_line_to_reproduce_has_the_quotes_of_the_system() {
        let command = Command {
            directory: Some(r"D:\my crate".into()),
            ..Command::new(Path::new(r"C:\ROCm\clang.exe"), ["-DA=\"b\"", "-c"])
        };
        assert_eq!(
            command.for_shell_of_kind(Shell::Cmd),
            r#"cd /d "D:\my crate" && C:\ROCm\clang.exe "-DA=""b""" -c"#
        );
        assert_eq!(
            shlex::split(&command.for_shell_of_kind(Shell::Posix)).unwrap(),
            [
                "cd",
                r"D:\my crate",
                "&&",
                r"C:\ROCm\clang.exe",
                "-DA=\"b\"",
                "-c"
            ]
        );
    }
}

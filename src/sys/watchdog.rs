//! Ending every compiler when the build ends, however it ends.
//!
//! A killed process cannot clean up, and clang's driver has children of its own. So on Unix the
//! compilers join the process group of a small shell that waits on a pipe from us, and kills its
//! group once that pipe closes.

use std::process::{Child, Command, Stdio};
use std::sync::Mutex;

use super::lock;

/// The guard over all processes of one build.
pub(super) struct Watchdog(Mutex<State>);

enum State {
    /// With the leader of the compilers' process group, where there is one.
    Watching(Option<Child>),
    Ended,
}

impl Watchdog {
    pub(super) fn start() -> Self {
        let mut shell = Command::new("/bin/sh");
        shell
            .args(["-c", "read -r line; kill -s KILL 0"])
            .env_clear();
        shell
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        Self(Mutex::new(State::Watching(
            join_group(&mut shell, 0)
                .then(|| shell.spawn().ok())
                .flatten(),
        )))
    }

    /// Starts a process that does not outlive the build.
    pub(super) fn spawn(&self, command: &mut Command) -> std::io::Result<Child> {
        let State::Watching(leader) = &*lock(&self.0) else {
            return Err(std::io::Error::other("the build has ended"));
        };
        if let Some(leader) = leader {
            join_group(command, leader.id());
        }
        command.spawn()
    }

    /// Kills all that was started, and lets nothing start after it.
    pub(super) fn kill_all(&self) {
        if let State::Watching(Some(mut leader)) =
            std::mem::replace(&mut *lock(&self.0), State::Ended)
        {
            // Waiting closes the pipe first.
            let _ = leader.wait();
        }
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        self.kill_all();
    }
}

#[cfg(unix)]
fn join_group(command: &mut Command, group: u32) -> bool {
    i32::try_from(group)
        .map(|group| std::os::unix::process::CommandExt::process_group(command, group))
        .is_ok()
}

/// Elsewhere Cargo puts build scripts and their children into a job object, which does the same.
#[cfg(not(unix))]
fn join_group(_: &mut Command, _: u32) -> bool {
    false
}

//! Ending every compiler when the build ends, however it ends.
//!
//! A killed process cannot clean up, and clang's driver has children of its own. So on Unix the
//! compilers join the process group of a small shell that waits on a pipe from us, and kills its
//! group once that pipe closes.

use std::process::{Child, Command, Stdio};
use std::sync::Mutex;

use super::parallel::lock;

/// The group ID that makes a process the leader of a new process group.
const NEW_GROUP: u32 = 0;

/// The guard over all processes of one build.
pub(super) struct Watchdog {
    state: Mutex<WatchdogState>,
}

enum WatchdogState {
    /// Processes may start. `leader` is the shell that leads their process group, if it could be
    /// started.
    Watching { leader: Option<Child> },
    /// The processes were killed, and no other may start.
    Ended,
}

impl Watchdog {
    pub(super) fn start() -> Self {
        let leader = start_group_leader();
        Self {
            state: Mutex::new(WatchdogState::Watching { leader }),
        }
    }

    /// Starts a process that does not outlive the build.
    pub(super) fn spawn(&self, command: &mut Command) -> std::io::Result<Child> {
        // The lock is held until the process has started, so that `kill_all` cannot miss it.
        let state = lock(&self.state);
        let WatchdogState::Watching { leader } = &*state else {
            return Err(std::io::Error::other("the build has ended"));
        };
        if let Some(leader) = leader {
            join_group(command, leader.id());
        }
        command.spawn()
    }

    /// Kills every process that was started, and lets no other start.
    pub(super) fn kill_all(&self) {
        let mut state = lock(&self.state);
        if let WatchdogState::Watching { leader } = &mut *state
            && let Some(leader) = leader
        {
            // `wait` first closes the shell's standard input, which makes it kill the group.
            let _ = leader.wait();
        }
        *state = WatchdogState::Ended;
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        self.kill_all();
    }
}

/// Starts the shell that kills its process group once its standard input closes.
fn start_group_leader() -> Option<Child> {
    let mut shell = Command::new("/bin/sh");
    shell
        .args(["-c", "read -r line; kill -s KILL 0"])
        .env_clear()
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    if !join_group(&mut shell, NEW_GROUP) {
        return None;
    }
    shell.spawn().ok()
}

/// Makes `command` start in a process group, and returns whether it will.
#[cfg(unix)]
fn join_group(command: &mut Command, group: u32) -> bool {
    use std::os::unix::process::CommandExt;

    let Ok(group) = i32::try_from(group) else {
        return false;
    };
    command.process_group(group);
    true
}

/// Other systems have no process groups. There Cargo puts build scripts and their children into a
/// job object, which does the same.
#[cfg(not(unix))]
fn join_group(_: &mut Command, _: u32) -> bool {
    false
}

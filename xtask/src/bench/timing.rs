//! Wall time and peak memory of one process.

use std::fs;
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use crate::{Result, process};

pub(super) struct Run {
    pub(super) seconds: f64,
    pub(super) stdout: String,
}

/// Times a command that must succeed.
pub(super) fn run(command: &mut Command) -> Result<Run> {
    let start = Instant::now();
    let stdout = process::read(command)?;
    Ok(Run {
        seconds: start.elapsed().as_secs_f64(),
        stdout,
    })
}

/// Seconds, and the peak resident megabytes of the process without its children. Pages of mapped
/// files count.
///
/// The peak that Linux reports at the end includes the children, so the process's own is read while
/// it runs.
pub(super) fn watch(command: &mut Command) -> Result<(f64, f64)> {
    let shown = process::show(command);
    let start = Instant::now();
    let child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn();
    let child = child.map_err(|error| format!("cannot start `{shown}`: {error}"))?;
    let status_file = format!("/proc/{}/status", child.id());
    let waiter = thread::spawn(move || {
        child
            .wait_with_output()
            .map(|output| (output, start.elapsed()))
    });
    let mut megabytes = None;
    while !waiter.is_finished() {
        megabytes = fs::read_to_string(&status_file)
            .ok()
            .and_then(|status| peak_megabytes(&status))
            .or(megabytes);
        // Often enough to see the end of a short run, and too seldom to slow a long one.
        thread::sleep((start.elapsed() / 100).min(Duration::from_millis(20)));
    }
    let (output, elapsed) = waiter
        .join()
        .map_err(|_| format!("lost track of `{shown}`"))??;
    if !output.status.success() {
        return Err(format!(
            "`{shown}` failed ({}):\n{}",
            output.status,
            String::from_utf8_lossy(&output.stderr)
        )
        .into());
    }
    Ok((
        elapsed.as_secs_f64(),
        megabytes.ok_or("measuring memory needs Linux's /proc")?,
    ))
}

fn peak_megabytes(status: &str) -> Option<f64> {
    let line = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))?;
    let kibibytes: f64 = line.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes * 1024.0 / 1e6)
}

/// Repeats a measurement of two values an odd number of times, and gives the median of each.
pub(super) fn median(
    runs: usize,
    mut measure: impl FnMut() -> Result<(f64, f64)>,
) -> Result<(f64, f64)> {
    let (mut lefts, mut rights): (Vec<_>, Vec<_>) =
        (0..runs).map(|_| measure()).collect::<Result<_>>()?;
    lefts.sort_by(f64::total_cmp);
    rights.sort_by(f64::total_cmp);
    Ok((lefts[runs / 2], rights[runs / 2]))
}

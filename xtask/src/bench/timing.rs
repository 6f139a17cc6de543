//! Measuring the wall time, CPU time and peak memory of a process.

use std::fs;
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use crate::{Result, process};

/// What a command printed, and how long it took.
pub(super) struct TimedOutput {
    pub(super) seconds: f64,
    pub(super) stdout: String,
}

/// The wall time and the memory that a process needed.
pub(super) struct Usage {
    pub(super) seconds: f64,
    /// The most resident memory that the process had, without its children. Pages of mapped files
    /// count.
    pub(super) peak_megabytes: f64,
}

/// Times a command that must succeed.
pub(super) fn run(command: &mut Command) -> Result<TimedOutput> {
    let start = Instant::now();
    let stdout = process::read(command)?;
    Ok(TimedOutput {
        seconds: start.elapsed().as_secs_f64(),
        stdout,
    })
}

/// Measures the time and the memory of a command that must succeed.
///
/// The peak that Linux reports at the end includes the children, so the process's own peak is
/// polled while it runs.
pub(super) fn measure_usage(command: &mut Command) -> Result<Usage> {
    let shown = process::show(command);
    let start = Instant::now();
    let child = command
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .map_err(|error| format!("cannot start `{shown}`: {error}"))?;
    let status_file = format!("/proc/{}/status", child.id());
    // A thread of its own notes the end at once, so the polling adds nothing to the time.
    let waiter = thread::spawn(move || {
        let output = child.wait_with_output();
        (output, start.elapsed())
    });

    let mut peak_megabytes = None;
    while !waiter.is_finished() {
        if let Some(megabytes) = read_peak_megabytes(&status_file) {
            peak_megabytes = Some(megabytes);
        }
        // This is often enough to see the end of a short run, and too seldom to slow a long one.
        thread::sleep((start.elapsed() / 100).min(Duration::from_millis(20)));
    }

    let Ok((output, elapsed)) = waiter.join() else {
        return Err(format!("lost track of `{shown}`").into());
    };
    let output = output?;
    if !output.status.success() {
        let stderr = String::from_utf8_lossy(&output.stderr);
        return Err(format!("`{shown}` failed ({}):\n{stderr}", output.status).into());
    }
    Ok(Usage {
        seconds: elapsed.as_secs_f64(),
        peak_megabytes: peak_megabytes.ok_or("measuring memory needs Linux's /proc")?,
    })
}

/// Reads a process's peak of resident memory so far from its `/proc/PID/status`.
fn read_peak_megabytes(status_file: &str) -> Option<f64> {
    let status = fs::read_to_string(status_file).ok()?;
    let value = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))?;
    let kibibytes: f64 = value.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes * 1024.0 / 1e6)
}

/// Runs a command that must succeed. Returns the user and system time of it and all its children.
pub(super) fn cpu_seconds(command: &mut Command) -> Result<f64> {
    let before = cpu_seconds_of_children();
    process::read(command)?;
    let after = cpu_seconds_of_children();
    match (before, after) {
        (Some(before), Some(after)) => Ok(after - before),
        _ => Err("measuring CPU time needs Linux's /proc".into()),
    }
}

/// The user and system time of all the children of this process that have ended so far.
fn cpu_seconds_of_children() -> Option<f64> {
    let stat = fs::read_to_string("/proc/self/stat").ok()?;
    let (_, after_name) = stat.rsplit_once(')')?;
    // The next two fields are `cutime` and `cstime`, in hundredths of a second.
    let mut fields = after_name.split_whitespace().skip(13);
    let user: f64 = fields.next()?.parse().ok()?;
    let system: f64 = fields.next()?.parse().ok()?;
    Some(user / 100.0 + system / 100.0)
}

/// The median of an odd number of values.
pub(super) fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

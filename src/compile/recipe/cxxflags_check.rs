//! Trying the flags of `CXXFLAGS` that we do not know.
//!
//! That variable is often written for GCC. Clang is asked before any source is compiled, so that an
//! error can name the variable.

use super::environment::GroupEnvironment;
use crate::config::Problems;
use crate::config::flags::{Flag, FlagKind, UserFlags};
use crate::error::Result;
use crate::toolchain::NO_OTHER_TARGETS;

/// The host pass needs only a dry run, since the driver knows all of its options.
const HOST_PASS: [&str; 3] = ["-###", "-c", "--cuda-host-only"];

/// Only the front end knows which options a GPU lacks, so this is not a dry run.
const DEVICE_PASS: [&str; 4] = [
    "-fsyntax-only",
    "--cuda-device-only",
    NO_OTHER_TARGETS,
    "--offload-arch=gfx90a",
];

/// Adds a problem for each flag that clang refuses in the host pass, or else in the device pass.
pub(super) fn check_unknown_cxxflags(
    cxxflags: &UserFlags,
    target_flag: Option<&str>,
    environment: GroupEnvironment<'_>,
    problems: &mut Problems,
) -> Result<()> {
    let mut flags: Vec<&Flag> = cxxflags.flags.iter().collect();
    let mut unknown = flags.clone();
    unknown.retain(|flag| flag.kind == FlagKind::Unknown);
    let Some(&first_unknown) = unknown.first() else {
        return Ok(());
    };

    // All flags are tried together, since one may be the value of another.
    let host_errors = errors_about(&flags, &HOST_PASS, target_flag, environment)?;
    for error in &host_errors {
        let flag = flag_named_in(error, &flags).unwrap_or(first_unknown);
        let cause = format!("clang, which compiles HIP libraries, does not take `{flag}`: {error}");
        let fix = "take the flag out of that variable, or write it as clang does";
        problems.add(&flag.origin, &cause, fix);
    }
    if !host_errors.is_empty() {
        return Ok(());
    }

    flags.retain(|flag| flag.reaches_device());
    for error in errors_about(&flags, &DEVICE_PASS, target_flag, environment)? {
        let suspects = match flag_named_in(&error, &flags) {
            Some(flag) => vec![flag],
            None => unknown.clone(),
        };
        let names: Vec<_> = suspects.iter().map(|flag| format!("`{flag}`")).collect();
        let cause = format!(
            "clang does not take {} for device code: {error}",
            names.join(" or ")
        );
        let fix = "take the flag out of that variable, or write `-Xarch_host` before it if it \
                   changes no type";
        problems.add(&suspects[0].origin, &cause, fix);
    }
    Ok(())
}

/// The errors that the compiler has about these flags themselves in one pass.
fn errors_about(
    flags: &[&Flag],
    pass: &[&str],
    target_flag: Option<&str>,
    environment: GroupEnvironment<'_>,
) -> Result<Vec<String>> {
    let mut arguments = pass.to_vec();
    arguments.extend(target_flag);
    for flag in flags {
        arguments.extend(flag.arguments.iter().map(String::as_str));
    }
    let run = environment.run_on_empty_source(&arguments)?;
    let mut errors = Vec::new();
    for line in run.stderr.lines() {
        // An error with a file and a line is about a forced include, which may need the group's
        // other settings.
        if let Some((speaker, error)) = line.split_once("error: ")
            && speaker.matches(':').count() <= 1
        {
            errors.push(error.to_owned());
        }
    }
    Ok(errors)
}

/// The flag that an error of clang's quotes.
fn flag_named_in<'a>(error: &str, flags: &[&'a Flag]) -> Option<&'a Flag> {
    flags
        .iter()
        .copied()
        .find(|flag| error.contains(&format!("'{}", flag.arguments[0])))
}

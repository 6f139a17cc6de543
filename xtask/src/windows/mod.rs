//! `cargo xtask windows`: runs builds and the command as Windows programs, under Wine.
//!
//! Rust, clang and lld are their real builds for Windows. Microsoft's C runtime and AMD's HIP runtime
//! are [stand-ins](stand_ins).

mod builds;
mod command;
mod cross_build;
mod machine;
mod outcome;
mod package;
mod runtime;
mod stand_ins;

use std::time::Instant;

use self::machine::Machine;
use crate::{Result, setup};

/// The check that CI runs, as the quickest that runs a build script.
pub(crate) const QUICKEST: &str = "rebuilds";

type Check = fn(&Machine) -> Result;

const CHECKS: [(&str, Check); 10] = [
    (QUICKEST, builds::rebuilds),
    ("examples", builds::examples),
    ("two-at-once", builds::two_at_once),
    ("odd-paths", builds::odd_paths),
    ("prebuilt", builds::prebuilt),
    ("command", command::each_subcommand),
    ("messages", command::messages),
    ("script", command::through_script),
    ("library", runtime::static_library),
    ("launch", runtime::launch),
];

/// Runs the checks with these names, or else all.
pub(crate) fn run(names: &[&str]) -> Result {
    let known = CHECKS.map(|(name, _)| name);
    if let Some(unknown) = names.iter().find(|name| !known.contains(name)) {
        return Err(format!(
            "there is no check `{unknown}`; name any of {}",
            known.join(", ")
        )
        .into());
    }
    setup::windows::install(&setup::default_directory())?;
    let machine = Machine::start()?;
    stand_ins::install(&machine)?;

    let mut failed = Vec::new();
    for (name, check) in CHECKS {
        if !names.is_empty() && !names.contains(&name) {
            continue;
        }
        let start = Instant::now();
        let result = check(&machine);
        let seconds = start.elapsed().as_secs();
        if let Err(error) = result {
            eprintln!("windows {name}: FAILED after {seconds} s\n{error}\n");
            failed.push(name);
        } else {
            eprintln!("windows {name}: passed in {seconds} s");
        }
    }
    if failed.is_empty() {
        return Ok(());
    }
    Err(format!("these checks failed under Wine: {}", failed.join(", ")).into())
}

//! `prebuild`: stores a package's output in the package, so that its users need no toolchain.

use serde_json::{Value, json};

use super::build::build_and_report;
use super::common::environment::env_without_stub_variables;
use super::common::flags::BuildFlags;
use super::common::packages::Selection;
use super::common::script_run::settings_of_build;
use super::error::CommandError;
use super::ui::console::Console;
use super::ui::progress::Verbosity;
use super::ui::style::{GOOD, paint};
use crate::config::{Profile, Request};
use crate::pipeline;
use crate::sys::Env;

#[derive(Debug, clap::Args)]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag")]
pub(super) struct PrebuildArguments {
    #[command(flatten)]
    flags: BuildFlags,
    /// Write nothing, and fail if the stored output is stale; needs no toolchain
    #[arg(long, conflicts_with = "bindings_only")]
    check: bool,
    /// Store only the bindings, for docs.rs and other builds without a compiler
    #[arg(long)]
    bindings_only: bool,
    /// Compile every source even after one has failed, and show each error once
    #[arg(long, conflicts_with = "check")]
    keep_going: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(arguments: &PrebuildArguments, console: &Console) -> Result<(), CommandError> {
    Selection::to_build(&arguments.flags, None)?.run_each(console, |request| {
        let settings_in = |profile| {
            let request = Request {
                profile,
                keeps_going: arguments.keep_going,
                ..request.clone()
            };
            settings_of_build(
                &arguments.flags,
                &request,
                env_without_stub_variables(),
                console,
            )
        };
        let first = settings_in(request.profile.clone())?;
        // Without a profile, the output is for both of those that all others go back to.
        let mut further = Vec::new();
        if !arguments.flags.names_profile() {
            further.push(settings_in(Some(Profile::Dev.name().into()))?);
        }
        let report = if arguments.check {
            check(&first, &further, console)?
        } else {
            build_and_report(Verbosity::Normal, arguments.json, console, |observer| {
                pipeline::prebuild(&first, &further, arguments.bindings_only, observer)
            })?
        };
        Ok(arguments.json.then_some(report))
    })
}

fn check(
    first: &(Request, Env),
    further: &[(Request, Env)],
    console: &Console,
) -> Result<Value, CommandError> {
    let warnings = pipeline::check_prebuilt(first, further)?;
    for warning in &warnings {
        console.warning(warning);
    }
    console.eprint(format_args!(
        "{} the prebuilt output is up to date",
        paint(GOOD, "     Checked")
    ));
    Ok(json!({ "ok": true, "warnings": warnings }))
}

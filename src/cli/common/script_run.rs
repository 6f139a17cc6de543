//! Having Cargo run a package's build script, so that the command builds what Cargo would.

use std::path::Path;

use super::build_script::script_that_does_more;
use super::cargo;
use super::environment::without_variables;
use super::flags::{BuildFlags, PackageFlags};
use crate::cli::error::CommandError;
use crate::cli::ui::console::Console;
use crate::cli::ui::style::{GOOD, paint};
use crate::config::{Config, Host, Manifest, Request, ScriptReport, apply_report};
use crate::error::{Error, Problem};
use crate::sys::Env;
use crate::sys::fs::{self, TempPath};

/// Without the first, the command is not taken for a build script. The others lead to the jobserver of
/// a Cargo that has ended.
const ONLY_FOR_SCRIPT: [&str; 4] = ["TARGET", "CARGO_MAKEFLAGS", "MAKEFLAGS", "MFLAGS"];

/// How many lines at the end of Cargo's error are shown.
const LINES_SHOWN: usize = 80;

const WAY_OUT: &str = "--no-build-script reads only the manifest";

/// The request and the environment of a package's build. They are its script's, unless that is known to
/// build just what the manifest says.
pub(crate) fn settings_of_build(
    flags: &BuildFlags,
    request: &Request,
    env: Env,
    console: &Console,
) -> Result<(Request, Env), CommandError> {
    if flags.no_build_script {
        return Ok((request.clone(), env));
    }
    let Some(script) = script_that_does_more(request) else {
        return Ok((request.clone(), env));
    };
    let shown = fs::shown(&script, &fs::absolute("."));
    let profile = request.profile.as_deref().unwrap_or_default();
    console.eprint(format_args!(
        "{} {shown} through Cargo, in the profile `{profile}`",
        paint(GOOD, "     Running")
    ));
    let report = run_script(flags, request, &env, &shown)?;
    let Some((mut request, of_script)) = apply_report(&report, request) else {
        let problem = Problem::new(format!(
            "{shown} has a hip-build that this command cannot read"
        ))
        .with_help(format!("use one release of hip-build for both; {WAY_OUT}"));
        return Err(CommandError::bad_input(problem));
    };
    // The script has the features that Cargo has turned on, in its variables.
    request.features = None;
    request.triple = request.triple.or(of_script.unwatched("TARGET"));
    Ok((request, without_variables(&of_script, &ONLY_FOR_SCRIPT)))
}

/// The report of the script, which messages call `shown`.
fn run_script(
    flags: &BuildFlags,
    request: &Request,
    env: &Env,
    shown: &str,
) -> Result<Vec<u8>, CommandError> {
    let file = TempPath::file_in(&std::env::temp_dir(), "report");
    create_private_file(file.path())?;
    let manifest = Config::manifest_path(request, env);
    let variable = ScriptReport::variable_for(manifest.parent().unwrap_or(&manifest));

    let of_flags = Config::manifest_path(&flags.package.request(), env);
    let mut arguments = flags.package.for_cargo();
    // Cargo keeps the two builds of such a package in different directories only if it has a `--target`.
    let triple = request.triple.clone().or_else(|| {
        let is_built_twice = is_also_build_tool(&manifest, &of_flags, &flags.package);
        is_built_twice.then(|| Host::of_this_machine().to_string())
    });
    arguments.extend(request.profile.iter().map(|it| format!("--profile={it}")));
    arguments.extend(triple.iter().map(|it| format!("--target={it}")));
    // The failure of another package, or the end of another script, must not keep this one from running.
    arguments.push("--keep-going".into());
    let mut command = cargo::command(&["check"], &of_flags, &arguments);
    command.env_clear().envs(env.all());
    command.envs(triple.map(|it| (ScriptReport::TRIPLE_VARIABLE, it)));
    // The scripts of other packages run to their ends, and may have no list but this one.
    command.envs(flags.target_list().map(|it| ("HIPBUILD_TARGETS", it)));
    let output = cargo::output_of(command.env(variable, file.path()))?;

    let report = fs::read(file.path())?;
    if !report.is_empty() {
        return Ok(report);
    }
    if output.status.success() {
        return Err(CommandError::bad_input(never_calls(shown)));
    }
    let stderr = String::from_utf8_lossy(&output.stderr);
    let lines: Vec<_> = stderr.trim().lines().collect();
    let last_lines = lines[lines.len().saturating_sub(LINES_SHOWN)..].join("\n");
    let problem = Problem::new(format!(
        "`cargo check` failed, and {shown} has not called hip-build:\n{last_lines}"
    ));
    Err(CommandError::failed(problem.with_help(format!(
        "fix that, or turn on the features under which it builds kernels; {WAY_OUT}"
    ))))
}

/// Whether Cargo may build the package of `manifest` a second time, for a build script or a macro, and
/// perhaps with other features. `of_flags` is the manifest at which Cargo starts.
fn is_also_build_tool(manifest: &Path, of_flags: &Path, flags: &PackageFlags) -> bool {
    if manifest == of_flags && !flags.names_packages() {
        return false;
    }
    let Ok(manifest) = Manifest::read(manifest) else {
        return false;
    };
    let name = manifest.package_name().unwrap_or_default();
    // Cargo refuses a name that two versions have, and either may be such a tool.
    cargo::is_built_for_host(name, of_flags, &flags.for_cargo()).unwrap_or(true)
}

fn never_calls(script: &str) -> Problem {
    Problem::new(format!(
        "{script} ends without a call of `hip_build::build()` or of `compile`"
    ))
    .with_note(
        "so it seems, too, if its hip-build is of an older release, or is given an `environment`",
    )
    .with_help(format!(
        "turn on the features under which it builds kernels, with --features; {WAY_OUT}"
    ))
}

/// The report holds the environment, which may have secrets.
fn create_private_file(path: &Path) -> Result<(), Error> {
    let mut options = std::fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let created = options.write(true).create_new(true).open(path);
    created
        .map(drop)
        .map_err(|cause| Error::io("write", path, &cause))
}

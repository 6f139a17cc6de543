//! Answering the command, when that has had Cargo run the build script to learn what it builds.

use std::path::Path;

use crate::config::build_script::of_build_scripts;
use crate::config::{Config, Request, ScriptDirectories, ScriptReport, is_build_script};
use crate::emit;
use crate::sys::{Env, fs};

/// Ends a build script with its report, if the command has asked for one. `env` is that of the build.
///
/// The script ends as a failure, so that Cargo compiles nothing with its output, and runs it again in
/// the next build.
pub(super) fn end_script_if_asked(request: &Request, env: &Env) {
    let of_process = Env::of_process();
    let (Some(package), Some(of_cargo), true) = (
        of_process.unwatched("CARGO_MANIFEST_DIR"),
        of_process.unwatched("OUT_DIR"),
        is_build_script(&of_process),
    ) else {
        return;
    };
    let variable = ScriptReport::variable_for(Path::new(&package));
    let Some(path) = of_process.unwatched(&variable) else {
        // It is watched, or Cargo would take the script for fresh when the command asks.
        env.raw(&variable);
        return;
    };

    if !is_run_for_program(&of_process) {
        std::process::exit(1);
    }

    let out_dir = request.out_dir.clone().unwrap_or(of_cargo.into());
    let report = ScriptReport {
        request: &Request {
            manifest_path: Some(Config::manifest_path(request, env)),
            ..request.clone()
        },
        directories: ScriptDirectories {
            out_dir: fs::normalized(&fs::absolute(out_dir)),
            of_all_scripts: of_build_scripts(&of_process),
        },
        env,
    };
    if let Err(error) = report.write(Path::new(&path)) {
        emit::print_error(&error);
    }
    std::process::exit(1);
}

/// Whether this run is for the program, and not for a copy of the package that a build script or a macro
/// links. With `--target`, Cargo runs the first kind in `TRIPLE/PROFILE/build`.
fn is_run_for_program(env: &Env) -> bool {
    let triple = env.unwatched(ScriptReport::TRIPLE_VARIABLE);
    let (Some(triple), Some(scripts)) = (triple, of_build_scripts(env)) else {
        return true;
    };
    let directory = scripts.ancestors().nth(2).and_then(Path::file_name);
    directory == Some(triple.as_ref())
}

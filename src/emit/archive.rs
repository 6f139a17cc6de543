//! Making a static library out of host objects.

use std::path::Path;

use super::host_link::write_objects;
use crate::config::Host;
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::sys::fs::{self, TempPath};
use crate::sys::{Env, Runner};

/// Makes the static library `name` for `host`. Each of `objects` is a name without a suffix and a
/// content.
pub(crate) fn archive(
    name: &str,
    objects: &[(&str, &[u8])],
    host: &Host,
    env: &Env,
    runner: &Runner,
) -> Result<Vec<u8>> {
    let directory = TempPath::directory_in(runner.scratch())?;
    let object_paths = write_objects(directory.path(), objects, host)?;
    let archiver = archiver(directory.path(), host, env);
    let archive_path = match archiver.try_create_archive("objects", &object_paths) {
        Ok(path) => path,
        Err(error) => {
            let tools = if cfg!(windows) {
                "Visual Studio's build tools for C++"
            } else {
                "binutils"
            };
            let problem = Problem::new(format!("could not archive the library `{name}`: {error}"))
                .with_help(format!(
                    "install {tools}, or set AR to an archiver for {host}"
                ));
            return Err(Error::new(ErrorKind::Compile, problem));
        }
    };
    fs::read(&archive_path)
}

/// The name of a library's file.
pub(crate) fn library_file_name(name: &str, is_shared: bool, host: &Host) -> String {
    if is_shared {
        format!("lib{name}.so")
    } else if host.is_msvc() {
        format!("{name}.lib")
    } else {
        format!("lib{name}.a")
    }
}

/// Sets up the `cc` crate to write an archive for `host` into `out_dir`, and to print nothing.
fn archiver(out_dir: &Path, host: &Host, env: &Env) -> cc::Build {
    let mut build = cc::Build::new();
    build
        .target(host.triple())
        .host(&build_machine_triple(host, env))
        .opt_level(0)
        .debug(false)
        .out_dir(out_dir)
        .cargo_metadata(false)
        .cargo_warnings(false)
        .cargo_output(false)
        .emit_rerun_if_env_changed(false);

    // `cc` reads these variables from the process itself. We read them too, so that the build
    // depends on them, and pass them on only if `env` is not the environment of the process.
    let programs = env.for_target("AR", host.triple());
    let flag_lists = env.for_target("ARFLAGS", host.triple());
    if !env.is_process() {
        if let Some((_variable, program)) = programs.last() {
            build.archiver(program);
        }
        for (_variable, flags) in &flag_lists {
            for flag in flags.split_whitespace() {
                build.ar_flag(flag);
            }
        }
    }
    build
}

/// The triple of the machine on which the build runs, which `cc` calls the host. Outside a build
/// script it is a guess.
fn build_machine_triple(host: &Host, env: &Env) -> String {
    if let Some(triple) = env.unwatched("HOST") {
        triple
    } else if host.is_msvc() && !cfg!(windows) {
        "x86_64-unknown-linux-gnu".to_owned()
    } else {
        host.triple().to_owned()
    }
}

//! Making a static library out of host objects.

use crate::config::Host;
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::sys::fs::{self, TempPath};
use crate::sys::{Env, Runner};

/// The file name and the content of the library `name` for `host`, from named objects.
pub(crate) fn archive(
    name: &str,
    objects: &[(&str, &[u8])],
    host: &Host,
    env: &Env,
    runner: &Runner,
) -> Result<(String, Vec<u8>)> {
    let is_msvc = host.is_msvc();
    let directory = TempPath::directory_in(runner.scratch())?;
    let mut paths = Vec::new();
    for (name, bytes) in objects {
        let path = directory
            .path()
            .join(format!("{name}.{}", if is_msvc { "obj" } else { "o" }));
        fs::write(&path, bytes)?;
        paths.push(path);
    }
    let mut build = cc::Build::new();
    // `cc` reads these from the process itself. Asking for them makes the build depend on them.
    let (mut archivers, flags) = (
        env.for_target("AR", host.triple()),
        env.for_target("ARFLAGS", host.triple()),
    );
    if !env.is_process() {
        if let Some((_, archiver)) = archivers.pop() {
            build.archiver(archiver);
        }
        for flag in flags.iter().flat_map(|(_, flags)| flags.split_whitespace()) {
            build.ar_flag(flag);
        }
    }
    let build_machine = env.unwatched("HOST").unwrap_or_else(|| {
        if is_msvc && !cfg!(windows) {
            "x86_64-unknown-linux-gnu"
        } else {
            host.triple()
        }
        .into()
    });
    build
        .target(host.triple())
        .host(&build_machine)
        .opt_level(0)
        .debug(false)
        .out_dir(directory.path());
    build
        .cargo_metadata(false)
        .cargo_warnings(false)
        .cargo_output(false)
        .emit_rerun_if_env_changed(false);
    let made = build
        .try_create_archive("objects", &paths)
        .map_err(|error| {
            let problem = Problem::new(format!("could not archive the library `{name}`: {error}"))
                .with_help(format!(
                    "install binutils, or set AR to an archiver for {host}"
                ));
            Error::new(ErrorKind::Compile, problem)
        })?;
    Ok((
        if is_msvc {
            format!("{name}.lib")
        } else {
            format!("lib{name}.a")
        },
        fs::read(&made)?,
    ))
}
